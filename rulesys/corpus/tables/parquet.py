"""Parquet files, through pyarrow."""

from pathlib import Path

import pyarrow
import pyarrow.parquet

from rulesys.corpus.annotations.tiers import tidy
from rulesys.corpus.tables.sheets import Sheet
from rulesys.errors import RulesysError


def read(path: Path, sheet: str | None) -> Sheet:
    try:
        table = pyarrow.parquet.read_table(path)
    except (pyarrow.ArrowException, OSError) as error:
        raise RulesysError(
            f"cannot read this Parquet file ({error})", path, "Export it again."
        ) from None
    if not table.num_rows or not table.num_columns:
        raise RulesysError("the table has no rows", path, "Export it again.")
    cells = {
        tidy(name): ["" if value is None else tidy(str(value)) for value in values]
        for name, values in table.to_pydict().items()
        if not name.startswith("__index_level_")
    }
    text = frozenset(tidy(f.name) for f in table.schema if pyarrow.types.is_dictionary(f.type))
    orders = {
        tidy(f.name): [
            tidy(str(v)) for part in table[f.name].chunks for v in part.dictionary.to_pylist()
        ]
        for f in table.schema
        if pyarrow.types.is_dictionary(f.type) and f.type.ordered
    }
    return Sheet(path, dict(cells), range(1, table.num_rows + 1), text, orders=orders)
