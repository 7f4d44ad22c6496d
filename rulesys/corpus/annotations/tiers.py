"""What every annotation format is read into. Times are in seconds; a point has no length."""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from rulesys.errors import Place, RulesysError
from rulesys.files import read_text

_QUOTED = re.compile(r'"(?:[^"]|"")*+"')


class Interval(NamedTuple):
    start: float
    end: float
    label: str

    def __str__(self) -> str:
        return f'"{self.label}" ({self.start:.10g} to {self.end:.10g} s)'


@dataclass(frozen=True)
class Tier:
    """`domain` is the start and end of the whole annotation, where the format states them."""

    name: str
    intervals: tuple[Interval, ...]
    domain: tuple[float, float] | None = field(default=None, compare=False)

    @staticmethod
    def of(name: str, intervals: Iterable[tuple[float, float, str]]) -> "Tier":
        tidied = (Interval(start + 0.0, end + 0.0, tidy(label)) for start, end, label in intervals)
        return Tier(tidy(name), tuple(sorted(tidied, key=lambda interval: interval[:2])))

    def moved(self, seconds: float) -> "Tier":
        intervals = (
            (round(start + seconds, 9), round(end + seconds, 9), label)
            for start, end, label in self.intervals
        )
        return Tier.of(self.name, intervals)


class AnnotatedAudio(NamedTuple):
    """The recording that is annotated: its file's stem and own sample rate."""

    stem: str
    rate: int


def tidy(label: str) -> str:
    """Stripped and composed. NFKC would go too far: it turns tʰ into th."""
    return unicodedata.normalize("NFC", label.strip())


def lines_of(path: Path) -> Iterator[tuple[str, Place]]:
    """The lines that are not blank, each with its place."""
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line.strip():
            yield line, Place(str(path), number)


def tab_rows(path: Path) -> list[tuple[list[str], Place]]:
    """Each line's cells, without the quotes or the empty last column that an export may add."""
    rows = [([tidy(cell) for cell in line.split("\t")], place) for line, place in lines_of(path)]
    ends_empty = all(len(cells) > 3 and not cells[-1] for cells, _ in rows)
    # After a column of times, an empty one holds blank labels.
    if ends_empty and not all(is_time(cells[-2].replace(":", "")) for cells, _ in rows):
        rows = [(cells[:-1], place) for cells, place in rows]
    if all(_QUOTED.fullmatch(cells[-1]) for cells, _ in rows):
        rows = [([_unquoted(cell) for cell in cells], place) for cells, place in rows]
    return rows


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell


def is_time(text: str) -> bool:
    try:
        return math.isfinite(float(text.replace(",", ".")))
    except ValueError:
        return False


def times(cells: list[str], count: int, place: Place, form: str) -> list[float]:
    """The first `count` cells as numbers, or an error that shows the form of a line."""
    if len(cells) < count or not all(map(is_time, cells[:count])):
        raise RulesysError("this line has no valid times", place, f"Each line should be: {form}")
    return [float(cell.replace(",", ".")) for cell in cells[:count]]
