import numpy as np
import pandas as pd

import rulesys
from rulesys.examples.rules import Rule
from rulesys.experiment.economy import Firings, recurrence


def test_a_twin_fires_alike_for_the_same_classes_or_mirrors_both():
    x = np.arange(100)

    def model(*rules):
        return Firings([Rule((), name, 1.0) for name, _ in rules], np.array([f for _, f in rules]))

    folds = [
        model(("a", x < 52), ("b", x < 10)),
        model(("b", x >= 49)),
        model(("b", x < 50)),
        model(("a", x < 20)),
        None,
    ]
    assert list(recurrence(model(("a", x < 50)), folds, "ab").values()) == [2]


def test_the_report_gives_the_score_at_each_size_and_the_rules_that_recur():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.random((400, 4)), columns=list("wxyz"))
    frame["class"] = np.array(list("abcd"))[2 * (frame.x > 0.5) + (frame.y > 0.5)]
    learner = {"type": "charade", "max_rules": 4, "max_length": 1, "stop_early": False}
    frame.loc[::10, "class"] = "a"
    run = rulesys.learn({"learners": {"rules": learner}}, frame, jobs=1)
    (result,) = run.report.results
    assert list(result.score_by_rules) == [1, 2]
    assert 0.4 < result.score_by_rules[1] < 0.6 < 0.85 < result.score_by_rules[2]
    strongest = list(result.recurrence.items())[:2]
    assert {rule.split()[1]: folds for rule, folds in strongest} == {"x": 5, "y": 5}
    assert "How many rules are needed?" in str(run)
    assert "5 of 5" in str(run)
