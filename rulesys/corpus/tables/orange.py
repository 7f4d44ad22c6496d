"""Orange's header of three lines: names, then types, then roles."""

import re
from dataclasses import replace
from pathlib import Path

from rulesys.corpus.tables.sheets import Line, Sheet, sheet_under, tidied
from rulesys.errors import Place, RulesysError

_NUMBERS = {"c", "continuous", "numeric"}
_TYPES = _NUMBERS | {"", "d", "discrete", "categorical", "s", "string", "text", "t", "time"}
_ROLES = re.compile(r"(?:(?:c|class|m|meta|i|ignore|w|weight|\S+=\S*)(?: +|$))*")


def fits(path: Path, lines: list[Line]) -> bool:
    """Types of one letter, or a list of a column's values, count only in a .tab file."""
    types, roles = _row(lines, 2), _row(lines, 3)
    if not types or not all(map(_ROLES.fullmatch, roles)):
        return False
    named = [cell for cell in types if " " not in cell]
    if path.suffix.lower() == ".tab":
        return _TYPES.issuperset(named) and (any(named) or any(roles))
    return _TYPES.issuperset(named) and "continuous" in named


def sheet_of(path: Path, lines: list[Line]) -> Sheet:
    header, *body = tidied([line for line in lines if line[0] not in (2, 3)], path)
    sheet = sheet_under(path, header, body, ".")
    types = dict(zip(header[1], _row(lines, 2), strict=False))
    roles = dict(zip(header[1], _row(lines, 3), strict=False))

    def having(role: str) -> list[str]:
        return [name for name in roles if {role, role[0]} & set(roles[name].split())]

    if having("weight"):
        remedy = "Delete that column, and repeat the rows that should count for more."
        raise RulesysError("row weights are not supported", Place(str(path), 3), remedy)
    ignored = having("ignore")
    return replace(
        sheet,
        cells={name: cells for name, cells in sheet.cells.items() if name not in ignored},
        text=frozenset(name for name, kind in types.items() if kind and kind not in _NUMBERS),
        target=next(iter(having("class")), None),
    )


def _row(lines: list[Line], number: int) -> list[str]:
    """Empty where the line is blank, as that of roles may be."""
    return [cell.strip() for at, cells in lines[:3] if at == number for cell in cells]
