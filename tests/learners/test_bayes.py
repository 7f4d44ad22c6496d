import itertools
from collections import Counter

import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import multivariate_normal, norm

from rulesys.examples.arrays import softmax
from rulesys.examples.coding import MISSING
from rulesys.learners import Bayes
from rulesys.learners.bayes.conditional import Objective
from rulesys.learners.bayes.inference import Tables
from rulesys.learners.bayes.parameters import Counts
from rulesys.learners.bayes.structure import ordering

SIZES, PARENTS = (2, 3, 2, 4, 3, 2), (-1, 0, 1, 1, 0, 3)


def dependent(seed, count, nodes=7, size=3):
    """Classes, and codes that each copy the class, one of two earlier nodes, or nothing."""
    rng = np.random.RandomState(seed)
    rows = [rng.randint(3, size=count)]
    for _ in range(nodes):
        first, second = rng.randint(len(rows), size=2)
        sources = [rows[0], rows[first], rows[second], rng.randint(size, size=count)]
        rows.append(np.choose(rng.choice(4, count, p=rng.dirichlet([3] * 4)), sources) % size)
    return rows[0], np.array(rows[1:])


def symbols(table, classes, codes):
    columns = {f"x{at}": ["abc"[code] for code in row] for at, row in enumerate(codes)}
    return table(["ABC"[kind] for kind in classes], **columns)


def random_tables(rng):
    shapes = [(1 if p < 0 else SIZES[p], 3, size) for size, p in zip(SIZES, PARENTS, strict=True)]
    return [np.log(rng.dirichlet(np.ones(s[2]), s[:2])).transpose(0, 2, 1) for s in shapes]


def random_codes(rng, count, gaps):
    codes = np.array([rng.integers(size, size=count) for size in SIZES], np.uint16)
    return np.where(rng.random(codes.shape) < gaps, np.uint16(MISSING), codes)


def summed_out(tables, row):
    choices = [range(n) if x == MISSING else [x] for x, n in zip(row, SIZES, strict=True)]
    joint = [
        sum(t[0 if p < 0 else full[p], x] for t, p, x in zip(tables, PARENTS, full, strict=True))
        for full in itertools.product(*choices)
    ]
    return logsumexp(joint, axis=0)


def test_naive_bayes_by_hand(table):
    examples = table("AAAABB", p=list("aaabab"), q=list("aabbbb"))
    model = Bayes("naive", epsilon=1e-9).fit(examples)
    tests = table("AB", p=list("ab"), q=list("bb"))
    joint = [[4 / 6 * 3 / 4 * 2 / 4, 2 / 6 * 1 / 2], [4 / 6 * 1 / 4 * 2 / 4, 2 / 6 * 1 / 2]]
    assert np.exp(model.scores(tests)) == pytest.approx(np.array(joint), rel=1e-5)


# pgmpy 1.1.2: TreeSearch(frame, root_node="x0").estimate("tan", class_node="class").
PGMPY_TREES = {
    0: "02 13 23 24 45 46",
    1: "01 02 05 26 35 46",
    2: "01 12 14 15 26 36",
    3: "03 16 23 34 35 36",
}


@pytest.mark.parametrize("seed", PGMPY_TREES)
def test_the_cmi_tree_is_pgmpys(table, seed):
    parents = Bayes("tan-cmi").fit(symbols(table, *dependent(seed, 500))).parents()
    edges = ["".join(sorted(name[1] + p[1])) for name, own in parents.items() for p in own]
    assert " ".join(sorted(edges)) == PGMPY_TREES[seed]


def entropy(*variables):
    shares = np.array(list(Counter(zip(*variables, strict=True)).values())) / len(variables[0])
    return -(shares * np.log(shares)).sum()


@pytest.mark.parametrize("seed", range(5))
def test_omi_orders_by_conditional_mutual_information(seed):
    classes, codes = dependent(seed, 2000, nodes=6)
    expected = []
    while left := [node for node in range(6) if node not in expected]:
        doubt = [
            entropy(classes, *codes[[*expected, n]]) - entropy(*codes[[*expected, n]]) for n in left
        ]
        expected.append(left[np.argmin(doubt)])
    counts = Counts(codes.astype(np.uint16), np.full(6, 3), classes.astype(np.int32), 3)
    assert ordering(counts) == expected


def test_omi_gives_a_node_the_parent_that_classifies_best(table):
    rng = np.random.default_rng(0)
    a, b, noise = rng.integers(2, size=(3, 2000))
    a &= rng.integers(2, size=2000)
    examples = symbols(table, a ^ b, [noise, a, b])
    model = Bayes("tan-omi").fit(examples)
    assert model.parents()["x1"] == ["x2"]
    assert np.array_equal(model.scores(examples).argmax(axis=1), a ^ b)


@pytest.mark.parametrize("gaps", [0, 0.4, 1])
def test_missing_values_are_summed_out(gaps):
    rng = np.random.default_rng(0)
    tables, codes = random_tables(rng), random_codes(rng, 80, gaps)
    expected = np.array([summed_out(tables, row) for row in codes.T])
    joined = Tables.of(tables, PARENTS)
    assert joined.likelihood(codes) == pytest.approx(expected, abs=1e-9)
    assert joined.terms(codes).sum(axis=1) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("gaps", [0, 0.2])
def test_the_cl_loss_and_its_gradient(gaps):
    rng = np.random.default_rng(1)
    tables, codes = random_tables(rng), random_codes(rng, 40, gaps)
    classes, log_prior = rng.integers(3, size=40).astype(np.int32), np.log([0.5, 0.3, 0.2])
    objective = Objective(Tables.of(tables, PARENTS), log_prior, codes, classes)
    chances = softmax(np.array([summed_out(tables, row) for row in codes.T]) + log_prior)
    loss = -np.log(chances[np.arange(40), classes]).sum()
    assert objective(objective.start)[0] == pytest.approx(loss)

    beta = objective.start + rng.normal(0, 0.3, objective.start.shape)
    steps = 0.01 * np.eye(beta.size).reshape(-1, *beta.shape)
    differences = [(objective(beta + step)[0] - objective(beta - step)[0]) / 0.02 for step in steps]
    assert objective(beta)[1].ravel() == pytest.approx(differences, abs=0.004)


@pytest.mark.parametrize("structure", ["naive", "tan-cmi", "tan-omi"])
@pytest.mark.parametrize("parameters", ["ml", "cl"])
def test_tables_sum_to_one(table, structure, parameters):
    model = Bayes(structure, parameters).fit(symbols(table, *dependent(0, 300)))
    assert np.exp(model.log_prior).sum() == pytest.approx(1)
    assert len(model.nodes) == 7
    for node in model.nodes:
        assert np.exp(node.table).sum(axis=1) == pytest.approx(1, abs=1e-5)


def test_cl_does_not_count_a_copied_descriptor_twice(table):
    column = ["a"] * 1500 + ["b"] * 500 + ["a"] * 500 + ["b"] * 1500
    examples = table("A" * 2000 + "B" * 2000, p=column, q=column, r=column)
    ml, cl = (Bayes("naive", fit).fit(examples).scores(examples) for fit in ("ml", "cl"))
    assert softmax(ml)[0, 0] == pytest.approx(27 / 28, abs=0.005)
    assert softmax(cl)[0, 0] == pytest.approx(3 / 4, abs=0.05)


def test_an_unseen_category_is_missing(table):
    model = Bayes().fit(symbols(table, *dependent(0, 300, nodes=3)))
    tests = table("ABC", x0=["new", None, "a"], x1=list("bbb"), x2=list("ccc"))
    unseen, missing, known = model.scores(tests)
    assert np.array_equal(unseen, missing)
    assert not np.allclose(unseen, known)


# x, y and z form a chain within each class.
COVARIANCE = np.array([[1, 0.8, 0.48], [0.8, 1, 0.6], [0.48, 0.6, 1]])
MEANS = np.array([[0, 0, 0], [2, 1, -1]])


def normal(table, points, labels):
    return table(labels, "AB", **dict(zip("xyz", np.transpose(points), strict=True)))


@pytest.fixture(scope="module")
def clouds(table):
    rng = np.random.default_rng(0)
    points = np.vstack([rng.multivariate_normal(mean, COVARIANCE, 20_000) for mean in MEANS])
    return normal(table, points, "A" * 20_000 + "B" * 20_000)


POINTS = np.array([[0.5, 0.2, 0], [1, np.nan, -1], [np.nan, 1, np.nan], [1.5, 1, -0.5]])


@pytest.mark.parametrize("structure", ["naive", "tan-cmi", "full"])
def test_gaussian_nodes_recover_the_true_density(table, clouds, structure):
    scores = Bayes(structure, nodes="gaussian").fit(clouds).scores(normal(table, POINTS, "AAAA"))
    for point, found in zip(POINTS, scores, strict=True):
        known = ~np.isnan(point)
        if structure == "naive":
            expected = norm.logpdf(point[known], MEANS[:, known]).sum(axis=1)
        else:
            spread = COVARIANCE[np.ix_(known, known)]
            expected = multivariate_normal(point[known], spread).logpdf(MEANS[:, known])
        assert found == pytest.approx(expected + np.log(0.5), abs=0.08)


def test_the_gaussian_tree_follows_the_chain(clouds):
    assert Bayes("tan-cmi", nodes="gaussian").fit(clouds).parents() == {
        "x": [],
        "y": ["x"],
        "z": ["y"],
    }


@pytest.mark.parametrize("nodes", ["discrete", "gaussian"])
def test_degenerate_columns_and_an_absent_class_do_no_harm(table, nodes):
    columns = {"x": [0, 1, 2, 3, 7, 8, 9, 10], "flat": [1] * 8, "blank": [None] * 8}
    examples = table("BBBBCCCC", "ABC", **columns)
    scores = Bayes(nodes=nodes).fit(examples).scores(examples)
    assert np.isfinite(scores).all()
    assert np.array_equal(scores.argmax(axis=1), examples.classes)


def test_light_rows_count_in_the_cl_gradient():
    rng = np.random.default_rng(2)
    tables, codes = Tables.of(random_tables(rng), PARENTS), random_codes(rng, 40, 0)
    given = tables, np.log([0.5, 0.3, 0.2]), codes, rng.integers(3, size=40).astype(np.int32)
    plain, light = Objective(*given), Objective(*given, np.full(40, 1e-5))
    assert light(light.start)[1] * 1e5 == pytest.approx(plain(plain.start)[1], abs=1e-4)
