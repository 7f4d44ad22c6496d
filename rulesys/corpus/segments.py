"""A corpus as it is read: recordings, and a table of segments with their fields."""

from array import array
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress, pairwise
from pathlib import Path

import numpy as np

from rulesys.corpus import phones
from rulesys.corpus.annotations.choice import ROUNDING, SpeakerTiers
from rulesys.corpus.annotations.tiers import Interval, Tier
from rulesys.corpus.audio import Audio
from rulesys.errors import RulesysError
from rulesys.examples.arrays import Array
from rulesys.examples.columns import Column, GrowingColumn

TIMES = ("start", "end", "point", "duration")
LABELS = ("label", "previous", "next", "stress")
NEIGHBOURS = ("previous.start", "previous.end", "next.start", "next.end")


@dataclass(frozen=True)
class Recording:
    """One speaker's part in an audio file. `name` is the file's path below the corpus's root."""

    name: str
    audio: Audio
    fields: Mapping[str, str | None]
    annotation: Path | None = None


@dataclass(frozen=True, eq=False)
class Corpus:
    """`fields` has a row for each segment, or table row; `owner` is each segment's recording.

    `annotated` names the fields that come from annotations, which new audio may not have.
    `joined` names those that a table gained from a speakers table.
    `left_out` counts, by reason, the files and labels that gave no segment.
    `lines` gives the line of each segment in its table or label table.
    """

    fields: dict[str, Column]
    recordings: tuple[Recording, ...] = ()
    owner: Array = field(default_factory=lambda: np.empty(0, np.int32))
    speaker_rule: str = ""
    annotated: frozenset[str] = frozenset()
    joined: frozenset[str] = frozenset()
    left_out: Counter[str] = field(default_factory=Counter)
    bad_files: tuple[RulesysError, ...] = ()
    notes: list[str] = field(default_factory=list)
    lines: Sequence[int] = ()

    @property
    def skipped(self) -> list[str]:
        """A note for each bad file."""
        return [f"Skipped {problem.place}: {problem.message}" for problem in self.bad_files]

    def __len__(self) -> int:
        return next((len(column.values) for column in self.fields.values()), 0)


@dataclass(slots=True)
class Segment:
    """Times are in ms. `texts` and `numbers` hold further fields, such as `next` and `word.end`.

    `line` is its line in a label table.
    """

    label: str | None
    start: float
    end: float
    point: float
    duration: float
    texts: dict[str, str | None] = field(default_factory=dict)
    numbers: dict[str, float] = field(default_factory=dict)
    line: int = 0

    @property
    def is_pause(self) -> bool:
        return (self.label or "").lower() in phones.PAUSES

    def relate(self, name: str, start: float, end: float) -> None:
        """Note the times of another interval: a neighbour, or one on another tier."""
        self.numbers[f"{name}.start"], self.numbers[f"{name}.end"] = start, end


def segment(start: float, end: float, label: str | None, point: float | None = None) -> Segment:
    """From times in seconds."""
    middle = (start + end) / 2 if point is None else point
    return Segment(label, _ms(start), _ms(end), _ms(middle), _ms(end - start))


def _ms(seconds: float) -> float:
    """To the nanosecond. `round` to some decimals is many times slower."""
    return (1e9 * seconds + 0.5) // 1 / 1e6


def link_neighbours(segments: Sequence[Segment]) -> None:
    """Give segments in order the labels of those that touch them and, unless blank, their times."""
    for each in segments:
        each.texts.setdefault("previous", "")
        each.texts.setdefault("next", "")
    for before, after in pairwise(segments):
        if after.start - before.end < 1000 * ROUNDING or not after.duration:
            for own, name, other in ((before, "next", after), (after, "previous", before)):
                own.texts[name] = other.label
                if other.label:
                    own.relate(name, other.start, other.end)


def segments_of(tiers: SpeakerTiers, drop_digits: bool) -> list[Segment]:
    """Each interval's fields: its label, its neighbours', and those of the other tiers."""
    intervals, segments = tiers.tier.intervals, []
    for start, end, label in intervals:
        segments.append(segment(start, end, phones.without_digits(label) if drop_digits else label))
        segments[-1].texts["stress"] = phones.stress(label)
    link_neighbours(segments)
    for name, tier in tiers.others.items():
        holders = _containing(tier, intervals)
        counts = Counter(
            around for each, around in zip(segments, holders, strict=True) if not each.is_pause
        )
        for each, around in zip(segments, holders, strict=True):
            if around:
                # A tier named "stress" or "speaker" says more than a digit or a folder does.
                each.texts.update({} if name in (*TIMES, *LABELS[:3]) else {name: around.label})
                each.relate(name, 1000 * around.start, 1000 * around.end)
                each.numbers[f"{name}.count"] = counts[around]
    return segments


def _containing(tier: Tier, intervals: tuple[Interval, ...]) -> list[Interval | None]:
    """For each interval, the one on another tier that holds its middle, or a point inside it."""
    starts = [other.start for other in tier.intervals]
    found: list[Interval | None] = []
    for start, end, _ in intervals:
        at = bisect_right(starts, (start + end) / 2)
        near = tier.intervals[max(0, at - 1) : at + 1]
        holding = (
            o
            for o in near
            if o.start <= (start + end) / 2 <= o.end or start <= o.start == o.end < end
        )
        found.append(next(holding, None))
    return found


def with_gaps_filled(segments: list[Segment], duration: float) -> list[Segment]:
    """Blank segments wherever nothing is labelled, so that every frame has one. Times are ms."""
    filled, reached = [], 0.0
    for each in [*(s for s in segments if s.duration > 0), None]:
        start = duration if each is None else each.start
        if start > reached:
            filled.append(segment(reached / 1000, start / 1000, ""))
        if each is not None:
            filled.append(each)
            reached = each.end
    return filled


def unlabel_others_turns(speakers: list[list[Segment]]) -> None:
    """In an interview, a pause on one tier is no silence if someone speaks during it."""
    segments = [each for own in speakers for each in own]
    pauses = [each for each in segments if each.is_pause]
    spoken = [each for each in segments if not each.is_pause]
    starts, ends = (sorted(getattr(each, edge) for each in spoken) for edge in ("start", "end"))
    slack = 1000 * ROUNDING
    for pause in pauses:
        if bisect_right(starts, pause.end - slack) > bisect_right(ends, pause.start + slack):
            pause.label = None


def _own_fields(segments: list[Segment]) -> dict[str, Column]:
    columns = {
        name: Column(np.array([getattr(s, name) for s in segments], float), "ms") for name in TIMES
    }
    columns["label"] = Column.of_texts([each.label for each in segments])
    for name in dict.fromkeys([*LABELS, *(key for each in segments for key in each.texts)]):
        if name not in columns:
            columns[name] = Column.of_texts([each.texts.get(name) for each in segments])
    for name in dict.fromkeys([*NEIGHBOURS, *(key for each in segments for key in each.numbers)]):
        values = np.array([each.numbers.get(name, np.nan) for each in segments], float)
        columns[name] = Column(values, "ms" if name.endswith((".start", ".end")) else "")
        start = name.removesuffix("end") + "start"
        if name.endswith(".end") and start in columns:
            lengths = np.round(values - columns[start].values, 6)
            columns[name.removesuffix("end") + "duration"] = Column(lengths, "ms")
    return columns


def is_timing(name: str) -> bool:
    """Whether a field says when another interval lies, or how many segments it holds."""
    return name.endswith((".start", ".end", ".duration", ".count"))


@dataclass(frozen=True, eq=False)
class SegmentTable:
    """Some recordings' segments as columns, which take a small part of the memory of objects.

    `counts` says how many each recording has, and `lines` where a label table lists them.
    """

    recordings: list[Recording]
    counts: Array
    columns: dict[str, Column]
    lines: Array

    @staticmethod
    def of(parts: Sequence[tuple[Recording, list[Segment]]]) -> "SegmentTable":
        segments = [each for _, own in parts for each in own]
        return SegmentTable(
            [recording for recording, _ in parts],
            np.array([len(own) for _, own in parts], np.int64),
            _own_fields(segments),
            np.array([each.line for each in segments], np.int32),
        )

    @staticmethod
    def joined(tables: Iterable["SegmentTable"]) -> "SegmentTable":
        recordings: list[Recording] = []
        counts, lines, columns = array("q"), array("i"), dict[str, GrowingColumn]()
        for table in tables:
            for name, column in table.columns.items():
                columns.setdefault(name, GrowingColumn(column)).put(len(lines), column)
            recordings += table.recordings
            counts.frombytes(table.counts.tobytes())
            lines.frombytes(table.lines.tobytes())
        whole = {name: columns.pop(name).finished(len(lines)) for name in list(columns)}
        return SegmentTable(recordings, np.asarray(counts), whole, np.asarray(lines))

    @cached_property
    def owner(self) -> Array:
        return np.repeat(np.arange(len(self.counts), dtype=np.int32), self.counts)

    def only(self, kept: Array) -> "SegmentTable":
        """With the recordings that are marked."""
        rows = np.flatnonzero(kept[self.owner])
        columns = {name: column.only(rows).take(rows) for name, column in self.columns.items()}
        recordings = list(compress(self.recordings, kept))
        return SegmentTable(recordings, self.counts[kept], columns, self.lines[rows])

    def fields(self) -> dict[str, Column]:
        """Its own columns, and those that each segment has from its recording."""
        columns, recordings = dict(self.columns), self.recordings
        for name in dict.fromkeys(key for recording in recordings for key in recording.fields):
            if name not in columns or np.isnan(columns[name].values).all():
                own = Column.of_texts([recording.fields.get(name) for recording in recordings])
                columns[name] = own.take(self.owner)
        files = Column.of_texts([recording.name for recording in recordings])
        return columns | {"recording": files.take(self.owner)}
