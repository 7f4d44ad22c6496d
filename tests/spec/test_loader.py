from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rulesys.corpus.classes import classify
from rulesys.errors import RulesysError
from rulesys.spec.loader import load_spec
from rulesys.spec.shipped import shipped

SPEC = """\
data:
  root: corpus
  rate: 8 kHz
  fields: '(?P<speaker>..)'
  labels: {extension: TextGrid, tier: [phones, 2]}
  classes:
    fermé: [i, {base: u}]
    open: a ɑ
examples: {unit: frame, every: 8 ms, where: duration >= 50 ms}
descriptors:
  mine: |
    loud = energy()
  mfcc: {file: mfcc}
learners:
  rules: {type: charade, max_rules: 20}
  "{set}-{fit}":
    grid: {set: [mine, mfcc], fit: [ml, cl]}
    type: bayes
    use: ["{set}"]
    parameters: "{fit}"
    epsilon: 1e-5
evaluation:
  split: {by: speaker, folds: 3}
  subsets: {all: true}
"""


@pytest.fixture
def load(tmp_path):
    def saved_and_loaded(text, encoding="utf-8", **options):
        (tmp_path / "s.yaml").write_bytes(text.encode(encoding))
        return load_spec(tmp_path / "s.yaml", **options)

    return saved_and_loaded


def test_values_are_typed_by_their_keys(load, tmp_path):
    spec = load(SPEC)
    assert spec.data.root == str(tmp_path / "corpus")
    assert (spec.data.rate, spec.examples.every, spec.evaluation.split.folds) == (8000, 8, 3)
    assert spec.data.labels.tier == ("phones", "2")
    assert [e.name for e in spec.entries] == ["rules", "mine-ml", "mine-cl", "mfcc-ml", "mfcc-cl"]
    last = spec.entries[-1]
    assert last.shared.use == ("mfcc",)
    assert (last.settings["parameters"], last.settings["epsilon"]) == ("cl", 1e-5)


def test_labels_stay_text(load):
    labels = ["no", "on", "010", "01", "1", "1:30", "~", "NA", "null", "1e-5"]
    spec = load(f"data: {{root: ., classes: [{', '.join(labels)}]}}")
    assert spec.data.classes == {label: (label,) for label in labels}


def test_one_string_serves_as_a_list(load):
    assert list(load('data: {root: ., classes: "a: @ { # ?"}').data.classes) == ["a:", *"@{#?"]


@pytest.mark.parametrize(
    "labels", ["a:, i:", "a, @", "a, {", "a, #", "?, a", "a, ?", "a, &", "!, a", "a, *", "{, }"]
)
def test_sampa_that_trips_yaml_asks_for_quotes(load, labels):
    with pytest.raises(RulesysError, match=r"(?s)s\.yaml:3:.*Quote this label"):
        load(f"data:\n  root: .\n  classes: [{labels}]\nexamples:\n  unit: segment\n")


@pytest.mark.parametrize(
    ("change", "encoding"),
    [
        (("\n", "\r\n"), "utf-8-sig"),
        (("\n", "\r\n"), "utf-16"),
        (("é", "e\u0301"), "utf-8"),
        ((" ", "\u00a0"), "utf-8"),
    ],
)
def test_windows_and_french_specs(load, change, encoding):
    assert load(SPEC.replace(*change), encoding) == load(SPEC)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("  rate: 8 kHz", "  root: other", ':3:3: "root" is given twice'),
        ("rate:", "rat:", ':3:3: unknown key "data.rat".*Did you mean "rate"'),
        ("tier:", "tiers:", ':5:.*Did you mean "tier"'),
        ("max_rules", "maxrules", ':15:.*Did you mean "max_rules"'),
        ("evaluation", "evalution", ':22:1:.*Did you mean "evaluation"'),
        ("charade", "charades", ':15:.*Did you mean "charade"'),
        ("frame,", "frames,", ':9:.*Did you mean "frame"'),
        ("file: mfcc", "file: mfc", ':13:.*Did you mean "mfcc"'),
        ("8 kHz", "8 ms", ":3:3: data.rate is not valid"),
        ("a ɑ", "a i", 'the label "i" is in both'),
        ("..)'", "..'", ":4:11: bad pattern"),
        ("folds: 3", "folds: 3, first: 2", "only one of"),
        ("  rules:", "  ../rules:", "cannot be named"),
        ("  root", "\troot", ":2:1:.*tab"),
        ("corpus", "!!python/object/apply:os.getcwd []", "as a tag"),
        ("data:", "extends: s.yaml\ndata:", "extends itself"),
    ],
)
def test_faults_have_a_line_and_a_remedy(load, old, new, message):
    with pytest.raises(RulesysError, match="(?s)" + message):
        load(SPEC.replace(old, new))


def test_faults_in_several_sections_come_together(load):
    with pytest.raises(RulesysError, match="3 problems"):
        load(SPEC.replace("rate", "rat").replace("max_rules", "most").replace("folds", "fold"))


def test_limits(load):
    aliases = "".join(f"k{n}: &k{n} [{f'*k{n - 1}, ' * 9}]\n" for n in range(1, 12))
    axis = str(list(range(40)))
    for text in (
        "k0: &k0 [a]\n" + aliases,
        "a: &a [*a]",
        "#" * 1_000_001,
        f"learners: {{'{{a}}-{{b}}': {{type: bayes, grid: {{a: {axis}, b: {axis}}}}}}}",
    ):
        with pytest.raises(RulesysError, match="limit"):
            load(text)


def test_a_new_data_section_keeps_only_classes_and_rate(load, tmp_path):
    (tmp_path / "base.yaml").write_text(SPEC, encoding="utf-8")
    spec = load("extends: base.yaml\ndata: {root: other}\nlearners: {one: {type: bayes}}")
    assert (spec.data.rate, list(spec.data.classes)) == (8000, ["fermé", "open"])
    assert (spec.data.fields, spec.data.labels) == (None, None)
    assert ([e.name for e in spec.entries], list(spec.sets)) == (["one"], ["mine", "mfcc"])


def test_data_set_and_only(load, tmp_path):
    overrides = ["learners.*-cl.epsilon=0.5", "evaluation.split.test=30%"]
    spec = load(SPEC, data=tmp_path, overrides=overrides, only=["mine-*"])
    assert spec.data.root == str(tmp_path)
    assert [entry.settings["epsilon"] for entry in spec.entries] == [1e-5, 0.5]
    assert (spec.evaluation.split.folds, spec.evaluation.split.test.text) == (None, "30%")


@pytest.mark.parametrize("name", shipped("yaml"))
def test_shipped_specs_load(name, tmp_path):
    assert load_spec(name, tmp_path).entries


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("timit", "h# iy s z bcl t"),
        ("arpabet", "sp AA1 SH DH B T"),
        ("ipa", "sil ãː ʃ ʒ ɡ tʰ"),
        ("sampa", "<p:> 2: S Z b t_h"),
    ],
)
def test_shipped_class_maps(name, labels):
    expected = ["silence", "voiced", "unvoiced", "mixed", "closure", "release"]
    for size in (4, 6):
        classes = load_spec({"data": {"root": Path(), "classes": f"{name}-{size}"}}).data.classes
        assert list(classify(labels.split(), classes).values()) == expected[:size]


PIECES = [*"\n :[]{},'\"#&*!|-?\0", "", "[]", "{}", "{a: b}", "[[a]]", "inf", "-1", "x" * 300]


@settings(max_examples=200)
@given(st.lists(st.tuples(st.floats(0, 1), st.integers(0, 9), st.sampled_from(PIECES)), max_size=3))
def test_any_text_gives_a_spec_or_an_error(load, edits):
    text = SPEC
    for share, length, piece in edits:
        at = int(share * len(text))
        text = text[:at] + piece + text[at + length :]
    try:
        load(text)
    except RulesysError as error:
        assert error.remedy or "problems" in error.message


KEYS = [
    *(f"data.{key}" for key in ("root", "rate", "classes", "classes.a", "fields", "speakers")),
    *(f"data.labels{key}" for key in ("", ".table", ".tier")),
    *(f"examples.{key}" for key in ("every", "where")),
    *(f"learners.rules.{key}" for key in ("type", "use", "of", "file", "train_at", "options")),
    *(f"evaluation.{key}" for key in ("split", "split.test", "subsets", "subsets.a")),
    *("data", "descriptors", "descriptors.mfcc.file", "learners", "learners.rules"),
]
VALUES = ["", '""', "a", "rules", "inf", "1e999 Hz", "[]", "[[a]]", "{a: b}", "{a: }", '"\\0"']
VALUES += ["{match: [a]}", "{text: a}", "x" * 300, "~nobody/a", '"\\ud800"']


@settings(max_examples=400)
@given(st.lists(st.tuples(st.sampled_from(KEYS), st.sampled_from(VALUES)), max_size=2))
def test_any_value_under_any_key_gives_a_spec_or_an_error(load, pairs):
    try:
        load(SPEC, overrides=[f"{key}={value}" for key, value in pairs])
    except RulesysError as error:
        assert error.remedy or "problems" in error.message
