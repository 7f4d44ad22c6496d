"""Descriptors as a matrix of standardised numbers, for learners that need one."""

from dataclasses import dataclass

import numpy as np

from rulesys.errors import RulesysError
from rulesys.examples.arrays import Array
from rulesys.examples.coding import MDL, fit_coding
from rulesys.examples.table import Examples, TrainingSet

MAX_CELLS = 250_000_000


@dataclass(frozen=True)
class Axis:
    """A number scaled to deviation 1, or a column for each symbol with unlike symbols 1 apart."""

    descriptor: str
    mean: float = 0.0
    deviation: float = 1.0
    symbols: tuple[str, ...] | None = None

    def place(self, examples: Examples) -> Array:
        column = examples.column(self.descriptor)
        if self.symbols is None:
            return ((column.values - self.mean) / self.deviation)[:, None]
        codes = column.codes(self.symbols)[:, None]
        return np.where(codes < 0, np.nan, (codes == np.arange(len(self.symbols))) / np.sqrt(2))


def fit_axes(examples: TrainingSet) -> tuple[Axis, ...]:
    axes = []
    for name, column in examples.columns.items():
        if column.symbols is not None:
            coding = fit_coding(examples, name, MDL)
            if coding.size * len(examples) > MAX_CELLS:
                message = f"{name} has too many categories ({coding.size:,}) for a column each"
                raise RulesysError(message, remedy="Leave it out, or group its categories.")
            axes.append(Axis(name, symbols=coding.symbols))
            continue
        known = examples.values(name).astype(float)
        known = known[~np.isnan(known)] if not np.isnan(known).all() else np.zeros(1)
        axes.append(Axis(name, float(known.mean()), float(known.std()) or 1.0))
    return tuple(axes)


def matrix(axes: tuple[Axis, ...], examples: Examples) -> Array:
    return np.hstack([axis.place(examples) for axis in axes], dtype=np.float32)
