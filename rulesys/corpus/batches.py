"""Reading a batch of recordings with their labels. Each bad file is noted, and the rest go on."""

import posixpath
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from rulesys.corpus import audio
from rulesys.corpus.annotations import read_tiers
from rulesys.corpus.annotations.choice import choose
from rulesys.corpus.annotations.tiers import AnnotatedAudio, Tier
from rulesys.corpus.annotations.timing import OVERHANG, on_audio_clock
from rulesys.corpus.joins import LabelTable
from rulesys.corpus.paths import Finder
from rulesys.corpus.segments import (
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
from rulesys.errors import RulesysError
from rulesys.files import recorded_reads

BY_FOLDER = "one a folder"
"""The rule for speakers where the spec gives none."""
NO_LABELS = "recordings without labels"
PRESERVED_TIMES = "TextGrids that keep the times of a longer recording were moved to start at 0."
MP3_DELAY = (
    "Praat shows an MP3's sounds some 35 to 70 ms later than rulesys and most programs do. If "
    "these TextGrids were made on the MP3s in Praat, save the audio from Praat as WAV, or move "
    "the labels with data.labels.shift, such as -50 ms."
)


@dataclass(frozen=True)
class File:
    """An audio file, its name below `root`, and what the user has given outright."""

    name: str
    path: Path
    root: Path
    fields: dict[str, str | None] = field(default_factory=dict)
    annotation: Path | None = None
    samples: audio.Audio | None = None


def beside(name: str, root: Path) -> Path:
    """A table named in the spec: in the corpus's folder or, for new audio, the nearest above."""
    folders = [root, *root.absolute().parents]
    return next((folder / name for folder in folders if (folder / name).exists()), root / name)


@dataclass
class Findings:
    """What reading some files showed, besides their segments."""

    left_out: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    problems: list[RulesysError] = field(default_factory=list)
    speaker_rule: str = BY_FOLDER
    joins: Counter[str] = field(default_factory=Counter)
    reads: list[str] = field(default_factory=list)

    def note(self, note: str) -> None:
        if note not in self.notes:
            self.notes.append(note)

    def add(self, other: "Findings") -> None:
        self.left_out.update(other.left_out)
        self.joins.update(other.joins)
        self.notes += [note for note in other.notes if note not in self.notes]
        self.problems += other.problems
        if other.speaker_rule != BY_FOLDER:
            self.speaker_rule = other.speaker_rule


@dataclass
class BatchReader:
    data: Data
    labels: Labels
    frames: bool
    labelled: bool
    found: Findings = field(default_factory=Findings)
    tables: dict[Path, LabelTable | RulesysError] = field(default_factory=dict)
    annotations: dict[str, Path] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.finder = Finder(self.labels)
        self._name_of = cache(lambda root: root.resolve().name)
        self.joiner = Joiner(self.data.join, self.labels.digits == "drop")

    def batch(
        self, files: Sequence[tuple[File, dict[str, str | None] | None]]
    ) -> tuple[SegmentTable, Findings]:
        self.found, parts = Findings(), []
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
            self.found.note(f"Labels were moved by {self.labels.shift:g} ms (data.labels.shift).")
        self.found.left_out[NO_LABELS] += not found
        return found

    def _tiers(self, path: Path, file: File, sound: audio.Audio) -> list[Tier]:
        written = read_tiers(path, AnnotatedAudio(file.path.stem, sound.rate), self.labels.format)
        tiers = on_audio_clock(written, sound.duration, self.labels.shift, path)
        if self.labels.shift is None:
            if tiers != written:
                self.found.note(PRESERVED_TIMES)
            if file.path.suffix.lower() == ".mp3" and any(tier.domain for tier in written):
                self.found.note(MP3_DELAY)
        return tiers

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
