import json
import re
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft202012Validator

from rulesys.corpus.settings import Data, Labels, Variants
from rulesys.learners import LEARNERS
from rulesys.spec.schema import spec_schema
from rulesys.spec.settings import Evaluation, Selection, SharedSettings, Split
from rulesys.spec.shipped import FOLDER, shipped
from rulesys.spec.validation import keys_at


def faults(text):
    return [
        e.message for e in Draft202012Validator(spec_schema()).iter_errors(yaml.safe_load(text))
    ]


def test_the_command_prints_a_valid_schema(cli):
    Draft202012Validator.check_schema(json.loads(cli("schema").out))


@pytest.mark.parametrize("name", shipped("yaml"))
def test_shipped_specs_are_accepted(name):
    assert faults((FOLDER / f"{name}.yaml").read_text(encoding="utf-8")) == []


@pytest.mark.parametrize(
    "text",
    [
        "data: {classes: {a: {base: a}, b: [1, {match: b.}], c: c d, e: }, missing: 0}",
        "data: {classes: [no, 1], labels: {tier: 2}, channel: 1}",
        "learners: {'r{n}': {type: charade, grid: {n: [1, 2]}, max_rules: '{n}'}}",
    ],
)
def test_other_spellings_are_accepted(text):
    assert faults(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "dta: {}",
        "data: {rot: a}",
        "data: {labels: {teir: a}}",
        "descriptors: {a: {fiel: mfcc}}",
        "examples: {unit: frames}",
        "learners: {a: {type: charade, maxrules: 3}}",
        "learners: {a: {type: charades}}",
        "evaluation: {split: {fold: 3}}",
    ],
)
def test_a_misspelt_key_or_word_is_rejected(text):
    assert faults(text)


def test_the_manual_names_every_key():
    manual = (Path(__file__).parents[2] / "docs/spec.md").read_text(encoding="utf-8")
    kinds = (
        Data,
        Labels,
        Variants,
        Selection,
        Evaluation,
        Split,
        SharedSettings,
        *LEARNERS.values(),
    )
    keys = {key for kind in kinds for key in keys_at(kind, ())}
    assert keys - set(re.findall(r"`(\w+)`", manual)) == set()
