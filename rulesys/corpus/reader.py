"""Reading a corpus of recordings: every file is checked before any long work starts."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

import numpy as np

from rulesys.corpus.batches import BatchReader, File, Findings, beside
from rulesys.corpus.copies import copies_in
from rulesys.corpus.joins import LabelTable, join_speakers
from rulesys.corpus.paths import fields_of_paths
from rulesys.corpus.positions import split_positions
from rulesys.corpus.segments import (
    TIMES,
    Corpus,
    Recording,
    SegmentTable,
)
from rulesys.corpus.settings import Data, Labels
from rulesys.errors import RulesysError, listing, raise_all, suggest
from rulesys.examples.columns import Column
from rulesys.files import note_reads
from rulesys.workers import Workers

FOLDER, ONE = "folder", "one"
"""Values of `data.speaker` that name no field: each folder is a person, or all are one."""
SKIP = "To go on without bad files, set data.skip_bad_files: true (predict: --skip-bad-files)."
POSITIONS = "Kaldi's suffixes _B, _I, _E and _S were moved from the labels to the field position."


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
    reader = BatchReader(data, data.labels or Labels(), frames, labelled)
    matches = fields_of_paths([file.name for file in files], data.fields)
    # A label table keeps count of the rows that recordings claim, so it has to see them all.
    workers = Workers() if workers is None or reader.labels.table else workers
    found, items = Findings(), list(zip(files, matches, strict=True))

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
    assembler = _Assembler(data, reader, found)
    corpus = assembler.finish(whole if copies else assembler.without_copies(whole), files[0].root)
    return replace(corpus, notes=corpus.skipped + corpus.notes)


@dataclass
class _Assembler:
    """What is done once all the files have been read."""

    data: Data
    reader: BatchReader
    found: Findings

    def without_copies(self, table: SegmentTable) -> SegmentTable:
        if not (copies := copies_in(table)):
            return table
        self.found.left_out["recordings that are copies of others"] += len(copies)
        copy, original = next(iter(copies.items()))
        self.found.note(f"Copies are left out with their labels, such as {copy}, of {original}.")
        return table.only(np.array([each.name not in copies for each in table.recordings]))

    def finish(self, table: SegmentTable, root: Path) -> Corpus:
        tables = [each for each in self.reader.tables.values() if isinstance(each, LabelTable)]
        self.found.left_out["label rows without audio"] += sum(each.unclaimed() for each in tables)
        if split_positions(table.columns, self.data):
            self.found.note(POSITIONS)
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
        joiner = replace(self.reader.joiner, counts=self.found.joins)
        return Corpus(
            fields,
            recordings,
            table.owner,
            self.found.speaker_rule,
            annotated,
            left_out=+self.found.left_out,
            bad_files=tuple(self.found.problems),
            notes=self.found.notes + joiner.notes,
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
