"""TIMIT's .phn and .wrd files, whose times are samples at the recording's own rate."""

from pathlib import Path

from rulesys.corpus.annotations.tiers import AnnotatedAudio, Tier, lines_of, times
from rulesys.errors import RulesysError


def read(path: Path, audio: AnnotatedAudio) -> list[Tier]:
    """The file's tier and, for phones, the words beside them."""
    if path.suffix.lower() == ".wrd":
        return [_tier("words", path, audio.rate)]
    words = path.with_suffix(".WRD" if path.suffix.isupper() else ".wrd")
    files = {"phones": path} | ({"words": words} if words.exists() else {})
    return [_tier(name, file, audio.rate) for name, file in files.items()]


def _tier(name: str, path: Path, rate: int) -> Tier:
    intervals = []
    for line, place in lines_of(path):
        cells = line.split(maxsplit=2)
        start, end = times(cells, 2, place, "FIRST-SAMPLE LAST-SAMPLE LABEL")
        if start % 1 or end % 1:
            remedy = "If they are seconds, set data.labels.format to audacity."
            raise RulesysError("these times are not whole samples", place, remedy)
        intervals.append((start / rate, end / rate, "".join(cells[2:])))
    return Tier.of(name, intervals)
