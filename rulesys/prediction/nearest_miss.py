"""The rule of a class that came closest to firing."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rulesys.examples.rules import Condition, Rule
from rulesys.examples.table import Examples
from rulesys.language import printer
from rulesys.model.wording import shown_values


@dataclass(frozen=True)
class Miss:
    """A rule that did not fire, the conditions that failed, and the values that failed them."""

    conclusion: str
    text: str
    weight: float
    failed: list[str]
    values: dict[str, str]


def nearest_miss(
    rules: Sequence[Rule], classes: Sequence[str], example: Examples, winner: str | None = None
) -> Miss | None:
    """Among these classes' rules: the fewest failed conditions, then the smallest shortfall.

    A rule that counts for the `winner` too would have changed nothing.
    """
    rules = [rule for rule in rules if winner not in rule.classes]
    conditions = {condition for rule in rules for condition in rule.conditions}
    scales = _scales(conditions)
    shortfalls = {
        condition: _shortfall(condition, example, scales)
        for condition in conditions
        if not condition.holds(example.column(condition.descriptor))[0]
    }

    def failed(rule: Rule) -> tuple[Condition, ...]:
        return tuple(condition for condition in rule.conditions if condition in shortfalls)

    def distance(rule: Rule) -> tuple[float, ...]:
        return len(failed(rule)), sum(shortfalls[c] for c in failed(rule)), -rule.weight

    misses = [r for r in rules if set(r.classes) & set(classes) and r.weight > 0 and failed(r)]
    if not misses:
        return None
    rule = min(misses, key=distance)
    return Miss(
        next(name for name in classes if name in rule.classes),
        printer.premise(rule.conditions),
        rule.weight,
        printer.terms(failed(rule)),
        shown_values(failed(rule), example),
    )


def _scales(conditions: set[Condition]) -> dict[str, float]:
    """The range of each descriptor's thresholds, which makes different units comparable."""
    cuts: dict[str, list[float]] = {}
    for condition in conditions:
        if condition.threshold is not None:
            cuts.setdefault(condition.descriptor, []).append(condition.threshold)
    return {name: max(own) - min(own) or abs(own[0]) or 1.0 for name, own in cuts.items()}


def _shortfall(condition: Condition, example: Examples, scales: dict[str, float]) -> float:
    """From 0, at the threshold, to 1: far off, another symbol, or missing."""
    value = float(example.values(condition.descriptor)[0])
    if condition.threshold is None or np.isnan(value):
        return 1.0
    gap = abs(value - condition.threshold)
    return gap / (gap + scales[condition.descriptor])
