"""The classes on two descriptors: all together, and one at a time with a rule's region."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from rulesys.examples.arrays import Array
from rulesys.examples.rules import Condition, Rule
from rulesys.examples.table import TrainingSet
from rulesys.report.page.figures.drawing import (
    CUT,
    FAINT,
    INK,
    fit_axis,
    new_axes,
    plain,
    svg,
)

_COLOURS = [
    *matplotlib.colormaps["tab10"](range(10)),
    *matplotlib.colormaps["tab20b"]([0, 4, 8, 12, 16, 2, 6, 10, 14, 18]),
    *matplotlib.colormaps["Dark2"](range(4)),
]
# The other classes are only a backdrop, which fewer points give as well.
_BACKDROP = 500


@dataclass(frozen=True, eq=False)
class Plane:
    """Examples that have both values. All figures of one plane have the same axes."""

    examples: TrainingSet
    names: tuple[str, str]
    reversed: bool
    points: Array
    limits: list[tuple[float, float]]

    @staticmethod
    def of(
        examples: TrainingSet, names: tuple[str, str], reversed: bool, cuts: Sequence[Condition]
    ) -> "Plane":
        points = np.column_stack([examples.values(name) for name in names]).astype(float)
        known = np.flatnonzero(np.isfinite(points).all(axis=1))
        limits = []
        for name, values in zip(names, points[known].T, strict=True):
            thresholds = (cut.threshold for cut in cuts if cut.descriptor == name)
            shown = [*values, *(value for value in thresholds if value is not None)]
            limits.append((min(shown, default=0.0), max(shown, default=0.0)))
        return Plane(examples.take(known), names, reversed, points[known], limits)

    def axes(self, width: float, height: float) -> tuple[Figure, Any]:
        figure, axes = new_axes(width, height)
        for at, axis in enumerate((axes.xaxis, axes.yaxis)):
            fit_axis(axis, self.names[at], self.examples.column(self.names[at]), self.limits[at])
            axis.set_inverted(self.reversed)
        axes.set_autoscale_on(False)
        return figure, axes


def _dots(axes: Any, points: Array, size: float, **style: Any) -> None:
    """One path of strokes with no length, which takes a quarter of the room that markers do."""
    strokes = np.stack([points, points, np.full_like(points, np.nan)], axis=1).reshape(-1, 2)
    (line,) = axes.plot(*strokes.T, linewidth=size, solid_capstyle="round", snap=False, **style)
    line.get_path().should_simplify = False


@svg
def overview(plane: Plane, classes: Sequence[int]) -> Figure:
    figure, axes = plane.axes(5.6, 4.2)
    # The strips below the axes and to their left hold the ticks.
    taken = [axes.bbox.translated(0, -axes.bbox.height), axes.bbox.translated(-axes.bbox.width, 0)]
    for k, colour in zip(classes, _COLOURS, strict=False):
        if len(own := plane.points[plane.examples.classes == k]):
            _dots(axes, own, 3.2, color=colour, alpha=0.6)
            taken.append(_name(axes, plane.examples.class_names[k], own, colour, taken))
    return figure


def _name(axes: Any, name: str, points: Array, colour: Any, taken: Sequence[Bbox]) -> Bbox:
    """Put a class's name at its median or, with a line to that, at the nearest free place."""
    centre = np.median(points, axis=0)
    frame = {"boxstyle": "round,pad=0.2", "facecolor": "white", "edgecolor": colour, "lw": 1.6}
    label = axes.text(*centre, plain(name), ha="center", va="center", size=11, bbox=frame)
    box, step = label.get_window_extent().padded(3), 0
    shift = np.zeros(2)
    while box.translated(*shift).count_overlaps(taken):
        step += 1
        shift = 4 * np.sqrt(step) * np.array([np.cos(2.4 * step), np.sin(2.4 * step)])
    if step:
        place = axes.transData.inverted().transform(axes.transData.transform(centre) + shift)
        label.set_position(place)
        axes.plot(*np.column_stack([centre, place]), "o-", color="black", lw=0.6, ms=2.5)
    return box.translated(*shift)


@svg
def one_class(plane: Plane, class_index: int, rule: Rule | None) -> Figure:
    figure, axes = plane.axes(2.15, 1.75)
    own = plane.examples.classes == class_index
    others = plane.points[~own]
    _dots(axes, others[:: 1 + len(others) // _BACKDROP], 2, color=FAINT)
    _dots(axes, plane.points[own], 2.4, color=INK)
    axes.set_title(plain(plane.examples.class_names[class_index]), fontsize=13)
    if rule:
        _region(axes, plane.names, rule)
    return figure


def _region(axes: Any, names: tuple[str, str], rule: Rule) -> None:
    """Shade where the rule holds, out to the edges, and draw a line only where it has a cut."""
    bounds = np.sort([axes.get_xlim(), axes.get_ylim()])
    cut = set()
    for each in rule.conditions:
        if each.descriptor not in names or each.threshold is None or each.relation[0] not in "<>":
            continue
        at, upper = names.index(each.descriptor), int(each.relation[0] == "<")
        bounds[at, upper] = (min if upper else max)(bounds[at, upper], each.threshold)
        cut.add((at, upper))
    axes.fill_between(bounds[0], *bounds[1], color=CUT, alpha=0.1, linewidth=0)
    for at, upper in sorted(cut):
        draw = axes.hlines if at else axes.vlines
        draw(bounds[at, upper], *bounds[1 - at], color=CUT, linewidth=1.4, zorder=3)
