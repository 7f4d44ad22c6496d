"""Praat TextGrids: long, short and chronological text files."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from rulesys.corpus.annotations import trigraphs
from rulesys.corpus.annotations.praat import Tokens
from rulesys.corpus.annotations.tiers import AnnotatedAudio, Tier
from rulesys.errors import RulesysError
from rulesys.files import read_bytes, read_text


class _Draft(NamedTuple):
    is_interval: bool
    name: str
    start: float
    end: float
    items: list[tuple[float, float, str]]

    def finished(self) -> Tier:
        """As in Praat, an interval tier has at least one interval."""
        blank = [(self.start, self.end, "")] if self.is_interval else []
        return Tier.of(self.name, self.items or blank)


class _Tokens(Tokens):
    def header(self) -> _Draft:
        kind = self.text()
        if kind not in ("IntervalTier", "TextTier"):
            raise self.fault(f'"{kind}" is no kind of tier')
        return _Draft(kind == "IntervalTier", self.text(), self.number(), self.number(), [])

    def item(self, is_interval: bool) -> tuple[float, float, str]:
        start = self.number()
        return start, self.number() if is_interval else start, self.text()


def read(path: Path, audio: AnnotatedAudio) -> list[Tier]:
    if read_bytes(path).startswith(b"ooBinaryFile"):
        raise RulesysError("this TextGrid is binary", path, "Save it from Praat as a text file.")
    tokens = _Tokens(path, read_text(path), "TextGrid")
    kind = tokens.text() if tokens.left else ""
    chronological = kind.startswith("Praat chronological")
    if not chronological and not (kind.startswith("ooTextFile") and tokens.text() == "TextGrid"):
        raise tokens.fault("this is not a TextGrid")
    domain = tokens.number(), tokens.number()
    count = int(tokens.number()) if tokens.left else 0
    tiers = []
    for _ in range(count):
        tier = tokens.header()
        size = 0 if chronological else int(tokens.number())
        tier.items.extend(tokens.item(tier.is_interval) for _ in range(size))
        tiers.append(tier)
    while chronological and tokens.left:
        number = int(tokens.number())
        if not 1 <= number <= len(tiers):
            raise tokens.fault(f"there is no tier {number}")
        tier = tiers[number - 1]
        tier.items.append(tokens.item(tier.is_interval))
    tokens.end()
    return [replace(tier.finished(), domain=domain) for tier in tiers]


def written(tiers: Sequence[Tier], duration: float) -> str:
    """A long TextGrid. Gaps become blank intervals; a tier of points is a point tier."""

    def quoted(text: str) -> str:
        return '"' + trigraphs.escaped(text).replace('"', '""') + '"'

    duration = max([duration, *(tier.intervals[-1].end for tier in tiers if tier.intervals)])
    extent = ["xmin = 0", f"xmax = {duration!r}"]
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", *extent]
    lines += ["tiers? <exists>", f"size = {len(tiers)}", "item []:"]
    for number, tier in enumerate(tiers, 1):
        points = bool(tier.intervals) and all(start == end for start, end, _ in tier.intervals)
        if points:
            items = [
                [f"number = {t!r}", f"mark = {quoted(label)}"] for t, _, label in tier.intervals
            ]
        else:
            items = [
                [f"xmin = {start!r}", f"xmax = {end!r}", f"text = {quoted(label)}"]
                for start, end, label in _without_gaps(tier, duration)
            ]
        kind, word = ("TextTier", "points") if points else ("IntervalTier", "intervals")
        head = [f'class = "{kind}"', f"name = {quoted(tier.name)}", *extent]
        lines += [f"    item [{number}]:", *(" " * 8 + line for line in head)]
        lines.append(f"        {word}: size = {len(items)}")
        for position, item in enumerate(items, 1):
            lines += [f"        {word} [{position}]:", *(" " * 12 + line for line in item)]
    return "\n".join(lines) + "\n"


def _without_gaps(tier: Tier, duration: float) -> list[tuple[float, float, str]]:
    filled, reached = [], 0.0
    for start, end, label in tier.intervals:
        if start > reached + 1e-9:
            filled.append((reached, start, ""))
            reached = start
        if end > reached:
            filled.append((reached, end, label))
            reached = end
    return [*filled, (reached, duration, "")] if reached < duration else filled
