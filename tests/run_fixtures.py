"""Finished runs of every kind of learner, on every kind of data."""

from pathlib import Path
from typing import NamedTuple

import pytest
from saved_runs import COUNT, RULES, run, table_rows, table_spec, write_rows

from rulesys.experiment.learning import Outcome
from rulesys.model.format import load_model

FORMANTS = """
window 25 ms every 10 ms
let F = formants(count: 3)
F1 = relative(median(F[1] over 30%..70%))
F2 = relative(median(F[2] over 30%..70%))
centre = moments().centre
"""


class Run(NamedTuple):
    source: Path
    folder: Path
    outcome: Outcome

    def model(self, name):
        return load_model(self.folder / f"{name}.json")


@pytest.fixture(scope="session")
def table_file(tmp_path_factory):
    return write_rows(tmp_path_factory.mktemp("table") / "table.csv", table_rows())


@pytest.fixture(scope="session")
def table_run(table_file, tmp_path_factory):
    learners = {
        "rules": RULES,
        "careful": {**RULES, "reject": 0.9},
        "count": COUNT,
        "nb": {"type": "bayes", "structure": "naive"},
        "tan": {"type": "bayes", "structure": "tan-cmi"},
        "omi": {"type": "bayes", "structure": "tan-omi", "parameters": "cl"},
        "gauss": {"type": "bayes", "structure": "full", "nodes": "gaussian"},
        "euclid": {"type": "neighbours"},
    }
    folder = tmp_path_factory.mktemp("table-run")
    return Run(table_file, folder, run(table_spec(table_file, learners), folder))


@pytest.fixture(scope="session")
def segment_run(speech, tmp_path_factory):
    peaks = {**COUNT, "use": ["peaks"], "min_support": 3}
    spec = {
        "data": {"root": str(speech)},
        "descriptors": {"cues": FORMANTS, "peaks": {"file": "peaks"}, "bands": {"file": "bands"}},
        "learners": {
            "rules": {**RULES, "use": ["cues"]},
            "gauss": {"type": "bayes", "nodes": "gaussian", "use": ["cues"]},
            "count": {**peaks, "use": ["peaks", "bands"]},
            "joined": {**peaks, "train_at": ["point", "event"], "test": "over event"},
            "csp": {"type": "neighbours", "distance": "csp"},
            "dtw": {"type": "neighbours", "distance": "lpcc", "of": "lpc(order: 8) over 30%..70%"},
        },
        "evaluation": {"split": {"folds": 2}},
    }
    folder = tmp_path_factory.mktemp("segment-run")
    return Run(speech, folder, run(spec, folder))


@pytest.fixture(scope="session")
def frame_run(speech, tmp_path_factory):
    """The pauses are in no class, so the model labels frames that it never learned from."""
    vowels = ["iy", "ih", "eh", "ae", "aa", "ao", "er", "uw"]
    cues = "window 20 ms\nloud = relative(energy())\ncentre = moments().centre"
    classes = {"front": vowels[:4], "back": vowels[4:], "noise": ["s", "sh"]}
    spec = {
        "data": {"root": str(speech), "classes": classes},
        "examples": {"unit": "frame", "every": "10 ms"},
        "descriptors": {"cues": cues, "plain": "window 20 ms\ncentre = moments().centre"},
        "learners": {
            "rules": {**RULES, "use": ["cues"], "smooth": "viterbi"},
            "nb": {"type": "bayes", "structure": "naive", "use": ["plain"], "smooth": "viterbi"},
        },
        "evaluation": {"split": {"folds": 2}},
    }
    folder = tmp_path_factory.mktemp("frame-run")
    return Run(speech, folder, run(spec, folder))


@pytest.fixture(
    params=[
        *(
            f"table {name}"
            for name in ("rules", "careful", "count", "tan", "omi", "gauss", "euclid")
        ),
        *(f"segment {name}" for name in ("rules", "gauss", "count", "joined", "csp", "dtw")),
        "frame rules",
        "frame nb",
    ]
)
def any_model(request):
    """A run and the name of one of its models: every kind of learner, on every kind of data."""
    kind, name = request.param.split()
    return request.getfixturevalue(f"{kind}_run"), name
