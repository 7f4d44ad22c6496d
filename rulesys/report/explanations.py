"""An explanation in a terminal."""

from collections.abc import Iterator
from functools import partial

from rich.console import RenderableType
from rich.padding import Padding
from rich.text import Text

from rulesys.errors import counted
from rulesys.learners.protocol import IMPOSSIBLE
from rulesys.model.wording import equations
from rulesys.prediction.explanation import Explanation, Term
from rulesys.report.console import bar, console, heading, table, text, unbroken
from rulesys.report.cues import glossary
from rulesys.report.suppositions import suppositions_view

MOST_TERMS = 12
MOST_RULES = 6
_WEIGHT_WIDTH = 10
_GLYPHS = {"mass": "█", "valley": "▁", "yes": "█", "no": "▁", None: "?"}


def explanation_view(why: Explanation, everything: bool = False) -> Iterator[RenderableType]:
    yield from _headline(why)
    yield from suppositions_view(why)
    kinds, most = {term.kind for term in why.terms}, None if everything else MOST_TERMS
    if "reference" in kinds:
        yield from _references(why, most)
    elif "descriptor" in kinds:
        yield from _descriptors(why, most)
    else:
        yield from _rules(why, most)
    if miss := why.nearest_miss:
        yield heading(f"Nearest miss of {miss.conclusion}", f"it would have added {miss.weight:g}")
        failure = f"fails {' and '.join(miss.failed)}: {equations(miss.values)}"
        yield Padding(text(f"{miss.text}\n{failure}"), (0, 0, 0, 2))
    for name, cells in why.strips.items():
        yield from _strip(name, cells)
    terms = [term for term in _weightiest(why, most) if _margin(why, term) or everything]
    shown = {name for each in (*terms, miss) if each for name in each.values}
    yield from glossary({name: words for name, words in why.meanings.items() if name in shown})


def _margin(why: Explanation, term: Term) -> float:
    return term.scores.get(why.winner, 0) - term.scores.get(why.runner_up, 0)


def _weightiest(why: Explanation, most: int | None) -> list[Term]:
    """The terms that tell the winner from the runner-up most."""
    return sorted(why.terms, key=lambda term: -abs(_margin(why, term)))[:most]


def _headline(why: Explanation) -> Iterator[RenderableType]:
    verdict = why.decision or f"rejected ({why.rejection})"
    if why.probabilities and why.decision:
        chance = why.probabilities[why.decision]
        verdict += " (p > 0.99)" if chance > 0.995 else f" (p = {chance:.2f})"
    labelled = f"  labelled {why.label}" if why.label else ""
    yield Text.assemble(text(f"{why.place}: "), text(verdict, "bold"), text(labelled, "dim"))
    if why.overruled_by == "balance":
        yield text(
            f"{why.overruled} is more probable, but this model aims at balanced accuracy, and "
            f"{why.decision} stands highest above its share of the training examples."
        )
    elif why.overruled_by == "decoding":
        yield text(f"The decoder overruled {why.learner}, which alone gives {why.overruled}.")
    elif why.overruled:
        yield text(
            f"Viterbi smoothing overruled this frame: alone it scores highest as {why.overruled}, "
            f"but the frames around it make {why.decision} the better path."
        )
    if why.frames > 1:
        yield text(f"The scores of {why.frames} frames are added; values are one frame's.", "dim")


def _rules(why: Explanation, most: int | None) -> Iterator[RenderableType]:
    if not why.terms:
        yield text("\nNo rule fired.")
        return
    yield from _fired(why, why.winner, most)
    yield from _fired(why, why.runner_up, most)
    ranked = sorted(why.scores, key=lambda name: -why.scores[name])
    shown = [name for name in ranked if why.scores[name]][:most]
    tally = [f"{name} {why.scores[name]:g}" for name in shown]
    if rest := [why.scores[name] for name in ranked if name not in shown]:
        tally.append(f"the rest {max(rest):g}{' or less' if any(rest) else ''}")
    yield text(f"\nTally: {', '.join(tally)}")


def _fired(why: Explanation, name: str, most: int | None) -> Iterator[RenderableType]:
    own = [term for term in why.terms if name in term.scores]
    own.sort(key=lambda term: (term.kind == "base", -term.scores[name], -term.correct))
    fired = sum(term.kind == "rule" for term in own)
    yield heading(f"{name} scores {why.scores[name]:g}", f"{counted(fired, 'rule')} fired")
    rows = [(term.scores[name], _rule(term, why.frames)) for term in own[: most and MOST_RULES]]
    if rest := own[len(rows) :]:
        more = text(f"{len(rest)} more; --all shows them", "dim")
        rows.append((sum(term.scores[name] for term in rest), more))
    if rows:
        yield table(["", ""], [(text(f"{v:+g}", "cyan"), words) for v, words in rows], "rl")


def _rule(term: Term, frames: int) -> Text:
    """Its conditions, then the values that they do not already state, and its support."""
    if term.kind != "rule":
        return text(term.text)
    width = console().width - _WEIGHT_WIDTH
    values = [f"{name} = {value}" for name, value in term.values.items()]
    facts = [f"{value}," for value in values if value not in term.conditions]
    facts += [f"in {counted(term.frames, 'frame')},"] if frames > 1 else []
    facts.append(f"right on {term.correct:,}/{term.covered:,}")
    premise = "\n".join(unbroken(term.conditions, "and ", width))
    return text(premise) + text("\n  ".join(["", *unbroken(facts, "", width - 2)]), "dim")


def _descriptors(why: Explanation, most: int | None) -> Iterator[RenderableType]:
    ranked, margin = _weightiest(why, None), partial(_margin, why)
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
    if why.frames > 1:
        totals = sorted(why.scores.items(), key=lambda item: -item[1])[:most]
        rows = [(name, f"{-score:.4f}") for name, score in totals if score > IMPOSSIBLE]
        yield table(["class", "summed distance"], rows)
        yield heading("Their shares")
    rivals = [item for item in found if item[1] in (why.winner, why.runner_up)]
    shown = [item for item in found if most is None or item in found[:6] + rivals[:2]]
    lines = [(name, f"{abs(far):.4f}", term.text) for far, name, term in shown]
    yield table(["class", "distance", "reference"], lines, "lrl")
    for _, name, term in rivals if why.frames == 1 else ():
        if term.parts:
            yield heading(f"Peaks matched with {name}", "their shares add up to the distance")
            yield table(["", ""], [(words, f"{share:.4f}") for words, share in term.parts])


def _strip(name: str, cells: dict[str, str | None]) -> Iterator[RenderableType]:
    """Two-valued families as a profile over a ruler, as in the paper's Figure 1; others listed."""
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
        line = heading(name)
        for index, cell in cells.items():
            line += text(f"  [{index}] ", "dim") + text(
                "?" if cell is None else cell or "·", "cyan"
            )
        yield line
