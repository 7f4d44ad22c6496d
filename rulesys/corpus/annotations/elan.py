"""ELAN's .eaf files, through pympi."""

from pathlib import Path
from typing import Any

import numpy as np

from rulesys.corpus.annotations.tiers import Subject, Tier
from rulesys.errors import RulesysError


def read(path: Path, subject: Subject) -> list[Tier]:
    from pympi import Eaf

    try:
        document = Eaf(str(path), suppress_version_warning=True)
        return [_tier(name, document.get_annotation_data_for_tier(name)) for name in document.tiers]
    except Exception as error:  # pympi raises the bare class.
        remedy = "Open it in ELAN and save it again."
        raise RulesysError(f"cannot read this ELAN file ({error})", path, remedy) from None


def _tier(name: str, annotations: list[Any]) -> Tier:
    """As ELAN does, spread boundaries that have no time evenly between those that have."""
    bounds = np.array([annotation[:2] for annotation in annotations], float).reshape(-1) / 1000
    steps, known = (np.arange(len(bounds)) + 1) // 2, ~np.isnan(bounds)
    if not known.all():
        bounds[~known] = np.interp(steps[~known], steps[known], bounds[known])
    pairs = zip(bounds.reshape(-1, 2).tolist(), annotations, strict=True)
    return Tier.of(name, ((start, end, annotation[2] or "") for (start, end), annotation in pairs))
