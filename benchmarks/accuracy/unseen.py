"""Saved models on speakers that they never heard, under harder conditions."""

import csv
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np
import soundfile
import soxr

from benchmarks import corpora
from benchmarks.accuracy.commands import percent, rulesys
from benchmarks.runner import Row, Setting

LEARNERS = ("rules", "network")
FOLDS = 5
EACH_ITS_OWN_SPEAKER = r"data.fields='(?P<speaker>(?P<group>[mwbg])\d\d(?P<vowel>\w\w))\.wav$'"


@dataclass(frozen=True)
class Trial:
    """A folder of models, and a corpus of the speakers that they were not learned from."""

    models: Path
    held: Path


Count = tuple[float, int]
Test = Callable[[Setting, Trial, str], Count]


@cache
def _trial(setting: Setting, spec: str, fold: int) -> Trial:
    source = corpora.hillenbrand(setting) if spec == "vowels" else corpora.timit(setting)
    files = corpora.recordings(source)
    speakers = [path.name[:3] if spec == "vowels" else path.parent.name for path in files]
    tested = np.unique(speakers, return_inverse=True)[1] % FOLDS == fold
    train, held = (
        corpora.linked(np.array(files)[part], source, setting.folder())
        for part in (~tested, tested)
    )
    out = setting.folder()
    options = "--only", ",".join(LEARNERS), "--set", "evaluation.split.test=50%"
    rulesys("learn", spec, "--data", train, "--out", out, *options)
    return Trial(out, held)


def _evaluated(trial: Trial, learner: str, data: Path, *options: str) -> Count:
    model = trial.models / f"{learner}.json"
    report = json.loads(rulesys("evaluate", model, "--data", data, "--json", *options))
    return report["results"][0]["accuracy"] * report["examples"], report["examples"]


@cache
def _as_recorded(_: Setting, trial: Trial, learner: str) -> Count:
    return _evaluated(trial, learner, trial.held)


def _one_token(_: Setting, trial: Trial, learner: str) -> Count:
    return _evaluated(trial, learner, trial.held, "--set", EACH_ITS_OWN_SPEAKER)


def _ah_and_aw(setting: Setting, trial: Trial, learner: str) -> Count:
    files = [path for path in corpora.recordings(trial.held) if path.stem[3:] in ("ah", "aw")]
    return _evaluated(trial, learner, corpora.linked(files, trial.held, setting.folder()))


@cache
def _rewritten(setting: Setting, source: Path, gain: float, rate: int, subtype: str) -> Path:
    folder = corpora.linked([], source, setting.folder())
    for path in corpora.recordings(source):
        samples, before = soundfile.read(path)
        copy = folder / path.relative_to(source)
        copy.parent.mkdir(exist_ok=True, parents=True)
        soundfile.write(copy, gain * soxr.resample(samples, before, rate), rate, subtype)
        if path.with_suffix(".phn").exists():
            phones = corpora.phones(path)
            corpora.write_phones(
                copy,
                [(round(a * rate / before), round(b * rate / before), c) for a, b, c in phones],
            )
    return folder


def _changed(
    gain: float, rate: int, subtype: str, setting: Setting, trial: Trial, learner: str
) -> Count:
    return _evaluated(trial, learner, _rewritten(setting, trial.held, gain, rate, subtype))


@cache
def _voiced(setting: Setting, source: Path) -> Path:
    """TextGrids of four frame classes, from a network that has only heard TIMIT."""
    out, model = setting.folder(), _trial(setting, "frames-4", 0).models / "network.json"
    rulesys("predict", model, source, "--out", out)
    return out


def _from_events(setting: Setting, trial: Trial, learner: str) -> Count:
    """A vowel takes the class of the event over its middle, and is wrong if there is none."""
    out, model = setting.folder(), trial.models / f"{learner}.json"
    within = "--labels", _voiced(setting, trial.held), "--tier", "network", "--within", "voiced"
    rulesys("predict", model, trial.held, "--out", out, "--format", "csv", *within)
    spans, right = corpora.vowel_spans(trial.held), 0
    for path in out.rglob("*.csv"):
        middle = sum(spans[path.stem]) / 2
        right += any(
            float(row["start"]) <= middle < float(row["end"]) and row["predicted"] == path.stem[3:]
            for row in csv.DictReader(path.read_text().splitlines())
        )
    return right, len(corpora.recordings(trial.held))


def _compared(setting: Setting, spec: str, folds: int, tests: dict[str, Test]) -> Iterator[Row]:
    trials = [_trial(setting, spec, fold) for fold in range(1 if setting.quick else folds)]
    first: dict[str, float] = {}
    for name, test in {"as recorded": _as_recorded, **tests}.items():
        row: Row = {"spec": spec, "held-out speakers": name}
        for learner in LEARNERS:
            right, count = np.sum([test(setting, trial, learner) for trial in trials], axis=0)
            change = right / count - first.setdefault(learner, right / count)
            row |= {learner: percent(right / count), f"{learner}, change": percent(change)}
        yield row | {"examples": int(count)}


def few_tokens(setting: Setting) -> Iterator[Row]:
    tests = {"one token each": _one_token, "only their ah and aw": _ah_and_aw}
    return _compared(setting, "vowels", setting.folds, tests)


def robustness(setting: Setting) -> Iterator[Row]:
    tests = {
        "20 dB quieter": partial(_changed, 0.1, corpora.RATE, "FLOAT"),
        "20 dB quieter, rounded to 16 bits": partial(_changed, 0.1, corpora.RATE, "PCM_16"),
        "at 44.1 kHz": partial(_changed, 1, 44_100, "FLOAT"),
    }
    yield from _compared(setting, "vowels", setting.folds, tests)
    yield from _compared(setting, "frames-4", 1, tests)


def from_events(setting: Setting) -> Iterator[Row]:
    return _compared(setting, "vowels", setting.folds, {"GTD's events": _from_events})
