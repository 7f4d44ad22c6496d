"""A network in a terminal: its tree, its cut points, and what each descriptor contributes."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType

from rulesys.examples.units import quantity
from rulesys.experiment.storage import Trained
from rulesys.learners.bayes.network import Network
from rulesys.report.console import bar, counted, table, text

MOST_CUTS = 7
_DEEPEST = 10
_PARENTS = {
    "naive": "Each descriptor depends on the class alone.",
    "full": "Each descriptor depends on the class and on all those above it.",
}
_TREE = "Each descriptor depends on the class and on the one that it hangs from."


def tree_order(parents: dict[str, list[str]]) -> list[tuple[str, int]]:
    """Each node with its depth, children straight after their parent. A dense graph is flat."""
    if any(len(own) > 1 for own in parents.values()):
        return [(name, 0) for name in parents]
    children: dict[str | None, list[str]] = {}
    for name, own in parents.items():
        children.setdefault(own[0] if own else None, []).append(name)
    order, stack = [], [(name, 0) for name in children.get(None, [])[::-1]]
    while stack:
        name, depth = stack.pop()
        order.append((name, depth))
        stack += [(child, depth + 1) for child in children.get(name, [])[::-1]]
    return order


def network_view(
    trained: Trained, network: Network, only: str | None, everything: bool
) -> Iterator[RenderableType]:
    settings, parents = vars(trained.entry.learner()), network.parents()
    shape = f"a {settings['structure']} network of {counted(len(parents), 'descriptor')}"
    fitting = f"with {settings['parameters'].upper()} parameters"
    yield text(f"{trained.entry.name}: {shape}, {fitting}", "bold")
    yield text(_PARENTS.get(settings["structure"], _TREE), "dim")
    yield text("Evidence is its mean pull toward the right class in training, in nats.\n", "dim")
    details = _cuts(network, everything) | _means(network, trained.classes, only, everything)
    top, rows = max([1e-9, *network.contributions.values()]), []
    for name, depth in tree_order(parents):
        branch = " " * min(depth - 1, _DEEPEST) + "└ " if depth else ""
        value = network.contributions.get(name, 0)
        rows.append(
            (branch + name, f"{value:.2f}", text(bar(value / top, 8), "cyan"), details[name])
        )
    kinds = ["cut points or symbols"] * bool(network.nodes) + ["class means"] * bool(
        network.gaussians
    )
    yield table(["descriptor", "evidence", "", "; ".join(kinds)], rows, "lrLl")


def _cuts(network: Network, everything: bool) -> dict[str, str]:
    details = {}
    for coding in (node.coding for node in network.nodes):
        cuts = list(coding.symbols or map(quantity, coding.cuts))
        if len(cuts) > MOST_CUTS and not everything:
            cuts[2:-2] = [f"({len(cuts) - 4} more)"]
        details[coding.descriptor] = f"{' | '.join(cuts)} {coding.unit}"
    return details


def _means(
    network: Network, classes: Sequence[str], only: str | None, everything: bool
) -> dict[str, str]:
    """One class's, every class's from low to high, or the lowest and the highest."""
    details: dict[str, str] = {}
    if gaussians := network.gaussians:
        for name, means, unit in zip(
            gaussians.descriptors, gaussians.means.T, gaussians.units, strict=True
        ):
            kinds = [k for k in means.argsort() if only in (None, classes[k])]
            shown = [f"{classes[k]} {quantity(means[k], unit, 3)}" for k in kinds]
            whole = everything or only
            details[name] = ", ".join(shown) if whole else f"{shown[0]} … {shown[-1]}"
    return details
