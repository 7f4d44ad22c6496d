import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from rulesys.examples.splits import cross_folds, first_fold, share_fold

ROWS = st.lists(st.tuples(st.integers(-1, 9), st.integers(0, 2)), min_size=2, max_size=40)
TWO_GROUPS = ROWS.filter(lambda rows: len({group for group, _ in rows}) > 1)


def assert_apart(fold, groups):
    assert sorted([*fold.train, *fold.test]) == list(range(len(groups)))
    assert len(fold.train) and len(fold.test)
    assert not set(groups[fold.train]) & set(groups[fold.test])


@given(TWO_GROUPS, st.integers(2, 6), st.integers(0, 9))
def test_folds_keep_groups_whole_and_test_each_row_once(rows, count, seed):
    groups, classes = np.array(rows).T
    folds = cross_folds(groups, classes, count, seed)
    assert len(folds) == min(count, len(set(groups)))
    assert sorted(row for fold in folds for row in fold.test) == list(range(len(rows)))
    for fold in folds:
        assert_apart(fold, groups)


@given(TWO_GROUPS, st.floats(0.01, 0.99))
def test_a_share_keeps_groups_whole(rows, share):
    groups, classes = np.array(rows).T
    assert_apart(share_fold(groups, classes, share, 0), groups)


def test_classes_are_spread_evenly():
    rows, classes = np.arange(100), np.repeat([0, 1, 2], [70, 20, 10])
    for fold in cross_folds(rows, classes, 5, 0):
        assert np.bincount(classes[fold.test]).tolist() == [14, 4, 2]
    assert np.bincount(classes[share_fold(rows, classes, 0.3, 0).test]).tolist() == [21, 6, 3]


def test_the_seed_fixes_the_folds():
    rows = np.arange(50)
    a, b, c = (cross_folds(rows, 0 * rows, 5, seed)[0].test.tolist() for seed in (1, 1, 2))
    assert a == b != c


def test_the_first_of_each_class_train():
    fold = first_fold(np.array([0, 0, 0, 1, 0, 1, 1, 2]), 2)
    assert (fold.train.tolist(), fold.test.tolist()) == ([0, 1, 3, 5, 7], [2, 4, 6])
