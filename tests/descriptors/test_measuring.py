"""Values do not depend on how the work is divided."""

import numpy as np
import pytest
import soundfile
from descriptors.studio import RATE, audio_of, checked, measured, noise, rows_of, tone

from rulesys.corpus.audio import inspect
from rulesys.corpus.segments import Recording
from rulesys.descriptors import buffer, tasks
from rulesys.descriptors.cache import Cache
from rulesys.descriptors.measuring import measure
from rulesys.descriptors.tasks import Sparing
from rulesys.workers import Workers

TEXT = """
    level = energy() - percentile(energy() over recording, 95%)
    rise = energy(window: 100 ms) - energy() at -700 ms
    centre = mean(moments().centre over segment)
    peak = peaks()[1].freq at 20%
    detail = power(dwt().d2) / power()
    c = mfcc(count: 2)
"""


def sound(length, seed, rate=RATE):
    swell = 1 + tone(1.3, length, 0.8, rate)
    return swell * (noise(length, seed, rate) / 5 + tone(400 + 90 * seed, length, 0.2, rate))


def segments(length):
    return [(start, min(start + 130, 1000 * length)) for start in np.arange(0, 1000 * length, 97.3)]


def assert_same(found, expected):
    """To within the rounding of single precision, which differs with the shape of a product."""
    for name, values in expected.items():
        np.testing.assert_allclose(found[name], values, rtol=1e-4, atol=1e-3, err_msg=name)


@pytest.mark.parametrize("rate", [RATE, 44_100, 11_025])
@pytest.mark.parametrize("length", [5.004, 4.6])
def test_a_recording_of_several_pieces_measures_as_in_one_piece(
    rate, length, tmp_path, monkeypatch
):
    soundfile.write(tmp_path / "long.wav", sound(length, 0, rate), rate)
    audios, rows = [inspect(tmp_path / "long.wav")], rows_of(segments(length))
    whole = measured(TEXT, audios, rows)
    monkeypatch.setattr(tasks, "TASK_SECONDS", 1)
    assert_same(measured(TEXT, audios, rows), whole)


LENGTHS = [0.8, 0.01, 2.5, 0.3, 0.4]
AUDIOS = [audio_of(sound(length, seed)) for seed, length in enumerate(LENGTHS)]
ROWS = rows_of(
    [each for length in LENGTHS for each in segments(length)],
    [at for at, length in enumerate(LENGTHS) for _ in segments(length)],
)


def test_recordings_measure_together_as_they_do_alone():
    alone = [
        measured(TEXT, [a], rows_of(segments(n))) for a, n in zip(AUDIOS, LENGTHS, strict=True)
    ]
    joined = {name: np.concatenate([each[name] for each in alone]) for name in alone[0]}
    assert_same(measured(TEXT, AUDIOS, ROWS), joined)


def test_batches_and_other_descriptors_change_nothing(monkeypatch):
    expected = measured(TEXT, AUDIOS, ROWS)
    for line in TEXT.strip().splitlines():
        assert_same(expected, measured(line, AUDIOS, ROWS))
    monkeypatch.setattr(tasks, "BATCH_ROWS", 12)
    monkeypatch.setattr(buffer, "BLOCK_SAMPLES", 1)
    assert_same(measured(TEXT, AUDIOS, ROWS), expected)


def test_jobs_change_no_bit(monkeypatch):
    monkeypatch.setattr(tasks, "TASK_SECONDS", 1)
    np.testing.assert_equal(measured(TEXT, AUDIOS, ROWS, jobs=3), measured(TEXT, AUDIOS, ROWS))


def test_spared_rows_are_missing_and_the_rest_are_the_same(tmp_path):
    text = "a = mean(energy() over segment)\nb = max(pitch() over segment)"
    nodes = [each.node for each in checked(text).descriptors.values()]
    recordings = [Recording("a", audio_of(tone(200, 1) + noise(1) / 10), {})]
    rows, cache = rows_of([(start, start + 100) for start in range(100, 800, 100)]), Cache()
    whole = measure(nodes, recordings, rows, RATE, Workers())
    for marked in (np.arange(7) % 2 == 0, np.arange(7) > 4, np.arange(7) > 9):
        sparing = Sparing(frozenset([nodes[1].key]), marked)
        found = measure(nodes, recordings, rows, RATE, Workers(), cache, sparing)
        np.testing.assert_array_equal(found[nodes[0].key], whole[nodes[0].key])
        np.testing.assert_allclose(
            found[nodes[1].key], np.where(marked, whole[nodes[1].key], np.nan)
        )


def test_what_is_found_over_a_long_recording_may_build_on_itself(monkeypatch):
    text = """
        let loud = max(energy() over recording)
        share = mean((energy() > loud - 3 dB) over recording)
        tone = median(only(pitch(), when: energy() > loud - 6 dB) over recording)
        peak = time_of_max(energy() over recording)
    """
    audios, rows = [audio_of(sound(4.0, 0))], rows_of(segments(4.0))
    whole = measured(text, audios, rows)
    assert 0.1 < whole["share"][0] < 0.9
    monkeypatch.setattr(tasks, "TASK_SECONDS", 1)
    assert_same(measured(text, audios, rows, jobs=2), whole)


def test_the_pieces_of_a_long_recording_are_tasks_that_may_overlap(monkeypatch):
    monkeypatch.setattr(tasks, "TASK_SECONDS", 1)
    rows = rows_of([(time, time) for time in range(0, 3000, 250)])
    shares = tasks.tasks_for([], [Recording("", audio_of(noise(3)), {})], rows, RATE, overlap=300)
    assert [(task.rows.start, task.rows.stop) for task in shares] == [(0, 5), (3, 9), (7, 12)]
    assert np.concatenate([task.times[task.own] for task in shares]).tolist() == rows.time.tolist()
