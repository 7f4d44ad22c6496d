"""Synthetic vowels whose jitter, shimmer, noise and source spectrum are known."""

from dataclasses import dataclass

import numpy as np

# Peterson and Barney's men's [ɑ], [ɛ], [ʌ] and [æ], with two more resonances of a uniform tube.
TRACTS = [
    (730, 1090, 2440, 3500, 4500),
    (530, 1840, 2480, 3500, 4500),
    (640, 1190, 2390, 3500, 4500),
    (660, 1720, 2410, 3500, 4500),
]


@dataclass(frozen=True)
class Voice:
    """`jitter` and `shimmer` are local, in per cent, of the pulses that were drawn."""

    samples: np.ndarray
    jitter: float
    shimmer: float


def source_level(hertz, corner):
    """In dB: flat below the corner, and falling 6 dB an octave above it."""
    return -10 * np.log10(1 + (hertz / corner) ** 2)


def _local(values):
    return 100 * np.abs(np.diff(values)).mean() / values.mean()


def voice(
    pitch=120, *, jitter=0, shimmer=0, hnr=90, corner=100, tract=TRACTS[0], rate=16_000, seed=0
):
    """Half a second. Pulses fall between samples, and noise passes through the same filters.

    `jitter` and `shimmer` are standard deviations, in per cent.
    """
    rng, size = np.random.default_rng(seed), 8000
    count = int(0.5 * pitch)
    periods = (1 + jitter / 100 * rng.normal(size=count)) / pitch
    amplitudes = 1 + shimmer / 100 * rng.normal(size=count)
    hertz = np.fft.rfftfreq(2 * size, 1 / 16_000)
    delay = np.exp(-2j * np.pi * hertz / 16_000)
    response = (hertz > 0) / (1 + 1j * hertz / corner)
    for centre in tract:
        pole = np.exp((-np.pi * (80 + 0.024 * centre) + 2j * np.pi * centre) / 16_000)
        response *= abs(1 - pole) ** 2 / ((1 - pole * delay) * (1 - pole.conjugate() * delay))
    pulses = np.exp(-2j * np.pi * np.outer(hertz, np.cumsum(periods) - periods[0])) @ amplitudes
    periodic, noise = (
        np.fft.irfft(spectrum * response, rate)[: rate // 2]
        for spectrum in (pulses, np.fft.rfft(rng.normal(size=2 * size)))
    )
    sound = periodic / periodic.std() + noise / noise.std() * 10 ** (-hnr / 20)
    return Voice(0.1 * sound, _local(periods), _local(amplitudes))
