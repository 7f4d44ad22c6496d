"""New audio or rows for a model: finding their speakers and segments as learning did."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np

from rulesys.corpus import paths
from rulesys.corpus.annotations.choice import PHONE_TIERS
from rulesys.corpus.audio import Audio
from rulesys.corpus.classes import classify
from rulesys.corpus.reader import File, beside, read_recordings
from rulesys.corpus.segments import TIMES, Corpus
from rulesys.corpus.settings import Data, Labels
from rulesys.corpus.tables import is_table
from rulesys.corpus.tables.sheets import Sheet
from rulesys.corpus.tabular import table_corpus
from rulesys.errors import RulesysError, listing
from rulesys.examples.arrays import Array
from rulesys.examples.table import Rows
from rulesys.experiment.dataset import Dataset, rows_of, vowel_rows
from rulesys.experiment.events import as_events
from rulesys.experiment.storage import Trained
from rulesys.workers import Workers


@dataclass(frozen=True)
class Guidance:
    """What the user may say about new audio.

    `labels` is an annotation, a folder of them or a label table. With `events`, the segments are
    GTD's events; `within` then keeps those inside intervals with these labels.
    """

    speaker: str | None = None
    labels: Path | None = None
    tier: str | None = None
    channel: int | str | None = None
    every_interval: bool = False
    events: bool = False
    within: tuple[str, ...] = ()
    skip_bad_files: bool = False

    def check(self, trained: Trained) -> None:
        """Refuse what this model could only ignore."""
        if trained.reads_audio and trained.examples.unit == "segment":
            return
        for name in ("labels", "tier", "every_interval", "events", "within"):
            if getattr(self, name):
                unit = "frame" if trained.reads_audio else "row"
                message = f"--{name.replace('_', '-')} is for models of segments"
                raise RulesysError(message, remedy=f"This one labels every {unit}; leave it out.")


def audio_files(inputs: Sequence[Path]) -> dict[Path, Path]:
    """Each input's audio files, with a name for each that keeps same-named files apart."""
    found: list[Path] = []
    for path in inputs:
        if not path.exists():
            raise RulesysError("there is no such file", path, "Check the path.")
        found += paths.find_audio(path, None).values() if path.is_dir() else [path]
    whole = list(dict.fromkeys(Path(os.path.normpath(path.absolute())) for path in found))
    folders = [os.path.normpath(p.absolute()) for p in inputs if p.is_dir()]
    common = os.path.commonpath([*folders, *(path.parent for path in whole)])
    flat = not folders and len({path.stem for path in whole}) == len(whole)
    return {path: Path(path.name) if flat else path.relative_to(common) for path in whole}


def table_dataset(trained: Trained, sheet: Sheet, guidance: Guidance) -> Dataset:
    guidance.check(trained)
    data = replace(
        trained.data,
        table=str(sheet.path),
        speakers=trained.data.speakers if set(trained.fields) - set(sheet.cells) else None,
    )
    # Without a speaker column each row stands alone, which is the safe reading.
    if guidance.speaker or (trained.relative and data.speaker not in sheet.cells):
        speakers = [guidance.speaker or str(row) for row in range(len(sheet.lines))]
        sheet, data = (
            replace(sheet, cells={**sheet.cells, "speaker": speakers}),
            replace(data, speaker="speaker"),
        )
    corpus = table_corpus(sheet, data, trained.fields)
    return _dataset(
        trained, data, corpus, rows_of(corpus, trained.examples), np.ones(len(corpus), bool)
    )


def audio_dataset(
    trained: Trained,
    inputs: dict[Path, Path],
    guidance: Guidance,
    workers: Workers,
    samples: Audio | None = None,
) -> Dataset:
    """Rows to label have class 0. Other rows are there only to show what a speaker is like."""
    guidance.check(trained)
    frames = trained.examples.unit == "frame"
    events = guidance.events or bool(guidance.within)
    annotated = samples is None or guidance.labels is not None
    labelled = not frames and annotated and (bool(guidance.within) or not events)
    files = [replace(_file(trained, path, guidance), samples=samples) for path in inputs]
    told = guidance.speaker or guidance.labels or samples
    others = _same_speakers(trained, files, guidance) if trained.relative and not told else []
    data = _settings(trained, guidance, files[0])
    if labelled and data.labels and not data.labels.table:
        files = [
            _annotated(file, inputs[file.path], data.labels, guidance.labels) for file in files
        ]
    corpus = read_recordings(data, files, frames, labelled)
    if others:
        corpus = read_recordings(
            replace(data, skip_bad_files=True), files + others, frames, labelled
        )
    if events:
        corpus = as_events(corpus, data.rate, guidance.within, workers)
    rows = rows_of(corpus, trained.examples)
    given, found = {file.name for file in files}, [each.name for each in corpus.recordings]
    wanted = np.array([name in given for name in found])[rows.recording]
    if labelled and not events:
        wanted &= _intervals(trained, rows, guidance)
    if not wanted.any():
        lacking = "event" if events else "labelled interval"
        remedy = "It may be too short." if events else "Check --tier, or add --events."
        raise RulesysError(f"there is no {lacking} to classify", files[0].path, remedy)
    if lost := given - {found[at] for at in np.unique(corpus.owner[rows.segment[wanted]])}:
        corpus.notes.append(f"Nothing to label in {listing(sorted(lost), 5)}.")
    if trained.relative:
        speakers = {recording.fields["speaker"] for recording in corpus.recordings}
        corpus.notes.append(
            f"Values are relative to the speaker (speakers: {len(speakers)}, "
            f"files heard: {len(set(found))}); --speaker changes this."
        )
    return _dataset(trained, data, corpus, rows, wanted)


def _dataset(trained: Trained, data: Data, corpus: Corpus, rows: Rows, wanted: Array) -> Dataset:
    classes = wanted.astype(np.int32) - 1
    return Dataset(
        data,
        trained.examples,
        corpus,
        rows,
        classes,
        trained.classes,
        wanted,
        trained.vowels_only,
        {},
        Counter(),
        corpus.notes,
    )


def _file(trained: Trained, path: Path, guidance: Guidance) -> File:
    """Named by as much of its path as the training files were, so that `data.fields` fits."""
    root = path.parents[min(trained.depth, len(path.parents)) - 1]
    matched = paths.path_fields(paths.name_of(path, root), trained.data.fields)
    fields: dict[str, str | None] = {"speaker": guidance.speaker} if guidance.speaker else {}
    if matched is None:
        # A name that the pattern does not fit tells nothing: the file is its own speaker.
        fields = {"speaker": guidance.speaker or str(path)}
    elif "speaker" not in matched and not fields:
        fields = {"speaker": str(path.parent)}
    return File(str(path), path, root, (matched or {}) | fields)


def _same_speakers(trained: Trained, files: list[File], guidance: Guidance) -> list[File]:
    """The other recordings of these speakers in the same folders, as `evaluate` would hear them."""
    given, speakers = {file.path for file in files}, {file.fields["speaker"] for file in files}
    folders = dict.fromkeys(file.path.parent for file in files)
    near = (
        path
        for folder in folders
        for path in sorted(folder.iterdir())
        if paths.is_audio(path) and path.name[0] != "."
    )
    found = (_file(trained, path, guidance) for path in near if path not in given)
    return [file for file in found if file.fields["speaker"] in speakers]


def _settings(trained: Trained, guidance: Guidance, first: File) -> Data:
    data, labels = trained.data, trained.data.labels or Labels()
    if guidance.labels and not guidance.labels.exists():
        raise RulesysError("there is no such file or folder", guidance.labels, "Check --labels.")
    if labels.table and guidance.labels and is_table(guidance.labels):
        labels = replace(labels, table=str(guidance.labels.absolute()))
    elif guidance.labels or (labels.table and not beside(labels.table, first.root).exists()):
        labels = Labels(digits=labels.digits)
    if labels.table and labels.label not in first.fields:
        first.fields.setdefault(labels.label, "?")
    tier = (
        (guidance.tier,) if guidance.tier else (*labels.tier, *PHONE_TIERS) if labels.tier else ()
    )
    return replace(
        data,
        labels=replace(labels, tier=tier),
        fields=None,
        speaker=None if guidance.speaker else data.speaker,
        speakers=data.speakers if set(trained.fields) - {*TIMES, *first.fields} else None,
        channel=_channel(guidance.channel) or data.channel,
        skip_bad_files=guidance.skip_bad_files,
    )


def _channel(given: int | str | None) -> int | Literal["mix"] | None:
    if given is None or given == "mix":
        return "mix" if given else None
    if not str(given).isdecimal() or not int(given):
        raise RulesysError(f'there is no channel "{given}"', remedy="Give a number from 1, or mix.")
    return int(given)


def _annotated(file: File, name: Path, labels: Labels, given: Path | None) -> File:
    """Where the user said; or where the training files had theirs; or beside it in any format."""
    anywhere = paths.Finder(Labels())
    if given:
        tried = (anywhere.annotation(given / each, given, {}) for each in (name, name.name))
        found = given if given.is_file() else next(filter(None, tried), None)
    else:
        fields = {"speaker": file.path.parent.name} | (
            file.fields if "/" not in (file.fields["speaker"] or "") else {}
        )
        found = paths.Finder(labels).annotation(
            file.path, file.root, fields
        ) or anywhere.annotation(file.path, file.root, {})
    if found is None:
        remedy = "Put a TextGrid beside it, give --labels, or let --events find the segments."
        raise RulesysError(
            "this model labels the intervals of an annotation, and there is none", file.path, remedy
        )
    return replace(file, annotation=found)


def _intervals(trained: Trained, rows: Rows, guidance: Guidance) -> Array:
    """Intervals of the kind that the model knows, if there are any; else all that are not blank."""
    labels, classes = rows.fields["label"], trained.data.classes
    marked = labels.codes([""])[rows.segment] < 0
    if guidance.every_interval:
        return marked
    known = vowel_rows(rows) if trained.vowels_only else np.zeros(len(rows), bool)
    if isinstance(classes, dict) and trained.data.target == "label":
        named = labels.codes(list(classify(labels.symbols or (), classes)))[rows.segment] >= 0
        known = named if named.any() else known
    return known if known.any() else marked
