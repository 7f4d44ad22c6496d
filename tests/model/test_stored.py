"""Files of earlier releases open whole, and a changed key or built-in is never passed over."""

import json
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pytest
from saved_runs import read_rows

import rulesys
from rulesys import RulesysError
from rulesys.corpus.annotations import textgrid
from rulesys.descriptors.builtins import BUILTINS
from rulesys.experiment.reports import load_report, report_json
from rulesys.learners import LEARNERS, protocol
from rulesys.records.reading import this_version

STORED = Path(__file__).parents[1] / "stored" / "format-1"
MODELS = sorted(path.stem for path in STORED.glob("*-*.json"))
SPEECH = STORED / "speech" / "new.flac"


@dataclass
class Means(protocol.Model):
    of: str
    means: list[float]

    def scores(self, examples):
        return np.nan_to_num(-abs(examples.values(self.of)[:, None] - self.means))


@dataclass
class NearestMean:
    def fit(self, examples) -> Means: ...


@pytest.fixture(autouse=True)
def plug_in(monkeypatch):
    monkeypatch.setitem(LEARNERS, "nearest-mean", NearestMean)


def predicted(path, name):
    return rulesys.load(path).predict(STORED / "table.csv" if name.startswith("table") else SPEECH)


def outdated(predictions):
    return [note for note in predictions.notes if "learn it again" in note]


def corrected(path, now):
    """Which labels are the annotation's own: a change to that is no loss."""
    classes = json.loads(path.read_text("utf-8"))["data"]["classes"]
    (tier,) = textgrid.read(SPEECH.with_suffix(".TextGrid"), None)
    under = [next(i.label for i in tier.intervals if i.end > time) for time in now["time"]]
    named = [classes[own] if isinstance(classes, dict) else [own] for own in now.labels]
    return np.array([label in own for label, own in zip(under, named, strict=True)])


def edited(source, target, change):
    document = json.loads(source.read_text("utf-8"))
    change(document)
    target.write_text(json.dumps(document))
    return target


@pytest.mark.parametrize("name", MODELS)
def test_a_model_of_format_1_predicts_as_it_did(name, tmp_path):
    """Only a revised built-in may move its scores, and then a note says so."""
    then = read_rows(STORED / f"{name}.csv")
    rulesys.load(STORED / f"{name}.json").save(tmp_path / "again.json")
    for path in (STORED / f"{name}.json", tmp_path / "again.json"):
        now = predicted(path, name)
        same = [
            (label or "") == row["predicted"] for label, row in zip(now.labels, then, strict=True)
        ]
        if outdated(now):
            assert np.mean(same | corrected(path, now)) >= 0.95
        else:
            assert all(same)
        for column in () if outdated(now) else set(then[0]) - {"predicted"}:
            np.testing.assert_allclose(now[column], [float(r[column]) for r in then], atol=1e-3)


@pytest.mark.parametrize("name", MODELS)
def test_and_still_shows_itself(name):
    assert name.partition("-")[2] in repr(rulesys.load(STORED / f"{name}.json"))


def test_a_rule_file_of_format_1_gives_its_models_predictions():
    spec = {
        "data": {"table": STORED / "table.csv", "target": "kind", "speaker": "talker"},
        "descriptors": {
            "cues": "x = x\n`top-left` = `top-left`\nhue = hue",
            "idle": "noise = relative(noise, method: centre)",
        },
        "learners": {"mine": {"type": "rules", "file": STORED / "table.rules"}},
    }
    now = rulesys.learn(spec).model("mine").predict(STORED / "table.csv")
    assert now.labels == [row["predicted"] for row in read_rows(STORED / "table-rules.csv")]


def holds_all_of(now, then):
    if isinstance(then, dict):
        return all(holds_all_of(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds_all_of, now, then))
    return now == then


def test_a_report_of_format_1_opens_whole(cli):
    then = json.loads((STORED / "report.json").read_text("utf-8"))
    now = json.loads(report_json(load_report(STORED / "report.json"), whole=True))
    assert now["version"] == "0.1.0"
    assert holds_all_of(now, then | {"format": 2})
    assert "format-1/naive-gaussian" in cli("compare", STORED / "report.json").out


def test_what_is_written_names_its_version(table_run):
    for name in ("rules.json", "report.json"):
        assert json.loads((table_run.folder / name).read_text("utf-8"))["version"] == this_version()
    assert this_version() in rulesys.load(table_run.folder / "rules.json").export("text")


def rename_weight(document):
    for rule in document["models"][0]["rules"]:
        rule["wieght"] = rule.pop("weight")


@pytest.mark.parametrize("format", [1, 2])
@pytest.mark.parametrize(
    ("change", "message"),
    [
        (rename_weight, r'"rules.0.weight" is missing.*"rules.0.wieght" is unknown'),
        (lambda model: model.pop("smoother"), '"smoother" is missing'),
        (lambda model: model["data"].pop("rate"), '"data.rate" is missing'),
        (lambda model: model["entry"].update(colour=1), '"entry.colour" is unknown'),
    ],
)
def test_an_unknown_or_missing_key_is_refused_by_name(format, change, message, table_run, tmp_path):
    source = STORED / "table-rules.json" if format == 1 else table_run.folder / "rules.json"
    with pytest.raises(RulesysError, match=message):
        rulesys.load(edited(source, tmp_path / "m.json", change))


def test_so_is_one_of_a_report_or_a_plug_in(tmp_path):
    report = edited(
        STORED / "report.json", tmp_path / "r.json", lambda r: r["results"][0].pop("grid")
    )
    with pytest.raises(RulesysError, match=r'"results\.0\.grid" is missing'):
        load_report(report)
    model = edited(
        STORED / "table-plug-in.json", tmp_path / "m.json", lambda m: m["models"][0].update(z=1)
    )
    with pytest.raises(RulesysError, match='z" is unknown'):
        rulesys.load(model)


def test_a_training_option_that_no_longer_exists_does_no_harm(tmp_path):
    def rename(model):
        model["entry"]["settings"]["width"] = model["entry"]["settings"].pop("beam")

    now = predicted(edited(STORED / "table-rules.json", tmp_path / "m.json", rename), "table")
    assert now.labels == predicted(STORED / "table-rules.json", "table").labels


@pytest.mark.parametrize("saved_again", [False, True])
def test_a_model_keeps_the_defaults_that_it_was_learned_with(saved_again, monkeypatch, tmp_path):
    path = STORED / "segment-gauss.json"
    if saved_again:
        rulesys.load(path).save(path := tmp_path / "m.json")
    before, mfcc = predicted(path, "segment"), BUILTINS["mfcc"]
    parameters = {**mfcc.parameters, "filters": replace(mfcc.parameters["filters"], default="9")}
    monkeypatch.setitem(BUILTINS, "mfcc", replace(mfcc, parameters=parameters))
    np.testing.assert_array_equal(predicted(path, "segment")["p(aa)"], before["p(aa)"])


def test_a_new_model_holds_the_built_ins_that_it_used(segment_run):
    builtins = json.loads((segment_run.folder / "count.json").read_text("utf-8"))["builtins"]
    assert builtins["mel_band"]["defaults"] == {"width": "63 mel"}
    assert builtins["lpc"]["revision"] == BUILTINS["lpc"].revision
    assert "dwt" not in builtins


def test_a_revised_built_in_gives_one_line_to_the_models_that_read_it(monkeypatch):
    monkeypatch.setitem(BUILTINS, "mfcc", replace(BUILTINS["mfcc"], revision=9))
    (line,) = outdated(predicted(STORED / "segment-gauss.json", "segment"))
    assert "mfcc()" in line
    assert not outdated(predicted(STORED / "segment-csp.json", "segment"))


def test_a_bug_in_a_built_in_is_not_blamed_on_the_model(monkeypatch):
    def broken(*args, **options):
        raise IndexError("off by one")

    monkeypatch.setitem(BUILTINS, "mfcc", replace(BUILTINS["mfcc"], function=broken))
    with pytest.raises(IndexError, match="off by one"):
        predicted(STORED / "segment-gauss.json", "segment")
