"""ESPS xlabel files: a header closed by #, then each label with its end time in seconds."""

from pathlib import Path

from rulesys.corpus.annotations.tiers import AnnotatedAudio, Tier, lines_of, times

POINT_EXTENSIONS = (".tone", ".tones")


def read(path: Path, audio: AnnotatedAudio) -> list[Tier]:
    lines = list(lines_of(path))
    body = next((at + 1 for at, (line, _) in enumerate(lines) if line.strip() == "#"), 0)
    intervals, start = [], 0.0
    for line, place in lines[body:]:
        cells = line.split(maxsplit=2)
        (end,) = times(cells, 1, place, "END-TIME COLOUR LABEL")
        label = "".join(cells[2:]).partition(";")[0]
        intervals.append((end if path.suffix.lower() in POINT_EXTENSIONS else start, end, label))
        start = end
    return [Tier.of("labels", intervals)]
