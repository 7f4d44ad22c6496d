"""Learners: `fit(examples)` gives a model, whose `scores(examples)` are rows by classes."""

from rulesys.learners.baseline import Baseline
from rulesys.learners.bayes.learner import Bayes
from rulesys.learners.charade.learner import Charade
from rulesys.learners.charade.written import Written
from rulesys.learners.neighbours import Neighbours
from rulesys.learners.protocol import Learner

# A learner is a dataclass whose fields are its keys in a spec.
LEARNERS: dict[str, type[Learner]] = {
    "charade": Charade,
    "rules": Written,
    "bayes": Bayes,
    "neighbours": Neighbours,
    "sklearn": Baseline,
}
