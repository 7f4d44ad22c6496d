"""Printing in which the user's text is always literal: no markup, emoji or control codes."""

import re
from collections.abc import Iterable, Sequence

from rich import box
from rich.cells import cell_len
from rich.console import Console, RenderableType
from rich.segment import Segment, Segments
from rich.table import Table
from rich.text import Text

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def console(stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def text(words: object, style: str = "") -> Text:
    return Text(_CONTROLS.sub(lambda found: ascii(found[0])[1:-1], str(words)), style=style)


def heading(words: str, detail: str = "") -> Text:
    return Text.assemble("\n", text(words, "bold"), text(f"  {detail}" if detail else "", "dim"))


def table(headers: Sequence[str], rows: Iterable[Sequence[object]], align: str = "l") -> Table:
    """`align` has l, L or r for the first columns; the rest are set right. Only `l` wraps."""
    made = Table(
        box=box.SIMPLE_HEAD,
        show_edge=False,
        show_header=any(headers),
        padding=(0, 1, 0, 0),
        header_style="dim",
    )
    for header, side in zip(headers, align.ljust(len(headers), "r"), strict=False):
        made.add_column(
            text(header),
            justify="left" if side in "lL" else "right",
            overflow="fold",
            no_wrap=side != "l",
        )
    for row in rows:
        made.add_row(*(cell if isinstance(cell, Text) else text(cell) for cell in row))
    return made


def show(parts: Iterable[RenderableType]) -> None:
    out = console()
    for part in parts:
        lines = out.render_lines(part, pad=False)
        out.print(Segments(piece for line in lines for piece in _trimmed(line)), end="")


def _trimmed(line: list[Segment]) -> list[Segment]:
    """A line without the padding at its end, which would be copied along with it."""
    width = cell_len("".join(piece.text for piece in line).rstrip())
    return [*Segment.adjust_line_length(line, width), Segment.line()]


def unbroken(items: Sequence[str], joint: str, width: int) -> list[str]:
    """Items with `joint` before each but the first, in lines that break only between them."""
    lines = list(items[:1])
    for item in items[1:]:
        if cell_len(f"{lines[-1]} {joint}{item}") <= width:
            lines[-1] += f" {joint}{item}"
        else:
            lines.append(joint + item)
    return lines


def percent(share: float) -> str:
    return f"{100 * share:.1f}"


def bar(share: float, width: int = 12) -> str:
    return "█" * round(max(0.0, min(1.0, share)) * width)
