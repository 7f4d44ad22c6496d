"""Data that is in memory and not in a file: data frames, and arrays of samples."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from rulesys.corpus.audio import Audio
from rulesys.errors import RulesysError
from rulesys.examples.arrays import Array

if TYPE_CHECKING:
    from pandas import DataFrame, Series

Location: TypeAlias = str | PathLike[str]
Data: TypeAlias = "Location | DataFrame"


@contextmanager
def as_path(data: Data) -> Iterator[Path]:
    """A data frame becomes a temporary table, so that it is typed and checked as a file is."""
    if isinstance(data, str | PathLike):
        yield Path(data)
        return
    if not hasattr(data, "to_parquet"):
        raise RulesysError(
            f"cannot read data from a {type(data).__name__}",
            remedy="Give a path or a pandas data frame.",
        )
    frame = data.rename(columns=str)
    if frame.columns.has_duplicates:
        twice = frame.columns[frame.columns.duplicated()][0]
        raise RulesysError(f'two columns are named "{twice}"', remedy="Rename one.")
    with tempfile.TemporaryDirectory(prefix="rulesys-") as folder:
        path = Path(folder, "frame.parquet")
        for name in frame:
            frame[name] = _storable(frame[name])
        frame.to_parquet(path, index=False)
        yield path


def _storable(values: "Series") -> "Series":
    """Parquet takes one type a column, and keeps categories only if they are text.

    Whole numbers that pandas holds as floats, because some are missing, become whole again.
    """
    if values.dtype.name == "category":
        names = values.cat.categories.to_series().astype(object).convert_dtypes().astype("string")
        return values.cat.rename_categories(list(names))
    values = values.convert_dtypes()
    return values.astype("string") if values.dtype.name == "object" else values


def as_audio(samples: Array, rate: int | None) -> Audio:
    """Array are scaled as they are when read from a file, so that levels agree."""
    if rate is None or rate < 1 or rate != int(rate):
        raise RulesysError(
            "an array of samples needs its rate", remedy="Give it in whole Hz: rate=16000."
        )
    if samples.ndim != 1 or not len(samples):
        raise RulesysError(
            f"an array of shape {samples.shape} is not one channel of samples",
            remedy="Choose a channel, as in samples[:, 0].",
        )
    if samples.dtype in (np.int16, np.int32):
        samples = samples / -float(np.iinfo(samples.dtype).min)
    if samples.dtype.kind != "f":
        raise RulesysError(
            f"the full scale of {samples.dtype} samples is not known",
            remedy="Give floats from -1 to 1, int16 or int32.",
        )
    return Audio(samples.astype(np.float32, copy=False), int(rate), len(samples))
