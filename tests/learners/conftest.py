import numpy as np
import pytest

from rulesys.examples.columns import Column
from rulesys.examples.table import TrainingSet


def _column(values):
    if isinstance(values, Column):
        return values
    if any(isinstance(value, str) for value in values):
        return Column.of_texts([None if value is None else str(value) for value in values])
    return Column(np.array(values, np.float32))


@pytest.fixture(scope="session")
def table():
    """Examples from class labels and columns of numbers or texts. None is missing."""

    def make(labels, names=None, **columns):
        names = list(names or sorted(set(labels)))
        classes = np.array([names.index(label) for label in labels])
        return TrainingSet.of({n: _column(v) for n, v in columns.items()}, classes, names)

    return make
