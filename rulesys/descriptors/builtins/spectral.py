"""What is read from the Fourier spectrum."""

from collections.abc import Callable
from typing import Any

from rulesys.acoustics import spectra
from rulesys.descriptors.builtins.signals import DECIBELS, HERTZ
from rulesys.descriptors.registry import builtin
from rulesys.errors import RulesysError
from rulesys.examples.arrays import Array
from rulesys.language.graph import NUMBER, Type, vector
from rulesys.language.signatures import Option, Takes

Band = tuple[float, float]
SPECTRUM = Takes("spectrum", default="spectrum()")
_MOMENTS = {"centre": HERTZ, "spread": HERTZ, "skewness": NUMBER, "kurtosis": NUMBER}


def _within_reach(
    kind: Type | Callable[[dict[str, Any]], Type],
) -> Callable[[dict[str, Any]], Type]:
    def check(given: dict[str, Any]) -> Type:
        low, high = given["range"]
        if not 0 <= low < min(high, given["rate"] / 2) - 1:
            top = given["rate"] // 2
            remedy = f"Give a rising range that starts below {top} Hz, or raise data.rate."
            raise RulesysError("this range holds no frequency of the signal", remedy=remedy)
        return kind if isinstance(kind, Type) else kind(given)

    return check


@builtin(
    lambda given: vector(spectra.fft_size(given["of"][0].size) // 2 + 1, kind="spectrum"),
    of=Takes("signal", default="signal()"),
)
def spectrum(of: Array) -> Array:
    return spectra.power_spectrum(of, spectra.fft_size(of.shape[1]))


@builtin(_within_reach(DECIBELS), context=("rate",), range=Option("range", "Hz"), of=SPECTRUM)
def band(of: Array, *, range: Band, rate: int) -> Array:
    return spectra.band_level(of, rate, *range)


@builtin(
    DECIBELS,
    context=("rate",),
    window=40,
    near=Takes(unit="Hz"),
    within=Takes(unit="Hz", default="pitch() / 2"),
    # Hamming's side lobes would leak a strong harmonic into a weak one.
    of=Takes("spectrum", default="spectrum(signal(taper: hann))"),
)
def level(near: Array, within: Array, of: Array, *, rate: int) -> Array:
    return spectra.peak_level(of, rate, near, within)


@builtin(
    _within_reach(
        Type(
            "set of moments",
            members=tuple((n, t, (k,)) for k, (n, t) in enumerate(_MOMENTS.items())),
        )
    ),
    context=("rate",),
    range=Option("range", "Hz", default="0 Hz..96 kHz"),
    of=SPECTRUM,
)
def moments(of: Array, *, range: Band, rate: int) -> Array:
    return spectra.moments(of, rate, *range)


def _cepstra(given: dict[str, Any]) -> Type:
    if given["count"] >= given["filters"]:
        raise RulesysError(
            "there are too few filters", remedy="Give more filters than coefficients."
        )
    return vector(given["count"])


@builtin(
    _within_reach(_cepstra),
    context=("rate",),
    count=Option("whole", default="12", within=(1, 100)),
    filters=Option("whole", default="26", within=(2, 200)),
    range=Option("range", "Hz", default="0 Hz..96 kHz"),
    of=SPECTRUM,
)
def mfcc(of: Array, *, count: int, filters: int, range: Band, rate: int) -> Array:
    return spectra.mfcc(
        of, rate, count=count, filters=filters, low=range[0], high=min(range[1], rate / 2)
    )
