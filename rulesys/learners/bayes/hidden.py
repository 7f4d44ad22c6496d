"""A label between the class and the descriptors: learned as a class would be, then summed out."""

from dataclasses import replace

import numpy as np

from rulesys.examples.arrays import Array
from rulesys.examples.table import TrainingSet
from rulesys.learners.hidden.labels import HiddenLabels, hidden_labels
from rulesys.learners.holdout import summed_out
from rulesys.learners.protocol import Evidence

# A label with fewer segments joins its class's other rare ones. More gives steadier nodes.
FEWEST_SEGMENTS = 10


def by_label(examples: TrainingSet) -> tuple[HiddenLabels, TrainingSet]:
    """The hidden labels, and the examples with those for classes."""
    hidden, labels = hidden_labels(examples, FEWEST_SEGMENTS)
    names = tuple(hidden.shown(examples.class_names))
    return hidden, replace(
        examples,
        classes=labels.astype(np.int32),
        class_names=names,
        summed_into=hidden.classes,
        _memo={},
    )


def by_likeliest_label(
    hidden: HiddenLabels, nodes: list[Evidence], log_prior: Array, class_count: int
) -> list[Evidence]:
    """One row's terms for the labels as terms for the classes, each by its likeliest label."""
    scores = sum((each.scores for each in nodes), log_prior)
    best = np.where(hidden.members(class_count), scores[:, None], -np.inf).argmax(axis=0)
    rest = summed_out(scores[None], hidden.classes, class_count)[0] - scores[best]
    return [
        *(replace(each, scores=each.scores[best]) for each in nodes),
        Evidence(None, log_prior[best], "label prior"),
        Evidence(None, rest, "other labels"),
    ]
