"""Praat TextGrids: long, short and chronological text files."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import NamedTuple

from rulesys.corpus.annotations import trigraphs
from rulesys.corpus.annotations.praat import Tokens
from rulesys.corpus.annotations.tiers import AnnotatedAudio, Tier
from rulesys.errors import RulesysError
from rulesys.files import head_of, read_text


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
    domain, tiers = _as_written(path)
    return [replace(tier.finished(), domain=domain) for tier in tiers]


def is_textgrid(path: Path) -> bool:
    """Whether Praat would take a file for one of its own, in any encoding."""
    return bool(
        re.search(b"ooText|ooBinary|Praat chronological", head_of(path, 100).replace(b"\0", b""))
    )


def _as_written(path: Path) -> tuple[tuple[float, float], list[_Draft]]:
    try:
        return _parsed(_Tokens(path, read_text(path), "TextGrid"))
    except RulesysError:
        if head_of(path).startswith(b"ooBinaryFile"):
            remedy = "Save it from Praat as a text file."
            raise RulesysError("this TextGrid is binary", path, remedy) from None
        raise


def _parsed(tokens: _Tokens) -> tuple[tuple[float, float], list[_Draft]]:
    kind = tokens.text() if tokens.left else ""
    chronological = kind.startswith("Praat chronological")
    if not chronological and not (kind.startswith("ooTextFile") and tokens.text() == "TextGrid"):
        raise tokens.fault("this is not a TextGrid")
    domain = tokens.number(), tokens.number()
    tier_count = int(tokens.number()) if tokens.left else 0
    tiers = []
    for _ in range(tier_count):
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
    return domain, tiers


def written(tiers: Sequence[Tier], duration: float) -> str:
    """A long TextGrid. Gaps become blank intervals; a tier of points is a point tier."""
    end = max([duration, *(tier.intervals[-1].end for tier in tiers if tier.intervals)])
    return _text((0, end), [_draft(tier, 0, end) for tier in tiers])


def extended(path: Path, tiers: Sequence[Tier], first: bool) -> str:
    """A TextGrid with all that it holds, and these tiers too. Their times are on its clock.

    They come `first`, and any other tier of the same name gets a number; or last, and get it.
    """
    (start, end), own = _as_written(path)
    end = max([end, *(tier.intervals[-1].end for tier in tiers if tier.intervals)])
    added = [draft for tier in tiers if (draft := _draft(tier, start, end)) not in own]
    for at, new in enumerate(added):
        names = [tier.name for tier in own]
        free = next(name for n in count(2) if (name := f"{new.name} {n}") not in names)
        if new.name in names and first:
            own[names.index(new.name)] = own[names.index(new.name)]._replace(name=free)
        numbered = new._replace(name=free) if new.name in names and not first else new
        own.insert(at if first else len(own), numbered)
    return _text((start, end), own)


def _draft(tier: Tier, start: float, end: float) -> _Draft:
    if tier.intervals and all(each.start == each.end for each in tier.intervals):
        return _Draft(False, tier.name, start, end, list(tier.intervals))
    filled, reached = [], float(start)
    for first, last, label in tier.intervals:
        if first > reached + 1e-9:
            filled.append((reached, first, ""))
            reached = first
        if last > reached:
            filled.append((reached, last, label))
            reached = last
    return _Draft(True, tier.name, start, end, filled + [(reached, end, "")] * (reached < end))


def _text(domain: tuple[float, float], tiers: Sequence[_Draft]) -> str:
    def quoted(text: str) -> str:
        return '"' + trigraphs.escaped(text).replace('"', '""') + '"'

    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', ""]
    lines += [f"xmin = {domain[0]!r}", f"xmax = {domain[1]!r}"]
    lines += ["tiers? <exists>", f"size = {len(tiers)}", "item []:"]
    for number, tier in enumerate(tiers, 1):
        kind, word = ("IntervalTier", "intervals") if tier.is_interval else ("TextTier", "points")
        head = [f'class = "{kind}"', f"name = {quoted(tier.name)}"]
        head += [
            f"xmin = {tier.start!r}",
            f"xmax = {tier.end!r}",
            f"{word}: size = {len(tier.items)}",
        ]
        lines += [f"    item [{number}]:", *(" " * 8 + line for line in head)]
        for position, (start, end, label) in enumerate(tier.items, 1):
            item = (
                [f"xmin = {start!r}", f"xmax = {end!r}", f"text = {quoted(label)}"]
                if tier.is_interval
                else [f"number = {start!r}", f"mark = {quoted(label)}"]
            )
            lines += [f"        {word} [{position}]:", *(" " * 12 + line for line in item)]
    return "\n".join(lines) + "\n"
