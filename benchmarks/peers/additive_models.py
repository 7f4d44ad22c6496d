"""Fit BOOMER or EBM to each saved split. Prints the fits' time and the mean accuracy as JSON."""

import json
import sys
import time

import numpy as np


def boomer(values: np.ndarray, classes: np.ndarray, tested: np.ndarray, _: np.ndarray) -> tuple:
    """Each rule weighs all the classes. Binning makes it eight times quicker than its default."""
    from mlrl.boosting import BoomerClassifier

    bins = "equal-width{bin_ratio=0.001,min_bins=32,max_bins=32}"
    serial = dict.fromkeys(("parallel_rule_refinement", "parallel_statistic_update"), "false")
    model = BoomerClassifier(max_rules=100, feature_binning=bins, **serial)
    started = time.perf_counter()
    model.fit(values, np.eye(classes.max() + 1, dtype=np.uint8)[classes])
    return time.perf_counter() - started, model.predict(tested, predict_scores=True).argmax(axis=1)


def ebm(values: np.ndarray, classes: np.ndarray, tested: np.ndarray, nominal: np.ndarray) -> tuple:
    """One bag in place of its default fourteen, which take as many times as long."""
    from interpret.glassbox import ExplainableBoostingClassifier

    kinds = np.where(nominal, "nominal", "continuous").tolist()
    model = ExplainableBoostingClassifier(
        feature_types=kinds, interactions=0, outer_bags=1, n_jobs=1
    )
    started = time.perf_counter()
    model.fit(values, classes)
    return time.perf_counter() - started, model.predict(tested)


seconds, right = 0.0, []
for path in sys.argv[2:]:
    values, classes, tested, truth, nominal = np.load(path).values()
    taken, chosen = {"boomer": boomer, "ebm": ebm}[sys.argv[1]](values, classes, tested, nominal)
    seconds += taken
    right.append(np.mean(chosen == truth))
print(json.dumps({"seconds": seconds, "answer": float(np.mean(right))}))
