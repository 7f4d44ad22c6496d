"""Choosing the two descriptors on which to draw the classes."""

import re
from dataclasses import dataclass

import numpy as np

from rulesys.corpus import phones
from rulesys.language.graph import Node
from rulesys.report.page.refits import Refit

_SAMPLE = 1500
# Two formants from one moment read more easily, but a much stronger pair shows more of the rules.
_ALIKE = 1.5
_FORMANT_COLUMN = re.compile(r"[Ff]([12])([\W_].*)?")
# Operations after which a formant is still that formant's height.
_KEEPING_HEIGHT = {
    *("at", "over", "mean", "median", "percentile", "relative"),
    *("bark", "mel", "erb", "semitones", "log"),
}


@dataclass(frozen=True)
class Pair:
    """Across, then up. A formant chart has F2 and F1, both reversed."""

    names: tuple[str, str]
    formant_chart: bool


def main_pair(lead: Refit) -> Pair | None:
    """F2 and F1 for vowels, if the model reads them; else the two numbers that count most."""
    numbers = [name for name in lead.cues if lead.descriptors[name].node.type.kind == "number"]
    if len(numbers) < 2:
        return None
    classes, profile = lead.trained.classes, lead.trained.profile
    grouped_vowels = profile.vowels_only and profile.data.target == "label"
    vowels = grouped_vowels or 2 * len(phones.vowels(classes)) > len(classes)
    if vowels and (chart := _formants(lead, numbers)):
        return Pair(chart, True)
    first, *others = numbers
    examples = lead.examples.sample(_SAMPLE)

    def novelty(name: str) -> float:
        """The second counts only for what it does not share with the first."""
        both = np.array([examples.values(first), examples.values(name)])
        both = both[:, np.isfinite(both).all(axis=0)]
        if not both.size or not np.ptp(both, axis=1).all():
            return 0.0
        return lead.cues[name] * (1 - float(np.corrcoef(both)[0, 1]) ** 2)

    second = max(others, key=novelty)
    # Outside speech, f1 and f2 are more often the first two features.
    numbered = first.startswith("f") and not profile.reads_audio
    chart = None if numbered else _formants(lead, [first, second])
    return Pair(chart or (first, second), chart is not None)


def _formants(lead: Refit, names: list[str]) -> tuple[str, str] | None:
    """The strongest F2 and F1, by preference two that are named alike, as F2_late and F1_late."""
    number = {name: _formant(lead.descriptors[name].node) for name in names}
    firsts, seconds = ([name for name in names if number[name] == n][:10] for n in (1, 2))

    def merit(pair: tuple[str, str]) -> float:
        alike = pair[0].replace("2", "1", 1) == pair[1]
        return (lead.cues[pair[0]] + lead.cues[pair[1]]) * (_ALIKE if alike else 1)

    return max(((two, one) for two in seconds for one in firsts), key=merit, default=None)


def _formant(node: Node) -> int | None:
    """Which formant's height this is, if any. A table's column goes by its name."""
    while node.op in _KEEPING_HEIGHT:
        node = node.args[0]
    if node.op == "field":
        named = _FORMANT_COLUMN.fullmatch(node.options["name"])
        return int(named[1]) if named else None
    if node.op == "select" and node.args[0].type.kind == "set of formants":
        return next((n for n in (1, 2) if node.options["key"] == (n - 1, 0)), None)
    return None
