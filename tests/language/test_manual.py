"""Everything that docs/language.md shows checks and runs."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from descriptors.studio import RATE, SCOPE, audio_of, checked, noise, rows_of, vowel

from rulesys.corpus.segments import Recording
from rulesys.descriptors.builtins import BUILTINS
from rulesys.descriptors.measuring import measure
from rulesys.descriptors.normalisation import SpeakerNormalisation
from rulesys.examples.columns import Column
from rulesys.language.conditions import read_rules
from rulesys.language.graph import INSTANT, Type
from rulesys.language.parser import Source
from rulesys.workers import Workers

PAGE = (Path(__file__).parents[2] / "docs/language.md").read_text("utf-8")
ENTRIES = re.findall(r"^\| `(\w+)\((.*?)\)` \|.*\| *(\S*) *\| `(.+)` \|$", PAGE, re.M)
SETS = re.findall(r"```desc\n(.*?)```", PAGE, re.S)
PLACING = re.findall(r"`([^`]+)`", "".join(re.findall(r"^\|.*", PAGE.split("## ")[4], re.M)))
SPEAKERS = Column.of_texts(["f1", "f1", "m1", "m1"])
AROUND = {"next.start": 80, "next.end": 120, "word.start": -40, "word.end": 120}
WITH_SPEAKERS = replace(
    SCOPE,
    fields=SCOPE.fields
    | dict.fromkeys(AROUND, INSTANT)
    | {"speaker": Type("symbol", symbols=SPEAKERS.symbols)},
)
SOUND = audio_of(vowel([600, 1200, 2500, 3500, 4400], 125) + noise() / 100)


def assert_measurable(descriptors):
    rows = rows_of([(start, start + 80) for start in (100, 180, 260, 340)])
    around = {name: Column(rows.fields["start"].values + ms, "ms") for name, ms in AROUND.items()}
    rows = replace(rows, fields={**rows.fields, **around, "speaker": SPEAKERS})
    nodes, everyone = [each.node for each in descriptors.values()], np.arange(4)
    normalisation = SpeakerNormalisation.of(nodes, None)
    raw = measure(normalisation.inputs(nodes), [Recording("a", SOUND, {})], rows, RATE, Workers())
    models = normalisation.fit(raw, rows, everyone, everyone % 2)
    for values in normalisation.apply(nodes, raw, rows, everyone, models).values():
        assert np.isfinite(values).all()


def test_every_built_in_has_an_entry_with_its_parameters_and_defaults():
    written = {name: parameters.removesuffix(", ...") for name, parameters, *_ in ENTRIES}
    assert written == {
        name: ", ".join(
            f"{key}: {parameter.default}" if isinstance(parameter.default, str) else key
            for key, parameter in each.parameters.items()
        )
        for name, each in BUILTINS.items()
        if each.function.__module__.startswith("rulesys.")
    }


@pytest.mark.parametrize(("name", "_", "unit", "example"), ENTRIES, ids=[e[0] for e in ENTRIES])
def test_an_entrys_example_runs_and_has_its_unit(name, _, unit, example):
    descriptors = checked(f"it = {example}", WITH_SPEAKERS).descriptors
    kind = next(iter(descriptors.values())).node.type
    assert f"{name}(" in example
    assert unit == (kind.unit if kind.kind == "number" else kind.kind)
    assert_measurable(descriptors)


@pytest.mark.parametrize("text", [*SETS, *(f"it = {each}" for each in PLACING)])
def test_the_other_examples_run(text):
    assert len(PLACING) > 8
    assert_measurable(checked(text, WITH_SPEAKERS).descriptors)


def test_the_rule_file_reads_the_first_set():
    first, [text] = checked(SETS[0]), re.findall(r"```rules\n(.*?)```", PAGE, re.S)
    rules = read_rules(Source(text), first.checker, first.descriptors, ("aa", "iy", "uh"))
    assert [(rule.length, rule.weight) for rule in rules] == [(0, 0.4), (2, 3.2), (2, 1), (2, 0.6)]
    assert_measurable(first.descriptors)
