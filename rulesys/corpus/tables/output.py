"""Writing tables. In CSV, text that a spreadsheet would run as a formula gets a leading quote."""

import csv
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from rulesys.examples.arrays import Array
from rulesys.examples.columns import Column
from rulesys.examples.dates import DATE, date_text

_FORMULA = r"'*[-=+@\t\r]"
_BLOCK = 20_000


def guarded(text: str) -> str:
    return "'" + text if re.match(_FORMULA, text) else text


def unguarded(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and re.match(_FORMULA, cell) else cell


def encoding_for(texts: Iterable[str]) -> str:
    """The byte-order mark is what makes Excel show IPA, but it gets in other programs' way."""
    return "utf-8" if all(text.isascii() for text in texts) else "utf-8-sig"


def write_table(path: Path, columns: Mapping[str, Column], format: str = "csv") -> None:
    if format == "parquet":
        import pyarrow.parquet

        arrays = {name: _arrow(column) for name, column in columns.items()}
        pyarrow.parquet.write_table(pyarrow.table(arrays), path)
        return
    texts = (text for name, column in columns.items() for text in (name, *(column.symbols or ())))
    with path.open("w", encoding=encoding_for(texts), newline="") as file:
        write_csv(file, columns, "\t" if format == "tsv" else ",")


def write_csv(file: TextIO, columns: Mapping[str, Column], separator: str = ",") -> None:
    writer = csv.writer(file, delimiter=separator, lineterminator="\n")
    writer.writerow(map(guarded, columns))
    words = {n: np.array([*map(guarded, c.symbols or ()), ""], object) for n, c in columns.items()}
    for first in range(0, len(next(iter(columns.values())).values), _BLOCK):
        block = {
            name: Column(c.values[first : first + _BLOCK], c.unit, c.symbols)
            for name, c in columns.items()
        }
        cells = [
            _numerals(c.values, c.unit) if c.symbols is None else words[n][c.codes()]
            for n, c in block.items()
        ]
        writer.writerows(zip(*cells, strict=True))


def _numerals(values: Array, unit: str) -> Iterable[str]:
    if unit == DATE:
        return [date_text(value) if value == value else "" for value in values.tolist()]
    form = (
        "{:.9g}"
        if values.dtype == np.float32
        else "{:.15g}"
        if (np.abs(values) >= 1e12).any()
        else "{:.12g}"
    )
    return [form.format(value) if value == value else "" for value in values.tolist()]


def _arrow(column: Column) -> Any:
    import pyarrow

    if column.symbols is None:
        values = column.values.astype("datetime64[ms]") if column.unit == DATE else column.values
        return pyarrow.array(values, from_pandas=True)
    codes = column.codes()
    symbols = pyarrow.array(column.symbols, pyarrow.string())
    return pyarrow.DictionaryArray.from_arrays(codes, symbols, mask=codes < 0)
