"""Learners' scores: with their intervals, against their size, and by the number of cues."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure

from rulesys.evaluation.results import Result
from rulesys.examples.arrays import Array
from rulesys.report.page.figures.drawing import FAINT, INK, new_axes, plain, svg

_LINE_INCHES = 0.2


@svg
def intervals(ranked: Sequence[Result], balanced: bool, measure: str) -> Figure:
    figure, axes = new_axes(3.4, 0.2 + _LINE_INCHES * len(ranked))
    rows = np.arange(len(ranked))
    axes.hlines(rows, *(100 * np.array([r.bounds(balanced) for r in ranked]).T), color=INK)
    axes.plot([100 * result.score(balanced) for result in ranked], rows, "o", color=INK)
    axes.set_yticks(rows, [plain(result.learner) for result in ranked])
    axes.set(ylim=(len(ranked) - 0.5, -0.5), xlabel=f"{measure}, with its 95% interval (%)")
    axes.locator_params(axis="x", nbins=6)
    axes.grid(axis="x", alpha=0.3)
    return figure


@svg
def against_size(
    ranked: Sequence[Result], sizes: Mapping[str, int], balanced: bool, measure: str
) -> Figure:
    """Names stand in a column, a line each, so that none can cover another."""
    figure, axes = new_axes(3.0, max(2.0, _LINE_INCHES * len(ranked)))
    low = int(np.floor(np.log10(min(sizes.values()))))
    high = int(np.ceil(np.log10(max(sizes.values()) + 1)))
    step = 1 + (high - low) // 5
    ticks: dict[float, str] = {power: f"{10**power:,}" for power in range(low, high + 1, step)}
    unknown = high + 0.3 * (high - low)
    if any(result.learner not in sizes for result in ranked):
        ticks[unknown] = "not\nknown"
    rising = sorted(ranked, key=lambda result: -result.score(balanced))[::-1]
    scores = np.array([100 * result.score(balanced) for result in rising])
    room = max(0.5, 0.08 * np.ptp(scores))
    bottom, top = scores[0] - room, scores[-1] + room
    heights = _apart(
        (scores - bottom) / (top - bottom), 0.9 * _LINE_INCHES / figure.get_figheight()
    )
    for result, score, height in zip(rising, scores, heights, strict=True):
        known = result.learner in sizes
        point = (np.log10(sizes[result.learner]) if known else unknown, score)
        axes.plot(*point, "o", color=INK, markerfacecolor=INK if known else "white", zorder=4)
        axes.annotate(
            plain(result.learner) + (f" ({sizes[result.learner]:,})" if known else ""),
            point,
            xytext=(1.08, height),
            textcoords="axes fraction",
            va="center",
            arrowprops={"arrowstyle": "-", "color": FAINT, "relpos": (0, 0.5), "patchA": None},
        )
    axes.set_xticks(list(ticks), list(ticks.values()))
    margin = 0.06 * (high - low)
    axes.set(xlim=(low - margin, max(high, *ticks) + margin), xlabel="size")
    axes.set(ylim=(bottom, top), ylabel=f"{measure} (%)")
    return figure


@svg
def by_cue_count(scores: Mapping[int, float], measure: str) -> Figure:
    figure, axes = new_axes(3.4, 1.7)
    axes.plot([100 * score for score in scores.values()], "o-", color=INK)
    axes.set_xticks(range(len(scores)), [str(count) for count in scores])
    axes.set(xlabel="cues used", ylabel=f"{measure} (%)")
    axes.grid(axis="y", alpha=0.3)
    return figure


def _apart(heights: Array, gap: float) -> Array:
    """Rising heights from 0 to 1, pushed up until they are `gap` apart and then back below 1."""
    steps = gap * np.arange(len(heights))
    return np.minimum(np.maximum.accumulate(heights - steps), 1 - steps[-1]) + steps
