"""The columns that `rulesys code` adds to a user's sheet. They are no part of the data."""

from collections.abc import Iterable

PREDICTED, REVIEW = "predicted", "review"


def probability_column(name: str) -> str:
    return f"p({name})"


def added_columns(names: Iterable[str]) -> list[str]:
    """`predicted`, `review` and the probabilities between them, if a table has all three."""
    names = list(names)
    if PREDICTED not in names or REVIEW not in names:
        return []
    first, last = sorted(map(names.index, (PREDICTED, REVIEW)))
    between = [name for name in names[first:last] if name.startswith("p(") and name.endswith(")")]
    return [PREDICTED, *between, REVIEW] if between else []
