"""The HTML report's pictures, as inline SVG."""

import io
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import wraps
from typing import Any, ParamSpec

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import ScalarFormatter

from rulesys.evaluation.results import Result
from rulesys.examples.arrays import Array
from rulesys.examples.rules import Rule
from rulesys.examples.table import TrainingSet
from rulesys.learners.outline import Graph
from rulesys.report.console import text
from rulesys.report.illustrations import Mistake

P = ParamSpec("P")
INK = "#1f5f8b"
_LONG_TAIL = 20
_COLOURS = [
    *matplotlib.colormaps["tab20"](range(0, 20, 2)),
    *matplotlib.colormaps["tab20b"](range(0, 20, 2)),
]
# Labels are the user's text: never mathematics, and drawn by the browser, which has IPA's glyphs.
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "rulesys",
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
}


def svg(draw: Callable[P, Figure]) -> Callable[P, str]:
    @wraps(draw)
    def drawn(*args: P.args, **kwargs: P.kwargs) -> str:
        out = io.StringIO()
        with matplotlib.rc_context(_STYLE), warnings.catch_warnings(action="ignore"):
            blank = dict.fromkeys(["Creator", "Date", "Format", "Type"])
            draw(*args, **kwargs).savefig(out, format="svg", bbox_inches="tight", metadata=blank)
        return out.getvalue()[out.getvalue().index("<svg") :]

    return drawn


def _axes(width: float, height: float) -> tuple[Figure, Any]:
    figure = Figure((width, height))
    return figure, figure.add_subplot()


def _plain(words: str) -> str:
    return text(words).plain


@svg
def intervals(ranked: Sequence[Result], balanced: bool) -> Figure:
    figure, axes = _axes(4.6, 0.6 + 0.26 * len(ranked))
    for at, result in enumerate(ranked):
        axes.hlines(
            at,
            *(100 * np.array(result.bounds(balanced))),
            color=INK,
        )
        axes.plot(100 * result.score(balanced), at, "o", color=INK)
    axes.set_yticks(range(len(ranked)), [_plain(result.learner) for result in ranked])
    axes.set(
        ylim=(len(ranked) - 0.5, -0.5),
        xlabel=f"{'balanced ' * balanced}accuracy, with its 95% interval (%)",
    )
    axes.grid(axis="x", alpha=0.3)
    return figure


@svg
def against_size(ranked: Sequence[Result], sizes: dict[str, int], balanced: bool) -> Figure:
    figure, axes = _axes(4.6, 2.8)
    for result in (result for result in ranked if result.learner in sizes):
        point = (max(1, sizes[result.learner]), 100 * result.score(balanced))
        axes.plot(*point, "o", color=INK)
        axes.annotate(result.learner, point, xytext=(4, 3), textcoords="offset points", fontsize=7)
    axes.set(
        xscale="log",
        xlabel="size: conditions, parameters or stored numbers",
        ylabel=f"{'balanced ' * balanced}accuracy (%)",
    )
    axes.set_xlim(
        10 ** np.floor(np.log10(max(1, min(sizes.values())))),
        10 ** np.ceil(np.log10(max(sizes.values()) + 1)),
    )
    axes.xaxis.set_major_formatter(ScalarFormatter())
    axes.minorticks_off()
    return figure


@svg
def regions(examples: TrainingSet, rules: Sequence[Rule]) -> Figure:
    """The classes on two descriptors, and for each the strongest rule that bounds either."""
    figure, axes = _axes(7.5, 5)
    names, marks = list(examples.columns), []
    points = np.column_stack([examples.values(name) for name in names])
    known = ~np.isnan(points).any(axis=1)
    for class_index, label in enumerate(examples.class_names):
        own, colour = (
            points[known & (examples.classes == class_index)],
            _COLOURS[class_index % len(_COLOURS)],
        )
        marks.append(axes.scatter(*own.T, 9, color=colour, alpha=0.65, linewidths=0))
        if len(own) and len(examples.class_names) <= len(_COLOURS):
            centre = np.median(own, axis=0)
            axes.annotate(_plain(label), centre, ha="center", va="center", weight="bold")
            for box in _boxes([rule for rule in rules if rule.classes == (label,)], names, own):
                axes.add_patch(box).set(facecolor=(*colour[:3], 0.06), edgecolor=colour)
    titles = [
        _plain(f"{name} ({examples.columns[name].unit})".removesuffix(" ()")) for name in names
    ]
    for axis, title, values in zip((axes.xaxis, axes.yaxis), titles, points[known].T, strict=True):
        axis.set_label_text(title)
        _spread(axes, axis, values)
    axes.legend(
        marks,
        [" " + _plain(name) for name in examples.class_names],
        frameon=False,
        markerscale=2,
        loc="upper left",
        bbox_to_anchor=(1, 1),
        ncols=1 + len(marks) // 22,
    )
    return figure


def _spread(axes: Any, axis: Any, values: Array) -> None:
    """Make the axis logarithmic if a long tail would squeeze the classes into a corner."""
    sizes = np.abs(values[values != 0])
    if len(sizes) and np.percentile(sizes, 99) > _LONG_TAIL * np.median(sizes):
        linear = 10 ** np.floor(np.log10(np.percentile(sizes, 10)))
        getattr(axes, f"set_{axis.axis_name}scale")("symlog", linthresh=linear)
        axis.set_major_formatter("{x:g}")
        axis.get_major_locator().set_params(numticks=8)
        axes.autoscale_view()
        ticks = [tick for tick in axis.get_ticklocs() if tick == 0 or abs(tick) > linear]
        axis.set_ticks([tick for tick in ticks if values.min() <= tick <= values.max()])


def _boxes(rules: Sequence[Rule], names: list[str], points: Array) -> Iterator[Rectangle]:
    """The strongest rule on these descriptors, if any. Its open sides stop where the class does."""

    def strength(rule: Rule) -> float:
        bounded = {condition.descriptor for condition in rule.conditions} & set(names)
        return rule.weight * rule.correct * len(bounded)

    rule = max(rules, key=strength, default=None)
    if rule is None or strength(rule) <= 0:
        return
    corners = np.percentile(points, [1, 99], axis=0)
    for condition in (
        c for c in rule.conditions if c.descriptor in names and c.threshold is not None
    ):
        corners[int(condition.relation[0] == "<"), names.index(condition.descriptor)] = (
            condition.value
        )
    whole = all(condition.descriptor in names for condition in rule.conditions)
    low, high = corners
    yield Rectangle(tuple(low), *np.maximum(high - low, 0), linestyle="-" if whole else "--")


@svg
def graph(network: Graph) -> Figure:
    """Descriptors down the page, with an arc from each parent and a bar for its evidence."""
    parents, contributions = network.parents, network.evidence
    order = [name for name, _ in network.in_tree_order()]
    figure, axes = _axes(7, 0.7 + 0.2 * len(order))
    row, top = {name: at for at, name in enumerate(order)}, max([1e-9, *contributions.values()])
    turn = np.linspace(0, np.pi, 24)
    for name in order:
        for parent in parents[name]:
            reach = row[name] - row[parent]
            axes.plot(
                -np.sin(turn) * 0.5 * np.sqrt(abs(reach) / len(order)),
                row[parent] + reach * (1 - np.cos(turn)) / 2,
                color=INK,
                linewidth=0.8,
                alpha=max(0.1, 1 / len(parents[name])),
            )
        axes.text(0.04, row[name], _plain(name), va="center")
        axes.text(
            0.72 + 0.5 * max(0, contributions.get(name, 0)) / top,
            row[name],
            f"{contributions.get(name, 0):.2f}",
            va="center",
            fontsize=7,
        )
    axes.plot([0] * len(order), range(len(order)), "o", color=INK, markersize=4)
    axes.barh(
        range(len(order)),
        [0.5 * max(0, contributions.get(name, 0)) / top for name in order],
        0.6,
        0.7,
        color=INK,
        alpha=0.5,
    )
    axes.set(xlim=(-0.55, 1.3), ylim=(len(order), -1))
    axes.axis("off")
    return figure


@svg
def spectrogram(mistake: Mistake) -> Figure:
    figure, axes = _axes(4.2, 2.2)
    top, nyquist = mistake.levels.max(), mistake.rate / 2000
    axes.imshow(
        mistake.levels.T,
        origin="lower",
        aspect="auto",
        cmap="Greys",
        vmin=top - 55,
        vmax=top,
        extent=(*mistake.extent, 0, nyquist),
        interpolation="none",
    )
    for start, end, label in mistake.labels:
        axes.vlines([start, end], 0, nyquist, color=INK, linewidth=0.6)
        axes.text((start + end) / 2, nyquist * 1.03, _plain(label), ha="center")
    axes.axvline(mistake.time, color="#c0392b", linestyle="--")
    axes.set(xlabel="s", ylabel="kHz")
    return figure
