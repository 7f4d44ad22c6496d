"""An explanation in a terminal."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.text import Text

from rulesys.experiment.explanation import Explanation, Term
from rulesys.learners.protocol import IMPOSSIBLE
from rulesys.report.console import bar, counted, heading, table, text

MOST_TERMS = 12
_GLYPHS = {"mass": "█", "valley": "▁", "yes": "█", "no": "▁", None: "?"}


def explanation_view(why: Explanation, everything: bool = False) -> Iterator[RenderableType]:
    chance = (
        f" (p = {why.probabilities[why.decision]:.2f})"
        if why.probabilities and why.decision
        else ""
    )
    verdict = (
        f"{why.decision}{chance}" if why.decision else "rejected: no class wins clearly enough"
    )
    yield Text.assemble(
        text(f"{why.place}: "),
        text(verdict, "bold"),
        text(f"  labelled {why.label}" if why.label else "", "dim"),
    )
    if why.overruled:
        yield text(
            f"Viterbi smoothing overruled this frame: alone it scores highest as {why.overruled}, but the frames around it make {why.decision} the better path."
        )
    if why.frames > 1:
        yield text(
            f"The scores of {why.frames} frames are added; the values are the middle one's.", "dim"
        )
    kinds = {term.kind for term in why.terms}
    view = (
        _references if "reference" in kinds else _descriptors if "descriptor" in kinds else _rules
    )
    yield from view(why, None if everything else MOST_TERMS)
    if why.nearest_miss:
        miss = why.nearest_miss
        yield heading(f"Nearest miss of {why.runner_up}", f"it would have added {miss.weight:g}")
        yield text(f"  {miss.text}\n  fails {' and '.join(miss.failed)}: {_values(miss.values)}")
    for name, cells in why.strips.items():
        yield from _strip(name, cells)


def _values(values: dict[str, str]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in values.items())


def _rules(why: Explanation, most: int | None) -> Iterator[RenderableType]:
    for name in (why.winner, why.runner_up):
        own = sorted(
            (t for t in why.terms if name in t.scores),
            key=lambda t: (t.kind == "base", -t.scores[name]),
        )
        yield heading(
            f"{name} scores {why.scores[name]:g}",
            f"{counted(sum(t.kind == 'rule' for t in own), 'rule')} fired",
        )
        rows = [
            (
                text(f"{t.scores[name]:+g}", "cyan"),
                Text.assemble(
                    text(t.text), text(f"\n  {_values(t.values)}" if t.values else "", "dim")
                ),
            )
            for t in own[:most]
        ]
        if rest := own[len(rows) :]:
            rows.append(
                (
                    text(f"{sum(t.scores[name] for t in rest):+g}", "cyan"),
                    text(f"{len(rest)} more; --all shows them", "dim"),
                )
            )
        yield from [table(["", ""], rows, "rl")] if rows else []
    ranked = sorted(why.scores, key=lambda name: -why.scores[name])
    yield text(
        "\nTally: "
        + ", ".join(f"{name} {why.scores[name]:g}" for name in ranked[:most])
        + (", …" if ranked[most or len(ranked) :] else "")
    )


def _descriptors(why: Explanation, most: int | None) -> Iterator[RenderableType]:
    def margin(term: Term) -> float:
        return term.scores.get(why.winner, 0) - term.scores.get(why.runner_up, 0)

    ranked = sorted(why.terms, key=lambda term: -abs(margin(term)))
    lines = [(term.text, "".join(term.values.values()), margin(term)) for term in ranked[:most]]
    if rest := ranked[len(lines) :]:
        lines.append((f"{len(rest)} more", "", sum(map(margin, rest))))
    top = max(abs(value) for _, _, value in lines) or 1
    yield heading(f"Evidence for {why.winner} against {why.runner_up}", "log odds")
    rows = [
        (n, shown, f"{v:+.2f}", text(bar(-v / top), "red"), text(bar(v / top), "green"))
        for n, shown, v in lines
    ]
    total = (
        text("total", "bold"),
        "",
        text(f"{why.scores[why.winner] - why.scores[why.runner_up]:+.2f}", "bold"),
        "",
        "",
    )
    yield table(["descriptor", "value", "", why.runner_up, why.winner], [*rows, total], "lrrrl")


def _references(why: Explanation, most: int | None) -> Iterator[RenderableType]:
    found = [
        (-score, name, t)
        for t in why.terms
        if t.kind == "reference"
        for name, score in t.scores.items()
        if score > IMPOSSIBLE
    ]
    found.sort(key=lambda item: item[0])
    yield heading("Nearest reference of each class")
    yield table(
        ["class", "distance", "reference"],
        [(name, f"{abs(far):.4f}", t.text) for far, name, t in found[: most and most // 2]],
        "lrl",
    )
    for _, name, term in found[:2] if why.frames == 1 else ():
        if term.parts:
            yield heading(f"Peaks matched with {name}", "their shares add up to the distance")
            yield table(["", ""], [(words, f"{share:.4f}") for words, share in term.parts])


def _strip(name: str, cells: dict[str, str | None]) -> Iterator[RenderableType]:
    """Two-valued families as a profile under a ruler, as in the paper's Figure 1; others as a list."""
    if set(cells.values()) <= set(_GLYPHS) and all(index.isdigit() for index in cells):
        legend = "   ".join(
            f"{_GLYPHS[symbol]} {symbol}"
            for symbol in _GLYPHS
            if symbol and symbol in cells.values()
        )
        yield heading(name, legend)
        indices = list(cells)
        for first in range(0, len(indices), 35):
            part = indices[first : first + 35]
            yield text("  " + "".join(_GLYPHS[cells[index]] * 2 for index in part), "cyan")
            yield text("  " + "".join(index.ljust(10) for index in part[::5]).rstrip(), "dim")
    else:
        yield Text.assemble(
            text(name, "bold"),
            *(
                part
                for index, cell in cells.items()
                for part in (
                    text(f"  [{index}] ", "dim"),
                    text("?" if cell is None else cell or "·", "cyan"),
                )
            ),
        )
