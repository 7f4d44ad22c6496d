"""NIST CTM files. One may hold many recordings; each channel is a tier."""

from functools import lru_cache
from pathlib import Path

from rulesys.corpus.annotations.tiers import AnnotatedAudio, Tier, lines_of, times

# Starts and durations are each rounded to 10 ms, so neighbours can overlap by that much.
_ROUNDING = 0.0101


def read(path: Path, audio: AnnotatedAudio) -> list[Tier]:
    recordings = _recordings(path, path.stat().st_ctime_ns, path.stat().st_size)
    if len(recordings) == 1 and path.stem == audio.stem:
        return next(iter(recordings.values()))
    return recordings.get(audio.stem, [])


@lru_cache(maxsize=2)
def _recordings(path: Path, changed: int, size: int) -> dict[str, list[Tier]]:
    found: dict[str, dict[str, list[tuple[float, float, str]]]] = {}
    first_alternative = True
    for line, place in lines_of(path):
        cells = line.split()
        if cells[0].startswith(";;"):
            continue
        label = "".join(cells[4:5])
        if label in ("<ALT_BEGIN>", "<ALT>", "<ALT_END>"):
            first_alternative = label != "<ALT>"
            continue
        start, length = times(cells[2:], 2, place, "RECORDING CHANNEL START DURATION LABEL")
        if first_alternative:
            intervals = found.setdefault(cells[0], {}).setdefault(cells[1], [])
            if intervals and 0 < intervals[-1][1] - start < _ROUNDING:
                intervals[-1] = (intervals[-1][0], max(start, intervals[-1][0]), intervals[-1][2])
            intervals.append((start, round(start + length, 9), label))
    return {
        recording: [Tier.of(f"channel {channel}", items) for channel, items in channels.items()]
        for recording, channels in found.items()
    }
