"""What the figures share: a style, axes, and the way from matplotlib to inline SVG."""

import hashlib
import io
import re
import warnings
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from rulesys.examples.arrays import Array
from rulesys.examples.columns import Column
from rulesys.report.console import text

P = ParamSpec("P")
INK, CUT, FAINT = "#1f5f8b", "#c0392b", "#c9ced6"
_LONG_TAIL = 20
_DIGIT_POINTS = 6
# Labels are the user's text: never mathematics, and drawn by the browser, which has IPA's glyphs.
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "rulesys",
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
}


def svg(draw: Callable[P, Figure]) -> Callable[P, str]:
    @wraps(draw)
    def drawn(*args: P.args, **kwargs: P.kwargs) -> str:
        out = io.StringIO()
        with matplotlib.rc_context(_STYLE), warnings.catch_warnings(action="ignore"):
            blank = dict.fromkeys(["Creator", "Date", "Format", "Type"])
            draw(*args, **kwargs).savefig(out, format="svg", bbox_inches="tight", metadata=blank)
        return _inline(out.getvalue()[out.getvalue().index("<svg") :])

    return drawn


def _inline(source: str) -> str:
    """With ids that no other figure has, and no more digits than print can show."""
    prefix = "f" + hashlib.blake2b(source.encode(), digest_size=4).hexdigest()

    def tidy(found: re.Match[str]) -> str:
        tag = re.sub(r'^<g id="[^"]*"', "<g", found[0])
        tag = re.sub(r'( id="|href="#|url\(#)', rf"\1{prefix}", tag)
        return re.sub(r"\s+", " ", re.sub(r"(\.\d\d)\d+", r"\1", tag))

    return re.sub(r">\s*\n\s*<", "><", re.sub(r"<[^>]*>", tidy, source))


def new_axes(width: float, height: float) -> tuple[Figure, Any]:
    """The axes fill the given inches; their labels add to that."""
    figure = Figure((width, height), dpi=72)
    return figure, figure.add_axes((0, 0, 1, 1))


def plain(words: str) -> str:
    return text(words).plain.replace("\n", " ")


def fit_axis(axis: Any, name: str, column: Column, limits: tuple[float, float]) -> None:
    """Show these limits with a margin; logarithmically, if a long tail would squeeze the rest."""
    axes, (low, high) = axis.axes, limits
    sizes = np.abs(column.values[np.isfinite(column.values) & (column.values != 0)], dtype=float)
    if low == high:
        low, high = low - max(1, abs(low)) / 2, high + max(1, abs(high)) / 2
    logarithmic = bool(len(sizes) and np.percentile(sizes, 99) > _LONG_TAIL * np.median(sizes))
    if logarithmic:
        linear = 10 ** np.floor(np.log10(np.percentile(sizes, 10)))
        getattr(axes, f"set_{axis.axis_name}scale")("symlog", linthresh=linear)
        powers = linear * 10.0 ** np.arange(np.log10(sizes.max() / linear) + 1)
        ticks = np.array([0, *powers, *-powers])
    else:
        ticks = np.array(MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(low, high))
    scale = axis.get_transform()
    first, last = scale.transform(np.array([low, high], float))
    margin = 0.04 * (last - first)
    low, high = scale.inverted().transform(np.array([first - margin, last + margin]))
    _mark(axis, ticks[(low <= ticks) & (ticks <= high)], last - first + 2 * margin)
    getattr(axes, f"set_{axis.axis_name}lim")(low, high)
    remarks = ", ".join(filter(None, (column.unit, "log scale" * logarithmic)))
    axis.set_label_text(plain(f"{name} ({remarks})" if remarks else name))


def _mark(axis: Any, ticks: Array, span: float) -> None:
    """Label each of these ticks that has room beside those before it."""
    labels = [f"{tick + 0:.7g}".replace("-", "−") for tick in ticks]
    across = axis is axis.axes.xaxis
    length = axis.axes.bbox.width if across else axis.axes.bbox.height
    room = _DIGIT_POINTS * (1 + max(map(len, labels), default=0) if across else 2.5)
    places = axis.get_transform().transform(ticks) * length / span
    kept: list[int] = []
    for at, place in enumerate(places):
        if all(abs(place - places[other]) >= room for other in kept):
            kept.append(at)
    axis.set_ticks(ticks[kept], [labels[at] for at in kept])
