"""A label between the class and the descriptors: learned as a class would be, then summed out."""

from dataclasses import replace

import numpy as np

from rulesys.examples.arrays import Array
from rulesys.examples.table import TrainingSet
from rulesys.learners.hidden.labels import HiddenLabels, hidden_labels
from rulesys.learners.protocol import IMPOSSIBLE, Evidence

# A label with fewer segments joins its class's other rare ones. More gives steadier nodes.
FEWEST_SEGMENTS = 10
BORROWED = 0


def by_label(examples: TrainingSet) -> tuple[HiddenLabels, TrainingSet]:
    """The hidden labels, and the examples with those for classes."""
    hidden, labels = hidden_labels(examples, FEWEST_SEGMENTS)
    if BORROWED:
        rng = np.random.default_rng(examples.seed)
        extra = [
            rng.choice(np.flatnonzero(examples.classes == c), BORROWED) for c in hidden.classes
        ]
        labels = np.concatenate([labels, np.repeat(np.arange(len(hidden)), BORROWED)])
        examples = examples.take(np.concatenate([np.arange(len(examples)), *extra]))
    names = tuple(hidden.shown(examples.class_names))
    return hidden, replace(
        examples, classes=labels.astype(np.int32), class_names=names, balanced=False, _memo={}
    )


def summed_out(hidden: HiddenLabels, scores: Array, class_count: int) -> Array:
    """From the labels' log probabilities, [rows, labels], to the classes'."""
    members = hidden.members(class_count).T
    return np.column_stack(
        [np.logaddexp.reduce(scores[:, own], axis=1, initial=IMPOSSIBLE) for own in members]
    )


def by_likeliest_label(
    hidden: HiddenLabels, nodes: list[Evidence], log_prior: Array, class_count: int
) -> list[Evidence]:
    """One row's terms for the labels as terms for the classes, each by its likeliest label."""
    scores = sum((each.scores for each in nodes), log_prior)
    best = np.where(hidden.members(class_count), scores[:, None], -np.inf).argmax(axis=0)
    rest = summed_out(hidden, scores[None], class_count)[0] - scores[best]
    return [
        *(replace(each, scores=each.scores[best]) for each in nodes),
        Evidence(None, log_prior[best], "label prior"),
        Evidence(None, rest, "other labels"),
    ]
