"""A corpus as it is read: recordings, and a table of segments with their fields."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from rulesys.corpus import phones
from rulesys.corpus.annotations.choice import ROUNDING, SpeakerTiers
from rulesys.corpus.annotations.tiers import Interval, Tier
from rulesys.corpus.audio import Audio
from rulesys.errors import RulesysError
from rulesys.examples.arrays import Array
from rulesys.examples.columns import Column

TIMES = ("start", "end", "point", "duration")
LABELS = ("label", "previous", "next", "stress")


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

    `annotated` names the fields that come from annotations, which descriptors may not read.
    `joined` names those that a table gained from a speakers table.
    `left_out` counts, by reason, the files and labels that gave no segment.
    `lines` gives the line of each of a table's rows.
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
        return len(next(iter(self.fields.values())).values)


Segment = dict[str, Any]


def segments_of(tiers: SpeakerTiers, drop_digits: bool) -> list[Segment]:
    """Each interval's fields: its label, its neighbours', and those of the other tiers."""
    intervals = tiers.tier.intervals
    labels = [phones.without_digits(i.label) if drop_digits else i.label for i in intervals]
    segments: list[Segment] = []
    for at, (start, end, written) in enumerate(intervals):
        joined = at > 0 and (start - intervals[at - 1].end < ROUNDING or start == end)
        if joined:
            segments[-1]["next"] = labels[at]
        neighbours = {"previous": labels[at - 1] if joined else "", "next": ""}
        segments.append(
            segment(start, end, labels[at]) | neighbours | {"stress": phones.stress(written)}
        )
    for name, tier in tiers.others.items():
        for each, around in zip(segments, _containing(tier, intervals), strict=True):
            if around:
                # A tier named "stress" or "speaker" says more than a digit or a folder does.
                each.update({} if name in (*TIMES, *LABELS[:3]) else {name: around.label})
                each[f"{name}.start"], each[f"{name}.end"] = 1000 * around.start, 1000 * around.end
    return segments


def segment(start: float, end: float, label: str | None, point: float | None = None) -> Segment:
    """A segment's own fields, from times in seconds."""
    middle = (start + end) / 2 if point is None else point
    times = (round(1000 * time, 6) for time in (start, end, middle, end - start))
    return {"label": label, **dict(zip(TIMES, times, strict=True))}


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
    for each in [*(s for s in segments if s["duration"] > 0), None]:
        start = duration if each is None else each["start"]
        if start > reached:
            filled.append(segment(reached / 1000, start / 1000, ""))
        if each is not None:
            filled.append(each)
            reached = each["end"]
    return filled


def share_inside(segments: list[Segment], others: list[Segment]) -> float:
    """The share of the spoken segments whose middle lies in a spoken one of the others."""
    own, theirs = (
        [each for each in some if (each["label"] or "").lower() not in phones.PAUSES]
        for some in (segments, others)
    )
    starts, ends = (sorted(each[edge] for each in theirs) for edge in ("start", "end"))
    middles = [(each["start"] + each["end"]) / 2 for each in own]
    inside = np.searchsorted(starts, middles, "right") > np.searchsorted(ends, middles)
    return float(inside.mean()) if own else 0.0


def unlabel_others_turns(speakers: list[list[Segment]]) -> None:
    """In an interview, a pause on one tier is no silence if someone speaks during it."""
    segments = [each for own in speakers for each in own]
    pauses = [each for each in segments if each["label"].lower() in phones.PAUSES]
    spoken = [each for each in segments if each["label"].lower() not in phones.PAUSES]
    starts, ends = (sorted(each[edge] for each in spoken) for edge in ("start", "end"))
    slack = 1000 * ROUNDING
    for pause in pauses:
        if bisect_right(starts, pause["end"] - slack) > bisect_right(ends, pause["start"] + slack):
            pause["label"] = None


def assemble(parts: list[tuple[Recording, list[Segment]]]) -> tuple[dict[str, Column], Array]:
    """Columns from every recording's segments, and each segment's recording."""
    owner = np.repeat(np.arange(len(parts), dtype=np.int32), [len(s) for _, s in parts])
    segments = [each for _, own in parts for each in own]
    columns = {}
    for name in dict.fromkeys([*TIMES, *LABELS, *(key for each in segments for key in each)]):
        values = [each.get(name) for each in segments]
        timed = name in TIMES or name.endswith((".start", ".end"))
        columns[name] = Column(np.array(values, float), "ms") if timed else Column.of_texts(values)
    for name in dict.fromkeys(key for recording, _ in parts for key in recording.fields):
        if name not in columns or np.isnan(columns[name].values).all():
            columns[name] = Column.of_texts([r.fields.get(name) for r, _ in parts]).take(owner)
    columns["recording"] = Column.of_texts([recording.name for recording, _ in parts]).take(owner)
    return columns, owner
