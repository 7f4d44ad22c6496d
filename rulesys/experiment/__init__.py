"""Judging learners on labelled data: folds, learning, evaluating, comparing and checking."""
