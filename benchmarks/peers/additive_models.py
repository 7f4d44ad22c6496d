"""Fit BOOMER or EBM to each saved split. Prints the fits' time and the mean accuracy as JSON."""

import json
import sys
import time

import numpy as np


def boomer(values: np.ndarray, classes: np.ndarray, tested: np.ndarray, _: np.ndarray) -> tuple:
    """Each rule weighs all the classes."""
    from mlrl.boosting import BoomerClassifier

    model = BoomerClassifier(max_rules=100, head_type="complete", shrinkage=0.3, random_state=1)
    started = time.perf_counter()
    model.fit(values, np.eye(classes.max() + 1, dtype=np.uint8)[classes])
    return time.perf_counter() - started, model.decision_function(tested).argmax(axis=1)


def ebm(values: np.ndarray, classes: np.ndarray, tested: np.ndarray, nominal: np.ndarray) -> tuple:
    from interpret.glassbox import ExplainableBoostingClassifier

    kinds = np.where(nominal, "nominal", "continuous").tolist()
    model = ExplainableBoostingClassifier(feature_types=kinds, interactions=0, n_jobs=1)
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
