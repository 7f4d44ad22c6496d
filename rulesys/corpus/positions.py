"""Kaldi's suffixes for a phone's place in its word: _B, _I, _E, and _S for a whole word."""

import re

from rulesys.corpus import phones
from rulesys.corpus.classes import classify
from rulesys.corpus.settings import Data
from rulesys.examples.columns import Column

_SUFFIXED = re.compile(r"(.+)_([BIES])")


def split_positions(columns: dict[str, Column], data: Data) -> bool:
    """Move the suffixes to the field `position`, if all phones have one and no class needs it."""
    labels = set(filter(None, columns["label"].symbols or ()))
    split = {label: parts for label in labels if (parts := _SUFFIXED.fullmatch(label))}
    bare = {label: parts[1] for label, parts in split.items()}
    if not {"B", "E"} <= {parts[2] for parts in split.values()}:
        return False
    if phones.spoken(labels) - set(split) or _classes_need_suffixes(bare, data):
        return False
    suffixes = {label: split[label][2] if label in split else None for label in {"", *labels}}
    columns.setdefault("position", columns["label"].renamed(suffixes))
    columns |= {name: columns[name].renamed(bare) for name in ("label", "previous", "next")}
    return True


def _classes_need_suffixes(bare: dict[str, str], data: Data) -> bool:
    if not isinstance(data.classes, dict):
        return False
    without = classify(set(bare.values()), data.classes)
    return any(without.get(bare[label]) != c for label, c in classify(bare, data.classes).items())
