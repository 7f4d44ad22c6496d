""".lab files: HTK, HTS full-context, or xlabel, told apart by their contents."""

import re
from itertools import takewhile
from pathlib import Path

from rulesys.corpus.annotations import xlabel
from rulesys.corpus.annotations.tiers import AnnotatedAudio, Tier, is_time, lines_of, times
from rulesys.errors import Place, RulesysError

HTK_TICKS = 10_000_000
_TRIPHONE = re.compile(r"[^-\s]+-(?P<phone>[^+\s]+)\+\S+?(?:\[(?P<state>\d{1,2})\])?")
_BIPHONE = re.compile(r"(?P<left>[^-+\s]+)(?P<sign>[-+])(?P<right>[^-+\s]+)")
_OCTAL_BYTES = re.compile(r"(?:\\[23][0-7][0-7])+")

Row = tuple[list[str], Place]
Intervals = list[tuple[float, float, str]]


def read(path: Path, audio: AnnotatedAudio) -> list[Tier]:
    rows = [(line.split(), place) for line, place in lines_of(path)]
    if any(cells == ["#"] for cells, _ in rows):
        return xlabel.read(path, audio)
    # Alternative transcriptions follow the first, each after a line of three slashes.
    rows = list(takewhile(lambda row: row[0] != ["///"], rows))
    if rows and not any(len(cells) > 1 and all(map(is_time, cells[:2])) for cells, _ in rows):
        remedy = "Align it first (with the Montreal Forced Aligner, say) and use the TextGrids."
        raise RulesysError("this file holds only a transcript, with no times", path, remedy)
    intervals = _without_context(_intervals(rows))
    if len(intervals) > 2 and intervals[-1][1] < 0.005 * len(intervals):
        remedy = "If they are samples, set data.labels.format to timit."
        raise RulesysError("these times are too small for HTK's unit of 100 ns", path, remedy)
    return [Tier.of("labels", intervals)]


def _intervals(rows: list[Row]) -> Intervals:
    # WaveSurfer and Audacity write the same layout in seconds.
    in_seconds = any(re.search(r"[.,]\d*[1-9]", " ".join(cells[:2])) for cells, _ in rows)
    unit = 1 if in_seconds else HTK_TICKS
    intervals = []
    for cells, place in rows:
        start, end = times(cells, 2, place, "START END LABEL")
        label = " ".join(cells[2:]) if in_seconds else _unescaped("".join(cells[2:3]), place)
        intervals.append((start / unit, end / unit, label))
    return intervals


def _unescaped(label: str, place: Place) -> str:
    """HTK quotes some labels, escapes an opening quote, and writes bytes past ASCII in octal."""

    def decoded(escapes: re.Match[str]) -> str:
        return bytes(int(byte, 8) for byte in escapes[0].split("\\")[1:]).decode()

    quoted = re.fullmatch(r"""(["'])(.+)\1|\\(["'].*)""", label)
    try:
        return _OCTAL_BYTES.sub(decoded, quoted[2] or quoted[3] if quoted else label)
    except UnicodeError:
        remedy = "Write the label itself, or run HTK with NONUMESCAPES = T."
        raise RulesysError(f"the escapes in {label} are not UTF-8", place, remedy) from None


def _without_context(intervals: Intervals) -> Intervals:
    """The phone of each model's name, with the states of one phone joined."""
    in_context = _names_models([label for _, _, label in intervals])
    phones: Intervals = []
    state = 0
    for start, end, label in intervals:
        triphone = _TRIPHONE.fullmatch(label)
        previous, state = state, int(triphone["state"] or 0) if triphone else 0
        if 0 < previous < state:
            start = phones.pop()[0]
        phones.append((start, end, _phone(label) if in_context else label))
    return phones


def _phone(model: str) -> str:
    if triphone := _TRIPHONE.fullmatch(model):
        return triphone["phone"]
    biphone = _BIPHONE.fullmatch(model)
    return biphone["left" if biphone["sign"] == "+" else "right"] if biphone else model


def _names_models(labels: list[str]) -> bool:
    """`ax-h` is one phone, unless there are triphones or every such label names its neighbour."""
    if any(map(_TRIPHONE.fullmatch, labels)):
        return True
    labels = [label for label in labels if label != "sp"]  # Contexts reach across short pauses.
    phones = ["", *map(_phone, labels), ""]
    named = [
        phones[at + 1] == pair["right"] if pair["sign"] == "+" else phones[at - 1] == pair["left"]
        for at, label in enumerate(labels, 1)
        if (pair := _BIPHONE.fullmatch(label))
    ]
    return len(named) > 1 and all(named)
