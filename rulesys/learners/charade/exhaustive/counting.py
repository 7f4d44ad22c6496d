"""The paper's Charade: every most general rule that concludes on a class, with one vote each."""

from collections.abc import Collection, Sequence

import numpy as np

from rulesys.examples.rules import Condition, Rule
from rulesys.examples.table import TrainingSet
from rulesys.learners.charade import vocabulary
from rulesys.learners.charade.bitsets import extents
from rulesys.learners.charade.exhaustive.lattice import Bounds, Goal, explore


def counted_rules(
    examples: TrainingSet,
    conditions: Sequence[Condition],
    bounds: Bounds,
    confidence: float,
    classes: Collection[str],
) -> list[Rule]:
    names = examples.class_names
    parts = [
        extents(conditions, examples.take(np.flatnonzero(examples.classes == k)))
        for k in range(len(names))
    ]
    bits = np.ascontiguousarray(np.hstack(parts))
    class_of_word = np.repeat(
        np.arange(len(names), dtype=np.int32), [part.shape[1] for part in parts]
    )
    goal = Goal(class_of_word, np.array([name in classes for name in names]), confidence)
    barred = vocabulary.barred(conditions, vocabulary.links(conditions, examples.axioms, bits))
    premises, class_indices = explore(bits, bounds, goal, barred)
    return [
        Rule(tuple(conditions[at] for at in premise[::-1] if at >= 0), names[class_index])
        for premise, class_index in zip(premises.tolist(), class_indices.tolist(), strict=True)
    ]
