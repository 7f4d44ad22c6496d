"""A network as a table: its tree, its cut points, and what each descriptor contributes."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rulesys.errors import counted, listing
from rulesys.examples.dates import DATE
from rulesys.examples.units import quantity
from rulesys.learners.outline import Bar, Outline

if TYPE_CHECKING:
    from rulesys.learners.bayes.network import Network

MOST_CUTS = 7
_MOST_LABELS = 12
_DEEPEST = 10
_PARENTS = {
    "naive": "Each descriptor depends on the class alone.",
    "full": "Each descriptor depends on the class and on all those above it.",
}
_TREE = "Each descriptor depends on the class and on the one that it hangs from."


def outline(network: "Network", classes: Sequence[str], only: str | None, whole: bool) -> Outline:
    graph = network.as_graph()
    shape = f"a {network.structure} network of {counted(len(graph.parents), 'descriptor')}"
    remarks = [
        _PARENTS.get(network.structure, _TREE),
        "Evidence is its mean pull toward the right class in training, in nats.\n",
    ]
    if network.scales != (1, 1):
        parts = zip(
            ("Symbols", "Numbers"), network.scales, (network.nodes, network.gaussians), strict=True
        )
        scaled = " ".join(f"{name} count {scale:.2f} times." for name, scale, part in parts if part)
        remarks.insert(1, f"It is calibrated on held-out training examples. {scaled}")
    owners = classes
    if hidden := network.hidden:
        owners, classes = [classes[k] for k in hidden.classes], hidden.shown(classes)
        listed = listing(classes, len(classes) if whole else _MOST_LABELS)
        remarks.insert(0, f"These labels stand for the class below, and are summed out: {listed}.")
    wanted = [only in (None, owner) for owner in owners]
    details = _cuts(network, whole) | _means(network, classes, wanted, bool(whole or only))
    top = max([1e-9, *graph.evidence.values()])
    rows: list[tuple[str | Bar, ...]] = []
    for name, depth in graph.in_tree_order():
        branch = " " * min(depth - 1, _DEEPEST) + "└ " if depth else ""
        value = graph.evidence.get(name, 0)
        rows.append((branch + name, f"{value:.2f}", Bar(value / top), details[name]))
    shown = {"cut points or symbols": network.nodes, "class means": network.gaussians}
    headers = ["descriptor", "evidence", "", "; ".join(word for word in shown if shown[word])]
    title = f"{shape}, with {network.parameters.upper()} parameters"
    return Outline(title, remarks, headers, rows, "lrLl")


def _cuts(network: "Network", everything: bool) -> dict[str, str]:
    details = {}
    for coding in (node.coding for node in network.nodes):
        inner, outer = (DATE, "") if coding.unit == DATE else ("", coding.unit)
        cuts = list(coding.symbols or (quantity(cut, inner) for cut in coding.cuts))
        if len(cuts) > MOST_CUTS and not everything:
            cuts[2:-2] = [f"({len(cuts) - 4} more)"]
        details[coding.descriptor] = f"{' | '.join(cuts)} {outer}"
    return details


def _means(
    network: "Network", classes: Sequence[str], wanted: Sequence[bool], whole: bool
) -> dict[str, str]:
    """One class's, every class's from low to high, or the lowest and the highest."""
    details: dict[str, str] = {}
    if gaussians := network.gaussians:
        for name, means, unit in zip(
            gaussians.descriptors, gaussians.means.T, gaussians.units, strict=True
        ):
            rising = [k for k in means.argsort() if wanted[k]]
            shown = [f"{classes[k]} {quantity(means[k], unit, 3)}" for k in rising]
            details[name] = ", ".join(shown) if whole else f"{shown[0]} … {shown[-1]}"
    return details
