"""What a set says about each name, with its loops unrolled, and writing some of it out again."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count

from rulesys.examples.units import quantity
from rulesys.language import printer
from rulesys.language.parser import Syntax

_SERIALS = count()


@dataclass(frozen=True, eq=False)
class Definition:
    """`name = value`, under a window and a step in ms. `uses` are the parts of `value` and `by`
    that stand for something else: an earlier definition, or the text to write in their place.
    """

    name: str
    value: Syntax
    by: Syntax | None
    window: float
    every: float
    meaning: str
    uses: tuple[tuple[Syntax, "Definition | str"], ...]
    serial: int = field(default_factory=_SERIALS.__next__)


def excerpt(wanted: Mapping[str, tuple[Definition, str]]) -> str:
    """A set that defines just these descriptors, each given with its meaning."""
    # An item of a vector is wanted under another name than that of its definition.
    whole = {each: name for name, (each, _) in wanted.items() if name.endswith(each.name)}
    names, lines, framing = dict(whole), [], None
    for each in sorted(_needed(wanted), key=lambda definition: definition.serial):
        if each not in names:
            names[each] = _unused(each.name, {*wanted, *names.values()})
        if framing != (each.window, each.every):
            framing = (each.window, each.every)
            lines.append(f"window {quantity(each.window, 'ms')} every {quantity(each.every, 'ms')}")
        name, value = printer.name(names[each]), _written(each.value, each, names)
        by = f" by {_written(each.by, each, names)}" if each.by else ""
        if each in whole:
            lines.append(f"{name} = {value}{by}{_comment(wanted[whole[each]][1])}")
            continue
        lines.append(f"let {name} = {value}")
        lines += [
            f"{printer.name(item)} = {name}{item[item.rindex('[') :]}{by}{_comment(meaning)}"
            for item, (owner, meaning) in wanted.items()
            if owner is each
        ]
    return "\n".join(lines) + "\n"


def _needed(wanted: Mapping[str, tuple[Definition, str]]) -> set[Definition]:
    needed, waiting = set(), [each for each, _ in wanted.values()]
    while waiting:
        if (each := waiting.pop()) not in needed:
            needed.add(each)
            waiting += [used for _, used in each.uses if isinstance(used, Definition)]
    return needed


def _unused(name: str, taken: set[str]) -> str:
    spellings: Iterator[str] = (f"{name}_{n}" if n > 1 else name for n in count(1))
    return next(spelling for spelling in spellings if spelling not in taken)


def _written(syntax: Syntax, owner: Definition, names: dict[Definition, str]) -> str:
    text, first = syntax.text, syntax.span[0]
    for part, used in reversed(owner.uses):
        if first <= part.span[0] < syntax.span[1]:
            word = used if isinstance(used, str) else printer.name(names[used])
            text = text[: part.span[0] - first] + word + text[part.span[1] - first :]
    # Without its brackets, which are not part of it, a value could not go on for several lines.
    return f"({text})" if "\n" in text else text


def _comment(meaning: str) -> str:
    return f"   # {meaning}" if meaning else ""
