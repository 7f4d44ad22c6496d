"""The values that mean that a token has not been coded yet."""

from rulesys.corpus.classes import classify
from rulesys.corpus.settings import Data
from rulesys.examples.arrays import Array
from rulesys.examples.columns import Column

# An interval cannot be left blank without becoming a gap, and R writes NA for a blank.
MARKS = ("", "?", "NA")


def is_uncoded(codes: Column, data: Data) -> Array:
    """A mark that `data.classes` names is a code, as `?` is for SAMPA's glottal stop."""
    marks = [*MARKS, *data.missing]
    named = classify(marks, data.classes) if isinstance(data.classes, dict) else {}
    return (codes.codes() < 0) | (codes.codes([m for m in marks if m not in named]) >= 0)
