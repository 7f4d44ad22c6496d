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


@pytest.mark.parametrize(
    ("vowels", "others"),
    [
        ("A/ O/ U~/ a~ e i", "R S p # +"),
        ("@\\ 3` I\\ a", "r\\ s` t"),
        ("iy aa aan ihn", "s n en tq IVER {B_TRANS} <EXCLUDE-name>"),
    ],
)
def test_vowels_as_sppas_xsampa_and_buckeye_write_them(vowels, others):
    assert phones.vowels(vowels.split() + others.split()) == set(vowels.split())


@pytest.mark.parametrize(
    ("said", "marks"),
    [
        ("iy aa s t ih n", "SIL IVER VOCNOISE LAUGH {B_TRANS} <EXCLUDE-name>"),
        ("AA1_B T_E", "SIL SPN_S {NS} [noise] <unk> +BREATH+"),
        ("KIT DRESS TRAP LOT", "sil"),
        ("speech music noise", "<p:>"),
        ("[i] [a] { }", "[sil] *"),
    ],
)
def test_marks_for_what_is_not_speech(said, marks):
    assert phones.spoken(["", *said.split(), *marks.split()]) == set(said.split())


def test_a_class_may_spell_its_label_with_a_trigraph():
    assert classify(["ɛ", "a"], {"front": (r"\ef",)}) == {"ɛ": "front"}


def test_the_first_pattern_that_fits_wins():
    classes = {"long": (Variants(match=".:"),), "any": (Variants(match=".*"),)}
    assert classify(["a:", "a"], classes) == {"a:": "long", "a": "any"}
