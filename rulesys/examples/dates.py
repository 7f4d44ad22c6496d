"""Dates, held as milliseconds since 1970 under the unit DATE, and written as in ISO 8601."""

import re
from collections.abc import Collection
from datetime import UTC, datetime, timedelta

import numpy as np

from rulesys.examples.arrays import Array

DATE = "date"
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_WRITTEN = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}([T ][0-9]{2}:[0-9]{2}.*)?")
_STEPS = np.array([86_400_000, 3_600_000, 60_000, 1000, 1.0])


def read_date(text: str) -> float | None:
    """None for anything else. A time without a zone is taken as it stands; others go to UTC."""
    try:
        moment = datetime.fromisoformat(text) if _WRITTEN.fullmatch(text) else None
    except ValueError:
        return None
    if moment is None:
        return None
    return float(
        (moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH) // timedelta(milliseconds=1)
    )


def read_dates(cells: Collection[str]) -> dict[str, float]:
    """Those of the cells that are dates."""
    return {cell: value for cell in cells if (value := read_date(cell)) is not None}


def date_text(value: float) -> str:
    """With as much of the time of day as is not 0."""
    unit = next(
        (u for u, step in (("D", 86_400_000), ("m", 60_000), ("s", 1000)) if not value % step), "ms"
    )
    return str(np.datetime64(round(value), "ms").astype(f"datetime64[{unit}]"))


def on_calendar(cuts: Array, values: Array) -> Array:
    """Each cut moved to a whole day, hour, minute or second, so as to part the values as before."""
    ordered = np.sort(values[~np.isnan(values)])
    above = np.searchsorted(ordered, cuts, "right")
    low, high = ordered[above - 1, None], ordered[above, None]
    tried = np.ceil((low + high) / 2 / _STEPS - 0.5) * _STEPS
    return tried[np.arange(len(cuts)), ((low <= tried) & (tried < high)).argmax(axis=1)]
