"""The weighted search's kernels, against slow and plain references."""

import itertools

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import log_softmax

from rulesys.examples.coding import encode, fit_codings
from rulesys.examples.columns import Cutting
from rulesys.learners.charade.boosting import literals
from rulesys.learners.charade.boosting.blurring import Copies
from rulesys.learners.charade.boosting.search import Caution, CodedRows, Gradients, Search
from rulesys.learners.charade.boosting.weights import Fit


@pytest.mark.parametrize("seed", range(8))
def test_the_best_condition_is_the_best_of_all(table, seed):
    rng = np.random.default_rng(seed)
    x = np.where(rng.random(80) < 0.2, np.nan, rng.integers(6, size=80))
    examples = table("AB" * 40, x=x, p=list(rng.choice(["a", "b", "c", None], 80)))
    codings = fit_codings(examples, Cutting("quantiles", (10,)))
    coded = CodedRows(codings, encode(codings, examples), np.ones(2, bool))
    g, h = rng.normal(size=80), rng.uniform(0.1, 0.25, 80)

    def gain(premise):
        conditions = literals.conditions(premise, codings)
        holds = np.all([c.holds(examples.column(c.descriptor)) for c in conditions], axis=0)
        assert np.array_equal(np.flatnonzero(holds), coded.rows(premise))
        share = h[holds].sum() / h.sum()
        return (
            max(0, g[holds].sum() - share * g.sum()) ** 2 / 2 / (h[holds].sum() * (1 - share) + 1)
        )

    every = [
        *itertools.product([0], [literals.ABOVE, literals.BELOW], zip(range(5))),
        *itertools.product([1], [literals.AMONG, literals.NOT_AMONG], zip(range(3))),
        *itertools.product([0, 1], [literals.MISSING, literals.KNOWN], [()]),
    ]
    pairs = (np.rint(g * 1e6).astype(np.int64) << 32) + np.rint(h * 1e6).astype(np.int64)
    gradients = Gradients(coded.by_row, pairs, 1e-6, complex(g.sum(), h.sum()), 0, 1.0)
    search = Search(coded, 2, 2, 0.0, Caution(1, 0, 0))
    for start in [(), ((0, literals.ABOVE, (1,)),), ((0, literals.BELOW, (3,)),)]:
        found = search.extensions(start, gradients, 2)
        assert list(found.values()) == pytest.approx(list(map(gain, found)), rel=1e-3)
        best = max(gain((*start, literal)) for literal in every)
        assert max(found.values()) == pytest.approx(best, rel=1e-3)


def test_weights_reach_the_least_loss_and_know_its_curvature(table):
    rng = np.random.default_rng(0)
    classes, importance = rng.integers(3, size=60), rng.uniform(0.5, 2, 60)
    fit = Fit(Copies.plain(table(["ABC"[k] for k in classes])).targets, importance, 2.0)
    named = [[0], [1, 2], [2]]
    fired = [np.flatnonzero(rng.random(60) < 0.3 + 0.4 * np.isin(classes, k)) for k in named]
    terms = [
        fit.term(("x",), np.array(k), r.astype(np.uint32))
        for k, r in zip(named, fired, strict=True)
    ]
    fit.settle(terms, 300)

    def loss(weights):
        scores = np.tile(weights[3:], (60, 1))
        for weight, own, rows in zip(weights, named, fired, strict=False):
            scores[np.ix_(rows, own)] += weight
        ridge = np.repeat([2, 0.01], 3) @ weights**2 / 2
        return ridge - importance @ log_softmax(scores, axis=1)[np.arange(60), classes]

    found = np.array([term.weight for term in (*terms, *fit.starts)])
    assert found[:3] == pytest.approx(minimize(loss, np.zeros(6)).x[:3], abs=1e-3)
    assert fit.worth(terms[1], False) == pytest.approx(
        loss(found * (np.arange(6) != 1)) - loss(found)
    )
    steps = 1e-3 * np.eye(6)
    second = [
        [
            loss(found + a + b) - loss(found + a - b) - loss(found - a + b) + loss(found - a - b)
            for b in steps
        ]
        for a in steps
    ]
    assert fit.curvature(terms) == pytest.approx(np.array(second) / 4e-6, abs=1e-3)
