"""Expressions over fields: `where`, subsets and splits."""

from collections.abc import Mapping

import numpy as np

from rulesys.descriptors.builtins import BUILTINS
from rulesys.descriptors.evaluator import over_fields
from rulesys.examples.arrays import Array
from rulesys.examples.columns import Column
from rulesys.examples.table import Rows
from rulesys.language.checker import check_filter
from rulesys.language.graph import INSTANT, Node, Type
from rulesys.language.parser import Source
from rulesys.language.signatures import Scope


def field_types(fields: Mapping[str, Column]) -> dict[str, Type]:
    def type_of(name: str, column: Column) -> Type:
        if column.symbols is not None:
            return Type("symbol", symbols=column.symbols, ranked=column.ranked)
        return (
            INSTANT
            if column.unit == "ms" and not name.endswith("duration")
            else Type("number", column.unit)
        )

    return {name: type_of(name, column) for name, column in fields.items()}


def filter_of(source: Source, rows: Rows) -> Node:
    fields = field_types(rows.fields) | ({} if rows.time is None else {"time": INSTANT})
    return check_filter(source, Scope(BUILTINS, fields))


def holds(source: Source, rows: Rows) -> Array:
    return np.asarray(over_fields(rows).result(filter_of(source, rows))) == 1
