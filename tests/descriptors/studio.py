"""Signals with a known truth, and a short way to measure them through the language."""

from importlib import resources

import numpy as np
from scipy.signal import lfilter

from rulesys.corpus.audio import Audio
from rulesys.corpus.segments import Recording
from rulesys.descriptors.builtins import BUILTINS
from rulesys.descriptors.measuring import measure
from rulesys.examples.columns import Column
from rulesys.examples.table import Rows
from rulesys.language.graph import INSTANT, LENGTH
from rulesys.language.parser import Source
from rulesys.language.sets import check_set
from rulesys.language.signatures import Scope
from rulesys.workers import Workers

RATE = 16_000
TIMES = {"start": INSTANT, "end": INSTANT, "point": INSTANT, "duration": LENGTH}
SCOPE = Scope(BUILTINS, TIMES, RATE, {"label": "It could give the class away."})


def shipped(name):
    return resources.files("rulesys.specs").joinpath(name).read_text("utf-8")


def seconds(length, rate=RATE):
    return np.arange(round(length * rate)) / rate


def tone(hertz, length=0.5, amplitude=0.5, rate=RATE):
    return amplitude * np.sin(2 * np.pi * hertz * seconds(length, rate))


def noise(length=0.5, seed=0, rate=RATE):
    return np.random.default_rng(seed).normal(0, 0.1, round(length * rate))


def resonator(formants, widths):
    """A(z) with a pair of poles for each resonance."""
    poles = np.exp((-np.pi * np.array(widths) + 2j * np.pi * np.array(formants)) / RATE)
    return np.poly([*poles, *poles.conj()]).real


def vowel(formants, pitch=100, length=0.5):
    """Pulses that fall 6 dB an octave, through resonances 80 Hz wide."""
    pulses = np.zeros(round(length * RATE))
    pulses[:: round(RATE / pitch)] = 1
    source = lfilter([1], [1, -0.95], pulses - pulses.mean())
    sound = lfilter([1], resonator(formants, [80] * len(formants)), source)
    return 0.5 * sound / np.abs(sound).max()


def audio_of(samples, rate=RATE):
    return Audio(np.asarray(samples, np.float32), rate, len(samples))


def rows_of(segments, recording=None):
    """A row at the middle of each (start, end), in ms."""
    start, end = np.array(segments, float).T
    times = {"start": start, "end": end, "point": (start + end) / 2, "duration": end - start}
    fields = {name: Column(values, "ms") for name, values in times.items()}
    owner = np.zeros(len(start), int) if recording is None else np.array(recording)
    return Rows(np.arange(len(start)), fields, owner, times["point"])


def checked(text, scope=SCOPE):
    return check_set(Source(text, "mine.desc"), scope)


def measured(text, audios, rows, jobs=1, cache=None):
    """Each descriptor's values, by name."""
    nodes = {name: each.node for name, each in checked(text).descriptors.items()}
    recordings = [Recording(str(at), audio, {}) for at, audio in enumerate(audios)]
    values = measure(list(nodes.values()), recordings, rows, RATE, Workers(jobs), cache)
    return {name: values[node.key] for name, node in nodes.items()}


def described(text, samples, segment=(100, 400)):
    """Each descriptor's value for one segment."""
    values = measured(text, [audio_of(samples)], rows_of([segment]))
    return {name: float(column[0]) for name, column in values.items()}


def value_of(expression, samples, segment=(100, 400)):
    return described(f"it = {expression}", samples, segment)["it"]
