import numpy as np
import pytest
import soundfile

from rulesys.corpus import patterns
from rulesys.corpus.paths import fields_of_paths
from rulesys.errors import RulesysError

SLOW, LONG = "(a|aa)+b", "a" * 80 + "cb"


@pytest.mark.parametrize(
    ("data", "where", "setting"),
    [
        (f"fields: '{SLOW}'", "true", "data.fields"),
        (f"classes: {{x: {{match: '{SLOW}'}}, y: [i]}}", "true", "match in data.classes"),
        ("rate: 16 kHz", f'matches(label, "{SLOW}")', "in matches()"),
    ],
)
def test_a_slow_pattern_is_refused_by_name(cli, tmp_path, monkeypatch, data, where, setting):
    monkeypatch.setattr(patterns, "SECONDS", 0.05)
    soundfile.write(tmp_path / f"{LONG}.wav", np.zeros(16000), 16000)
    (tmp_path / f"{LONG}.txt").write_text(f"0\t0.5\t{LONG}\n0.5\t1\ti\n")
    (tmp_path / "s.yaml").write_text(f"data: {{root: ., {data}}}\nexamples: {{where: '{where}'}}")
    ran = cli("describe", "s.yaml", "--out", "out.csv")
    assert ran.status == 2
    assert f"({setting}) takes too long" in ran.err


def test_many_slow_matches_share_one_limit(monkeypatch):
    monkeypatch.setattr(patterns, "SECONDS", 0.5)
    monkeypatch.setattr(patterns, "SECONDS_A_TEXT", 0)
    name = "a" * 16 + "cb"
    assert fields_of_paths([name], SLOW) == [None]
    with pytest.raises(RulesysError, match="takes too long"):
        fields_of_paths([name] * 100_000, SLOW)


def test_nested_counts_are_refused_before_they_fill_the_memory():
    with pytest.raises(RulesysError, match="counts over 100,000 repeats"):
        fields_of_paths(["a"], "((a{100}){100}){100}")


def test_fields_of_paths_in_either_case():
    names = ["DR1/FAKS0.WAV", "dr1/Mbob0.wav", "notes.wav"]
    assert fields_of_paths(names, r"/(?P<speaker>[mf][a-z]{3}\d)") == [
        {"speaker": "faks0"},
        {"speaker": "Mbob0"},
        None,
    ]
