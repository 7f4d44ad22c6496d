"""The one error that rulesys raises for bad input: what is wrong, where, and what to do."""

import difflib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


@dataclass(frozen=True)
class Place:
    """A file, and where known a line and column (from 1) with the text to draw a caret under."""

    file: str
    line: int | None = None
    column: int | None = None
    text: str | None = None
    caret: int = 0

    def __str__(self) -> str:
        return ":".join(str(part) for part in (self.file, self.line, self.column) if part)


class RulesysError(Exception):
    """The user's input is at fault. The command line prints it and exits with status 2."""

    parts: tuple["RulesysError", ...] = ()
    """The separate problems, where this error reports several."""

    def __init__(
        self, message: str, place: Place | PathLike[str] | str | None = None, remedy: str = ""
    ) -> None:
        super().__init__(message, place, remedy)
        self.message = message
        self.place = place if place is None or isinstance(place, Place) else Place(str(place))
        self.remedy = remedy

    def __str__(self) -> str:
        lines = [f"{self.place}: {self.message}" if self.place else self.message]
        if self.place and self.place.text:
            skipped = max(0, self.place.caret - 70)
            shown = self.place.text[skipped : skipped + 120].replace("\t", " ")
            lines += [f"  {shown}", f"  {' ' * (self.place.caret - skipped)}^"]
        return "\n".join([*lines, self.remedy] if self.remedy else lines)


def raise_all(problems: Sequence[RulesysError], remedy: str = "", most: int = 20) -> None:
    """Raise every problem found as one error, so that one run shows them all."""
    single = [part for problem in problems for part in problem.parts or [problem]]
    distinct = list({str(problem): problem for problem in single}.values())
    remedies = [*(problem.remedy for problem in problems if problem.parts), remedy]
    remedy = "\n".join(dict.fromkeys(filter(None, remedies)))
    if len(distinct) == 1:
        first = distinct[0]
        raise RulesysError(first.message, first.place, f"{first.remedy}\n{remedy}".strip())
    if distinct:
        shown = [str(problem) for problem in distinct[:most]]
        if len(distinct) > most:
            shown.append(f"... and {len(distinct) - most} more.")
        error = RulesysError("\n\n".join([f"{len(distinct)} problems", *shown]), remedy=remedy)
        error.parts = tuple(distinct)
        raise error


def for_each(build: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """Build something from every item, and raise all the faults together."""
    built, problems = [], []
    for item in items:
        try:
            built.append(build(item))
        except RulesysError as error:
            problems.append(error)
    raise_all(problems)
    return built


def listing(names: Iterable[object], most: int = 12) -> str:
    """Names joined by commas, cut short when they are many."""
    shown = [str(name) or '""' for name in names]
    more = f" and {len(shown) - most} more" if len(shown) > most else ""
    return ", ".join(shown[:most]) + more if shown else "none"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "es" if noun.endswith("s") else "s")


def nearest(name: str, valid: Iterable[str]) -> str | None:
    """The valid name that was most likely meant, if any is close."""
    by_lower_case = {option.lower(): option for option in valid}
    close = difflib.get_close_matches(name.lower(), by_lower_case, n=1)
    return by_lower_case[close[0]] if close else None


def suggest(name: str, valid: Iterable[str], most: int = 25) -> str:
    """A remedy that gives the nearest valid name or, failing that, lists them."""
    options = list(dict.fromkeys(valid))
    if (close := nearest(name, options)) is not None:
        return f'Did you mean "{close}"?'
    return f"Choose from: {listing(options, most)}."
