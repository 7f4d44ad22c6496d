"""Values relative to a speaker."""

import numpy as np
import pytest
from descriptors.studio import checked

from rulesys.descriptors.builtins import BUILTINS
from rulesys.descriptors.measuring import measure
from rulesys.descriptors.normalisation import SpeakerNormalisation
from rulesys.errors import RulesysError
from rulesys.examples.columns import Column
from rulesys.examples.table import Rows
from rulesys.language.graph import NUMBER, Type
from rulesys.language.signatures import Scope
from rulesys.workers import Workers

NAN = np.nan
SCOPE = Scope(BUILTINS, {"x": NUMBER, "F1": Type("number", "Hz"), "F2": Type("number", "Hz")})


def normalised(text, speakers, labels=None, training=None, pool=None, scope=SCOPE, **columns):
    """[rows, descriptors]"""
    fields = {name: Column(np.array(values, np.float32)) for name, values in columns.items()}
    everyone = np.arange(len(speakers))
    rows = Rows(everyone, fields | {"speaker": Column.of_texts(list(map(str, speakers)))})
    nodes = [each.node for each in checked(text, scope).descriptors.values()]
    normalisation = SpeakerNormalisation.of(nodes, None)
    raw = measure(normalisation.inputs(nodes), (), rows, 0, Workers())
    models = normalisation.fit(raw, rows, training, None if labels is None else labels[training])
    values = normalisation.apply(nodes, raw, rows, everyone if pool is None else pool, models)
    return np.column_stack([values[node.key] for node in nodes])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("relative(x, method: centre)", [-2, 2, NAN, 0]),
        ("relative(x, method: lobanov)", [-1, 1, NAN, NAN]),
        ("relative(F1, method: centre)", [-12, 12, 0, 0]),
        ("2 * relative(x, method: centre) + x", [-3, 9, NAN, 7]),
        ("relative(x, method: centre) > 0", [0, 1, NAN, 0]),
    ],
)
def test_by_hand(text, expected):
    found = normalised(f"it = {text}", "aaab", x=[1, 5, NAN, 7], F1=[200, 800, 400, 500])
    np.testing.assert_allclose(found[:, 0], expected, atol=1e-5)


def test_only_the_pool_shows_a_speaker():
    text = "it = relative(x, method: centre)"
    found = normalised(text, "aaab", pool=np.array([0, 1]), x=[1, 5, 9, 7])
    np.testing.assert_equal(found[:, 0], [-2, 2, 6, NAN])


def test_a_table_has_no_recordings():
    with pytest.raises(RulesysError, match="these data have no recording"):
        normalised("it = relative(x, to: recording, method: centre)", "a", x=[1])


# Five vowels in semitones above 100 Hz; the last two are back vowels.
VOWELS = np.array([[18, 54], [27, 51], [35, 45], [28, 37], [19, 36]], float)


def with_a_newcomer(method, said):
    """How far from the vowels' own places the tokens fall of a speaker 3 semitones too high."""
    random = np.random.default_rng(0)
    labels = np.array([*np.tile(np.arange(5), 40), *said])
    speakers = np.array([*np.repeat(np.arange(40), 5), *[40] * len(said)])
    offsets = np.append(random.normal(0, 2, 40), 3)
    semitones = VOWELS[labels] + offsets[speakers, None] + random.normal(0, 0.3, (len(labels), 2))
    hertz = 100 * 2 ** (semitones / 12)
    text = f"a = relative(F1, method: {method})\nb = relative(F2, method: {method})"
    found = normalised(text, speakers, labels, np.arange(200), F1=hertz[:, 0], F2=hertz[:, 1])
    return np.abs(found - (VOWELS - VOWELS.mean(axis=0))[labels])[200:]


@pytest.mark.parametrize("said", [[0], [2], [3, 4], [0, 1, 2, 3, 4]])
def test_the_default_places_a_speaker_from_few_vowels(said):
    assert with_a_newcomer("offset", said).max() < 1


@pytest.mark.parametrize("said", [[0], [3, 4]])
def test_a_plain_mean_does_not(said):
    assert with_a_newcomer("centre", said).max() > 5


def many_values(size, said):
    """Two overlapping classes in many values, and a last speaker who says `said`."""
    random = np.random.default_rng(1)
    labels = np.array([*np.tile([0, 1], 300), *said])
    speakers = np.array([*np.repeat(np.arange(15), 40), *[15] * len(said)])
    truth = np.outer(labels - 0.5, np.full(size, 2 / np.sqrt(size)))
    truth += random.normal(size=truth.shape)
    values = truth + random.normal(0, 0.3, (16, size))[speakers]
    columns = {f"x{at}": column for at, column in enumerate(values.T)}
    text = "\n".join(f"r{name} = relative({name})" for name in columns)
    scope = Scope(BUILTINS, dict.fromkeys(columns, NUMBER))
    found = normalised(text, speakers, labels, np.arange(600), scope=scope, **columns)
    return found[600:], truth[600:]


@pytest.mark.parametrize("size", [20, 300])
def test_a_speaker_who_says_one_class_keeps_it(size):
    found, truth = many_values(size, [1] * 200)
    assert found.mean() > 0.5 * truth.mean()


@pytest.mark.parametrize("size", [20, 300])
def test_one_who_says_both_loses_the_offset(size):
    found, truth = many_values(size, [0, 1] * 100)
    assert (found - truth).std() < 0.12
