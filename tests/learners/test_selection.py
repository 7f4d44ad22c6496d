import numpy as np
import pytest

from rulesys.examples.columns import Column
from rulesys.examples.table import TrainingSet
from rulesys.learners.discriminant import RIDGE, Standardised, forward_order, nested_scores
from rulesys.learners.selection import selected


def table(rows=300, width=200, seed=0, classes=3):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(rows, width)).astype(np.float32), np.arange(rows) % classes


def training(values, classes, **more):
    columns = {f"x{at}": Column(column) for at, column in enumerate(values.T)}
    return TrainingSet.of(columns | more, classes, [str(k) for k in range(classes.max() + 1)])


def covariance_and_means(values, classes):
    means = np.array([values[classes == k].mean(axis=0) for k in np.unique(classes)])
    residuals = values - means[classes]
    return residuals.T @ residuals / len(values) + RIDGE * np.eye(values.shape[1]), means


def test_the_order_is_that_of_trying_every_column():
    values, classes = table(width=12)
    values += np.outer(classes, np.linspace(0, 0.6, 12)) + values[:, :1]

    def bound(columns):
        covariance, means = covariance_and_means(values[:, columns], classes)
        gaps = [means[a] - means[b] for a, b in ((0, 1), (0, 2), (1, 2))]
        return sum(np.exp(-gap @ np.linalg.solve(covariance, gap) / 8) for gap in gaps)

    order = []
    for _ in range(5):
        order.append(min(set(range(12)) - set(order), key=lambda at: bound([*order, at])))
    assert forward_order(values, classes, 5) == order


def test_nested_scores_are_those_of_each_discriminant():
    values, classes = table(width=4)
    scores = nested_scores(values, classes, 3, values[:9])
    for size in (1, 4):
        covariance, means = covariance_and_means(values[:, :size], classes)
        directions = np.linalg.solve(covariance, means.T)
        expected = values[:9, :size] @ directions - (means.T * directions).sum(axis=0) / 2
        np.testing.assert_allclose(scores[size - 1], expected, atol=1e-5)


@pytest.mark.parametrize("seed", range(4))
def test_it_takes_the_columns_that_matter_and_few_others(seed):
    values, classes = table(seed=seed)
    values[:, 50] += 2.5 * (classes == 0)
    values[:, 120] += 1.5 * (classes == 1)
    names = selected(training(values, classes), 30)
    assert names[:2] == ("x50", "x120")
    assert len(names) <= 5


def test_of_noise_it_takes_little():
    sizes = [len(selected(training(*table(seed=seed)), 30)) for seed in range(9)]
    assert np.median(sizes) <= 3


def test_a_copy_adds_less_than_a_weaker_cue():
    values, classes = table(width=3, classes=2)
    values[:, 0] += 1.5 * classes
    values[:, 1], values[:, 2] = values[:, 0], values[:, 2] + classes
    assert selected(training(values, classes), 2) == ("x0", "x2")


def test_symbols_outliers_gaps_and_constants():
    values, classes = table(width=5)
    values[:, 0] += 2 * (classes == 2)
    values[0, 0], values[::5, 0], values[:, 1], values[:, 2] = 1e9, np.nan, 7.7, np.nan
    hue = Column.of_texts(["red" if k == 0 else "blue" for k in classes])
    examples = training(values, classes, hue=hue)
    assert selected(examples, 4)[:2] == ("hue", "x0")
    scale, standard = Standardised.fitted(examples)
    np.testing.assert_allclose(scale.values(examples), standard, atol=1e-6)
    assert not standard[:, 1:3].any()


@pytest.mark.parametrize(("rows", "classes"), [(4, 2), (50, 1), (400, 100)])
def test_few_rows_and_one_or_many_classes(rows, classes):
    assert 1 <= len(selected(training(*table(rows, 20, classes=classes)), 10)) <= 10
