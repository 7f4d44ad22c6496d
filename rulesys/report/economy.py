"""A learner's accuracy against its number of rules, and how often its rules recur."""

from collections.abc import Iterator

from rich.console import RenderableType

from rulesys.errors import counted
from rulesys.evaluation.results import Result, Subset
from rulesys.report.console import heading, percent, table, text

MOST_SHOWN = 5


def size_table(result: Result, subset: Subset) -> tuple[list[str], list[str]]:
    """Headers, and the held-out score under each."""
    headers = [counted(size, "rule") for size in result.score_by_rules]
    scores = [*result.score_by_rules.values(), result.score(subset.balanced)]
    return [*headers, "all"], [percent(score) for score in scores]


def economy_view(result: Result, subset: Subset) -> Iterator[RenderableType]:
    if result.score_by_rules:
        measure = "balanced accuracy" if subset.balanced else "accuracy"
        detail = f"held-out {measure} of {result.learner}, cut down and refitted"
        yield heading("How many rules are needed?", detail)
        headers, scores = size_table(result, subset)
        yield table(headers, [scores], "r")
    if result.recurrence:
        firm = sum(2 * count > subset.folds for count in result.recurrence.values())
        detail = f"{firm} of {len(result.recurrence)} have a near twin in most folds"
        yield heading("Which rules recur?", detail)
        shown = list(result.recurrence.items())[:MOST_SHOWN]
        rows = [(f"{count} of {subset.folds}", text(rule)) for rule, count in shown]
        if firm:
            yield table(["folds", "the strongest rules"], rows, "Ll")
        else:
            yield text("Other rules would serve as well, so no one rule is a finding.", "dim")
