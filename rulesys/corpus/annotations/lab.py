""".lab files: HTK, HTS full-context, or xlabel, told apart by their contents."""

import re
from pathlib import Path

from rulesys.corpus.annotations import xlabel
from rulesys.corpus.annotations.tiers import Subject, Tier, is_time, lines_of, times
from rulesys.errors import RulesysError

HTK_TICKS = 10_000_000


def read(path: Path, subject: Subject) -> list[Tier]:
    lines = list(lines_of(path))
    if any(line.strip() == "#" for line, _ in lines):
        return xlabel.read(path, subject)
    rows = [(line.split(), place) for line, place in lines]
    if rows and not any(
        len(cells) > 1 and is_time(cells[0]) and is_time(cells[1]) for cells, _ in rows
    ):
        remedy = "Align it first (with the Montreal Forced Aligner, say) and use the TextGrids."
        raise RulesysError("this file holds only a transcript, with no times", path, remedy)
    # WaveSurfer and Audacity write the same layout in seconds.
    fractions = any(re.search(r"[.,]\d*[1-9]", " ".join(cells[:2])) for cells, _ in rows)
    unit = 1 if fractions else HTK_TICKS
    intervals: list[tuple[float, float, str]] = []
    state = 0
    for cells, place in rows:
        start, end = (tick / unit for tick in times(cells, 2, place, "START END LABEL"))
        label = " ".join(cells[2:] if unit == 1 else cells[2:3])
        context = re.fullmatch(r"[^-\s]+-([^+\s]+)\+\S+?(?:\[(\d{1,2})\])?", label)
        previous, state = state, int(context[2] or 0) if context else 0
        if 0 < previous < state:
            start = intervals.pop()[0]
        intervals.append((start, end, context[1] if context else label))
    if len(intervals) > 2 and intervals[-1][1] < 0.005 * len(intervals):
        remedy = "If they are samples, set data.labels.format to timit."
        raise RulesysError("these times are too small for HTK's unit of 100 ns", path, remedy)
    return [Tier.of("labels", intervals)]
