"""The examples that a page's cells and rules open, cut to the room that the page has."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
from jinja2.utils import htmlsafe_json_dumps

from rulesys.examples.arrays import Array
from rulesys.experiment.learning import Outcome
from rulesys.report.page import excerpts

# Each takes a few ms to draw, and a grid of learners has thousands of examples.
MOST_EXCERPTS = 1000
# Candidates past these are not looked at: a cell of frames may have millions.
_LOOKED_AT = 5000
_MEASURES = {"window": excerpts.WINDOW_MS, "range": excerpts.RANGE_DB}


@dataclass(frozen=True)
class Listed:
    """A row of the dataset within a group: what became of it, and the values that bear on that."""

    row: int
    verdict: str
    values: str


@dataclass(frozen=True)
class Group:
    """Where room is short, its first member ranks with the member `delay` of other groups."""

    title: str
    note: str
    members: Sequence[Listed]
    delay: int = 0


@dataclass(eq=False)
class Gallery:
    outcome: Outcome
    clips: bool
    groups: list[Group] = field(default_factory=list)
    _picked: dict[bool, set[int]] = field(default_factory=lambda: {True: set(), False: set()})

    def add(self, group: Group) -> int:
        self.groups.append(group)
        return len(self.groups) - 1

    def pick(self, rows: Array, most: int, right: bool, in_order: bool = False) -> list[int]:
        """Positions in `rows`, each in another segment: the first ones, or some from all over.

        If one of them already stands for a right or a wrong answer it leads, so that a page with
        room for few excerpts still has one for most groups.
        """
        segments, picked = self.outcome.experiment.dataset.rows.segment, self._picked[right]
        shared = np.flatnonzero(np.isin(rows, list(picked)))[:1]
        order = (
            np.arange(len(rows)) if in_order else np.random.default_rng(0).permutation(len(rows))
        )
        order = np.concatenate([shared, order[:_LOOKED_AT]])
        _, firsts = np.unique(segments[rows[order]], return_index=True)
        positions = order[np.sort(firsts)[:most]]
        picked.update(rows[positions].tolist())
        return positions.tolist()

    def contents(self, room: int) -> dict[str, Any]:
        """What the page's script reads, in about `room` bytes. Places have first call on them."""
        groups: list[dict[str, Any]] = [
            {"title": group.title, "note": group.note, "members": []} for group in self.groups
        ]
        examples: dict[int, dict[str, Any]] = {}
        room -= _size(groups)
        for at, member in self._by_priority():
            listed = [member.row, member.verdict, member.values]
            new = {} if member.row in examples else {member.row: self._place(member.row)}
            if (cost := _size(listed) + _size(new)) > room:
                break
            room -= cost
            examples |= new
            groups[at]["members"].append(listed)
        dataset = self.outcome.experiment.dataset
        audible = bool(dataset.corpus.recordings)
        for row in list(examples)[: MOST_EXCERPTS * audible]:
            extra = {"excerpt": asdict(excerpts.excerpt(dataset, row, self.clips))}
            if (room := room - _size(extra)) < 0:
                break
            examples[row] |= extra
        voices = self.clips and any("excerpt" in example for example in examples.values())
        about = {"unit": dataset.unit, "audible": audible, "voices": voices}
        return {"groups": groups, "examples": examples, **about, **_MEASURES}

    def _by_priority(self) -> list[tuple[int, Listed]]:
        """Every group's first member comes before any group's second."""
        ranked = [
            (rank + group.delay, at, member)
            for at, group in enumerate(self.groups)
            for rank, member in enumerate(group.members)
        ]
        return [(at, member) for _, at, member in sorted(ranked, key=lambda each: each[:2])]

    def _place(self, row: int) -> dict[str, Any]:
        rows = self.outcome.experiment.dataset.rows
        place, speaker = str(rows.origin(row)), rows.fields.get("speaker")
        if speaker and speaker.symbols and (code := speaker.values[rows.segment[row]]) >= 0:
            place += f", speaker {speaker.symbols[int(code)]}"
        return {"place": place}


def _size(content: Any) -> int:
    return len(htmlsafe_json_dumps(content))
