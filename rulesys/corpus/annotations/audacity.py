"""Audacity's label tracks: start, end and label, separated by tabs."""

from collections.abc import Sequence
from pathlib import Path

from rulesys.corpus.annotations import elan_text
from rulesys.corpus.annotations.tiers import AnnotatedAudio, Tier, is_time, tab_rows, times
from rulesys.errors import RulesysError


def read(path: Path, audio: AnnotatedAudio) -> list[Tier]:
    # A line that opens with a backslash gives the frequency range of the label above it.
    rows = [(cells, place) for cells, place in tab_rows(path) if not cells[0].startswith("\\")]
    if elan_text.fits([cells for cells, _ in rows]):
        return elan_text.read(path, audio)
    if rows and all(len(cells) == 1 for cells, _ in rows):
        rows = [(cells[0].split(maxsplit=2) or [""], place) for cells, place in rows]
        # TIMIT's transcripts are one line that begins with two sample numbers.
        if len(rows) == 1 or not any(is_time(cells[0]) for cells, _ in rows):
            remedy = "Audacity labels are START, END and LABEL, separated by tabs."
            raise RulesysError("this file holds only a transcript", path, remedy)
    label_first = not any(is_time(cells[0]) for cells, _ in rows)
    intervals = []
    for cells, place in rows:
        cells = [*cells[1:3], cells[0]] if label_first else cells
        start, end = times(cells, 2, place, "START<tab>END<tab>LABEL")
        intervals.append((start, end, "\t".join(cells[2:])))
    return [Tier.of("labels", intervals)]


def written(tiers: Sequence[Tier], duration: float) -> str:
    """The format has no way to write a line break, so one becomes a space."""
    intervals = sorted(interval for tier in tiers for interval in tier.intervals)
    return "".join(
        f"{a:.6f}\t{b:.6f}\t{' '.join(label.splitlines())}\n" for a, b, label in intervals
    )
