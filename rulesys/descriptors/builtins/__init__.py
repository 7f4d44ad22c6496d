"""The language's vocabulary. Importing a module registers its functions."""

from rulesys.descriptors.builtins import (
    events,
    landmarks,
    numbers,
    resonance,
    signals,
    spectral,
    statistics,
    text,
    voice,
)
from rulesys.descriptors.registry import BUILTINS

__all__ = [
    "BUILTINS",
    "events",
    "landmarks",
    "numbers",
    "resonance",
    "signals",
    "spectral",
    "statistics",
    "text",
    "voice",
]
