"""`rulesys init`: writing a short, commented spec for a folder or a table."""

import os
import re
import textwrap
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from rulesys.corpus import phones
from rulesys.corpus.annotations.choice import UnclearTier
from rulesys.corpus.batches import File
from rulesys.corpus.classes import classify
from rulesys.corpus.paths import is_audio
from rulesys.corpus.reader import read_recordings
from rulesys.corpus.segments import Corpus
from rulesys.corpus.settings import ClassMap, Data, Labels
from rulesys.dataset.giveaways import column_roles, default_set, grouped
from rulesys.dataset.reading import read_corpus
from rulesys.dataset.targets import labelled_dataset
from rulesys.errors import RulesysError, listing, suggest
from rulesys.language.printer import quoted
from rulesys.scaffold.fields import Question
from rulesys.scaffold.layout import Layout, guess_layout, name_tiers
from rulesys.spec.loader import UNANSWERED, Overrides, other_data
from rulesys.spec.settings import Selection
from rulesys.spec.shipped import class_map
from rulesys.spec.validation import adapter
from rulesys.workers import Workers, open_workers

TASKS = ("vowels", "phones", "frames")
FEWEST = 8
FEWEST_PHONES = 6


@dataclass(frozen=True)
class Draft:
    """While it has `questions`, the spec refuses to run."""

    text: str
    guesses: list[str]
    questions: list[Question] = field(default_factory=list)


def draft(
    path: Path,
    out: Path,
    task: str | None = None,
    target: str | None = None,
    overrides: Overrides = (),
) -> Draft:
    if not path.exists():
        raise RulesysError(
            "there is no such folder or file", path, "Give a folder of recordings, or a table."
        )
    if task not in (None, *TASKS):
        raise RulesysError(f'there is no task "{task}"', remedy=suggest(task or "", TASKS))
    if path.is_file() and (is_audio(path) or path.suffix.lower() == ".textgrid"):
        raise RulesysError("this is one file of a corpus", path, "Give the corpus's folder.")
    if path.is_file() and task:
        raise RulesysError(
            "--task is for recordings", path, "For a table, choose the column with --target."
        )
    written = _path_from(out.resolve().parent, path.resolve())
    if path.is_file():
        return _for_table(path, written, target, overrides)
    if overrides:
        raise RulesysError("--set is for tables", path, "For recordings, edit the spec afterwards.")
    return _for_recordings(path, written, task, target)


def _path_from(folder: Path, path: Path) -> str:
    """Relative if it is near, so that the spec can move with its corpus."""
    near = any(path.is_relative_to(above) for above in (folder, *folder.parents[:-1][:2]))
    return Path(os.path.relpath(path, folder) if near else path).as_posix()


def _word(text: str) -> str:
    if re.fullmatch(r"[\w/][\w./-]*", text):
        return text
    return "'" + text.replace("'", "''") + "'" if text.isprintable() else quoted(text)


def _line(key: str, value: str, comment: str = "") -> str:
    return (f"  # {' '.join(comment.split())}\n" if comment else "") + f"  {key}: {value}"


def _for_table(path: Path, written: str, wanted: str | None, overrides: Overrides) -> Draft:
    given = other_data(Data(table=str(path), target=wanted), Selection(), path, overrides).data
    corpus, data = read_corpus(given, Selection())
    dataset, targets = labelled_dataset(corpus, data, Selection())
    if len(targets.names) > max(30, len(corpus) / 2):
        message = (
            f'column "{data.target}" has {len(targets.names)} different values, so it is no class'
        )
        raise RulesysError(
            message, path, f"Choose with --target from: {listing(corpus.fields, 30)}."
        )
    roles = column_roles(dataset, targets)
    columns = default_set(roles, str(path))
    group = data.group or grouped(dataset, targets, roles, ()).group
    apart = f"rows with one {group} stay together" if group else "rows are split at random"
    speakers = f"column {data.speaker}" if data.speaker else f"no column found, so {apart}"
    guesses = [
        f"target: {data.target}, with the classes {listing(targets.names)}",
        f"speakers: {speakers}",
    ]
    lines = [
        "data:",
        _line("table", _word(written)),
        _line("target", _word(data.target or ""), f"classes: {listing(targets.names)}"),
        _line("speaker", _word(data.speaker), "folds keep speakers apart")
        if data.speaker
        else "  # speaker: COLUMN   # if there is one, so that folds keep speakers apart",
    ]
    for key in ("sheet", "decimal", "missing", "text"):
        lines += [_line(key, _value(value))] if (value := getattr(data, key)) else []
    if group:
        lines.append(_line("group", _word(group), "these rows are one unit in folds and intervals"))
    if columns.text.count("\n") < 40:
        lines += [
            "descriptors:",
            "  # Delete a line, or add one such as: ratio = F2 / F1",
            *(f"  # {' '.join(note.split())}" for note in roles.notes()),
            "  columns: |",
            textwrap.indent(columns.text, "    "),
        ]
    lines += [
        "learners:",
        "  rules: {type: charade}",
        "  network: {type: bayes}",
        "  neighbours: {type: neighbours}",
    ]
    return Draft("\n".join(lines) + "\n", guesses + roles.notes())


def _for_recordings(root: Path, written: str, task: str | None, target: str | None) -> Draft:
    with open_workers() as workers:
        found = guess_layout(root, target, workers)
        corpus = _read(root, found, workers)
        # The guess is from a sample, and one file in a thousand may name its tier otherwise.
        if found.tiers and (
            odd := [e.tiers for e in corpus.bad_files if isinstance(e, UnclearTier)]
        ):
            name_tiers(found, odd)
            corpus = _read(root, found, workers)
    counts = Counter(label for label in corpus.fields["label"].texts() if label)
    alphabet, labels = phones.alphabet(counts), found.data.labels
    if alphabet == "arpabet" and labels and any(map(phones.stress, counts)):
        found.data = replace(found.data, labels=replace(labels, digits="drop"))
        counts = Counter(phones.without_digits(label) for label in counts.elements())
    if target and target not in corpus.fields:
        raise RulesysError(f'there is no field "{target}"', root, suggest(target, corpus.fields))
    task = task or (
        "vowels" if sum(counts[v] >= FEWEST for v in phones.vowels(counts)) > 1 else "phones"
    )
    parent, classes, about = _classes(task, counts, found, root)
    if found.data.speaker != UNANSWERED and "speaker" in found.guesses:
        speakers = corpus.fields["speaker"].symbols or ()
        found.guesses["speaker"] += f" ({len(speakers)}: {listing(speakers, 4)})" * (
            len(speakers) > 1
        )
    lines = [
        f"# Descriptors and learners come from the spec {parent}; a section here replaces its own.",
        f"extends: {parent}",
        "data:",
        _line("root", _word(written)),
        *_layout_lines(found),
        _line("classes", classes, about),
        *["  # skip_bad_files: true"] * bool(corpus.bad_files),
        *["# examples: {unit: segment, where: duration >= 50 ms}"] * (task != "frames"),
    ]
    commonest = listing((label for label, _ in counts.most_common()), 15)
    look = f"; the labels look like {alphabet}: {commonest}" if found.data.labels else ""
    guesses = [
        f"task: {task}{look}",
        *found.guesses.values(),
        f"classes: {about}",
        *(f"`learn` will stop at {error}" for error in corpus.bad_files[:5]),
    ]
    return Draft("\n".join(lines) + "\n", guesses, found.questions)


def _read(root: Path, found: Layout, workers: Workers) -> Corpus:
    """As `learn` will read it, but past bad files and open questions."""
    speaker = None if found.data.speaker == UNANSWERED else found.data.speaker
    speakers = None if found.questions else found.data.speakers
    data = replace(found.data, skip_bad_files=True, speaker=speaker, speakers=speakers)
    sounds = found.sounds.items()
    files = [File(name, path, root, samples=found.audios.get(name)) for name, path in sounds]
    return read_recordings(
        data, files, frames=False, labelled=data.target != UNANSWERED, copies=False, workers=workers
    )


def _classes(task: str, counts: Counter[str], found: Layout, root: Path) -> tuple[str, str, str]:
    """The spec to extend, the value of `classes`, and a remark on it."""
    if target := found.data.target:
        about = "each value of the target" if target == UNANSWERED else f"each value of {target}"
        return "frames-4" if task == "frames" else "discover", "vowels" * (task == "vowels"), about
    if task == "frames":
        alphabet = phones.alphabet(counts)
        size = 6 if alphabet == "timit" else 4
        return f"frames-{size}", *_frame_classes(counts, alphabet, size)
    spoken = set(counts) if found.class_in_path else phones.spoken(counts)
    _refuse_sentences({label: counts[label] for label in spoken}, root)
    return "discover", *_listed(
        counts, phones.vowels(counts) if task == "vowels" else spoken, task, root
    )


def _refuse_sentences(counts: dict[str, int], root: Path) -> None:
    lone = [label for label, count in counts.items() if count == 1]
    sentences = [
        label for label in counts if len(label.split()) > 2 or (label in lone and " " in label)
    ]
    if counts and (len(sentences) > len(counts) / 2 or len(lone) == len(counts) > 8):
        example = next(iter(sentences or lone))[:60]
        what = "sentences" if sentences else "words or names"
        seen = ", each seen once" if len(lone) == len(counts) else ""
        message = f'the labels are {what}{seen}, such as "{example}"'
        remedy = "Align the transcripts first, with the Montreal Forced Aligner or the like."
        raise RulesysError(message, root, remedy)


def _layout_lines(found: Layout) -> Iterator[str]:
    data, guesses, questions = found.data, found.guesses, {q.key: q for q in found.questions}
    if "speaker" in guesses and not data.speaker:
        yield f"  # {' '.join(guesses['speaker'].split())}"
    if data.fields:
        yield _line("fields", _word(data.fields), guesses.get("fields", ""))
    if data.labels:
        yield _line("labels", _labels(data.labels), guesses["labels"])
    for key in ("speaker", "channel", "speakers", "target"):
        if question := questions.get(key):
            yield f"  # {question.words} Put one of these in place of the last line:"
            yield from (f"  # {' '.join(line.splitlines())}" for line in question.lines())
        if value := getattr(data, key):
            yield _line(key, _word(value), guesses.get(key, ""))


def _frame_classes(counts: Counter[str], alphabet: str, size: int) -> tuple[str, str]:
    """A shipped map for phones. Other labels, such as speech and music, are classes already."""
    (whole,) = adapter(ClassMap).validate_python([class_map(f"{alphabet}-6")])
    known = classify(counts, whole)
    if len(counts) > FEWEST_PHONES and sum(counts[label] for label in known) > counts.total() / 2:
        return f"{alphabet}-{size}", listing(class_map(f"{alphabet}-{size}"))
    own = (f"{_word(label)}: [{_word(label)}]" for label in sorted(counts))
    return "{" + ", ".join(["'(blank)': ['']", *own]) + "}", "each label, and blank stretches"


def _listed(counts: Counter[str], labels: set[str], task: str, root: Path) -> tuple[str, str]:
    common = sorted(label for label in labels if counts[label] >= FEWEST)
    kept = common if len(common) > 1 else sorted(labels)
    if len(kept) < 2:
        remedy = f"The labels are: {listing(counts, 30)}. Try another --task."
        raise RulesysError(f"there are fewer than two {task} to tell apart", root, remedy)
    rare = sorted(labels - set(kept))
    about = f"{len(kept)} {task}" + (
        f"; left out with under {FEWEST} examples: {listing(rare)}" if rare else ""
    )
    rows = (", ".join(map(_word, kept[at : at + 16])) for at in range(0, len(kept), 16))
    return "[" + ",\n    ".join(rows) + "]", about


def _value(value: str | tuple[str, ...]) -> str:
    return f"[{', '.join(map(_word, value))}]" if isinstance(value, tuple) else _word(value)


def _labels(labels: Labels) -> str:
    changed = {key: value for key, value in vars(labels).items() if value != getattr(Labels, key)}
    return "{" + ", ".join(f"{key}: {_value(value)}" for key, value in changed.items()) + "}"
