"""ELAN's .eaf files, parsed by pympi. Its own times fail on tiers two levels deep."""

from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from rulesys.corpus.annotations.tiers import Subject, Tier
from rulesys.errors import RulesysError

Spans = dict[str, tuple[float, float]]


def read(path: Path, subject: Subject) -> list[Tier]:
    from pympi import Eaf

    try:
        document = Eaf(str(path), suppress_version_warning=True)
        spans: Spans = {}
        for name in sorted(document.tiers, key=lambda name: _depth(document, name)):
            aligned, referring, *_ = document.tiers[name]
            spans |= _aligned(aligned, document.timeslots) | _referring(referring, spans)
    except Exception as error:  # pympi raises the bare class.
        remedy = "Open it in ELAN and save it again."
        raise RulesysError(f"cannot read this ELAN file ({error})", path, remedy) from None
    tiers = []
    for name, (aligned, referring, *_) in document.tiers.items():
        labels = {key: a[2] for key, a in aligned.items()} | {k: a[1] for k, a in referring.items()}
        tiers.append(Tier.of(name, ((*spans[key], label or "") for key, label in labels.items())))
    return tiers


def _depth(document: Any, name: str) -> int:
    parent = document.tiers[name][2].get("PARENT_REF")
    return 1 + _depth(document, parent) if parent else 0


def _aligned(annotations: dict[str, Any], slots: dict[str, int | None]) -> Spans:
    """As ELAN does, spread boundaries that have no time evenly between those that have."""
    bounds = np.array([slots[s] for a in annotations.values() for s in a[:2]], float) / 1000
    steps, known = (np.arange(len(bounds)) + 1) // 2, ~np.isnan(bounds)
    if not known.all():
        bounds[~known] = np.interp(steps[~known], steps[known], bounds[known])
    return dict(zip(annotations, map(tuple, bounds.reshape(-1, 2).tolist()), strict=True))


def _referring(annotations: dict[str, Any], spans: Spans) -> Spans:
    """Annotations without times share their parent's span equally."""
    children: dict[str, list[str]] = {}
    for key, (parent, *_) in annotations.items():
        children.setdefault(parent, []).append(key)
    found: Spans = {}
    for parent, keys in children.items():
        bounds = np.linspace(*spans[parent], len(keys) + 1).tolist()
        found |= zip(keys, pairwise(bounds), strict=True)
    return found
