"""Scales of frequency and level."""

import math

import numpy as np

from rulesys.examples.arrays import Array

SILENCE_DB = -140.0


def mel(hertz: Array) -> Array:
    return 2595 * np.log10(1 + hertz / 700)


def hertz_of_mel(mels: Array) -> Array:
    return 700 * (10 ** (mels / 2595) - 1)


def bark(hertz: Array) -> Array:
    """Traunmüller's approximation."""
    return 26.81 * hertz / (1960 + hertz) - 0.53


def erb(hertz: Array) -> Array:
    """Glasberg and Moore's ERB number."""
    return 21.4 * np.log10(1 + 0.00437 * hertz)


def semitones(hertz: Array, reference: float = 100) -> Array:
    return 12 * np.log2(hertz / reference)


def decibels(power: Array) -> Array:
    """Decibels re full scale. Digital silence gets SILENCE_DB, and stays the quietest of all."""
    # NumPy's natural logarithm has vector instructions on more processors than its log10.
    return np.log(np.maximum(power, 10 ** (SILENCE_DB / 10))) * (10 / math.log(10))
