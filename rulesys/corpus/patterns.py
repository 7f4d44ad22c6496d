"""Users' regular expressions, run with a limit on their time."""

import math
import time
from collections.abc import Collection

import regex

from rulesys.errors import RulesysError

# A sound pattern takes microseconds for a path or a label; one that backtracks can take years.
SECONDS = 2.0
SECONDS_A_TEXT = 0.001
# Counted repeats are written out when a pattern is compiled, at some 250 bytes each.
MAX_REPEATS = 100_000


def matching(
    pattern: str, texts: Collection[str], setting: str, *, whole: bool, ignore_case: bool = False
) -> list["regex.Match[str] | None"]:
    """The match in each text. `setting` says where the user wrote the pattern."""
    compiled = _compiled(pattern, setting, ignore_case)
    find = compiled.fullmatch if whole else compiled.search
    deadline = time.process_time() + SECONDS + SECONDS_A_TEXT * len(texts)
    found = []
    for text in texts:
        try:
            found.append(find(text, timeout=max(deadline - time.process_time(), 0.0)))
        except (TimeoutError, MemoryError):
            message = f'the pattern {pattern} ({setting}) takes too long on "{text}"'
            remedy = r"Take out any repeat inside a repeat: write \w+, not (\w+_?)+."
            raise RulesysError(message, remedy=remedy) from None
    return found


def _compiled(pattern: str, setting: str, ignore_case: bool) -> "regex.Pattern[str]":
    counts = [(group, float(n)) for group, n in regex.findall(r"(\)?)\{([0-9]+)", pattern)]
    of_groups = math.prod(max(count, 1) for group, count in counts if group)
    if of_groups * max([1, *(count for group, count in counts if not group)]) > MAX_REPEATS:
        message = f"the pattern {pattern} ({setting}) counts over {MAX_REPEATS:,} repeats"
        raise RulesysError(message, remedy="Write + in place of a large count.")
    try:
        return regex.compile(pattern, regex.IGNORECASE if ignore_case else 0)
    except (regex.error, OverflowError, RecursionError) as error:
        remedy = "Write a regular expression."
        raise RulesysError(f"bad pattern ({setting}): {error}", remedy=remedy) from None
