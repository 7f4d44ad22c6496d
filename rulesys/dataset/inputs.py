"""New audio or rows for a model: finding their speakers and segments as learning did."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np

from rulesys.corpus import annotations, paths
from rulesys.corpus.annotations.choice import PHONE_TIERS
from rulesys.corpus.audio import Audio
from rulesys.corpus.batches import File, beside
from rulesys.corpus.classes import classify
from rulesys.corpus.joins import LabelTable
from rulesys.corpus.reader import read_recordings
from rulesys.corpus.segments import TIMES, Corpus
from rulesys.corpus.settings import Data, Labels
from rulesys.corpus.tables import is_table
from rulesys.corpus.tables.sheets import Sheet
from rulesys.corpus.tabular import table_corpus
from rulesys.corpus.uncoded import is_uncoded
from rulesys.dataset.events import as_events
from rulesys.dataset.folders import FLAG_REMEDY, refuse_mixed_folders
from rulesys.dataset.options import InputOptions
from rulesys.dataset.profile import DataProfile
from rulesys.dataset.rows import (
    Dataset,
    labelled_rows,
    refuse_unnamed_speakers,
    rows_of,
    vowel_rows,
)
from rulesys.dataset.speakers import files_of, is_in_path, same_speakers
from rulesys.errors import RulesysError, counted, listing
from rulesys.examples.arrays import Array
from rulesys.examples.table import Rows
from rulesys.workers import Workers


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
    alone = profile.relative and not options.speaker and data.speaker not in sheet.cells
    if options.speaker or alone:
        speakers = [options.speaker or str(row) for row in range(len(sheet.lines))]
        sheet = replace(sheet, cells={**sheet.cells, "speaker": speakers})
        data = replace(data, speaker="speaker")
    corpus = table_corpus(sheet, data, profile.fields)
    if alone:
        corpus.notes.append(
            f'There is no column "{profile.data.speaker}", so each row is taken for another '
            "speaker. That is less accurate: add the column, or use --speaker."
        )
    everything = np.ones(len(corpus), bool)
    rows = rows_of(corpus, profile.selection)
    if profile.relative:
        refuse_unnamed_speakers(corpus, data, rows)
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
    files = [replace(file, samples=samples) for file in files_of(profile, list(inputs), options)]
    data = _settings(profile, options, files)
    corpus = _read(profile, data, files, inputs, options, labelled, workers)
    if profile.relative and _by_folder(corpus):
        refuse_mixed_folders(corpus, profile.pitch_gap, workers, FLAG_REMEDY)
    if options.finds_events:
        corpus = as_events(corpus, data.rate, options.within, workers)
    rows = rows_of(corpus, profile.selection)
    given = {file.name for file in files}
    wanted = np.array([each.name in given for each in corpus.recordings])[rows.recording]
    notes = list(corpus.notes)
    if labelled and not options.finds_events:
        offered, wanted = wanted, wanted & _intervals(profile, data, rows, options)
        notes += _interval_notes(profile, data, rows.take(offered & ~wanted), options)
    if not wanted.any():
        lacking = "event" if options.finds_events else "labelled interval"
        remedy = (
            "It may be too short." if options.finds_events else "Check --tier, or add --events."
        )
        raise RulesysError(f"there is no {lacking} to classify", files[0].path, remedy)
    notes += _notes(profile, corpus, given, corpus.owner[rows.segment[wanted]])
    return Dataset(data, profile.selection, corpus, rows, wanted, wanted, notes)


def _read(
    profile: DataProfile,
    data: Data,
    files: list[File],
    inputs: dict[Path, Path],
    options: InputOptions,
    labelled: bool,
    workers: Workers,
) -> Corpus:
    """The files and, for relative values, their speakers' other recordings."""
    frames = profile.selection.unit == "frame"
    told = options.speaker or options.labels or files[0].samples
    others = same_speakers(profile, files, options) if profile.relative and not told else []
    if labelled and data.labels and not data.labels.table:
        finders = paths.Finder(data.labels), paths.Finder(Labels())
        files = [_annotated(file, inputs[file.path], options.labels, *finders) for file in files]
    corpus = read_recordings(data, files, frames, labelled, workers=workers)
    if not others:
        return corpus
    lenient = replace(data, skip_bad_files=True)
    return read_recordings(lenient, files + others, frames, labelled, workers=workers)


def _by_folder(corpus: Corpus) -> bool:
    folders = {str(Path(recording.name).parent) for recording in corpus.recordings}
    return len(corpus.recordings) > 1 and bool(
        folders & set(corpus.fields["speaker"].symbols or ())
    )


def _notes(profile: DataProfile, corpus: Corpus, given: set[str], owners: Array) -> list[str]:
    found = [each.name for each in corpus.recordings]
    lost = given - {found[at] for at in np.unique(owners)}
    notes = [f"Nothing to label in {listing(sorted(lost), 5)}."] if lost else []
    if profile.relative:
        speakers = corpus.fields["speaker"].symbols or ()
        alone = set(speakers) & set(found)
        notes += [f"{counted(len(alone), 'recording')} taken for a speaker each."] * bool(alone)
        notes.append(
            f"Values are relative to the speaker (speakers: {len(speakers)}, "
            f"files heard: {len(set(found))}); --speaker and --fields change this."
        )
    return notes


def _settings(profile: DataProfile, options: InputOptions, files: list[File]) -> Data:
    data, labels, first = profile.data, profile.data.labels or Labels(), files[0]
    if options.labels and not options.labels.exists():
        raise RulesysError("there is no such file or folder", options.labels, "Check --labels.")
    if table := _label_table(data, labels, options.labels, files):
        labels = replace(labels, table=str(table.absolute()))
        for file in files:
            file.fields.setdefault(labels.label, "?")
    elif options.labels or labels.table:
        labels = Labels(digits=labels.digits)
    tier = (options.tier,) if options.tier else (*labels.tier, *PHONE_TIERS) if labels.tier else ()
    return replace(
        data,
        labels=replace(labels, tier=tier),
        fields=None,
        speaker=None if options.speaker or is_in_path(data, first) else data.speaker,
        speakers=data.speakers if set(profile.fields) - {*TIMES, *first.fields} else None,
        channel=_channel(options.channel) or data.channel,
        skip_bad_files=options.skip_bad_files,
    )


def _label_table(data: Data, labels: Labels, given: Path | None, files: list[File]) -> Path | None:
    """The one given, or the model's: above the audio or, if it names these files, here."""
    if given:
        annotation = not labels.table and given.suffix[1:].lower() in annotations.EXTENSIONS
        return given if is_table(given) and not annotation else None
    if not labels.table:
        return None
    if (above := beside(labels.table, files[0].root)).exists():
        return above
    here = Path(labels.table)
    table = LabelTable(here, data, labels) if here.is_file() else None
    return here if table and any(table.key_of(file.name) for file in files) else None


def _channel(given: int | str | None) -> int | Literal["mix"] | None:
    if given is None or given == "mix":
        return "mix" if given else None
    if not str(given).isdecimal() or not int(given):
        raise RulesysError(f'there is no channel "{given}"', remedy="Give a number from 1, or mix.")
    return int(given)


def _annotated(
    file: File, name: Path, given: Path | None, usual: paths.Finder, anywhere: paths.Finder
) -> File:
    """Where the user said; or where the training files had theirs; or beside it in any format."""
    if given:
        tried = (anywhere.annotation(given / each, given, {}) for each in (name, name.name))
        found = given if given.is_file() else next(filter(None, tried), None)
    else:
        fields = {"speaker": file.path.parent.name} | (
            file.fields if "/" not in (file.fields["speaker"] or "") else {}
        )
        found = usual.annotation(file.path, file.root, fields) or anywhere.annotation(
            file.path, file.root, {}
        )
    if found is None:
        remedy = "Put a TextGrid beside it, give --labels, or let --events find the segments."
        raise RulesysError(
            "this model labels the intervals of an annotation, and there is none", file.path, remedy
        )
    return replace(file, annotation=found)


def _intervals(profile: DataProfile, data: Data, rows: Rows, options: InputOptions) -> Array:
    """Uncoded tokens, and intervals of the kind that the model knows or, failing those, all.

    A blank row of a label table is an uncoded token, and a blank interval is a gap.
    """
    labels, classes = rows.fields["label"], profile.data.classes
    listed = bool(data.labels and data.labels.table)
    marked = labelled_rows(rows) | listed
    if options.every_interval:
        return marked
    known = vowel_rows(rows) if profile.vowels_only else np.zeros(len(rows), bool)
    if isinstance(classes, dict) and profile.data.target == "label":
        named = labels.codes(list(classify(labels.symbols or (), classes)))[rows.segment] >= 0
        known = named if named.any() else known
    if known.any():
        return known | (marked & is_uncoded(labels, profile.data)[rows.segment])
    if (table := _lost_table(profile, data, options)) and not options.tier:
        raise RulesysError(
            f"this model labels the rows of a table like {table}, and none is found",
            remedy="Give the table with --labels. To label the annotations beside the audio "
            "instead, add --tier or --every-interval.",
        )
    return marked


def _lost_table(profile: DataProfile, data: Data, options: InputOptions) -> str | None:
    """The name of the model's label table, if annotations had to take its place."""
    learned, used = profile.data.labels, data.labels
    return learned.table if learned and used and not (used.table or options.labels) else None


def _interval_notes(
    profile: DataProfile, data: Data, skipped: Rows, options: InputOptions
) -> list[str]:
    notes = []
    if data.labels and data.labels.table and not options.labels:
        notes.append(f"The segments are the rows of {data.labels.table}; --labels changes this.")
    if table := _lost_table(profile, data, options):
        notes.append(
            f"No label table {table} is found, so the segments are those of the annotations; "
            "--labels gives the table."
        )
    if others := Counter(filter(None, skipped.field("label").texts())):
        notes.append(
            f"Not labelled, as the model learned from none like them: "
            f"{counted(others.total(), 'segment')} "
            f"({listing((label for label, _ in others.most_common()), 5)}). "
            "--every-interval labels them."
        )
    return notes
