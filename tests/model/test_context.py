"""The times and labels around a segment, as descriptors."""

import shutil

import numpy as np
import pytest
import soundfile

import rulesys
from rulesys import RulesysError
from rulesys.corpus.annotations import textgrid
from rulesys.corpus.annotations.tiers import Tier

RATE = 16000


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """Words of a 100 ms vowel, loud or soft, and a consonant. A long consonant is a t."""
    root, rng = tmp_path_factory.mktemp("context"), np.random.default_rng(0)
    for who in "abcd":
        phones, words, samples, time = [], [], [], 0.0
        for n in range(12):
            vowel, consonant, length = ("AA1", "t", 0.2) if n % 2 else ("IY0", "d", 0.1)
            phones += [(time, time + 0.1, vowel), (time + 0.1, time + 0.1 + length, consonant)]
            words.append((time, time + 0.1 + length, f"w{n % 3}"))
            samples += [
                rng.normal(0, 0.1, RATE // 10),
                rng.normal(0, 0.01, round(length * RATE)),
                np.zeros(RATE // 10),
            ]
            time = round(time + 0.2 + length, 6)
        (root / who).mkdir()
        soundfile.write(root / who / "x.wav", np.concatenate(samples), RATE)
        tiers = [Tier.of("Words", words), Tier.of("phones", phones)]
        (root / who / "x.TextGrid").write_text(textgrid.written(tiers, time))
    return root


def spec(corpus, text, **data):
    return {"data": {"root": corpus, "classes": ["t", "d"]} | data, "descriptors": {"own": text}}


def test_the_times_of_neighbours_and_tiers(corpus):
    text = """
        vowel = previous.end - previous.start
        before = mean(energy(window: 5 ms) over previous)
        after = mean(energy() over next)
        share = duration / word.duration
        rate = word.count / word.duration * 1 s
        into = start - word.start
    """
    found = rulesys.describe(spec(corpus, text))
    assert found["vowel"] == pytest.approx(100)
    assert found["before"] == pytest.approx(-24, abs=1.5), "noise of -20 dB under a taper"
    assert np.isnan(found["after"]).all(), "a pause is no neighbour"
    assert found["share"][:2] == pytest.approx([1 / 2, 2 / 3])
    assert found["rate"][:2] == pytest.approx([10, 20 / 3])
    assert found["into"] == pytest.approx(100)


def test_labels_are_descriptors_only_when_allowed(corpus):
    with pytest.raises(RulesysError, match=r"data\.context"):
        rulesys.describe(spec(corpus, "p = previous"))
    done = rulesys.learn(spec(corpus, "loud = energy()", context=["previous", "word"]))
    subset = done.report.subsets["all"]
    assert subset.baselines["context (previous, word)"].accuracy == 1
    assert "Guessing from context (previous, word) alone gives 100.0%." in subset.verdict
    assert "previous" in done.model("rules").export()


@pytest.mark.parametrize(
    ("target", "data", "text"),
    [
        ("label", {"context": ["label"]}, "x = 1"),
        ("stress", {"context": ["label"]}, "x = 1"),
        ("word", {"context": ["Words"]}, "x = 1"),
        ("word", {}, "x = words.duration"),
    ],
)
def test_the_target_stays_out_of_reach(corpus, target, data, text):
    with pytest.raises(RulesysError, match="give the class away"):
        rulesys.describe(spec(corpus, text, target=target, classes=None, **data))


def test_frames_have_no_context_but_carry_their_segments_number(corpus):
    frames = {"examples": {"unit": "frame", "every": "50 ms"}}
    with pytest.raises(RulesysError, match="no segment"):
        rulesys.describe(spec(corpus, "x = word.duration") | frames)
    found = rulesys.describe(spec(corpus, "x = energy()") | frames)
    assert found["segment"][:6].tolist() == [2, 2, 5, 5, 5, 5]


def test_a_label_tables_own_columns_keep_their_type(corpus, tmp_path):
    rows = "".join(
        f"{who}/x,0.{k},0.{k + 1},{'td'[k % 2]},{k}.5,s{k}\n" for who in "abcd" for k in range(4)
    )
    (tmp_path / "l.csv").write_text("file,start,end,label,frequency,style\n" + rows)
    data = {"labels": {"table": str(tmp_path / "l.csv")}, "context": ["frequency", "style"]}
    found = rulesys.describe(spec(corpus, "gap = next.start - end", **data))
    assert (found["frequency"][1], found["style"][1], found["gap"][1]) == (1.5, "s1", 0)


def test_predict_says_which_tiers_a_model_needs(corpus, tmp_path):
    model = rulesys.learn(spec(corpus, "x = word.duration"), only="rules").model("rules")
    assert "Besides its segments, this model reads: word." in model.predict(corpus / "a").notes
    shutil.copytree(corpus, tmp_path / "c")
    grid = textgrid.written([Tier.of("phones", [(0.1, 0.2, "d")])], 1)
    (tmp_path / "c/b/x.TextGrid").write_text(grid)
    for source in (tmp_path / "c", tmp_path / "c/b"):
        with pytest.raises(RulesysError, match=r'x\.wav: the model needs the tier "word"'):
            model.predict(source)
