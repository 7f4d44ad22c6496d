"""A model in a terminal: its rules, its network, or its references."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
from rich.console import RenderableType
from rich.padding import Padding
from rich.text import Text

from rulesys.examples.rules import Rule
from rulesys.experiment.exports import check_class, rule_set
from rulesys.experiment.storage import Trained
from rulesys.language import printer
from rulesys.learners.bayes.network import Network
from rulesys.learners.charade.ruleset import RuleSet
from rulesys.learners.neighbours import References
from rulesys.report.console import counted, heading, table, text, unbroken
from rulesys.report.networks import network_view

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
            yield from network_view(trained, model, only, everything)
        elif isinstance(model, References):
            distance = vars(trained.entry.learner())["distance"]
            yield text(f"{trained.entry.name}: nearest neighbour by {distance}", "bold")
            yield text("It keeps examples, not rules; `rulesys explain` names the nearest.", "dim")
            counts = np.bincount(model.classes, minlength=len(trained.classes))
            yield table(["class", "references"], zip(trained.classes, counts, strict=True))
        else:
            kind = trained.entry.harness.type
            yield text(f"{trained.entry.name}: a model of type {kind}, with no rules to show")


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
    if len(trained.models) > 1:
        yield text(f"{len(trained.models)} systems are joined; a rule of both counts twice.", "dim")
    yield text("On the right: the training examples it gets right, of those it covers.", "dim")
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
        first, *rest = unbroken(printer.terms(rule.conditions), "and ", width - len(support) - 9)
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
