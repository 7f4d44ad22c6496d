"""What a report's pictures are drawn from: the strongest descriptors, and confident errors."""

from dataclasses import dataclass, replace

import numpy as np

from rulesys.acoustics import framing, scales, spectra
from rulesys.examples.arrays import Array
from rulesys.examples.table import TrainingSet
from rulesys.experiment.learning import Outcome

POINTS = 1500
CONTEXT_MS = 250


@dataclass(frozen=True, eq=False)
class Mistake:
    """`levels` are dB, frames by frequencies, between the two times of `extent`. Times are in s."""

    place: str
    truth: str
    chosen: str
    confidence: float
    time: float
    extent: tuple[float, float]
    rate: int
    levels: Array
    labels: list[tuple[float, float, str]]


def strongest_pair(outcome: Outcome, subset: str, learner: str) -> TrainingSet | None:
    """Some examples, described by the two numbers that a learner leans on most.

    The second counts only for what it does not share with the first.
    """
    experiment, trained = outcome.experiment, outcome.models[subset][learner]
    plan = next(plan for plan in experiment.plans if plan.entry.name == learner)
    importance, view = trained.fitted.models[0].importance(), plan.training[0]
    numbers = {name: view[name] for name in importance if view[name].node.type.kind == "number"}
    if len(numbers) < 2:
        return None
    rows = outcome.scorers[subset].division.rows
    examples = (
        experiment.untested(outcome.measured, rows).training_set(plan, numbers).sample(POINTS)
    )
    first, *others = sorted(numbers, key=lambda name: -importance[name])

    def novelty(name: str) -> float:
        pair = np.array([examples.values(first), examples.values(name)])
        pair = pair[:, ~np.isnan(pair).any(axis=0)]
        if not pair.size or not np.ptp(pair, axis=1).all():
            return 0.0
        return importance[name] * (1 - float(np.corrcoef(pair)[0, 1]) ** 2)

    second = max(others, key=novelty)
    return replace(examples, columns={name: examples.columns[name] for name in (first, second)})


def confident_errors(outcome: Outcome, subset: str, learner: str, most: int = 6) -> list[Mistake]:
    """The held-out errors that the learner was surest of, one a recording."""
    scorer, trials = outcome.scorers[subset], outcome.trials[subset][learner]
    dataset = outcome.experiment.dataset
    if dataset.rows.recording is None:
        return []
    chosen = np.concatenate([trial.chosen for trial in trials])
    confidence = np.concatenate([trial.confidence for trial in trials])
    wrong = np.flatnonzero((chosen >= 0) & (chosen != scorer.truth))
    wrong = wrong[np.argsort(-confidence[wrong], kind="stable")]
    _, first = np.unique(dataset.rows.recording[scorer.tested[wrong]], return_index=True)
    return [
        _mistake(outcome, scorer.tested[at], int(chosen[at]), float(confidence[at]))
        for at in wrong[np.sort(first)[:most]]
    ]


def _mistake(outcome: Outcome, row: int, chosen: int, confidence: float) -> Mistake:
    dataset = outcome.experiment.dataset
    corpus, rate, origin = dataset.corpus, dataset.data.rate, dataset.rows.origin(row)
    owner, time = corpus.owner[dataset.rows.segment[row]], 1000 * (origin.time or 0)
    audio, width = corpus.recordings[owner].audio, rate // 200
    low, high = max(0.0, time - CONTEXT_MS), min(audio.duration, time + CONTEXT_MS)
    samples = audio.read(rate, int(low * rate / 1000) - width, int(high * rate / 1000) + width)
    centres = np.linspace(width, len(samples) - width, 250)
    frames = framing.frames(
        samples, centres, framing.taper("hann", width), emphasis=0.97, centred=True
    )
    starts, ends = corpus.fields["start"].values, corpus.fields["end"].values
    labels = corpus.fields["label"]
    near = np.flatnonzero((corpus.owner == owner) & (ends > low) & (starts < high))
    intervals = [
        (max(starts[k], low) / 1000, min(ends[k], high) / 1000, label or "")
        for k, label in zip(near, labels.take(near).texts(), strict=True)
    ]
    levels = scales.decibels(spectra.power_spectrum(frames, spectra.fft_size(3 * width)))
    targets = outcome.experiment.targets
    return Mistake(
        str(origin),
        targets.names[targets.classes[row]],
        targets.names[chosen],
        confidence,
        time / 1000,
        (low / 1000, high / 1000),
        rate,
        levels,
        intervals,
    )
