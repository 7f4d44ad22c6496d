"""The distances that a spec can name, as they are handed to nearest neighbour."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from rulesys.acoustics import csp
from rulesys.acoustics.distances import MEASURES, Measure, dtw
from rulesys.acoustics.peaks import FREQUENCY
from rulesys.errors import RulesysError
from rulesys.examples.arrays import Array, Measured, Series
from rulesys.language.graph import Type

# The paper's window, for expressions written outside any set: `of`, `train_at` and `test`.
PAPER_WINDOW = 25.6
_LPC = "lpc(order: 16)"
# What each distance compares: the kinds of value, and the usual expression.
OPERANDS = {
    "csp": (("peaks",), f"peaks({_LPC})"),
    "lar": (("lpc",), _LPC),
    "lpcc": (("lpc",), _LPC),
    "llr": (("lpc",), _LPC),
    "euclidean": (("vector", "number", "lpc"), "mfcc()"),
}


def check_operand(distance: str, given: Type) -> None:
    kinds, usual = OPERANDS[distance]
    if given.kind not in kinds:
        remedy = f"Give it something like {usual}."
        raise RulesysError(f"the {distance} distance cannot compare a {given.kind}", remedy=remedy)


@dataclass(frozen=True)
class NamedDistance:
    """Between frames or, by dynamic time warping, between spans. `weights` replace CSP's table."""

    name: str
    weights: tuple[tuple[float, float, float, float], ...] = ()

    @property
    def _table(self) -> Array | None:
        return np.array(sorted(self.weights)) if self.weights else None

    def __call__(self, references: Measured, tests: Measured) -> Array:
        measure: Measure = (
            partial(csp.csp, table=self._table) if self.name == "csp" else MEASURES[self.name]
        )
        if isinstance(references, Series) or isinstance(tests, Series):
            assert isinstance(references, Series) and isinstance(tests, Series)
            return dtw(measure, references, tests)
        return measure(references, tests)

    def parts(self, reference: Measured, test: Measured) -> list[tuple[str, float]]:
        if self.name != "csp" or isinstance(reference, Series) or isinstance(test, Series):
            return []
        return [
            (
                f"peak at {test[0, j, FREQUENCY]:.0f} Hz with {reference[0, i, FREQUENCY]:.0f} Hz",
                share,
            )
            for i, j, share in csp.matches(reference[0], test[0], self._table)
        ]
