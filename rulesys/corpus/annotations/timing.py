"""Putting an annotation's times on its recording's clock."""

from pathlib import Path

from rulesys.corpus.annotations.choice import ROUNDING
from rulesys.corpus.annotations.tiers import Tier
from rulesys.errors import RulesysError

# A label may end this many ms after its audio: aligners round to whole frames.
OVERHANG = 25


def preserved_start(tiers: list[Tier], duration: float, path: Path) -> float:
    """The time, in seconds, that a TextGrid gives to the first sample of `duration` ms of audio.

    It is 0 unless both were extracted in Praat with "Preserve times", which audio cannot keep.
    """
    start, end = (tiers and tiers[0].domain) or (0.0, 0.0)
    seconds = duration / 1000
    if abs(start) > ROUNDING and abs(end - start - seconds) < ROUNDING:
        return start
    if 1000 * start > OVERHANG and 1000 * end > duration + OVERHANG:
        message = (
            f"this TextGrid spans {start:g} to {end:g} s, and its audio 0 to {seconds:g} s: "
            "its times may be shifted"
        )
        remedy = 'Extract it again in Praat without "Preserve times", or set data.labels.shift.'
        raise RulesysError(message, path, remedy)
    return 0.0


def on_audio_clock(
    tiers: list[Tier], duration: float, shift: float | None, path: Path
) -> list[Tier]:
    """Tiers moved by `shift` ms or, without one, back from the times that Praat preserved."""
    seconds = -preserved_start(tiers, duration, path) if shift is None else shift / 1000
    return [tier.moved(seconds) for tier in tiers] if seconds else tiers
