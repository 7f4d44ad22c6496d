"""A model in a terminal: its rules, its network, or its references."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
from rich.console import RenderableType
from rich.padding import Padding
from rich.text import Text

from rulesys.examples.rules import Rule
from rulesys.examples.units import quantity
from rulesys.experiment.exports import check_class, rule_set
from rulesys.experiment.storage import Trained
from rulesys.language import printer
from rulesys.learners.bayes.network import Network
from rulesys.learners.charade.ruleset import RuleSet
from rulesys.learners.neighbours import References
from rulesys.report.console import bar, counted, heading, table, text

MANY_RULES = 200
STRONGEST = 5


def model_view(
    trained: Trained, only: str | None = None, everything: bool = False
) -> Iterator[RenderableType]:
    check_class(trained, only)
    if isinstance(trained.models[0], RuleSet):
        yield from _rules(trained, rule_set(trained, only), only is not None, everything)
        return
    for model in trained.models:
        if isinstance(model, Network):
            yield from _network(trained, model, only, everything)
        elif isinstance(model, References):
            yield text(
                f"{trained.entry.name}: nearest neighbour by {trained.entry.settings['distance']}; it keeps examples, not rules",
                "bold",
            )
            counts = np.bincount(model.classes, minlength=len(trained.classes))
            yield table(["class", "references"], zip(trained.classes, counts, strict=True))
        else:
            yield text(
                f"{trained.entry.name}: a model of type {trained.entry.harness.type}, with no rules to show"
            )


def unbroken(terms: list[str], width: int) -> str:
    """Conditions joined by `and`, in lines that break only between them."""
    lines = [terms[0]]
    for term in terms[1:]:
        lines[-1:] = (
            [f"{lines[-1]} and {term}"]
            if len(lines[-1]) + len(term) + 5 <= width
            else [lines[-1], f"and {term}"]
        )
    return "\n".join(lines)


def _rules(
    trained: Trained, model: RuleSet, one_class: bool, everything: bool
) -> Iterator[RenderableType]:
    rules = model.conditional
    size = (
        f"{counted(len(rules), 'rule')}, {counted(sum(rule.length for rule in rules), 'condition')}"
    )
    yield text(f"{trained.entry.name}: {size}", "bold")
    how = (
        "weights of a class's rules that fire are added"
        if model.weighted
        else "rules that fire have a vote each"
    )
    yield text(f"The {how}, and the highest class wins.", "dim")
    most = None if everything or len(rules) <= MANY_RULES else STRONGEST * (8 if one_class else 1)
    for name in dict.fromkeys(rule.conclusion for rule in model.rules):
        own = [rule for rule in rules if rule.conclusion == name]
        start = sum(
            rule.weight for rule in model.rules if rule.conclusion == name and not rule.conditions
        )
        yield heading(
            name, counted(len(own), "rule") + (f"; head start {start:g}" if start else "")
        )
        if most and len(own) > most:
            common = Counter(
                term for rule in own for term in printer.terms(rule.conditions)
            ).most_common(4)
            yield text(
                "Most used: "
                + ", ".join(f"{term} ({count / len(own):.0%})" for term, count in common)
            )
        for at, rule in enumerate(own[:most]):
            yield _Rule(rule, model.weighted, places=everything or one_class or at == 0)
    if model.implications:
        yield heading(
            "Implications", f"{len(model.implications):,}, with the examples that each covers"
        )
        ranked = sorted(model.implications, key=lambda each: -each.covered)[
            : None if everything else MANY_RULES
        ]
        yield table(
            ["", ""], [(f"{each.covered:,}", printer.implication(each)) for each in ranked], "rl"
        )
    if not everything and (most or len(model.implications) > MANY_RULES):
        yield text(
            "\nThese are the strongest. --class shows more of one class, and --all everything.",
            "dim",
        )
    elif not (everything or one_class):
        yield text(
            "\n--class or --all shows examples (+) and counter-examples (-) for every rule.", "dim"
        )


class _Rule:
    """A rule with its weight before it and its support after it, at any width."""

    def __init__(self, rule: Rule, weighted: bool, places: bool) -> None:
        self.rule, self.weighted, self.places = rule, weighted, places

    def __rich_console__(self, console: Any, options: Any) -> Iterator[RenderableType]:
        rule, width = self.rule, min(options.max_width, 120)
        support = f"{rule.correct:,}/{rule.covered:,} {rule.correct / max(1, rule.covered):4.0%}"
        first, *rest = unbroken(printer.terms(rule.conditions), width - len(support) - 9).split(
            "\n"
        )
        weight = f"{rule.weight:+6.2f} " if self.weighted else "    if "
        gap = " " * max(1, width - 7 - text(first).cell_len - len(support))
        yield Text.assemble(text(weight, "cyan"), text(first), gap, text(support, "dim"))
        yield from (text(" " * 7 + line) for line in rest)
        for sign, origins in (
            (("+", rule.examples), ("-", rule.counter_examples)) if self.places else ()
        ):
            if origins:
                yield Padding(
                    text(f"{sign} {', '.join(map(str, origins))}", "dim"),
                    (0, 0, 0, 9),
                    expand=False,
                )


def tree_order(parents: dict[str, list[str]]) -> list[tuple[str, int]]:
    """Each node with its depth, children straight after their last parent."""
    children: dict[str | None, list[str]] = {}
    for name, own in parents.items():
        children.setdefault(own[0] if len(own) == 1 else None, []).append(name)
    order, stack = [], [(name, 0) for name in children.get(None, [])[::-1]]
    while stack:
        name, depth = stack.pop()
        order.append((name, depth))
        stack += [(child, depth + 1) for child in children.get(name, [])[::-1]]
    return order


def _network(
    trained: Trained, network: Network, only: str | None, everything: bool
) -> Iterator[RenderableType]:
    settings, parents = trained.entry.settings, network.parents()
    yield text(
        f"{trained.entry.name}: a {settings['structure']} network of {counted(len(parents), 'descriptor')}, with {settings['parameters'].upper()} parameters",
        "bold",
    )
    hanging = (
        "each descriptor on all those above it"
        if settings["structure"] == "full"
        else "an indented one also on the one it hangs from"
    )
    yield text(
        f"Every descriptor depends on the class, and {hanging}. Evidence is its mean pull toward the right class against its rivals, in nats.",
        "dim",
    )
    kinds = [k for k, name in enumerate(trained.classes) if only in (None, name)]
    details = {}
    for node in network.nodes:
        cuts = node.coding.symbols or [quantity(cut) for cut in node.coding.cuts]
        shown = (
            cuts
            if everything or len(cuts) <= 6
            else [*cuts[:3], f"… {len(cuts) - 5} more …", *cuts[-2:]]
        )
        details[node.coding.descriptor] = f"{' | '.join(shown)} {node.coding.unit}"
    for at, name in enumerate(network.gaussians.descriptors if network.gaussians else ()):
        assert network.gaussians is not None
        means, unit = network.gaussians.means[:, at], network.gaussians.units[at]
        ends = kinds if everything or only else [int(means.argmin()), int(means.argmax())]
        details[name] = ", ".join(
            f"{trained.classes[k]} {quantity(means[k], unit, 3)}" for k in ends
        )
    top = max([1e-9, *network.contributions.values()])
    depths = (
        [(name, 0) for name in parents] if settings["structure"] == "full" else tree_order(parents)
    )
    rows = [
        (
            " " * min(depth - 1, 10) + "└ " * bool(depth) + name,
            f"{(value := network.contributions.get(name, 0)):.2f}",
            text(bar(value / top, 8), "cyan"),
            details[name],
        )
        for name, depth in depths
    ]
    yield table(
        [
            "descriptor",
            "evidence",
            "",
            "class means" if network.gaussians else "cut points or symbols",
        ],
        rows,
        "lrll",
    )
