"""Reading a corpus of recordings: every file is checked before any long work starts."""

import posixpath
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path, PurePosixPath

import numpy as np

from rulesys.corpus import audio
from rulesys.corpus.annotations import read_tiers
from rulesys.corpus.annotations.choice import choose
from rulesys.corpus.annotations.tiers import AnnotatedAudio, Tier
from rulesys.corpus.annotations.timing import OVERHANG, on_audio_clock
from rulesys.corpus.copies import copies_in
from rulesys.corpus.joins import LabelTable, join_speakers
from rulesys.corpus.paths import Finder, fields_of_paths
from rulesys.corpus.positions import split_positions
from rulesys.corpus.segments import (
    TIMES,
    Corpus,
    Recording,
    Segment,
    SegmentTable,
    segment,
    segments_of,
    unlabel_others_turns,
    with_gaps_filled,
)
from rulesys.corpus.sequences import Joiner
from rulesys.corpus.settings import Data, Labels
from rulesys.errors import RulesysError, listing, raise_all, suggest
from rulesys.examples.columns import Column
from rulesys.files import note_reads, recorded_reads
from rulesys.workers import Workers

BY_FOLDER = "one a folder"
"""The rule for speakers where the spec gives none."""
FOLDER, ONE = "folder", "one"
"""Values of `data.speaker` that name no field: each folder is a person, or all are one."""
NO_LABELS = "recordings without labels"
SKIP = "To go on without bad files, set data.skip_bad_files: true (predict: --skip-bad-files)."
PRESERVED_TIMES = "TextGrids that keep the times of a longer recording were moved to start at 0."
MP3_DELAY = (
    "Praat shows an MP3's sounds some 35 to 70 ms later than rulesys and most programs do. If "
    "these TextGrids were made on the MP3s in Praat, save the audio from Praat as WAV, or move "
    "the labels with data.labels.shift, such as -50 ms."
)
POSITIONS = "Kaldi's suffixes _B, _I, _E and _S were moved from the labels to the field position."


@dataclass(frozen=True)
class File:
    """An audio file, its name below `root`, and what the user has given outright."""

    name: str
    path: Path
    root: Path
    fields: dict[str, str | None] = field(default_factory=dict)
    annotation: Path | None = None
    samples: audio.Audio | None = None


def read_recordings(
    data: Data,
    files: list[File],
    frames: bool,
    labelled: bool = True,
    copies: bool = True,
    workers: Workers | None = None,
) -> Corpus:
    """With `frames`, gaps become blank segments. Unless `labelled`, a file is one blank segment.

    Without `copies`, a recording that repeats another's labelled sound is left out.
    """
    reader = _Reader(data, data.labels or Labels(), frames, labelled)
    matches = fields_of_paths([file.name for file in files], data.fields)
    # A label table keeps count of the rows that recordings claim, so it has to see them all.
    workers = Workers() if workers is None or reader.labels.table else workers
    found, items = _Findings(), list(zip(files, matches, strict=True))

    def tables() -> Iterator[SegmentTable]:
        for table, own in workers.in_batches(reader.batch, items, "Reading"):
            found.add(own)
            note_reads(map(Path, own.reads))
            yield table

    whole = SegmentTable.joined(tables())
    usable = bool(whole.recordings)
    if found.problems and not (data.skip_bad_files and usable):
        raise_all(found.problems, SKIP if usable else "")
    found.left_out["bad files skipped"] += len(found.problems)
    if not usable:
        reasons = listing(f"{count} {reason}" for reason, count in (+found.left_out).items())
        remedy = f"Check data.labels and data.fields against a file such as {files[0].name}."
        raise RulesysError(f"no recording can be used: {reasons}", files[0].root, remedy)
    reader.found = found
    corpus = reader.finish(whole if copies else reader.without_copies(whole), files[0].root)
    return replace(corpus, notes=corpus.skipped + corpus.notes)


def beside(name: str, root: Path) -> Path:
    """A table named in the spec: in the corpus's folder or, for new audio, the nearest above."""
    folders = [root, *root.absolute().parents]
    return next((folder / name for folder in folders if (folder / name).exists()), root / name)


@dataclass
class _Findings:
    """What reading some files showed, besides their segments."""

    left_out: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    problems: list[RulesysError] = field(default_factory=list)
    speaker_rule: str = BY_FOLDER
    joins: Counter[str] = field(default_factory=Counter)
    reads: list[str] = field(default_factory=list)

    def add(self, other: "_Findings") -> None:
        self.left_out.update(other.left_out)
        self.joins.update(other.joins)
        self.notes += [note for note in other.notes if note not in self.notes]
        self.problems += other.problems
        if other.speaker_rule != BY_FOLDER:
            self.speaker_rule = other.speaker_rule


@dataclass
class _Reader:
    data: Data
    labels: Labels
    frames: bool
    labelled: bool
    found: _Findings = field(default_factory=_Findings)
    tables: dict[Path, LabelTable | RulesysError] = field(default_factory=dict)
    annotations: dict[str, Path] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.finder = Finder(self.labels)
        self._name_of = cache(lambda root: root.resolve().name)
        self.joiner = Joiner(self.data.join, self.labels.digits == "drop")

    def batch(
        self, files: Sequence[tuple[File, dict[str, str | None] | None]]
    ) -> tuple[SegmentTable, _Findings]:
        self.found, parts = _Findings(), []
        self.joiner.counts = self.found.joins
        with recorded_reads() as reads:
            for file, matched in files:
                try:
                    parts += self.read(file, matched)
                except RulesysError as error:
                    self.found.problems.append(error)
        self.found.reads = list(map(str, reads))
        return SegmentTable.of(parts), self.found

    def read(
        self, file: File, matched: dict[str, str | None] | None
    ) -> list[tuple[Recording, list[Segment]]]:
        if matched is None:
            self.found.left_out["recordings whose path does not match data.fields"] += 1
            return []
        folder = posixpath.dirname(file.name) or self._name_of(file.root)
        known = {"speaker": folder, **matched, **file.fields}
        if "speaker" in matched:
            self.found.speaker_rule = "from data.fields"
        sound = file.samples or audio.inspect(file.path, self.data.channel)
        parts = []
        for speaker, segments in self._segments(file, sound, known):
            inside = self._inside(segments, sound.duration)
            own = {**known, **({"speaker": speaker} if speaker else {})}
            parts += (
                [(Recording(file.name, sound, own, self.annotations.get(file.name)), inside)]
                if inside
                else []
            )
        if self.frames and len(parts) > 1:
            unlabel_others_turns([segments for _, segments in parts])
        return parts

    def _inside(self, segments: list[Segment], duration: float) -> list[Segment]:
        """The segments that lie within the audio; for frames, those that reach into it."""
        inside = []
        for each in segments:
            if each.end > duration + OVERHANG:
                self.found.left_out["labels past the end of the audio"] += bool(each.label)
            elif each.start < -OVERHANG:
                self.found.left_out["labels before the start of the audio"] += bool(each.label)
            else:
                inside.append(each)
        if self.frames:
            reaching = [each for each in segments if each.start < duration and each.end > 0]
            return with_gaps_filled(reaching, duration)
        return inside

    def _segments(
        self, file: File, sound: audio.Audio, fields: dict[str, str | None]
    ) -> list[tuple[str | None, list[Segment]]]:
        """The segments of each speaker who has a tier; usually one list, with no name."""
        whole = segment(0, sound.duration / 1000, fields.get("label", ""))
        if not self.labelled or (self.data.labels is None and "label" in fields):
            return [(None, [whole])]
        found: list[tuple[str | None, list[Segment]]] = []
        if self.labels.table:
            segments = self._table(file.root).segments(file.name, sound.rate, fields, self.joiner)
            found = [(None, segments)] if segments else []
        elif path := file.annotation or self.finder.annotation(file.path, file.root, fields):
            tiers, self.annotations[file.name] = self._tiers(path, file, sound), path
            chosen = choose(tiers, self.labels.tier, path) if tiers else []
            joined = map(self.joiner.tiers, chosen)
            found = [(t.speaker, segments_of(t, self.labels.digits == "drop")) for t in joined]
            if any(speaker for speaker, _ in found):
                self.found.speaker_rule = "one a tier"
        elif self.data.labels is None and self.data.target not in (None, "label"):
            return [(None, [replace(whole, label="recording")])]
        if found and self.labels.shift:
            self._note(f"Labels were moved by {self.labels.shift:g} ms (data.labels.shift).")
        self.found.left_out[NO_LABELS] += not found
        return found

    def _tiers(self, path: Path, file: File, sound: audio.Audio) -> list[Tier]:
        written = read_tiers(path, AnnotatedAudio(file.path.stem, sound.rate), self.labels.format)
        tiers = on_audio_clock(written, sound.duration, self.labels.shift, path)
        if self.labels.shift is None:
            if tiers != written:
                self._note(PRESERVED_TIMES)
            if file.path.suffix.lower() == ".mp3" and any(tier.domain for tier in written):
                self._note(MP3_DELAY)
        return tiers

    def _note(self, note: str) -> None:
        if note not in self.found.notes:
            self.found.notes.append(note)

    def _table(self, root: Path) -> LabelTable:
        if root not in self.tables:
            try:
                self.tables[root] = LabelTable(
                    beside(self.labels.table or "", root), self.data, self.labels
                )
            except RulesysError as error:
                self.tables[root] = error
        table = self.tables[root]
        if isinstance(table, RulesysError):
            raise table
        return table

    def without_copies(self, table: SegmentTable) -> SegmentTable:
        if not (copies := copies_in(table)):
            return table
        self.found.left_out["recordings that are copies of others"] += len(copies)
        copy, original = next(iter(copies.items()))
        self._note(f"Copies are left out with their labels, such as {copy}, of {original}.")
        return table.only(np.array([each.name not in copies for each in table.recordings]))

    def finish(self, table: SegmentTable, root: Path) -> Corpus:
        tables = [each for each in self.tables.values() if isinstance(each, LabelTable)]
        self.found.left_out["label rows without audio"] += sum(each.unclaimed() for each in tables)
        if split_positions(table.columns, self.data):
            self._note(POSITIONS)
        fields, recordings = table.fields(), tuple(table.recordings)
        own = {name for recording in recordings for name in recording.fields}
        annotated = frozenset({*fields, "label"} - (own - {"label"}) - set(TIMES))
        if self.data.speaker:
            self._take_speaker(fields, self.data.speaker)
        elif "speaker" in table.columns:
            self.found.speaker_rule = "from the labels"
        if self.data.speakers:
            fields |= join_speakers(
                fields, beside(self.data.speakers, root), self.data, self.found.notes
            )
        self._note_rates(recordings)
        self.joiner.counts = self.found.joins
        return Corpus(
            fields,
            recordings,
            table.owner,
            self.found.speaker_rule,
            annotated,
            left_out=+self.found.left_out,
            bad_files=tuple(self.found.problems),
            notes=self.found.notes + self.joiner.notes,
            lines=table.lines.tolist() if tables else (),
        )

    def _take_speaker(self, fields: dict[str, Column], name: str) -> None:
        if name in fields:
            rule = "one a recording" if name == "recording" else f"from {name}"
            fields["speaker"], self.found.speaker_rule = fields[name], rule
        elif name in (FOLDER, ONE):
            files = fields["recording"].symbols or ()
            folders = [
                PurePosixPath(file).parent.as_posix() if name == FOLDER else ONE for file in files
            ]
            fields["speaker"] = Column.of_texts(folders).take(fields["recording"].codes())
            self.found.speaker_rule = (
                "one a folder, by the spec" if name == FOLDER else "by the spec"
            )
        else:
            message = f'data.speaker names no field: "{name}"'
            raise RulesysError(message, remedy=suggest(name, [*fields, FOLDER, ONE]))

    def _note_rates(self, recordings: tuple[Recording, ...]) -> None:
        rates = Counter({r.name: r.audio.rate for r in recordings}.values())
        other = listing(
            f"{count} from {rate} Hz"
            for rate, count in sorted(rates.items())
            if rate != self.data.rate
        )
        if set(rates) != {self.data.rate}:
            self.found.notes.append(f"Recordings resampled to {self.data.rate} Hz: {other}.")
        if min(rates) < self.data.rate:
            self.found.notes.append(
                f"Audio at {min(rates)} Hz holds nothing above {min(rates) // 2} Hz, so "
                "descriptors that reach higher will mislead."
            )
