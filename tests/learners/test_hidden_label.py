"""A network with `hidden: label`, on a table whose classes each join two opposite clouds."""

import json

import numpy as np
import pytest
from saved_runs import run, write_rows

from rulesys.experiment.reports import load_report

CORNERS = {"p": (2, 2), "b": (-2, -2), "t": (2, -2), "d": (-2, 2)}
CLASSES = {"labial": "p b m w", "coronal": "t d"}
NAIVE = {"type": "bayes", "structure": "naive", "nodes": "gaussian"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    rng, path = np.random.default_rng(0), tmp_path_factory.mktemp("hidden")
    tokens = [*CORNERS.items()] * 60 + [("m", (0, 7)), ("w", (0, 7))] * 4
    rows = [
        {"u": round(rng.normal(u), 3), "v": round(rng.normal(v), 3), "phone": phone}
        for phone, (u, v) in tokens
    ]
    spec = {
        "data": {
            "table": str(write_rows(path / "t.csv", rows)),
            "target": "phone",
            "classes": CLASSES,
        },
        "learners": {
            "plain": NAIVE,
            "gaussian": NAIVE | {"hidden": "label"},
            "discrete": {"type": "bayes", "structure": "naive", "bins": 4, "hidden": "label"},
            "chosen": {"type": "bayes", "hidden": "label"},
        },
        "evaluation": {"split": {"folds": 3}},
    }
    run(spec, path / "run")
    return path / "run"


def test_labels_let_a_naive_network_part_classes_of_two_clouds(folder):
    plain, *hidden = load_report(folder).results
    assert plain.accuracy < 0.7
    assert all(result.accuracy > 0.88 for result in hidden)


@pytest.mark.parametrize("name", ["gaussian", "discrete", "chosen"])
def test_explain_names_the_label_and_its_terms_add_up(name, folder, cli, tmp_path):
    new = write_rows(tmp_path / "new.csv", [{"u": -2, "v": 2}])
    why = json.loads(cli("explain", folder / f"{name}.json", new, "--json").out)
    assert (why["supposed"][0]["label"], why["decision"]) == ("d", "coronal")
    for each, score in why["scores"].items():
        total = sum(term["scores"].get(each, 0) for term in why["terms"])
        assert total == pytest.approx(score, abs=1e-4)
    assert "It supposes" in cli("explain", folder / f"{name}.json", new).out


def test_the_model_shows_its_labels_with_the_rare_ones_joined(folder, cli):
    model = folder / "gaussian.json"
    shown = cli("rules", model, "--class", "labial").out
    assert all(name in shown for name in ("labial/p", "labial/b", "labial/(others)"))
    assert "class -> hidden" in cli("rules", model, "--format", "dot").out
    assert "no BIF form" in cli("rules", folder / "discrete.json", "--format", "bif").err


def test_classes_of_one_label_each_get_the_plain_network(folder):
    spec = {
        "data": {"table": str(folder.parent / "t.csv"), "target": "phone"},
        "learners": {"plain": NAIVE, "hidden": NAIVE | {"hidden": "label"}},
    }
    plain, hidden = (m.fitted.models[0] for m in run(spec).models["all"].values())
    assert hidden.to_record() == plain.to_record()
