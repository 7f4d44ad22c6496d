"""Weighted rules beside the fastest learners of additive models that people can read."""

import json
from collections.abc import Iterator, Sequence

import numpy as np
from sklearn.model_selection import StratifiedKFold

from benchmarks.accuracy.defaults import FOLDS, without_small_classes
from benchmarks.examples import accuracy, afresh, frames, matrix, table
from benchmarks.runner import Row, Setting
from benchmarks.timing import Timed, as_accurate, best, peer_script, process, race
from rulesys.examples.table import TrainingSet
from rulesys.learners import Charade

Split = tuple[TrainingSet, TrainingSet]
RULES = 100


def _beside(setting: Setting, peer: str, learner: Charade, splits: Sequence[Split]) -> tuple:
    """Both sides' time for all the fits, and their mean accuracy."""
    script = peer_script(setting.boomer, "--boomer", "additive_models.py")
    paths = [setting.folder() / "split.npz" for _ in splits]
    for path, (train, test) in zip(paths, splits, strict=True):
        nominal = [column.symbols is not None for column in train.columns.values()]
        parts = (matrix(train), train.classes, matrix(test), test.classes, nominal)
        np.savez(path, *parts)
    theirs = Timed(**json.loads(process(*script, peer, *paths).answer))
    ours = best(lambda: [learner.fit(afresh(train)) for train, _ in splits])
    right = [accuracy(model, test) for model, (_, test) in zip(ours.answer, splits, strict=True)]
    return ours, theirs, float(np.mean(right))


def boomer(setting: Setting) -> Iterator[Row]:
    """A hundred rules each, on the descriptors of `frames-6`, with three held-out quarters."""
    splits = [frames(setting, "frames", False, seed) for seed in range(1 if setting.quick else 3)]
    learner = Charade(max_rules=RULES)
    ours, theirs, right = _beside(setting, "boomer", learner, splits)
    check = as_accurate(right, theirs.answer, 0.005)
    yield race(f"Rules, {len(splits[0][0]):,} frames", ours, "BOOMER", theirs, 4, check)


def ebm(setting: Setting) -> Iterator[Row]:
    paths, splits = sorted((setting.data / "tables" / "small").glob("*.arff")), []
    for path in paths[2:3] if setting.quick else paths:
        own = without_small_classes(table(setting, f"small/{path.name}"))
        folds = StratifiedKFold(FOLDS, shuffle=True, random_state=0).split(own.index, own.classes)
        splits += [(own.take(train), own.take(test)) for train, test in folds]
    ours, theirs, right = _beside(setting, "ebm", Charade(), splits)
    yield race(
        "Rules, small tables", ours, "EBM", theirs, 4, as_accurate(right, theirs.answer, 0.01)
    )
