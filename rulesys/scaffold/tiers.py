"""Which tier of an annotation holds the segments."""

import re
from collections import Counter
from statistics import median

from rulesys.corpus.annotations.choice import PHONE_TIERS
from rulesys.corpus.annotations.tiers import Tier

_SPEAKER_TIER = re.compile(r".+?(\s*[-_:]\s*phones?)|(phones?\s*[-_:@]\s*).+", re.IGNORECASE)
# A phone's label has at most this many characters, marks included, and it lasts this many seconds.
_LONGEST_LABEL, _LONGEST_PHONE = 6, 0.6


def _labelled(tier: Tier) -> list[tuple[float, str]]:
    return [(end - start, label) for start, end, label in tier.intervals if label and end > start]


def is_aligned(tier: Tier) -> bool:
    """Whether its intervals are like phones, and not sentences or strings of phones."""
    labelled = _labelled(tier)
    return (
        bool(labelled)
        and median(seconds for seconds, _ in labelled) <= _LONGEST_PHONE
        and median(len(label) for _, label in labelled) <= _LONGEST_LABEL
    )


def best_tier(tiers: list[Tier]) -> Tier:
    """One that is aligned; then one named like phones; then the one with the most labels."""

    def promise(tier: Tier) -> tuple[bool, bool, bool, int]:
        name, count = tier.name.lower(), len(_labelled(tier))
        # A tier "Phones" may hold a string for each word, beside the aligner's finer "PhonAlign".
        finer = any("phon" in t.name.lower() and len(_labelled(t)) >= 2 * count for t in tiers)
        return is_aligned(tier), name in PHONE_TIERS and not finer, "phon" in name, count

    return max(tiers, key=promise)


def tier_names(files: list[list[Tier]]) -> tuple[str, ...]:
    """Alternatives that find each file's tier. The first that a file has is used."""
    if all(len(tiers) == 1 for tiers in files):
        return ()
    names = Counter(_name(tiers) for tiers in files)
    return tuple(
        sorted(names, key=lambda name: ("phon" not in name.lower(), name.isdecimal(), -names[name]))
    )


def _name(tiers: list[Tier]) -> str:
    split = [(tier, m) for tier in tiers if (m := _SPEAKER_TIER.fullmatch(tier.name))]
    # One tier "auto_phones" names no speaker, nor do two alphabets over the same boundaries.
    distinct = {tuple(interval.start for interval in tier.intervals) for tier, _ in split}
    for tier, own in split:
        if len(distinct) > 1 or " - " in tier.name or "@" in tier.name:
            return "{speaker}" + own[1] if own[1] else own[2] + "{speaker}"
    best = best_tier(tiers)
    unique = [tier.name.lower() for tier in tiers].count(best.name.lower()) == 1
    return best.name if unique and best.name else str(tiers.index(best) + 1)
