"""Choosing the tier of labels, and finding the other tiers that go with it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from rulesys.corpus.annotations.tiers import Tier
from rulesys.errors import RulesysError, listing

PHONE_TIERS = ("phones", "phone", "phonemes", "phoneme", "phonetic", "segments", "segment", "mau")
ROUNDING = 0.00101


class UnclearTier(RulesysError):
    """None of a file's `tiers` is the one that was asked for, or several are."""

    tiers: list[Tier]


@dataclass(frozen=True)
class SpeakerTiers:
    """One speaker's labels in one recording; `others` are further tiers, by field name."""

    tier: Tier
    others: dict[str, Tier]
    speaker: str | None = None


def choose(tiers: list[Tier], wanted: Sequence[str], path: Path) -> list[SpeakerTiers]:
    """The first alternative that the file has: a name, a number, or a name with {speaker}."""
    for name in wanted or (("1",) if len(tiers) == 1 else PHONE_TIERS):
        pattern = re.escape(name).replace(re.escape("{speaker}"), "(.+?)")
        matches = [(t, m) for t in tiers if (m := re.fullmatch(pattern, t.name, re.IGNORECASE))]
        speakers = [match[1] if match.groups() else None for _, match in matches]
        if len(set(speakers)) < len(speakers):
            raise _unclear(f'several tiers are named "{name}"', tiers, path)
        if matches:
            return [
                _with_others(tier, tiers, who, path)
                for (tier, _), who in zip(matches, speakers, strict=True)
            ]
        if name.isdecimal() and 1 <= int(name) <= len(tiers):
            return [_with_others(tiers[int(name) - 1], tiers, None, path)]
    message = (
        f"there is no tier {' or '.join(wanted)}" if wanted else "which tier holds the labels?"
    )
    raise _unclear(message, tiers, path)


def _unclear(message: str, tiers: list[Tier], path: Path) -> UnclearTier:
    found = f"It has: {listing(f'{at} ({tier.name})' for at, tier in enumerate(tiers, 1))}."
    error = UnclearTier(message, path, f"{found} Set data.labels.tier to a name or a number.")
    error.tiers = tiers
    return error


def _with_others(tier: Tier, tiers: list[Tier], speaker: str | None, path: Path) -> SpeakerTiers:
    check_order(tier, path)
    others: dict[str, Tier] = {}
    for other in tiers:
        own = _without_speaker(other.name, speaker) if speaker else None
        name = re.sub(r"\W+", "_", own or other.name).strip("_")
        if other is not tier and name:
            # A tier "Words" is also the field `word`.
            for alias in (name, name.lower(), re.sub(r"(?<=[^s])s$", "", name.lower())):
                if own or alias not in others:
                    others[alias] = other
    return SpeakerTiers(tier, others, speaker)


def _without_speaker(name: str, speaker: str) -> str | None:
    """What is left of a tier's name, if it begins or ends with the speaker's."""
    who = re.escape(speaker)
    own = re.fullmatch(rf"{who}[\W_]+(.+)|(.+?)[\W_]+{who}", name)
    return (own[1] or own[2]) if own else None


def check_order(tier: Tier, path: Path) -> None:
    for interval in tier.intervals:
        if interval.end < interval.start:
            message = f'in tier "{tier.name}", {interval} ends before it starts'
            raise RulesysError(message, path, "Correct its times.")
    for first, second in pairwise(tier.intervals):
        if first.end - second.start > ROUNDING:
            message = f'in tier "{tier.name}", {first} overlaps {second}'
            raise RulesysError(message, path, "Move their boundary, or put them on two tiers.")
