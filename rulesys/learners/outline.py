"""Plain data in which a model without rules describes itself, for any view to draw."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Bar:
    """A cell that is drawn as a bar, from 0 to 1."""

    share: float


@dataclass(frozen=True)
class Outline:
    """A title, remarks on how to read the table, and the table. `align` has l or r a column."""

    title: str
    remarks: Sequence[str]
    headers: Sequence[str]
    rows: Sequence[Sequence[str | Bar]]
    align: str


@dataclass(frozen=True)
class Graph:
    """Each descriptor's parents besides the class, and its mean evidence for the right class.

    With `hidden`, a label stands between the class and the descriptors.
    """

    parents: dict[str, list[str]]
    evidence: dict[str, float]
    hidden: bool = False

    def in_tree_order(self) -> list[tuple[str, int]]:
        """Each node with its depth, children straight after their parent. A dense graph is flat."""
        if any(len(own) > 1 for own in self.parents.values()):
            return [(name, 0) for name in self.parents]
        children: dict[str | None, list[str]] = {}
        for name, own in self.parents.items():
            children.setdefault(own[0] if own else None, []).append(name)
        order, stack = [], [(name, 0) for name in children.get(None, [])[::-1]]
        while stack:
            name, depth = stack.pop()
            order.append((name, depth))
            stack += [(child, depth + 1) for child in children.get(name, [])[::-1]]
        return order
