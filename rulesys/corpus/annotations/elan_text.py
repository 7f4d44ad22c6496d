"""ELAN's export as tab-delimited text: tier, participant, times and annotation."""

import re
from itertools import groupby
from pathlib import Path

from rulesys.corpus.annotations.tiers import AnnotatedAudio, Tier, tab_rows
from rulesys.errors import Place, RulesysError

# The export can give each time in several of these forms at once.
_TIME = re.compile(
    r"(?P<clock>\d{1,3}:\d\d:\d\d[.,]\d+)|(?P<seconds>\d{1,9}[.,]\d+)|(?P<ms>\d{1,12})", re.ASCII
)
_REMEDY = "Export the tier's name, the begin and end times, and the annotation from ELAN."


def fits(rows: list[list[str]]) -> bool:
    """Whether rows open with a tier's name, rather than with a time or a label."""
    if not rows or any(len(cells) < 4 for cells in rows) or _TIME.fullmatch(rows[0][0]):
        return False
    if not re.fullmatch(r"[-+0-9.,eE]+", rows[0][1]):
        return True
    runs = [name for name, _ in groupby(cells[0] for cells in rows)]
    return len(runs) == len(set(runs)) <= len(rows) / 2


def read(path: Path, audio: AnnotatedAudio) -> list[Tier]:
    rows = tab_rows(path)
    first_time = 2 if _names_participants([cells for cells, _ in rows]) else 1
    tiers: dict[str, list[tuple[float, float, str]]] = {}
    for cells, place in rows:
        tiers.setdefault(cells[0], []).append((*_span(cells[first_time:-1], place), cells[-1]))
    return [Tier.of(name, intervals) for name, intervals in tiers.items()]


def _names_participants(rows: list[list[str]]) -> bool:
    """A participant may be a number, but unlike a time it is the same all along a tier."""
    pairs = {(cells[0], cells[1]) for cells in rows if len(cells) > 1}
    one_a_tier = len(pairs) == len({tier for tier, _ in pairs}) < len(rows)
    return one_a_tier or not any(_TIME.fullmatch(second) for _, second in pairs)


def _span(cells: list[str], place: Place) -> tuple[float, float]:
    """From the begin time in each form, then the end time, then perhaps the duration."""
    times = [time for cell in cells if (time := _TIME.fullmatch(cell))]
    forms = len({time.lastgroup for time in times})
    if not times or len(times) < len(cells) or len(times) not in (2 * forms, 3 * forms):
        raise RulesysError("this line has no valid times", place, _REMEDY)
    return _seconds(times[0]), _seconds(times[forms])


def _seconds(time: re.Match[str]) -> float:
    parts = reversed(time[0].replace(",", ".").split(":"))
    total = sum(float(part) * 60**power for power, part in enumerate(parts))
    return total / 1000 if time["ms"] else round(total, 9)
