"""Small specs and tables that the tests of results share."""

import csv

import numpy as np

from rulesys.experiment.learning import learn
from rulesys.experiment.run_folder import save_run
from rulesys.spec.loader import load_spec
from rulesys.workers import Workers

RULES = {"type": "charade", "effort": 0, "max_rules": 12, "stop_early": False}
COUNT = {"type": "charade", "vote": "count", "max_length": 2}
AWKWARD = ('<b>"x"', "[i]", "a:b:c")


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write_rows(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def table_rows(speakers=12, each=15, classes=AWKWARD):
    """Three classes. `x` and `top-left` carry them, `hue` hints at them, `noise` does not."""
    rng, rows = np.random.default_rng(0), []
    for speaker in range(speakers):
        for token in range(each):
            k = token % 3
            x = round(2 * k + rng.normal(0, 0.7), 3)
            rows.append(
                {
                    "talker": f"s{speaker:02}",
                    "dialect": ("north", "south")[speaker % 2],
                    "x": x,
                    "top-left": round(x * (k == 1) + rng.normal(), 3) if rng.random() > 0.1 else "",
                    "hue": ("red", "[dim]", 'a "b"')[k if rng.random() < 0.6 else rng.integers(3)],
                    "noise": round(rng.normal(), 3),
                    "kind": classes[k],
                }
            )
    return rows


def table_spec(path, learners, **evaluation):
    return {
        "data": {"table": str(path), "target": "kind", "speaker": "talker"},
        "descriptors": {
            "cues": "x = x\n`top-left` = `top-left`\nhue = hue",
            "idle": "noise = noise",
        },
        "learners": learners,
        "evaluation": {"split": {"folds": 3}, **evaluation},
    }


def run(spec, folder=None, jobs=1):
    outcome = learn(load_spec(spec), Workers(jobs))
    if folder:
        save_run(outcome, folder)
    return outcome
