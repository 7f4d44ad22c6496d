"""How well the runs of frames' classes begin and end where the annotation's intervals do."""

from dataclasses import dataclass

import numpy as np

from rulesys.examples.arrays import Array

TOLERANCE = 20.0
"""In ms, as is usual in judging aligners."""


@dataclass(frozen=True)
class Boundaries:
    """Counts: the `true` changes of class, those of them `found`, and `false` ones drawn."""

    true: int
    found: int
    false: int

    @property
    def found_share(self) -> float:
        return self.found / max(1, self.true)

    @property
    def false_share(self) -> float:
        """Of the boundaries that were drawn."""
        return self.false / max(1, self.found + self.false)


def boundaries(
    truth: Array, chosen: Array, joined: Array, recording: Array, starts: Array, edges: Array
) -> Boundaries:
    """Judge the changes of class between frames that are `joined` to the one before.

    A true one lies at its frame's segment's start, and a chosen one at the frame's own edge, in ms.
    """

    def changes(classes: Array, times: Array) -> list[tuple[int, float]]:
        at = np.flatnonzero(joined[1:] & (np.diff(classes) != 0)) + 1
        return list(zip(recording[at].tolist(), times[at].tolist(), strict=True))

    true, drawn = changes(truth, starts), changes(chosen, edges)
    found = _matches(true, drawn)
    return Boundaries(len(true), found, len(drawn) - found)


def _matches(true: list[tuple[int, float]], drawn: list[tuple[int, float]]) -> int:
    """The most pairs, one to one. Taking the earliest that fits never spoils a later pair."""
    found, at, reach = 0, 0, TOLERANCE + 1e-3
    for recording, time in true:
        while at < len(drawn) and drawn[at] < (recording, time - reach):
            at += 1
        if at < len(drawn) and drawn[at] <= (recording, time + reach):
            found, at = found + 1, at + 1
    return found
