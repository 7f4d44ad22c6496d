import csv
import io
import json
import re

import numpy as np
import pyagrum
import pytest
from saved_runs import AWKWARD, read_rows, run, table_spec

from rulesys.dataset.options import InputOptions
from rulesys.errors import RulesysError
from rulesys.examples.arrays import softmax
from rulesys.learners.bayes.bif import bif_words
from rulesys.model.exports import export
from rulesys.model.values import Measurements
from rulesys.prediction.labels import bound_to, predict
from rulesys.workers import Workers


def scores(model, source):
    return predict(model, [source], InputOptions(), Workers())[0].scores


def written(table, path, **settings):
    return run(table_spec(table, {"mine": {"type": "rules", "file": str(path), **settings}}))


@pytest.mark.parametrize("name", ["rules", "count"])
def test_printed_rules_parse_back_to_the_same_predictions(table_run, tmp_path, name):
    model, path = table_run.model(name), tmp_path / "mine.rules"
    path.write_text(export(model, "text"), encoding="utf-8")
    outcome = written(table_run.source, path)
    again = outcome.models["all"]["mine"]
    assert np.array_equal(scores(again, table_run.source), scores(model, table_run.source))
    assert not outcome.report.results[0].cross_validated
    assert "optimistic" in outcome.report.subsets["all"].verdict


@pytest.mark.parametrize("name", ["rules", "count"])
def test_rules_with_units_and_relative_values_parse_back_too(segment_run, tmp_path, name):
    model, path = segment_run.model(name), tmp_path / "mine.rules"
    path.write_text(export(model, "text"), encoding="utf-8")
    spec = {
        "data": {"root": str(segment_run.source)},
        "descriptors": {key: source.text for key, source in model.descriptors.items()},
        "learners": {"mine": {"type": "rules", "file": str(path)}},
        "evaluation": {"split": {"folds": 2}},
    }
    again, audio = run(spec).models["all"]["mine"], segment_run.source / "f06"
    assert np.array_equal(scores(again, audio), scores(model, audio))


def test_refitting_mends_bad_weights(table_file, tmp_path):
    path = tmp_path / "mine.rules"
    path.write_text(
        'if x < 1 then "<b>\\"x\\""\nif 1 <= x < 3 then "[i]"\nif x >= 3 then "a:b:c"\n'
        'if noise > -9 then "[i]" weight 50\n'
    )
    assert written(table_file, path).report.results[0].accuracy == pytest.approx(1 / 3)
    by_rule = [
        AWKWARD[np.digitize(float(row["x"]), [1, 3])] == row["kind"]
        for row in read_rows(table_file)
    ]
    refitted = written(table_file, path, weights="refit").report.results[0]
    assert refitted.accuracy == pytest.approx(np.mean(by_rule))


@pytest.mark.parametrize("name", ["nb", "tan", "omi"])
def test_bif_gives_the_same_posteriors_in_pyagrum(table_run, tmp_path, name):
    model, path = table_run.model(name), tmp_path / "network.bif"
    path.write_text(export(model, "bif"))
    peer, (network,) = pyagrum.LazyPropagation(pyagrum.loadBN(str(path))), model.fitted.models
    (bound,) = bound_to(model, [table_run.source], InputOptions(), Workers())
    measured = Measurements.of(bound.classifier.inputs(), bound.dataset, Workers())
    examples, _ = bound.classifier.voters(measured, bound.dataset.examples)
    names = bif_words(["class", *network.reads()], "x_")[1:]
    known = np.array([~np.isnan(examples.values(each)) for each in network.reads()]).T
    assert not known.all(), "some values are to be summed out"
    ours = softmax(scores(model, table_run.source))
    for codes, seen, posterior in zip(network.codes(examples).T, known, ours, strict=True):
        peer.setEvidence({n: int(code) for n, code, s in zip(names, codes, seen, strict=True) if s})
        assert peer.posterior("class").toarray() == pytest.approx(posterior, abs=1e-5)


def test_bif_words_are_plain_and_distinct():
    assert bif_words(["a b", "a-b", "ʃ", "table", "1"], "c_") == [
        "a_b",
        "a_b_1",
        "c_",
        "c_table",
        "c_1",
    ]


def test_dot_has_the_networks_arcs(table_run):
    model = table_run.model("tan")
    dot = export(model, "dot")
    labels = dict(re.findall(r'(\w+) \[label="(.*?)"', dot))
    arcs = {(labels[a], labels[b]) for a, b in re.findall(r"(\w+) -> (\w+)", dot)}
    parents = model.fitted.models[0].parents()
    assert arcs == {(p, name) for name, own in parents.items() for p in ["class", *own]}
    assert len(arcs) == 2 * len(parents) - 1


def test_csv_and_json_hold_each_rule_with_its_true_support(table_run):
    model, rows = table_run.model("count"), read_rows(table_run.source)
    rules = json.loads(export(model, "json"))["rules"]
    lines = list(csv.DictReader(io.StringIO(export(model, "csv"))))
    assert len(rules) == len(lines) > 0

    def holds(condition, row):
        cell, value = row[condition["descriptor"]], condition["value"]
        if not cell:
            return False
        cell = cell if isinstance(value, str) else float(cell)
        outcomes = {"<": cell < value, ">": cell > value, "=": cell == value}
        relation = condition["relation"]
        return not outcomes["="] if relation == "!=" else any(outcomes[sign] for sign in relation)

    for rule, line in zip(rules, lines, strict=True):
        kinds = [row["kind"] for row in rows if all(holds(c, row) for c in rule["conditions"])]
        assert (int(line["covered"]), int(line["correct"])) == (
            len(kinds),
            kinds.count(line["class"]),
        )
    chosen = json.loads(export(model, "json", "a:b:c"))["rules"]
    assert chosen == [rule for rule in rules if rule["conclusion"] == "a:b:c"] != []


@pytest.mark.parametrize(
    ("name", "format", "message"),
    [
        ("gauss", "bif", "Gaussian"),
        ("tan", "text", "has no rules"),
        ("rules", "dot", "not one network"),
        ("rules", "jsno", 'Did you mean "json"'),
    ],
)
def test_an_export_that_does_not_fit_is_refused(table_run, name, format, message):
    with pytest.raises(RulesysError, match=message):
        export(table_run.model(name), format)
