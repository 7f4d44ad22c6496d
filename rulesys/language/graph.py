"""Checked expressions: typed nodes of one graph, in which equal parts have equal keys."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from rulesys.errors import Place, RulesysError
from rulesys.examples.columns import Cutting

MAX_DEPTH = 120
MOMENT_OPERATIONS = frozenset({"time", "at", "over", "over recording"})
_KINDS = {
    "truth": "a truth value",
    "peaks": "a peak set",
    "event": "an event",
    "lpc": "an LPC model",
}


@dataclass(frozen=True)
class Type:
    """What an expression gives for one row.

    `kind` is number, truth, symbol, range, list, or the name of an array (vector, signal, ...).
    An array may have `size` numbered items and named `members`; each says how it is selected,
    or names the built-in that computes it.
    `instant` is 1 for a time within the recording and 0 for a length of time. It follows
    arithmetic, so `start + end` has 2 and half of that is a time again; NaN is neither.
    `ranked` symbols run from low to high.
    """

    kind: str
    unit: str = ""
    symbols: tuple[str, ...] = ()
    size: int = 0
    item: "Type | None" = None
    members: tuple[tuple[str, "Type", Any], ...] = ()
    item_axes: tuple[int, ...] = ()
    series: bool = False
    instant: float = 0
    ranked: bool = False

    def __str__(self) -> str:
        if self.series:
            return "a span of frames" + ("" if self.kind == "number" else f" ({self.kind})")
        if self.kind == "number":
            return self.unit or "a plain number"
        return _KINDS.get(self.kind, f"a {self.kind}")


NUMBER = Type("number")
TRUTH = Type("truth")
LENGTH = Type("number", "ms")
INSTANT = Type("number", "ms", instant=1)


def vector(size: int, unit: str = "", kind: str = "vector") -> Type:
    return Type(kind, unit, size=size, item=Type("number", unit))


@dataclass(frozen=True, eq=False)
class Node:
    """An operation on the values of `args`, with `options` fixed before any audio is read.

    `uses` holds every operation at or below this node, and "field:NAME" for each field read.
    `anchored` says that its value for a row is the same at whatever moment it is read.
    """

    op: str
    type: Type
    args: tuple["Node", ...] = ()
    options: dict[str, Any] = field(default_factory=dict)
    place: Place | None = None
    key: str = field(init=False)
    uses: frozenset[str] = field(init=False)
    depth: int = field(init=False)
    anchored: bool = field(init=False)

    def __post_init__(self) -> None:
        symbols = self.type.symbols if self.op in ("if", "constant") else ()
        below = [arg.key for arg in self.args]
        spelling = repr((self.op, self.type.unit, symbols, self.options, below))
        uses = {self.op, f"field:{self.options['name']}"} if self.op == "field" else {self.op}
        depth = 1
        for arg in self.args:
            uses |= arg.uses
            depth = max(depth, arg.depth + 1)
        digest = hashlib.blake2b(spelling.encode(errors="replace"), digest_size=16).hexdigest()
        object.__setattr__(self, "key", digest)
        object.__setattr__(self, "uses", frozenset(uses))
        object.__setattr__(self, "depth", depth)
        object.__setattr__(self, "anchored", _is_anchored(self.op, self.args))
        if self.depth > MAX_DEPTH:
            message = f"this builds on a chain of more than {MAX_DEPTH} operations"
            raise RulesysError(message, self.place, "Write it with fewer steps.")

    @property
    def value(self) -> Any:
        """A constant's value, and None for anything else."""
        return self.options["value"] if self.op == "constant" else None

    @cached_property
    def fields(self) -> list[str]:
        return sorted(use[6:] for use in self.uses if use.startswith("field:"))


def _is_anchored(op: str, args: tuple[Node, ...]) -> bool:
    if op in ("field", "constant", "per recording"):
        return True
    deciding = args[1:] if op in ("at", "over") else args
    return bool(deciding) and all(arg.anchored for arg in deciding)


@dataclass(frozen=True)
class Descriptor:
    node: Node
    by: Cutting | None = None
    meaning: str = ""


def constant(value: Any, kind: Type, place: Place | None = None) -> Node:
    return Node("constant", kind, options={"value": value}, place=place)


def walk(roots: Iterable[Node], stop: Callable[[Node], bool] = lambda _: False) -> Iterator[Node]:
    """Each distinct node once, parents first; nothing below a node that `stop`s."""
    seen: set[str] = set()
    stack = list(roots)[::-1]
    while stack:
        node = stack.pop()
        if node.key not in seen:
            seen.add(node.key)
            yield node
            stack.extend(() if stop(node) else reversed(node.args))
