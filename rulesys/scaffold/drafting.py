"""`rulesys init`: writing a short, commented spec for a folder or a table."""

import os
import re
import textwrap
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from rulesys.corpus import phones
from rulesys.corpus.classes import classify
from rulesys.corpus.paths import is_audio
from rulesys.corpus.settings import ClassMap, Data, Labels
from rulesys.corpus.tables import read_sheet
from rulesys.corpus.tabular import key_columns, table_corpus
from rulesys.dataset.reading import read_corpus
from rulesys.errors import RulesysError, listing, suggest
from rulesys.language.printer import quoted
from rulesys.scaffold.layout import guess_layout
from rulesys.spec.settings import Selection
from rulesys.spec.shipped import class_map
from rulesys.spec.validation import adapter

TASKS = ("vowels", "phones", "frames")
FEWEST = 8
FEWEST_PHONES = 6


@dataclass(frozen=True)
class Draft:
    text: str
    guesses: list[str]


def draft(path: Path, out: Path, task: str | None = None, target: str | None = None) -> Draft:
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
        return _for_table(path, written, target)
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


def _for_table(path: Path, written: str, wanted: str | None) -> Draft:
    sheet = read_sheet(path)
    target, speaker = key_columns(sheet, Data(target=wanted))
    data = Data(table=str(path), target=target, speaker=speaker)
    corpus, notes = table_corpus(sheet, data, {}), list[str]()
    (columns,) = default_sets(corpus, data, notes).values()
    if not columns.text:
        remedy = "Add columns of measurements beside the target."
        raise RulesysError("the table has no column to learn from", path, remedy)
    classes = corpus.fields[target].symbols or ()
    if len(classes) > max(30, len(corpus) / 2):
        message = f'column "{target}" has {len(classes)} different values, so it is no class'
        raise RulesysError(message, path, f"Choose with --target from: {listing(sheet.cells, 30)}.")
    speakers = f"column {speaker}" if speaker else "no column found, so rows are split at random"
    guesses = [f"target: {target}, with the classes {listing(classes)}", f"speakers: {speakers}"]
    lines = [
        "data:",
        _line("table", _word(written)),
        _line("target", _word(target), f"classes: {listing(classes)}"),
        _line("speaker", _word(speaker), "folds keep speakers apart")
        if speaker
        else "  # speaker: COLUMN   # if there is one, so that folds keep speakers apart",
    ]
    if columns.text.count("\n") < 40:
        lines += [
            "descriptors:",
            "  # Delete a line, or add one such as: ratio = F2 / F1",
            "  columns: |",
            textwrap.indent(columns.text, "    "),
        ]
    lines += [
        "learners:",
        "  rules: {type: charade}",
        "  network: {type: bayes, structure: tan-cmi}",
        "  neighbours: {type: neighbours}",
    ]
    return Draft("\n".join(lines) + "\n", guesses + notes)


def _for_recordings(root: Path, written: str, task: str | None, target: str | None) -> Draft:
    found = guess_layout(root)
    data = found.data
    corpus, _ = read_corpus(replace(data, skip_bad_files=True), Selection())
    counts = Counter(label for label in corpus.fields["label"].texts() if label)
    alphabet = phones.alphabet(counts)
    if alphabet == "arpabet" and data.labels and any(map(phones.stress, counts)):
        data = replace(data, labels=replace(data.labels, digits="drop"))
        counts = Counter(phones.without_digits(label) for label in counts.elements())
    vowels = phones.vowels(counts)
    task = task or ("vowels" if sum(counts[vowel] >= FEWEST for vowel in vowels) > 1 else "phones")
    if target:
        if target not in corpus.fields:
            message = f'there is no field "{target}"'
            raise RulesysError(message, root, suggest(target, corpus.fields))
        parent = "frames-4" if task == "frames" else task
        classes, about = "vowels" if task == "vowels" else "", f"each value of {target}"
    elif task == "frames":
        size = 6 if alphabet == "timit" else 4
        parent = f"frames-{size}"
        classes, about = _frame_classes(counts, alphabet, size)
    else:
        spoken = {label for label in counts if label.lower() not in phones.PAUSES}
        parent = task
        classes, about = _listed(counts, vowels if task == "vowels" else spoken, task, root)
    speakers = corpus.fields["speaker"].symbols or ()
    found.guesses["fields"] += f" ({len(speakers)}: {listing(speakers, 4)})"
    lines = [
        f"# Descriptors and learners come from the spec {parent}; a section here replaces its own.",
        f"extends: {parent}",
        "data:",
        _line("root", _word(written)),
        *_layout_lines(replace(data, target=target), found.guesses),
        _line("classes", classes, about),
    ]
    lines += ["  # skip_bad_files: true"] if corpus.bad_files else []
    lines += [] if task == "frames" else ["# examples: {unit: segment, where: duration >= 50 ms}"]
    commonest = listing((label for label, _ in counts.most_common()), 15)
    guesses = [
        f"task: {task}; the labels look like {alphabet}: {commonest}",
        *found.guesses.values(),
        f"classes: {about}",
        *(f"`learn` will stop at {error}" for error in corpus.bad_files[:5]),
    ]
    return Draft("\n".join(lines) + "\n", guesses)


def _layout_lines(data: Data, guesses: dict[str, str]) -> Iterator[str]:
    if data.fields:
        yield _line("fields", _word(data.fields), guesses["fields"])
    else:
        yield f"  # {' '.join(guesses['fields'].split())}. If that is wrong:"
        yield "  # fields: '(?P<speaker>[^/_]+)_[^/]*$'"
    if data.labels:
        yield _line("labels", _labels(data.labels), guesses["labels"])
    for key in ("speaker", "channel", "speakers", "target"):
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


def _labels(labels: Labels) -> str:
    changed = {key: value for key, value in vars(labels).items() if value != getattr(Labels, key)}
    shown = {
        k: f"[{', '.join(map(_word, v))}]" if isinstance(v, tuple) else _word(v)
        for k, v in changed.items()
    }
    return "{" + ", ".join(f"{key}: {value}" for key, value in shown.items()) + "}"
