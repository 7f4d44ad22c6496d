"""`data.join`: sequences of touching intervals, such as a closure and its release, made one."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from rulesys.corpus import phones
from rulesys.corpus.annotations.choice import ROUNDING, SpeakerTiers
from rulesys.corpus.annotations.tiers import Interval, tidy
from rulesys.corpus.segments import Segment, segment

TIMIT = ("pcl p", "tcl t", "kcl k", "bcl b", "dcl d", "gcl g", "tcl ch", "dcl jh")


@dataclass(frozen=True)
class LabelSequence:
    """Labels in order. Without a `name`, the joined interval has the label of its last part."""

    labels: tuple[str, ...]
    name: str | None

    @staticmethod
    def read(text: str) -> "LabelSequence":
        words = tidy(text).split()
        name, labels = (words[0], words[2:]) if words[1:2] == ["="] else (None, words)
        if len(labels) < 2:
            raise ValueError(
                "write timit, or a list with two or more labels in each entry: [tcl t, th = t h]"
            )
        return LabelSequence(tuple(labels), name)


def written_out(entries: tuple[str, ...]) -> tuple[str, ...]:
    """The entries of `data.join`, checked, with `timit` replaced by its sequences."""
    full = tuple(each for entry in entries for each in (TIMIT if entry == "timit" else [entry]))
    for entry in full:
        LabelSequence.read(entry)
    return full


@dataclass
class Joiner:
    """Joins from left to right, the longest sequence first, and counts what it has seen."""

    entries: tuple[str, ...]
    drop_digits: bool
    counts: Counter[str] = field(default_factory=Counter)

    def __post_init__(self) -> None:
        self.sequences = sorted(map(LabelSequence.read, self.entries), key=lambda s: -len(s.labels))

    def tiers(self, tiers: SpeakerTiers) -> SpeakerTiers:
        if not self.sequences:
            return tiers
        intervals = tuple(interval for interval, _ in self._intervals(tiers.tier.intervals))
        return replace(tiers, tier=replace(tiers.tier, intervals=intervals))

    def rows(self, rows: list[Segment]) -> list[Segment]:
        """A label table's segments. A joined one has the other columns of its last row."""
        parts = [Interval(row.start / 1000, row.end / 1000, row.label or "") for row in rows]
        return [
            rows[last]
            if whole == parts[last]
            else replace(
                segment(*whole),
                texts=rows[last].texts,
                numbers=rows[last].numbers,
                line=rows[last].line,
            )
            for whole, last in self._intervals(parts)
        ]

    def _intervals(self, intervals: Sequence[Interval]) -> Iterator[tuple[Interval, int]]:
        """Each interval after joining, and the index of its last part."""
        self.counts["seen"] += len(intervals)
        at = 0
        while at < len(intervals):
            whole = intervals[at]
            for sequence in self.sequences:
                parts = intervals[at : at + len(sequence.labels)]
                if self._fits(sequence, parts):
                    whole = Interval(whole.start, parts[-1].end, sequence.name or parts[-1].label)
                    at += len(parts) - 1
                    self.counts["joined"] += 1
                    break
            yield whole, at
            at += 1

    def _fits(self, sequence: LabelSequence, parts: Sequence[Interval]) -> bool:
        labels = (phones.without_digits(p.label) if self.drop_digits else p.label for p in parts)
        return tuple(labels) == sequence.labels and all(
            after.start - before.end < ROUNDING for before, after in pairwise(parts)
        )

    @property
    def notes(self) -> list[str]:
        if self.entries and self.counts["seen"] and not self.counts["joined"]:
            return [f'Nothing was joined: no labels follow each other as in "{self.entries[0]}".']
        return []
