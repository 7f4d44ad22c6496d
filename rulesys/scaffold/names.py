"""The parts of recordings' paths: folders, words, and runs of letters or digits."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rulesys.examples.arrays import Array

# The share of the paths that must have a shape. The rest are strays.
MOST = 0.9
_WORD, _GAP = r"[^/_. -]+", r"[_. -]+"
_LETTERS, _DIGITS = r"[^\W\d_]+", r"\d+"
_RUN = re.compile(f"{_LETTERS}|{_DIGITS}|.")
Span = tuple[int, int]
"""The first and the last of some neighbouring slots."""


@dataclass(frozen=True)
class Slot:
    """`before` matches what parts it from the last slot. `word` numbers the word it is in."""

    before: str
    pattern: str
    word: int
    in_folder: bool = False


@dataclass(frozen=True)
class Template:
    slots: tuple[Slot, ...]
    ending: str

    def pattern(self, groups: Mapping[str, Span]) -> str:
        """The shortest regular expression with these named groups, which may nest."""
        first, last = min(s[0] for s in groups.values()), max(s[1] for s in groups.values())
        while first and "/" not in self.slots[first].before:
            first -= 1
        first = 0 if self.slots[0].before == "^" else first
        text = "^" if self.slots[first].before == "^" else "(?:^|/)"
        widest_first = sorted(groups, key=lambda name: -groups[name][1])
        for at, slot in enumerate(self.slots[first : last + 1], first):
            opened = "".join(f"(?P<{name}>" for name in widest_first if groups[name][0] == at)
            closed = ")" * sum(span[1] == at for span in groups.values())
            text += (slot.before if at > first else "") + opened + slot.pattern + closed
        levels = [slot.before for slot in self.slots[last + 1 :] if "/" in slot.before]
        if last == len(self.slots) - 1:
            return text + self.ending
        return text + "".join(f"[^/]*{before}" for before in levels) + "[^/]*$"


@dataclass(frozen=True, eq=False)
class Part:
    """Some neighbouring slots, with the text that each path has there; None for a stray."""

    template: Template
    span: Span
    values: Sequence[str | None]

    @cached_property
    def names(self) -> list[str]:
        return sorted({value for value in self.values if value is not None})

    @cached_property
    def codes(self) -> Array:
        """Numbered in the order of first use, so that parts that group alike have equal codes."""
        seen: dict[str | None, int] = {}
        return np.array([seen.setdefault(value, len(seen)) for value in self.values])

    @property
    def slots(self) -> tuple[Slot, ...]:
        return self.template.slots[self.span[0] : self.span[1] + 1]

    @property
    def in_folder(self) -> bool:
        return self.slots[-1].in_folder

    @property
    def is_one_word(self) -> bool:
        return self.slots[0].word == self.slots[-1].word

    @property
    def is_unique(self) -> bool:
        return len(self.names) > MOST * sum(value is not None for value in self.values)

    def refines(self, other: "Part") -> bool:
        """Whether each of its groups lies inside one of the other's."""
        pairs = self.codes * (other.codes.max() + 1) + other.codes
        return len(np.unique(pairs)) == self.codes.max() + 1

    def crosses(self, other: "Part") -> bool:
        return not self.refines(other) and not other.refines(self)

    def overlaps(self, other: "Part") -> bool:
        return self.span[0] <= other.span[1] and other.span[0] <= self.span[1]

    def contains(self, other: "Part") -> bool:
        return self.span[0] <= other.span[0] and other.span[1] <= self.span[1]


def parts_of(names: Sequence[str]) -> list[Part]:
    """Every part that varies, from the left: runs within a word, words, and pairs of words."""
    parts = []
    for template in _templates(names):
        whole = {f"slot{at}": (at, at) for at in range(len(template.slots))}
        matches = list(map(re.compile(template.pattern(whole)).search, names))
        if sum(map(bool, matches)) < MOST * len(names):
            continue
        for first, last in _spans(template):
            values = [m and m.string[m.start(first + 1) : m.end(last + 1)] for m in matches]
            parts.append(Part(template, (first, last), values))
    return [part for part in parts if len(part.names) > 1]


def _spans(template: Template) -> Iterator[Span]:
    words = [slot.word for slot in template.slots]
    for first, slot in enumerate(template.slots):
        starts_word = words.index(slot.word) == first
        for last, other in enumerate(template.slots[first:], first):
            ends_word = other.word not in words[last + 1 :]
            pair = other.word == slot.word + 1 or (slot.in_folder and other.in_folder)
            if other.word == slot.word or (pair and starts_word and ends_word):
                yield first, last


def _templates(names: Sequence[str]) -> Iterator[Template]:
    """Folders are counted from the file up. Where depths vary, the top one is offered too."""
    paths = [name.split("/") for name in names]
    depths = sorted(len(path) - 1 for path in paths)
    depth = depths[int((1 - MOST) * len(depths))]
    paths = [path for path in paths if len(path) > depth]
    words, ending = _words_of_stems([path[-1].rpartition(".")[0] for path in paths])
    levels = [_words_of_folders([path[at - depth - 1] for path in paths]) for at in range(depth)]
    yield _template([word for level in levels for word in level], words, ending)
    if depth and depths[-1] > depth:
        yield _template([("^", ["[^/]+"])], [("/(?:.*/)?", words[0][1]), *words[1:]], ending)


_Word = tuple[str, list[str]]
"""What comes before a word, and the patterns of its runs."""


def _template(folders: list[_Word], words: list[_Word], ending: str) -> Template:
    slots = (
        Slot(before if at == 0 else "", pattern, number, number < len(folders))
        for number, (before, patterns) in enumerate([*folders, *words])
        for at, pattern in enumerate(patterns)
    )
    return Template(tuple(slots), ending)


def _usual_count(split: list[list[str]]) -> int | None:
    ((count, times),) = Counter(map(len, split)).most_common(1)
    return count if times >= MOST * len(split) else None


def _words_of_folders(folders: list[str]) -> list[_Word]:
    split = [re.split(_GAP, folder) for folder in folders]
    if len({len(words) for words in split}) > 1 or len(split[0]) == 1 or not all(map(all, split)):
        return [("/", ["[^/]+"])]
    return [(_GAP if at else "/", [_WORD]) for at in range(len(split[0]))]


def _words_of_stems(stems: list[str]) -> tuple[list[_Word], str]:
    """Every word, if names have equally many; or else those that all begin with, and the last."""
    split = [re.findall(_WORD, stem) or [""] for stem in stems]
    count = _usual_count(split)
    fewest = count or sorted(map(len, split))[int((1 - MOST) * len(split))]
    split = [
        words for words in split if len(words) == count or (not count and len(words) >= fewest)
    ]
    leading = fewest if count else max(1, fewest - 1)
    words = [(_GAP if at else "/", _runs([own[at] for own in split])) for at in range(leading)]
    if not count and fewest > 1:
        words.append((f"[^/]*{_GAP}", _runs([own[-1] for own in split])))
    return words, r"\.\w+$" if count or fewest > 1 else "[^/]*$"


def _runs(words: list[str]) -> list[str]:
    """The runs of letters and of digits that nearly all begin with, then whatever is left."""
    shapes = [tuple(map(_kind_of_run, _RUN.findall(word))) for word in words]
    common: tuple[str, ...] = ()
    for size in range(1, max(map(len, shapes)) + 1):
        ((prefix, times),) = Counter(shape[:size] for shape in shapes).most_common(1)
        if times < MOST * len(shapes) or len(prefix) < size or not prefix[-1]:
            break
        common = prefix
    if any(shape[: len(common)] != common for shape in shapes) and len(common) < 2:
        return [_WORD]
    rest = ["[^/_. -]*"] * any(len(shape) > len(common) for shape in shapes)
    patterns = [*common, *rest]
    # A capital and a small letter at the end, as in 03a01Fa, are two codes.
    if not rest and len(common) > 1 and all(re.search(r"\d[A-Z][a-z]$", word) for word in words):
        patterns[-1:] = [r"\w", r"\w"]
    return patterns if len(patterns) > 1 else [_WORD]


def _kind_of_run(run: str) -> str:
    return _DIGITS if run.isdecimal() else _LETTERS if re.fullmatch(_LETTERS, run) else ""
