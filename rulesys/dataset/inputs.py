"""New audio or rows for a model: finding their speakers and segments as learning did."""

import os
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
from rulesys.dataset.events import as_events
from rulesys.dataset.profile import DataProfile
from rulesys.dataset.rows import Dataset, labelled_rows, rows_of, vowel_rows
from rulesys.errors import RulesysError, listing
from rulesys.examples.arrays import Array
from rulesys.examples.table import Rows
from rulesys.workers import Workers


@dataclass(frozen=True)
class InputOptions:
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

    @property
    def finds_events(self) -> bool:
        return self.events or bool(self.within)

    @property
    def reads_annotations(self) -> bool:
        return bool(self.within) or not self.events

    def check(self, profile: DataProfile) -> None:
        """Refuse what this model could only ignore."""
        if profile.reads_audio and profile.selection.unit == "segment":
            return
        for name in ("labels", "tier", "every_interval", "events", "within"):
            if getattr(self, name):
                unit = "frame" if profile.reads_audio else "row"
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


def table_dataset(profile: DataProfile, sheet: Sheet, options: InputOptions) -> Dataset:
    options.check(profile)
    data = replace(
        profile.data,
        table=str(sheet.path),
        speakers=profile.data.speakers if set(profile.fields) - set(sheet.cells) else None,
    )
    # Without a speaker column each row stands alone, which is the safe reading.
    if options.speaker or (profile.relative and data.speaker not in sheet.cells):
        speakers = [options.speaker or str(row) for row in range(len(sheet.lines))]
        sheet, data = (
            replace(sheet, cells={**sheet.cells, "speaker": speakers}),
            replace(data, speaker="speaker"),
        )
    corpus = table_corpus(sheet, data, profile.fields)
    everything = np.ones(len(corpus), bool)
    rows = rows_of(corpus, profile.selection)
    return Dataset(data, profile.selection, corpus, rows, everything, everything, corpus.notes)


def audio_dataset(
    profile: DataProfile,
    inputs: dict[Path, Path],
    options: InputOptions,
    workers: Workers,
    samples: Audio | None = None,
) -> Dataset:
    """The rows to label are its examples. Others are there only to show what a speaker is like."""
    options.check(profile)
    annotated = samples is None or options.labels is not None
    labelled = profile.selection.unit == "segment" and annotated and options.reads_annotations
    files = [replace(_file(profile, path, options), samples=samples) for path in inputs]
    data = _settings(profile, options, files[0])
    corpus = _read(profile, data, files, inputs, options, labelled)
    if options.finds_events:
        corpus = as_events(corpus, data.rate, options.within, workers)
    rows = rows_of(corpus, profile.selection)
    given = {file.name for file in files}
    wanted = np.array([each.name in given for each in corpus.recordings])[rows.recording]
    if labelled and not options.finds_events:
        wanted &= _intervals(profile, rows, options)
    if not wanted.any():
        lacking = "event" if options.finds_events else "labelled interval"
        remedy = (
            "It may be too short." if options.finds_events else "Check --tier, or add --events."
        )
        raise RulesysError(f"there is no {lacking} to classify", files[0].path, remedy)
    notes = corpus.notes + _notes(profile, corpus, given, corpus.owner[rows.segment[wanted]])
    return Dataset(data, profile.selection, corpus, rows, wanted, wanted, notes)


def _read(
    profile: DataProfile,
    data: Data,
    files: list[File],
    inputs: dict[Path, Path],
    options: InputOptions,
    labelled: bool,
) -> Corpus:
    """The files and, for relative values, their speakers' other recordings."""
    frames = profile.selection.unit == "frame"
    told = options.speaker or options.labels or files[0].samples
    others = _same_speakers(profile, files, options) if profile.relative and not told else []
    if labelled and data.labels and not data.labels.table:
        files = [_annotated(file, inputs[file.path], data.labels, options.labels) for file in files]
    corpus = read_recordings(data, files, frames, labelled)
    if not others:
        return corpus
    return read_recordings(replace(data, skip_bad_files=True), files + others, frames, labelled)


def _notes(profile: DataProfile, corpus: Corpus, given: set[str], owners: Array) -> list[str]:
    found = [each.name for each in corpus.recordings]
    lost = given - {found[at] for at in np.unique(owners)}
    notes = [f"Nothing to label in {listing(sorted(lost), 5)}."] if lost else []
    if profile.relative:
        speakers = {recording.fields["speaker"] for recording in corpus.recordings}
        notes.append(
            f"Values are relative to the speaker (speakers: {len(speakers)}, "
            f"files heard: {len(set(found))}); --speaker changes this."
        )
    return notes


def _file(profile: DataProfile, path: Path, options: InputOptions) -> File:
    """Named by as much of its path as the training files were, so that `data.fields` fits."""
    root = path.parents[min(profile.depth, len(path.parents)) - 1]
    matched = paths.path_fields(paths.name_of(path, root), profile.data.fields)
    fields: dict[str, str | None] = {"speaker": options.speaker} if options.speaker else {}
    if matched is None:
        # A name that the pattern does not fit tells nothing: the file is its own speaker.
        fields = {"speaker": options.speaker or str(path)}
    elif "speaker" not in matched and not fields:
        fields = {"speaker": str(path.parent)}
    return File(str(path), path, root, (matched or {}) | fields)


def _same_speakers(profile: DataProfile, files: list[File], options: InputOptions) -> list[File]:
    """The other recordings of these speakers in the same folders, as `evaluate` would hear them."""
    given, speakers = {file.path for file in files}, {file.fields["speaker"] for file in files}
    folders = dict.fromkeys(file.path.parent for file in files)
    near = (
        path
        for folder in folders
        for path in sorted(folder.iterdir())
        if paths.is_audio(path) and path.name[0] != "."
    )
    found = (_file(profile, path, options) for path in near if path not in given)
    return [file for file in found if file.fields["speaker"] in speakers]


def _settings(profile: DataProfile, options: InputOptions, first: File) -> Data:
    data, labels = profile.data, profile.data.labels or Labels()
    if options.labels and not options.labels.exists():
        raise RulesysError("there is no such file or folder", options.labels, "Check --labels.")
    if labels.table and options.labels and is_table(options.labels):
        labels = replace(labels, table=str(options.labels.absolute()))
    elif options.labels or (labels.table and not beside(labels.table, first.root).exists()):
        labels = Labels(digits=labels.digits)
    if labels.table and labels.label not in first.fields:
        first.fields.setdefault(labels.label, "?")
    tier = (options.tier,) if options.tier else (*labels.tier, *PHONE_TIERS) if labels.tier else ()
    return replace(
        data,
        labels=replace(labels, tier=tier),
        fields=None,
        speaker=None if options.speaker else data.speaker,
        speakers=data.speakers if set(profile.fields) - {*TIMES, *first.fields} else None,
        channel=_channel(options.channel) or data.channel,
        skip_bad_files=options.skip_bad_files,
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


def _intervals(profile: DataProfile, rows: Rows, options: InputOptions) -> Array:
    """Intervals of the kind that the model knows, if there are any; else all that are not blank."""
    labels, classes, marked = rows.fields["label"], profile.data.classes, labelled_rows(rows)
    if options.every_interval:
        return marked
    known = vowel_rows(rows) if profile.vowels_only else np.zeros(len(rows), bool)
    if isinstance(classes, dict) and profile.data.target == "label":
        named = labels.codes(list(classify(labels.symbols or (), classes)))[rows.segment] >= 0
        known = named if named.any() else known
    return known if known.any() else marked
