"""An example's values and a rule's classes, as a person would write them."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from rulesys.examples.columns import Column
from rulesys.examples.rules import Condition
from rulesys.examples.table import Examples
from rulesys.examples.units import quantity
from rulesys.language import printer


def shown_value(column: Column) -> str:
    """The first row's value, as a person would write it."""
    if column.symbols is None:
        return quantity(column.values[0], column.unit, digits=4)
    return "missing" if np.isnan(column.values[0]) else printer.quoted(column.texts()[0])


def shown_values(conditions: Iterable[Condition], example: Examples) -> dict[str, str]:
    return {c.descriptor: shown_value(example.column(c.descriptor)) for c in conditions}


def equations(values: Mapping[str, str]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in values.items())


def class_words(named: Sequence[str], classes: Sequence[str]) -> str:
    """Some of the classes, by the rest if those are far fewer."""
    rest = [name for name in classes if name not in named]
    return f"all but {', '.join(rest)}" if 0 < 2 * len(rest) < len(named) else ", ".join(named)
