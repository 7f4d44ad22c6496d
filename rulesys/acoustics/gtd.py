"""Generalized Temporal Decomposition (Caraty et al., §3): events in any measure's trajectory."""

from dataclasses import dataclass

import numpy as np

from rulesys.acoustics.distances import Measure
from rulesys.examples.arrays import Array

INERTIA = 0.95
SAME_EVENT = 0.4
# Two events together fit a rectangle as well as one does; this favours the narrower.
WIDTH_COST = 0.2


@dataclass(frozen=True, eq=False)
class Event:
    """An interpolation function with a top of 1. Its support begins at frame `first`."""

    first: int
    function: Array
    fit: float

    @property
    def last(self) -> int:
        return self.first + len(self.function) - 1

    @property
    def centre(self) -> float:
        """The centre of gravity, in frames."""
        return self.first + float(
            np.arange(len(self.function)) @ self.function / self.function.sum()
        )


def principal_axes(distances: Array) -> Array:
    """The eigenvectors of S that hold 95% of the trajectory's inertia, [frames, axes]."""
    symmetric = (distances + distances.T) / 2
    known = np.isfinite(symmetric)
    # Frames that cannot be measured are like each other, and as far as can be from the rest.
    blank = ~known.diagonal()
    squares = np.where(known, symmetric, np.max(symmetric, where=known, initial=0)) ** 2
    squares[np.ix_(blank, blank)] = 0
    means = squares.mean(axis=0)
    values, vectors = np.linalg.eigh((means[:, None] + means - means.mean() - squares) / 2)
    values = np.maximum(values[::-1], 0)
    count = (
        np.searchsorted(np.cumsum(values), INERTIA * values.sum()) + 1 if values[0] > 1e-12 else 0
    )
    return vectors[:, ::-1][:, :count]


def event_around(axes: Array, point: int) -> Event:
    """Among rectangles that hold `point`, project the one best correlated with its projection."""
    size = len(axes)
    if not axes.shape[1]:
        return Event(0, np.ones(size), 1.0)
    sums = np.vstack([np.zeros(axes.shape[1]), np.cumsum(axes, axis=0)])
    starts, stops = sums[: point + 1], sums[point + 1 :]
    inside = (starts**2).sum(axis=1)[:, None] + (stops**2).sum(axis=1) - 2 * starts @ stops.T
    widths = np.arange(point + 1, size + 1) - np.arange(point + 1)[:, None]
    # The axes are orthonormal and centred, so this ratio is the squared correlation.
    fits = np.where(widths < size, inside / np.maximum(widths * (1 - widths / size), 1e-9), 0)
    start, stop = np.unravel_index((fits - WIDTH_COST * widths / size).argmax(), fits.shape)
    function = widths[start, stop] / size + axes @ (stops[stop] - starts[start])
    top = start + int(function[start : point + 1 + stop].argmax())
    outside = np.flatnonzero(function <= 1e-9)
    first = int(np.max(outside[outside < top], initial=-1)) + 1
    lobe = function[first : np.min(outside[outside > top], initial=size)]
    return Event(first, lobe / lobe.max(), float(fits[start, stop]))


def decompose(frames: Array, measure: Measure, reach: int = 16, step: int = 4) -> list[Event]:
    """Every event of a trajectory: slide a window of ±`reach` frames, and merge duplicates.

    The window sets the events' scale. With frames 5 ms apart, the default finds about one a phone.
    """
    found, size = [], 2 * reach + 1
    for point in range(0, len(frames), step):
        first = max(0, min(point - reach, len(frames) - size))
        window = frames[first : first + size]
        event = event_around(principal_axes(measure(window, window)), point - first)
        # A function that the window cuts off is only part of one; prefer a window that holds it.
        cut_before = event.first == 0 and first > 0
        cut_after = event.last == len(window) - 1 and first + len(window) < len(frames)
        lost = event.function[0] * cut_before + event.function[-1] * cut_after
        found.append(Event(first + event.first, event.function, event.fit - lost))
    kept: list[Event] = []
    nearby: dict[int, list[Event]] = {}
    for event in sorted(found, key=lambda event: -event.fit):
        cell = event.first // size
        others = (other for at in (cell - 1, cell, cell + 1) for other in nearby.get(at, ()))
        if all(_likeness(event, other) < SAME_EVENT for other in others):
            nearby.setdefault(cell, []).append(event)
            kept.append(event)
    return sorted(kept, key=lambda event: event.centre)


def _likeness(a: Event, b: Event) -> float:
    """How much of the smaller function lies under the other."""
    first, stop = max(a.first, b.first), min(a.last, b.last) + 1
    if stop <= first:
        return 0.0
    shared = np.minimum(*(e.function[first - e.first : stop - e.first] for e in (a, b))).sum()
    return float(shared / min(a.function.sum(), b.function.sum()))


def crossing(a: Event, b: Event) -> float:
    """The frame between two events' centres at which the second takes over from the first."""
    frames = np.linspace(a.centre, b.centre, 33)[1:-1]
    first, second = (
        np.interp(frames, np.arange(e.first, e.last + 1), e.function, 0, 0) for e in (a, b)
    )
    held = (first > second).sum() + (first == second).sum() / 2
    return float(a.centre + (b.centre - a.centre) * (held + 0.5) / (len(frames) + 1))


def targets(events: list[Event], vectors: Array) -> Array:
    """The targets gᵢ that best give `vectors` as Σ gᵢ φᵢ(n), by least squares; [events, size]."""
    from scipy import sparse
    from scipy.sparse.linalg import splu

    rows = np.concatenate([np.arange(event.first, event.last + 1) for event in events])
    columns = np.repeat(np.arange(len(events)), [len(event.function) for event in events])
    known: Array = np.asarray(np.isfinite(vectors).all(axis=1))
    heights = np.concatenate([event.function for event in events]) * known[rows]
    functions = sparse.csc_array((heights, (rows, columns)), (len(vectors), len(events)))
    normal = functions.T @ functions + 1e-9 * sparse.eye_array(len(events))
    return splu(normal.tocsc()).solve(functions.T @ np.nan_to_num(vectors).astype(np.float64))
