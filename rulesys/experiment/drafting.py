"""`rulesys init`: writing a short, commented spec for a folder or a table."""

import os
import re
import textwrap
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from rulesys.corpus import phones
from rulesys.corpus.settings import Data, Labels
from rulesys.corpus.tables import read_sheet
from rulesys.corpus.tabular import key_columns, table_corpus
from rulesys.errors import RulesysError, listing, suggest
from rulesys.experiment.dataset import read_corpus
from rulesys.experiment.plans import default_sets
from rulesys.experiment.survey import survey
from rulesys.language.printer import quoted
from rulesys.spec.settings import Selection

TASKS = ("vowels", "phones", "frames")
FEWEST = 8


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
    if path.is_file() and task:
        raise RulesysError(
            "--task is for recordings", path, "For a table, choose the column with --target."
        )
    inside = (
        os.path.relpath(path.resolve(), out.parent.resolve())
        if path.resolve().anchor == out.resolve().anchor
        else ".." * 9
    )
    written = Path(path.resolve() if inside.count("..") > 2 else inside).as_posix()
    return (
        _for_table(path, written, target)
        if path.is_file()
        else _for_recordings(path, written, task, target)
    )


def _word(text: str) -> str:
    if re.fullmatch(r"\w[\w./-]*", text):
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
    classes = corpus.fields[target].symbols or ()
    if len(classes) > max(30, len(corpus) / 2):
        message = f'column "{target}" has {len(classes)} different values, so it is no class'
        raise RulesysError(message, path, f"Choose with --target from: {listing(sheet.cells, 30)}.")
    guesses = [
        f"target: {target}, with the classes {listing(classes)}",
        f"speakers: {f'column {speaker}' if speaker else 'no column found, so rows are split at random'}",
        *notes,
    ]
    lines = [
        "data:",
        _line("table", _word(written)),
        _line("target", _word(target), f"classes: {listing(classes)}"),
    ]
    lines.append(
        _line("speaker", _word(speaker), "folds keep speakers apart")
        if speaker
        else "  # speaker: COLUMN   # if there is one, so that folds keep speakers apart"
    )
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
    return Draft("\n".join(lines) + "\n", guesses)


def _for_recordings(root: Path, written: str, task: str | None, target: str | None) -> Draft:
    found = survey(root)
    data = found.data
    corpus, _ = read_corpus(replace(data, skip_bad_files=True), Selection())
    counts = Counter(label for label in corpus.fields["label"].texts() if label)
    alphabet = phones.alphabet(counts)
    if alphabet == "arpabet" and data.labels and any(map(phones.stress, counts)):
        data = replace(data, labels=replace(data.labels, digits="drop"))
        counts = Counter(phones.without_digits(label) for label in counts.elements())
    vowels = phones.vowels(counts)
    task = task or ("vowels" if sum(counts[vowel] >= FEWEST for vowel in vowels) > 1 else "phones")
    if task == "frames":
        classes, about = (
            f"{alphabet}-{6 if alphabet == 'timit' else 4}",
            "silence, voiced, unvoiced, mixed",
        )
        parent = f"frames-{classes[-1]}"
    else:
        classes, about = _listed(
            counts,
            vowels if task == "vowels" else {c for c in counts if c.lower() not in phones.PAUSES},
            task,
            root,
        )
        parent = task
    if target:
        if target not in corpus.fields:
            raise RulesysError(
                f'there is no field "{target}"', root, suggest(target, corpus.fields)
            )
        classes, about = "vowels" if task == "vowels" else "", f"each value of {target}"
    speakers = corpus.fields["speaker"].symbols or ()
    said = found.guesses | {
        "fields": f"{found.guesses['fields']} ({len(speakers)}: {listing(speakers, 4)})"
    }
    lines = [
        f"# Descriptors and learners come from the shipped spec {parent}; a section here replaces its own.",
        f"extends: {parent}",
        "data:",
        _line("root", _word(written)),
    ]
    lines += (
        [_line("fields", _word(data.fields), said["fields"])]
        if data.fields
        else [
            f"  # {said['fields']}. If that is wrong:",
            "  # fields: '(?P<speaker>[^/_]+)_[^/]*$'",
        ]
    )
    lines += [_line("labels", _labels(data.labels), said["labels"])] if data.labels else []
    lines += [
        _line(key, _word(value), said[key])
        for key, value in (("channel", data.channel), ("speakers", data.speakers))
        if isinstance(value, str)
    ]
    lines += [_line("target", _word(target))] if target else []
    lines.append(_line("classes", classes, about))
    lines += ["  # skip_bad_files: true"] if corpus.bad_files else []
    lines += [] if task == "frames" else ["# examples: {unit: segment, where: duration >= 50 ms}"]
    guesses = [
        f"task: {task}; the labels look like {alphabet}: {listing((label for label, _ in counts.most_common()), 15)}"
    ]
    guesses += [f"{key}: {text}" if key != "fields" else text for key, text in said.items()] + [
        f"classes: {about}"
    ]
    return Draft(
        "\n".join(lines) + "\n",
        guesses + [f"`learn` will stop at {error}" for error in corpus.bad_files[:5]],
    )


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
