"""How many rules help, and how cautious to be with them, judged on inner folds."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from rulesys.examples.arrays import Array
from rulesys.learners.charade.boosting.growing import RuleGrower
from rulesys.learners.charade.boosting.pruning import Size
from rulesys.learners.charade.boosting.search import Caution

# More conditions count as helping only if they remove this share of the held-out loss.
WORTH_HAVING = 0.01
# Sizes tried past the best so far. More would see through a level stretch, and take longer.
PATIENCE = 2
# Any rules at all must beat none by this many standard errors, or noise would often get some.
STANDARD_ERRORS = 0.5


@dataclass(frozen=True, eq=False)
class Setting:
    """A caution and a size, with the conditions that they gave and each held-out row's loss."""

    caution: Caution
    size: Size
    conditions: float
    losses: Array

    @property
    def loss(self) -> float:
        return float(self.losses.sum())


def sizes_to_try(most: int) -> list[int]:
    """Sizes from none to `most`, each about 1.4 times the one before."""
    return sorted({0, *(round(most / 1.4**step) for step in range(int(3 * np.log(most)) + 2))})


def best_setting(
    growers: Callable[[Caution], Sequence[RuleGrower]],
    losses: Callable[[Sequence[RuleGrower]], Array],
    cautions: Sequence[Caution],
    fewest: int,
    most: Size,
) -> Setting:
    """The fewest conditions that come near the least loss.

    `growers` gives one for each inner fold, and `losses` judges them on what they held out.
    """

    def curve(caution: Caution) -> Iterator[Setting]:
        own, seen = growers(caution), []
        for rules in sorted({max(fewest, size) for size in sizes_to_try(most.rules)}):
            size = replace(most, rules=rules)
            for each in own:
                each.add(size)
                each.fit.settle(each.terms)
            conditions = float(np.mean([each.count_conditions() for each in own]))
            yield (setting := Setting(caution, size, conditions, losses(own)))
            seen.append(setting.loss)
            if rules > 8 and len(seen) - 1 - int(np.argmin(seen)) >= PATIENCE:
                return

    tried = [setting for caution in cautions for setting in curve(caution)]
    bar = min(setting.loss for setting in tried) * (1 + WORTH_HAVING)
    best = min((s for s in tried if s.loss <= bar), key=lambda s: (s.conditions, s.loss))
    gains = tried[0].losses - best.losses
    doubtful = gains.sum() <= STANDARD_ERRORS * gains.std() * np.sqrt(len(gains))
    return tried[0] if doubtful and not fewest else best
