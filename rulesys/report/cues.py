"""Which cues a learner selected, and what descriptors mean, in a terminal."""

from collections.abc import Iterator, Mapping

from rich.console import RenderableType
from rich.padding import Padding
from rich.text import Text

from rulesys.errors import counted, listing
from rulesys.evaluation.results import Cue, Result, Subset
from rulesys.report.console import heading, percent, table, text

MOST_SHOWN = 12


def cues_view(result: Result, subset: Subset) -> Iterator[RenderableType]:
    shown = result.cues[:MOST_SHOWN]
    part = f"the first {len(shown)} of {len(result.cues)}; " * (len(shown) < len(result.cues))
    yield heading("Which cues?", f"{part}each adds most to those above it")
    for rank, cue in enumerate(shown, 1):
        folds = f"  {cue.folds} of {subset.folds} folds" * (subset.folds > 1)
        yield Text.assemble(text(f"{rank:2} ", "dim"), text(cue.name, "cyan"), text(folds, "dim"))
        lines = filter(None, (cue.meaning, direction(cue)))
        yield Padding(text("\n".join(lines)), (0, 0, 0, 5), expand=False)
    if subset.folds > 1:
        yield text("A fold counts if it chose the cue or a near twin.", "dim")
    measure = "balanced accuracy" if subset.balanced else "accuracy"
    yield heading("How many are needed?", f"held-out {measure} of a linear discriminant")
    sizes = (counted(size, "cue") for size in result.score_by_cues)
    yield table(list(sizes), [[percent(score) for score in result.score_by_cues.values()]], "r")


def direction(cue: Cue) -> str:
    """Which classes stand out, and how."""
    parts = (
        f"{word} in {listing(name for name, own in cue.directions.items() if own == word)}"
        for word in sorted(set(cue.directions.values()))
    )
    return "; ".join(parts) or "no class clearly differs in it alone"


def glossary(meanings: Mapping[str, str]) -> Iterator[RenderableType]:
    if meanings:
        yield heading("What the descriptors mean")
        yield table(["", ""], [(text(n, "cyan"), words) for n, words in meanings.items()], "Ll")
