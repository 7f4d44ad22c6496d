"""A Bayesian network: its descriptors down the page, their arcs, and their evidence."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from rulesys.report.page.figures.drawing import INK, new_axes, plain, svg


@svg
def network(
    order: Sequence[str], parents: Mapping[str, Sequence[str]], evidence: Mapping[str, float]
) -> Figure:
    figure, arcs = new_axes(4.6, 0.2 + 0.19 * len(order))
    rows, limits = {name: at for at, name in enumerate(order)}, (len(order) - 0.4, -0.6)
    links = [(rows[name], rows[each]) for name in order for each in parents[name] if each in rows]
    curve = [Path.MOVETO, Path.CURVE4, Path.CURVE4, Path.CURVE4]
    corners = []
    for child, parent in links:
        reach = 1.25 * np.sqrt(abs(child - parent) / len(order))
        corners += [(0, parent), (reach, parent), (reach, child), (0, child)]
    if links:
        width = 0.8 if len(links) < len(order) else 0.2
        path = Path(corners, curve * len(links))
        arcs.add_artist(PathPatch(path, fill=False, edgecolor=INK, linewidth=width))
    arcs.plot([0] * len(order), range(len(order)), "o", color=INK, markersize=4)
    arcs.set_yticks(range(len(order)), [plain(name) for name in order])
    arcs.set(position=(0, 0, 0.35, 1), xlim=(-0.05, 1), ylim=limits, xticks=[], frame_on=False)
    arcs.tick_params(length=0)
    bars = figure.add_axes((0.37, 0, 0.63, 1))
    bars.barh(range(len(order)), [evidence[name] for name in order], 0.6, color=INK, alpha=0.6)
    bars.set(ylim=limits, yticks=[], xlabel="evidence for the right class (nats)")
    bars.locator_params(axis="x", nbins=5)
    return figure
