"""One descriptor's values, with a row for each class and the cuts of that class's rules."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure

from rulesys.examples.arrays import Array
from rulesys.examples.columns import Column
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

BINS = 40
MOST_SYMBOLS = 12
_MISSING = "(missing)"
# Of a row's height: what the tallest bar takes, and where the arrow of a cut stands.
_PEAK, _ARROW = 0.75, 0.55

Cuts = dict[Condition, float]
"""A class's conditions on one descriptor, each with its rule's strength from 0 to 1."""


@svg
def by_class(
    examples: TrainingSet, name: str, classes: Sequence[int], rules: Sequence[Rule]
) -> Figure:
    figure, axes = new_axes(3.9, 0.2 + len(classes) * (0.24 if len(classes) > 6 else 0.42))
    column, labels = examples.column(name), [examples.class_names[k] for k in classes]
    members = [examples.classes == k for k in classes]
    draw = _numbers if column.symbols is None else _symbols
    draw(axes, name, column, members, [_cuts(rules, label, name) for label in labels])
    axes.set_yticks(np.arange(len(labels)) - _PEAK / 3, [plain(label) for label in labels])
    axes.hlines(range(len(labels)), *axes.get_xlim(), color=FAINT, linewidth=0.5, zorder=0)
    axes.set_ylim(len(labels) - 0.75, -1)
    axes.spines["left"].set_visible(False)
    axes.tick_params(axis="y", length=0)
    return figure


def _cuts(rules: Sequence[Rule], conclusion: str, name: str) -> Cuts:
    own = [rule for rule in rules if conclusion in rule.classes and rule.weight > 0]
    strengths = [rule.weight * rule.correct / len(rule.classes) for rule in own]
    top, cuts = max([1e-9, *strengths]), Cuts()
    for rule, strength in zip(own, strengths, strict=True):
        for condition in (c for c in rule.conditions if c.descriptor == name):
            cuts[condition] = max(cuts.get(condition, 0), strength / top)
    return cuts


def _numbers(
    axes: Any, name: str, column: Column, members: Sequence[Array], cuts: Sequence[Cuts]
) -> None:
    known = np.isfinite(column.values)
    values = column.values[known].astype(float) if known.any() else np.zeros(1)
    marks = [
        (cut.threshold, row, cut.relation[0], strength)
        for row, own in enumerate(cuts)
        for cut, strength in own.items()
        if cut.threshold is not None
    ]
    medians = {
        row: np.median(column.values[own & known])
        for row, own in enumerate(members)
        if (own & known).any()
    }
    ends = [*np.percentile(values, [0.5, 99.5]), *medians.values(), *(mark[0] for mark in marks)]
    fit_axis(axes.xaxis, name, column, (min(ends), max(ends)))
    scale = axes.xaxis.get_transform()
    left, right = scale.transform(np.array(axes.get_xlim()))
    edges = scale.inverted().transform(np.linspace(left, right, BINS + 1))
    for row in medians:
        counts, _ = np.histogram(column.values[members[row] & known], edges)
        heights = row - _PEAK * counts / max(1, counts.max())
        axes.stairs(heights, edges, baseline=row, fill=True, color=INK, alpha=0.4, linewidth=0)
    axes.plot(list(medians.values()), list(medians), "o", color=INK, markersize=3.5)
    if marks:
        places, rows, sides, strengths = map(np.array, zip(*marks, strict=True))
        colours = to_rgba_array([CUT] * len(marks), 0.25 + 0.75 * np.sqrt(strengths))
        axes.vlines(places, rows, rows - _PEAK, colours, linewidth=1.1)
        # These markers are triangles that stand on their point of the plot, and point sideways.
        for side, marker in (("<", 8), (">", 9)):
            own = sides == side
            axes.scatter(places[own], rows[own] - _ARROW, 30, colours[own], marker=marker, lw=0)


def _symbols_of(cut: Condition) -> tuple[str, ...]:
    if cut.value is None:
        return (_MISSING,)
    return cut.value if isinstance(cut.value, tuple) else (str(cut.value),)


def _symbols(
    axes: Any, name: str, column: Column, members: Sequence[Array], cuts: Sequence[Cuts]
) -> None:
    symbols = (*(column.symbols or ()), _MISSING)
    codes = column.codes() % len(symbols)
    totals = np.bincount(codes, minlength=len(symbols))
    present = np.count_nonzero(totals)
    shown = np.sort(np.argsort(-totals, kind="stable")[: min(present, MOST_SYMBOLS)])
    places = {symbols[code]: at for at, code in enumerate(shown)}
    for row, own in enumerate(members):
        shares = np.bincount(codes[own], minlength=len(symbols)) / max(1, own.sum())
        axes.bar(range(len(shown)), -_PEAK * shares[shown], 0.5, row, color=INK, alpha=0.4)
        named = {
            (symbol, cut.relation in ("=", "in", "missing"))
            for cut in cuts[row]
            for symbol in _symbols_of(cut)
            if symbol in places
        }
        for symbol, wanted in sorted(named):
            sign, height = ("=", 0.15) if wanted else ("≠", 0.65)
            axes.text(places[symbol] + 0.27, row - height, sign, color=CUT, va="center")
    upright = len(places) * max(map(len, places), default=0) > 36
    axes.set_xticks(range(len(shown)), [plain(each) for each in places], rotation=90 * upright)
    axes.set(xlim=(-0.6, len(shown) - 0.3), xlabel=plain(name))
    if len(shown) < present:
        axes.set_title(f"the {len(shown)} commonest of {present:,} values", fontsize=8)
