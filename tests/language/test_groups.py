"""Groups, names made in loops, meanings, and writing part of a set out again."""

from dataclasses import replace

import pytest
from descriptors.studio import SCOPE, checked, shipped

from rulesys.errors import RulesysError
from rulesys.language.definitions import excerpt
from rulesys.language.graph import LENGTH
from rulesys.spec.shipped import shipped as names_of

CROSSED = """
let tracks {
  F2 = formants()[2]   # the second formant
  let quiet = -60 dB
  window 10 ms
  loud = max(energy(), quiet)   # the level
}
cues {
  for x in tracks {
    {x}_onset = mean(x over 0%..20%)   # {x} at first
    {x}_rise = (x at 90%
                - {x}_onset)           # how far {x} rises
  }
}
for x in cues { {x}_rel = relative(x) }
"""
TANGLED = """
let F = formants(count: 2)
let early = [10, 30]
for t in early {
  let T = t * 1%
  for k in 1..2 { F{k}_at{t} = (F[k] + 1 Hz) at T  by quantiles(k + 1) }   # no statement's
}
for d in [1 + 1, 5] { scaled[d] = (duration - 1 ms) * d }
c = mfcc(count: 3) by mdl   # a cepstral coefficient
b[k in 1..2] = band(mel_band(k))   # band {k}
`odd name` = c[2] + F1_at10 / 1 Hz   # 12
"""
AROUND = replace(
    SCOPE, fields=SCOPE.fields | dict.fromkeys(["previous.duration", "next.duration"], LENGTH)
)


def meanings(text):
    return {name: each.meaning for name, each in checked(text, AROUND).descriptors.items()}


def test_tracks_cross_with_readings_and_their_meanings_compose():
    assert meanings(CROSSED) == {
        "F2_onset": "the second formant at first",
        "F2_rise": "how far the second formant rises",
        "loud_onset": "the level at first",
        "loud_rise": "how far the level rises",
        "F2_onset_rel": "the second formant at first, in semitones from the speaker's middle",
        "F2_rise_rel": "how far the second formant rises, in semitones from the speaker's middle",
        "loud_onset_rel": "the level at first, in dB from the speaker's middle",
        "loud_rise_rel": "how far the level rises, in dB from the speaker's middle",
    }
    plain = checked("it = mean(max(energy(window: 10 ms), -60 dB) over 0%..20%)").descriptors
    assert checked(CROSSED).descriptors["loud_onset"].node.key == plain["it"].node.key


def test_meanings_of_vectors_and_families():
    found = meanings(TANGLED)
    assert (found["c[2]"], found["b[2]"]) == ("a cepstral coefficient, number 2", "band 2")
    assert found["odd name"] == found["F1_at10"] == ""


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{x}_mean = duration", "{x} cannot fill a name"),
        ("for x in [2 ms] { a{x} = duration }", "{x} cannot fill a name"),
        ("let g { a = duration }\nb = g", "a descriptor cannot be a list"),
        ("let g { a = duration }\nfor x in g { {x} = x }", '"a" is defined twice'),
    ],
)
def test_faults(text, message):
    with pytest.raises(RulesysError, match=message):
        checked(text)


def test_a_faulty_track_is_reported_once():
    with pytest.raises(RulesysError) as caught:
        checked(CROSSED.replace("formants()[2]", "formant()[2]"))
    assert str(caught.value).count("unknown") == 1


def test_braces_in_backticks_are_text():
    assert list(meanings("for x in [1] { `{x}` = duration }")) == ["{x}"]


@pytest.mark.parametrize("name", names_of("desc"))
def test_every_shipped_descriptor_has_a_meaning(name):
    found = meanings(shipped(f"{name}.desc"))
    assert [each for each, words in found.items() if not words or "{" in words] == []


@pytest.mark.parametrize("name", ["CROSSED", "TANGLED", *names_of("desc")])
def test_an_excerpt_defines_the_same_descriptors(name):
    whole = checked(globals().get(name) or shipped(f"{name}.desc"), AROUND)
    names = list(whole.descriptors)
    for kept in (names[:: 1 + len(names) // 40], names[-1:], names[1::3][:20]):
        text = excerpt({n: (whole.definitions[n], whole.descriptors[n].meaning) for n in kept})
        again = checked(text, AROUND).descriptors
        assert {n: (d.node.key, d.by, d.meaning) for n, d in again.items()} == {
            n: (d.node.key, d.by, d.meaning) for n, d in whole.descriptors.items() if n in kept
        }
