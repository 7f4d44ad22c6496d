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

from rulesys.examples.arrays import Array
from rulesys.examples.columns import Column
from rulesys.report.console import text

P = ParamSpec("P")
INK, CUT, FAINT = "#1f5f8b", "#c0392b", "#c9ced6"
_LONG_TAIL = 20
# Room for a tick of five digits and a sign.
_TICK_POINTS = 38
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


def axis_title(name: str, column: Column) -> str:
    return plain(f"{name} ({column.unit})" if column.unit else name)


def fit_axis(axis: Any, values: Array, limits: tuple[float, float]) -> None:
    """Show these limits with a margin; logarithmically, if a long tail would squeeze the rest."""
    axes, sizes, (low, high) = axis.axes, np.abs(values[values != 0]), limits
    if low == high:
        low, high = low - max(1, abs(low)) / 2, high + max(1, abs(high)) / 2
    if len(sizes) and np.percentile(sizes, 99) > _LONG_TAIL * np.median(sizes):
        linear = 10 ** np.floor(np.log10(np.percentile(sizes, 10)))
        getattr(axes, f"set_{axis.axis_name}scale")("symlog", linthresh=linear)
        powers = linear * 10.0 ** np.arange(1, 1 + np.log10(max(abs(low), abs(high)) / linear))
        ticks = [t for t in (*-powers[::-1], 0, *powers) if low <= t <= high]
        axis.set_ticks(ticks[:: 1 + len(ticks) // 6])
        axis.set_major_formatter("{x:g}")
    else:
        length = axes.bbox.width if axis is axes.xaxis else axes.bbox.height
        axis.get_major_locator().set_params(nbins=max(4, int(length / _TICK_POINTS)))
    scale = axis.get_transform()
    first, last = scale.transform(np.array([low, high], float))
    margin = 0.04 * (last - first)
    ends = scale.inverted().transform(np.array([first - margin, last + margin]))
    getattr(axes, f"set_{axis.axis_name}lim")(*ends)
