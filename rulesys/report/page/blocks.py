"""What a page is made of. The templates draw these, and know nothing about results."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import ClassVar


class Basis(StrEnum):
    """The examples that a section's figures come from."""

    HELD_OUT = "held out"
    TRAINING = "training"


@dataclass(frozen=True)
class Term:
    """A name within a text, with what it means."""

    name: str
    meaning: str


@dataclass(frozen=True)
class Cell:
    """`opens` is a group of the gallery. `tint` runs from -1, all wrong, to 1, all right."""

    parts: Sequence[str | Term]
    opens: int | None = None
    tint: float = 0


@dataclass(frozen=True)
class Header:
    """A column's name and what it means. One that holds `words` is set left, and is no number."""

    name: str
    meaning: str = ""
    words: bool = False


@dataclass(frozen=True)
class Table:
    """`name` is that of its file. Rows can be filtered by `classes`, if each has `row_classes`."""

    kind: ClassVar = "table"
    name: str
    headers: Sequence[Header]
    rows: Sequence[Sequence[str | Cell]]
    note: str = ""
    matrix: bool = False
    classes: Sequence[str] = ()
    row_classes: Sequence[Sequence[str]] = ()


@dataclass(frozen=True)
class Picture:
    name: str
    svg: str
    caption: str


@dataclass(frozen=True)
class Pictures:
    """Figures side by side, as many as fit."""

    kind: ClassVar = "pictures"
    pictures: Sequence[Picture]
    small: bool = False


@dataclass(frozen=True)
class Paragraph:
    kind: ClassVar = "paragraph"
    words: str
    style: str = ""


@dataclass(frozen=True)
class Cards:
    """A group of the gallery that is always open."""

    kind: ClassVar = "cards"
    group: int


@dataclass(frozen=True)
class Details:
    """Blocks under a title that opens and shuts them. In print they are open."""

    kind: ClassVar = "details"
    title: str
    blocks: Sequence["Block"]
    open: bool = False


Block = Table | Pictures | Paragraph | Cards | Details


@dataclass(frozen=True)
class Section:
    """One without blocks is not shown."""

    title: str
    basis: Basis | None
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Chapter:
    title: str
    sections: Sequence[Section]


@dataclass(frozen=True)
class Part:
    """One report: what its data are, remarks on them, and its chapters."""

    title: str
    data: str
    remarks: Sequence[str]
    chapters: Sequence[Chapter]
