"""Reading a corpus of recordings: every file is checked before any long work starts."""

from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from rulesys.corpus import audio
from rulesys.corpus.annotations import read_tiers
from rulesys.corpus.annotations.choice import choose
from rulesys.corpus.annotations.tiers import Subject
from rulesys.corpus.joins import LabelTable, join_speakers
from rulesys.corpus.paths import Finder, path_fields
from rulesys.corpus.segments import (
    TIMES,
    Corpus,
    Recording,
    Segment,
    assemble,
    segment,
    segments_of,
    unlabel_others_turns,
    with_gaps_filled,
)
from rulesys.corpus.sequences import Joiner
from rulesys.corpus.settings import Data, Labels
from rulesys.errors import RulesysError, listing, raise_all, suggest

# A label may end this many ms after its audio: aligners round to whole frames.
OVERHANG = 25
NO_LABELS = "recordings without labels"
SKIP = "To go on without bad files, set data.skip_bad_files: true (predict: --skip-bad-files)."


@dataclass(frozen=True)
class File:
    """An audio file, its name below `root`, and what the user has given outright."""

    name: str
    path: Path
    root: Path
    fields: dict[str, str | None] = field(default_factory=dict)
    annotation: Path | None = None
    samples: audio.Audio | None = None


def read_recordings(data: Data, files: list[File], frames: bool, labelled: bool = True) -> Corpus:
    """With `frames`, gaps become blank segments. Unless `labelled`, a file is one blank segment."""
    reader = _Reader(data, data.labels or Labels(), frames, labelled)
    parts, problems = [], []
    for file in files:
        try:
            parts += reader.read(file)
        except RulesysError as error:
            problems.append(error)
    if problems and not (data.skip_bad_files and parts):
        raise_all(problems, SKIP if parts else "")
    reader.left_out["bad files skipped"] += len(problems)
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
    speaker_rule: str = "one a folder"

    def __post_init__(self) -> None:
        self.finder = Finder(self.labels)
        self.joiner = Joiner(self.data.join, self.labels.digits == "drop")

    def read(self, file: File) -> list[tuple[Recording, list[Segment]]]:
        matched = path_fields(file.name, self.data.fields)
        if matched is None:
            self.left_out["recordings whose path does not match data.fields"] += 1
            return []
        folder = str(PurePosixPath(file.name).parent)
        fields = {"speaker": file.root.resolve().name if folder == "." else folder}
        known = {**fields, **matched, **file.fields}
        if "speaker" in matched:
            self.speaker_rule = "from data.fields"
        sound = file.samples or audio.inspect(file.path, self.data.channel)
        parts = []
        for speaker, segments in self._segments(file, sound, known):
            inside = [s for s in segments if s["end"] <= sound.duration + OVERHANG]
            late = (s for s in segments if s["end"] > sound.duration + OVERHANG and s["label"])
            self.left_out["labels past the end of the audio"] += sum(1 for _ in late)
            if self.frames:
                begun = [s for s in segments if s["start"] < sound.duration]
                inside = with_gaps_filled(begun, sound.duration)
            own = {**known, **({"speaker": speaker} if speaker else {})}
            parts += [(Recording(file.name, sound, own), inside)] if inside else []
        if self.frames and len(parts) > 1:
            unlabel_others_turns([segments for _, segments in parts])
        return parts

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
            tiers = read_tiers(path, Subject(file.path.stem, sound.rate), self.labels.format)
            tracks = choose(tiers, self.labels.tier, path) if tiers else []
            tracks = [self.joiner.track(track) for track in tracks]
            found = [(t.speaker, segments_of(t, self.labels.digits == "drop")) for t in tracks]
            if any(speaker for speaker, _ in found):
                self.speaker_rule = "one a tier"
        elif self.data.labels is None and self.data.target not in (None, "label"):
            return [(None, [whole | {"label": "recording"}])]
        self.left_out[NO_LABELS] += not found
        return found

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

    def finish(self, parts: list[tuple[Recording, list[Segment]]], files: list[File]) -> Corpus:
        if not parts:
            reasons = listing(f"{count} {reason}" for reason, count in (+self.left_out).items())
            remedy = f"Check data.labels and data.fields against a file such as {files[0].name}."
            raise RulesysError(f"no recording can be used: {reasons}", files[0].root, remedy)
        tables = [table for table in self.tables.values() if isinstance(table, LabelTable)]
        self.left_out["label rows without audio"] += sum(table.unclaimed() for table in tables)
        fields, owner = assemble(parts)
        own = {name for recording, _ in parts for name in recording.fields}
        annotated = frozenset({*fields, "label"} - (own - {"label"}) - set(TIMES))
        if self.data.speaker:
            if self.data.speaker not in fields:
                message = f'data.speaker names no field: "{self.data.speaker}"'
                raise RulesysError(message, remedy=suggest(self.data.speaker, fields))
            fields["speaker"], self.speaker_rule = (
                fields[self.data.speaker],
                f"from {self.data.speaker}",
            )
        elif any("speaker" in segments[0] for _, segments in parts):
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
        )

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
