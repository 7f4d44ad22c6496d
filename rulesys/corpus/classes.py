"""Class maps: which class, if any, each value of the target belongs to."""

import re
from collections.abc import Iterable

from rulesys.corpus import phones
from rulesys.corpus.settings import ClassMap, Variants


def classify(values: Iterable[str], classes: ClassMap | None) -> dict[str, str]:
    """The class of each value that has one. A label named outright beats a pattern."""
    if classes is None:
        return {value: value for value in values if value}
    named = {e: name for name, entries in classes.items() for e in entries if isinstance(e, str)}
    patterns = [
        (e, name) for name, entries in classes.items() for e in entries if isinstance(e, Variants)
    ]
    found = {}
    for value in values:
        name = named.get(
            value, next((name for entry, name in patterns if _fits(entry, value)), None)
        )
        if name is not None:
            found[value] = name
    return found


def _fits(variants: Variants, label: str) -> bool:
    matched = variants.match is not None and re.fullmatch(variants.match, label)
    return bool(matched) or phones.base(label) in variants.base
