import pickle

import pytest

from rulesys.errors import Place, RulesysError, for_each, raise_all


def test_nested_problems_are_counted_once_and_keep_their_remedies():
    def check(file):
        raise_all([RulesysError("bad", Place(file, line)) for line in (1, 2)], "Skip them.")

    with pytest.raises(RulesysError) as raised:
        for_each(check, "aba")
    shown = "4 problems\n\na:1: bad\n\na:2: bad\n\nb:1: bad\n\nb:2: bad\nSkip them."
    assert str(raised.value) == str(pickle.loads(pickle.dumps(raised.value))) == shown


def test_the_caret_follows_a_long_line():
    place = Place("a", 1, 301, "x" * 300 + "!" + "x" * 300, 300)
    _, text, caret = str(RulesysError("bad", place)).splitlines()
    assert text.index("!") == caret.index("^") < 80
