"""Class maps: which class, if any, each value of the target belongs to."""

from collections.abc import Iterable

from rulesys.corpus import phones
from rulesys.corpus.annotations import trigraphs
from rulesys.corpus.annotations.tiers import tidy
from rulesys.corpus.patterns import matching
from rulesys.corpus.settings import ClassMap, Variants


def classify(values: Iterable[str], classes: ClassMap | None) -> dict[str, str]:
    """The class of each value that has one. A label named outright beats a pattern."""
    if classes is None:
        return {value: value for value in values if value}
    labels = list(values)
    entries = [(entry, name) for name, members in classes.items() for entry in members]
    found: dict[str, str] = {}
    for entry, name in entries:
        if isinstance(entry, str):
            # A spec may spell a label as it is typed in Praat.
            found.setdefault(tidy(trigraphs.decoded(entry)), name)
            found[entry] = name
    for entry, name in entries:
        if isinstance(entry, Variants):
            found |= dict.fromkeys(_fitting(entry, [v for v in labels if v not in found]), name)
    return {label: found[label] for label in labels if label in found}


def _fitting(variants: Variants, labels: list[str]) -> set[str]:
    found = {label for label in labels if phones.base(label) in variants.base}
    if variants.match is not None:
        matches = matching(variants.match, labels, "match in data.classes", whole=True)
        found |= {match.string for match in matches if match}
    return found
