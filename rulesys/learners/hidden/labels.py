"""The values of the hidden node: each label that the training rows of a class carry."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rulesys.examples.arrays import Array, require
from rulesys.examples.table import TrainingSet

NO_CLASS = -1
OTHERS = "(others)"
# Labels past the commonest are joined. More keep finer sounds apart, in time that grows with their
# square and storage that grows with their number.
MOST_LABELS = 80


@dataclass(frozen=True, eq=False)
class HiddenLabels:
    """Each label's name, and the position of its class. A name may stand in several classes."""

    names: tuple[str, ...]
    classes: Array

    def __post_init__(self) -> None:
        require(self.names and self.classes.shape == (len(self.names),), "hidden labels")

    def __len__(self) -> int:
        return len(self.names)

    def check(self, class_count: int, classless: bool = True) -> None:
        known = (self.classes >= (NO_CLASS if classless else 0)) & (self.classes < class_count)
        require(known.all() and self.classes.max() >= 0, "a hidden label has no such class")

    def members(self, class_count: int) -> Array:
        """[labels, classes]: whether the label is in the class."""
        return self.classes[:, None] == np.arange(class_count)

    def shown(self, classes: Sequence[str]) -> list[str]:
        """Names that differ, since each has its class."""
        pairs = zip(self.names, self.classes, strict=True)
        return [name if name == classes[k] else f"{classes[k]}/{name}" for name, k in pairs]


def hidden_labels(examples: TrainingSet, fewest: int) -> tuple[HiddenLabels, Array]:
    """The labels, and each row's. A class's labels with under `fewest` segments become one."""
    labels = np.zeros(len(examples), int) if examples.labels is None else examples.labels
    names = (*examples.label_names, OTHERS)
    classes, rare = examples.classes.astype(np.int64) - NO_CLASS, len(names) - 1
    pairs, pair = np.unique(classes * len(names) + labels, return_inverse=True)
    _, first_rows = np.unique(examples.rows.segment, return_index=True)
    segments = np.bincount(pair[first_rows], minlength=len(pairs))
    kept = segments >= fewest
    kept[np.argsort(-segments, kind="stable")[MOST_LABELS:]] = False
    owners = pairs // len(names)
    kept |= np.bincount(owners, ~kept)[owners] == 1
    pairs, joined = np.unique(
        np.where(kept, pairs, owners * len(names) + rare), return_inverse=True
    )
    named = tuple(names[code] for code in pairs % len(names))
    return HiddenLabels(named, pairs // len(names) + NO_CLASS), joined[pair]
