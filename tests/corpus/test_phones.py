import pytest

from rulesys.corpus import phones
from rulesys.corpus.classes import classify
from rulesys.corpus.settings import Variants


@pytest.mark.parametrize(
    ("alphabet", "vowels", "others"),
    [
        ("arpabet", "AA1 IY0 ER2 OW1", "Y W S SH NG sil sp"),
        ("arpabet", "AA1_B IY0_E", "Y_I S_B"),
        ("timit", "iy ax-h axr ux", "y h# tcl epi el"),
        ("ipa", "aː ã y ə aɪ ˈɛ a˥˩ øː", "j ʃ tʰ ŋ i̯"),
        ("sampa", "a: @ { 2: 9 aI E O~ y", "S j N tS <p:> ?"),
    ],
)
def test_vowels_in_each_alphabet(alphabet, vowels, others):
    labels = vowels.split() + others.split()
    assert phones.alphabet(labels) == alphabet
    assert phones.vowels(labels) == set(vowels.split())


def test_stress_and_digits():
    labels = ["AA1", "AH0_B", "ˌa", "9", "a:6"]
    assert list(map(phones.stress, labels)) == ["1", "0", "2", None, None]
    assert list(map(phones.without_digits, labels[:4])) == ["AA", "AH_B", "ˌa", "9"]


def test_a_class_by_label_pattern_or_base_symbol():
    classes = {
        "a": (Variants(base=("a",)),),
        "AA": (Variants(match=r"AA\d"),),
        "nasal": ("ã",),
        "pause": ("",),
    }
    assert classify(["aː", "ã", "AA1", "AA", "", "ai"], classes) == {
        "aː": "a",
        "ã": "nasal",
        "AA1": "AA",
        "": "pause",
    }
