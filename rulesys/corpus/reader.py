"""Reading a corpus of recordings: every file is checked before any long work starts."""

from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from rulesys.corpus import audio
from rulesys.corpus.annotations import read_tiers
from rulesys.corpus.annotations.choice import choose
from rulesys.corpus.annotations.tiers import AnnotatedAudio, Tier
from rulesys.corpus.annotations.timing import OVERHANG, on_audio_clock
from rulesys.corpus.copies import originals
from rulesys.corpus.joins import LabelTable, join_speakers
from rulesys.corpus.paths import Finder, fields_of_paths
from rulesys.corpus.positions import split_positions
from rulesys.corpus.segments import (
    TIMES,
    Corpus,
    Recording,
    Segment,
    assemble,
    segment,
    segments_of,
    share_inside,
    unlabel_others_turns,
    with_gaps_filled,
)
from rulesys.corpus.sequences import Joiner
from rulesys.corpus.settings import Data, Labels
from rulesys.errors import RulesysError, listing, raise_all, suggest
from rulesys.examples.columns import Column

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
    data: Data, files: list[File], frames: bool, labelled: bool = True, copies: bool = True
) -> Corpus:
    """With `frames`, gaps become blank segments. Unless `labelled`, a file is one blank segment.

    Without `copies`, a recording that repeats another's labelled sound is left out.
    """
    reader = _Reader(data, data.labels or Labels(), frames, labelled)
    parts, problems = [], []
    matches = fields_of_paths([file.name for file in files], data.fields)
    for file, matched in zip(files, matches, strict=True):
        try:
            parts += reader.read(file, matched)
        except RulesysError as error:
            problems.append(error)
    if problems and not (data.skip_bad_files and parts):
        raise_all(problems, SKIP if parts else "")
    reader.left_out["bad files skipped"] += len(problems)
    parts = parts if copies else reader.without_copies(parts)
    corpus = replace(reader.finish(parts, files), bad_files=tuple(problems))
    return replace(corpus, notes=corpus.skipped + corpus.notes)


def beside(name: str, root: Path) -> Path:
    """A table named in the spec: in the corpus's folder or, for new audio, the nearest above."""
    folders = [root, *root.absolute().parents]
    return next((folder / name for folder in folders if (folder / name).exists()), root / name)


@dataclass
class _Reader:
    data: Data
    labels: Labels
    frames: bool
    labelled: bool
    left_out: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    tables: dict[Path, LabelTable | RulesysError] = field(default_factory=dict)
    speaker_rule: str = BY_FOLDER
    annotations: dict[str, Path] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.finder = Finder(self.labels)
        self.joiner = Joiner(self.data.join, self.labels.digits == "drop")

    def read(
        self, file: File, matched: dict[str, str | None] | None
    ) -> list[tuple[Recording, list[Segment]]]:
        if matched is None:
            self.left_out["recordings whose path does not match data.fields"] += 1
            return []
        folder = str(PurePosixPath(file.name).parent)
        folder = file.root.resolve().name if folder == "." else folder
        known = {"speaker": folder, **matched, **file.fields}
        if "speaker" in matched:
            self.speaker_rule = "from data.fields"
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
                self.left_out["labels past the end of the audio"] += bool(each.label)
            elif each.start < -OVERHANG:
                self.left_out["labels before the start of the audio"] += bool(each.label)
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
                self.speaker_rule = "one a tier"
        elif self.data.labels is None and self.data.target not in (None, "label"):
            return [(None, [replace(whole, label="recording")])]
        if found and self.labels.shift:
            self._note(f"Labels were moved by {self.labels.shift:g} ms (data.labels.shift).")
        self.left_out[NO_LABELS] += not found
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
        if note not in self.notes:
            self.notes.append(note)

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

    def without_copies(
        self, parts: list[tuple[Recording, list[Segment]]]
    ) -> list[tuple[Recording, list[Segment]]]:
        """An interview may be copied for each speaker's labels, so those are compared too."""
        by_name: dict[str, list[Segment]] = {}
        for recording, segments in parts:
            by_name.setdefault(recording.name, []).extend(segments)
        found = originals({recording.name: recording.audio for recording, _ in parts})
        copies = {c: o for c, o in found.items() if share_inside(by_name[c], by_name[o]) > 0.5}
        self.left_out["recordings that are copies of others"] += len(copies)
        for copy, original in list(copies.items())[:1]:
            self._note(f"Copies are left out with their labels, such as {copy}, of {original}.")
        return [part for part in parts if part[0].name not in copies]

    def finish(self, parts: list[tuple[Recording, list[Segment]]], files: list[File]) -> Corpus:
        if not parts:
            reasons = listing(f"{count} {reason}" for reason, count in (+self.left_out).items())
            remedy = f"Check data.labels and data.fields against a file such as {files[0].name}."
            raise RulesysError(f"no recording can be used: {reasons}", files[0].root, remedy)
        tables = [table for table in self.tables.values() if isinstance(table, LabelTable)]
        self.left_out["label rows without audio"] += sum(table.unclaimed() for table in tables)
        if split_positions([each for _, segments in parts for each in segments], self.data):
            self._note(POSITIONS)
        fields, owner = assemble(parts)
        own = {name for recording, _ in parts for name in recording.fields}
        annotated = frozenset({*fields, "label"} - (own - {"label"}) - set(TIMES))
        if self.data.speaker:
            self._take_speaker(fields, self.data.speaker)
        elif any("speaker" in segments[0].texts for _, segments in parts):
            self.speaker_rule = "from the labels"
        if self.data.speakers:
            fields |= join_speakers(
                fields, beside(self.data.speakers, files[0].root), self.data, self.notes
            )
        recordings = tuple(recording for recording, _ in parts)
        self._note_rates(recordings)
        self.notes += self.joiner.notes
        return Corpus(
            fields,
            recordings,
            owner,
            self.speaker_rule,
            annotated,
            left_out=+self.left_out,
            notes=self.notes,
            lines=[each.line for _, own in parts for each in own] if tables else (),
        )

    def _take_speaker(self, fields: dict[str, Column], name: str) -> None:
        if name in fields:
            rule = "one a recording" if name == "recording" else f"from {name}"
            fields["speaker"], self.speaker_rule = fields[name], rule
        elif name in (FOLDER, ONE):
            files = fields["recording"].symbols or ()
            folders = [
                PurePosixPath(file).parent.as_posix() if name == FOLDER else ONE for file in files
            ]
            fields["speaker"] = Column.of_texts(folders).take(fields["recording"].codes())
            self.speaker_rule = "one a folder, by the spec" if name == FOLDER else "by the spec"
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
            self.notes.append(f"Recordings resampled to {self.data.rate} Hz: {other}.")
        if min(rates) < self.data.rate:
            self.notes.append(
                f"Audio at {min(rates)} Hz holds nothing above {min(rates) // 2} Hz, so "
                "descriptors that reach higher will mislead."
            )
