import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulesys.dataset.options import InputOptions
from rulesys.errors import RulesysError
from rulesys.experiment.comparison import compare
from rulesys.model.format import load_model
from rulesys.prediction.explanation import explain
from rulesys.report.comparison import report_view
from rulesys.report.console import show
from rulesys.report.explanations import explanation_view
from rulesys.report.models import model_view
from rulesys.workers import Workers

GONE = object()
VALUES = [GONE, None, True, -1, 0, 3, 10**12, 0.5, -1e300, "", "x", [], [0], [[1.5]], {}, {"x": 1}]


def places(value, path=()):
    """The path to each part of a document, with only the first item of a list."""
    parts = (
        value.items()
        if isinstance(value, dict)
        else enumerate(value[:1])
        if isinstance(value, list)
        else ()
    )
    for key, part in parts:
        yield (*path, key)
        yield from places(part, (*path, key))


def mutated(original, target, random):
    document = home = json.loads(original.read_text(encoding="utf-8"))
    *way, last = random.choice(list(places(document)))
    for key in way:
        home = home[key]
    home[last] = random.choice(VALUES)
    if home[last] is GONE:
        del home[last]
    target.write_text(json.dumps(document))
    return target


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_mutated_model_gives_a_result_or_a_plain_error(any_model, tmp_path):
    saved, name = any_model
    source = saved.source if saved.source.is_file() else saved.source / "m01" / "m01-1.wav"

    @settings(max_examples=15)
    @given(st.randoms(use_true_random=True))
    def check(random):
        path = mutated(saved.folder / f"{name}.json", tmp_path / "model.json", random)
        with suppress(RulesysError):
            model = load_model(path)
            show(model_view(model))
            show(explanation_view(explain(model, source, None, 2, InputOptions("a"), Workers())))

    check()


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_so_does_a_mutated_report(table_run, tmp_path):
    @given(st.randoms(use_true_random=True))
    def check(random):
        path = mutated(table_run.folder / "report.json", tmp_path / "report.json", random)
        with suppress(RulesysError):
            for report in compare([path, table_run.folder]):
                show(report_view(report))

    check()


def test_a_model_holds_no_path_of_this_machine(any_model):
    saved, name = any_model
    assert str(saved.source.parent) not in (saved.folder / f"{name}.json").read_text("utf-8")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"format": 1, "models": [', "damaged"),
        ("[1]", "not a rulesys model"),
        ('{"format": 3, "models": []}', "later rulesys"),
    ],
)
def test_other_files_are_no_models(tmp_path, content, message):
    (tmp_path / "model.json").write_text(content)
    with pytest.raises(RulesysError, match=message):
        load_model(tmp_path / "model.json")


def test_a_runs_folder_names_its_models(table_run):
    with pytest.raises(RulesysError, match=r"careful\.json"):
        load_model(table_run.folder)
