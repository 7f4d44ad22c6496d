"""Cut points and Bayesian networks beside their peers, on TIMIT's MFCC frames."""

import json
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from benchmarks.examples import accuracy, afresh, frames, matrix
from benchmarks.runner import Row, Setting
from benchmarks.timing import Timed, as_accurate, best, peer_script, process, race
from rulesys.examples.arrays import Array
from rulesys.examples.coding import fit_codings
from rulesys.examples.columns import Column
from rulesys.examples.table import TrainingSet
from rulesys.learners import Bayes
from rulesys.learners.bayes.network import Network


def mdl(setting: Setting) -> Iterator[Row]:
    script = peer_script(setting.orange, "--orange", "orange_cuts.py")
    train, _ = frames(setting, "mfcc")
    values, path = matrix(train), setting.folder() / "frames.npz"
    np.savez(path, values=values, classes=train.classes)
    theirs = Timed(**json.loads(process(*script, path).answer))
    ours = best(lambda: fit_codings(afresh(train)))
    same = [
        np.array_equal(coding.encode(Column(column)), np.searchsorted(cuts, column))
        for coding, cuts, column in zip(ours.answer, theirs.answer, values.T, strict=True)
    ]
    check = all(same), f"{sum(same)} of {len(same)} partitions equal"
    yield race(f"MDL cuts, {len(train):,} × {len(same)}", ours, "Orange", theirs, 15, check)


@cache
def _discrete(setting: Setting) -> tuple[TrainingSet, TrainingSet]:
    """Training and test frames as symbols, so that neither side is timed on cutting."""
    train, test = frames(setting, "mfcc")
    columns = {
        f"x{at}": Column(
            coding.encode(train.columns[coding.descriptor]).astype(np.float32),
            symbols=tuple(map(str, range(coding.size))),
        )
        for at, coding in enumerate(fit_codings(train))
        if coding.size > 1
    }
    return replace(afresh(train), columns=columns), replace(afresh(test), columns=columns)


def _frame(examples: TrainingSet) -> Any:
    import pandas as pd

    columns = {name: examples.column(name) for name in examples.columns}
    columns["class"] = Column(examples.classes, symbols=examples.class_names)
    return pd.DataFrame(
        {name: pd.Categorical.from_codes(c.codes(), c.symbols) for name, c in columns.items()}
    )


def tan(setting: Setting) -> Iterator[Row]:
    import pybnlearn

    train, test = _discrete(setting)
    training, testing = _frame(train), _frame(test)

    def fit() -> tuple[Any, Any]:
        tree = pybnlearn.tree_bayes(training, "class")
        return tree, pybnlearn.fit(tree, training, method="bayes")

    ours, theirs = best(lambda: Bayes("tan-cmi").fit(afresh(train))), best(fit)
    tree, fitted = theirs.answer
    edges = {frozenset((name, p)) for name, own in ours.answer.parents().items() for p in own}
    shared = edges & set(map(frozenset, tree.arcs))
    check = shared == edges, f"{len(shared)} of {len(edges)} edges equal"
    yield race("TAN-CMI fit", ours, "bnlearn-port", theirs, 2, check)

    scored = best(lambda: ours.answer.scores(test).argmax(axis=1))
    classified = best(lambda: pybnlearn.classify(fitted, testing))
    right = (np.asarray(classified.answer) == np.asarray(testing["class"])).mean()
    check = as_accurate(accuracy(ours.answer, test), right, 0.005)
    yield race("TAN-CMI predict", scored, "bnlearn-port", classified, 5, check)

    omi = best(lambda: Bayes("tan-omi").fit(afresh(train)))
    check = as_accurate(accuracy(omi.answer, test), right, 0.01)
    yield race("TAN-OMI fit", omi, "bnlearn-port's TAN-CMI", theirs, 0.2, check)


def _cells(network: Network, examples: TrainingSet) -> Array:
    """For each row and node, a number for the cell of its table that the row reads."""
    codes = network.codes(examples).astype(int)
    above = [codes[node.parent] * (node.parent >= 0) for node in network.nodes]
    return (256 * np.array(above) + codes).T


def _conditional(setting: Setting, learner: Bayes) -> Row:
    from sklearn.linear_model import LogisticRegression
    from sklearn.preprocessing import OneHotEncoder

    train, test = _discrete(setting)
    ours = best(lambda: learner.fit(afresh(train)))
    encoder = OneHotEncoder(handle_unknown="ignore")
    cells = encoder.fit_transform(_cells(ours.answer, train))
    theirs = best(lambda: LogisticRegression(max_iter=1000).fit(cells, train.classes))
    right = theirs.answer.score(encoder.transform(_cells(ours.answer, test)), test.classes)
    check = as_accurate(accuracy(ours.answer, test), right, 0.005)
    return race(f"CL parameters, {learner.structure}", ours, "scikit-learn", theirs, 2.5, check)


def cl(setting: Setting) -> Iterator[Row]:
    yield _conditional(setting, Bayes("naive", "cl"))
    yield _conditional(setting, Bayes("tan-cmi", "cl"))
