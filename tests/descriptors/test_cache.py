import logging
import os
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest
import soundfile
from descriptors.studio import RATE, measured, rows_of, tone

from rulesys.corpus.audio import inspect
from rulesys.descriptors import cache as caching
from rulesys.descriptors import tasks
from rulesys.descriptors.cache import Cache
from rulesys.descriptors.registry import BUILTINS, builtin
from rulesys.errors import RulesysError
from rulesys.examples.arrays import Series
from rulesys.language.graph import NUMBER
from rulesys.language.signatures import Takes

POWER = "a = power(signal(taper: none))"


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("RULESYS_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("RULESYS_CACHE_MB", raising=False)


@pytest.fixture
def wav(tmp_path):
    return record(tmp_path / "a.wav", 0.5)


@pytest.fixture
def computed(monkeypatch):
    """The outermost function of each descriptor that was measured, and not read from the cache."""
    seen, batches = [], tasks.batches

    def watched(nodes, task, reader):
        seen.extend(nodes[at].op for at in task.wanted)
        return batches(nodes, task, reader)

    monkeypatch.setattr(tasks, "batches", watched)
    return seen


def record(path, amplitude):
    soundfile.write(path, tone(1000, amplitude=amplitude), RATE, "FLOAT")
    return path


def run(text, path, segment=(100, 400)):
    values = measured(text, [inspect(path)], rows_of([segment]), cache=Cache())
    return {name: float(column[0]) for name, column in values.items()}


def test_editing_one_descriptor_measures_only_that(wav, computed):
    first = run("a = energy()\nb = crossings()", wav)
    again = run("# edited\nrenamed = energy() by mdl\nb = crossings(window: 50 ms)", wav)
    assert computed == ["energy", "crossings", "crossings"]
    assert again["renamed"] == first["a"]


def test_changed_audio_of_the_same_size_and_date_is_measured_again(wav):
    assert run(POWER, wav)["a"] == pytest.approx(0.125)
    before = wav.stat()
    record(wav, 0.2)
    os.utime(wav, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert run(POWER, wav)["a"] == pytest.approx(0.02)


def test_audio_that_changes_during_a_run_is_not_kept(wav, monkeypatch):
    original, batches = wav.read_bytes(), tasks.batches
    with monkeypatch.context() as patch:
        patch.setattr(tasks, "batches", lambda *given: record(wav, 0.2) and batches(*given))
        run(POWER, wav)
    wav.write_bytes(original)
    assert run(POWER, wav)["a"] == pytest.approx(0.125)


def test_other_bounds_times_or_code_are_measured_again(wav, computed, monkeypatch):
    text = "a = mean(energy() over segment)"
    for segment in [(100, 400), (100, 400), (200, 300), (200, 400)]:
        run(text, wav, segment)
    monkeypatch.setattr(caching, "_code_version", lambda: b"next")
    run(text, wav)
    assert len(computed) == 4


def test_a_users_function_is_never_kept(wav, monkeypatch):
    monkeypatch.setitem(BUILTINS, "mine", None)
    for factor in (1, 2):
        builtin(NUMBER, name="mine", of=Takes())(lambda of, factor=factor: factor * of)
        found = run("a = mine(power(signal(taper: none)))", wav)
        assert found["a"] == pytest.approx(0.125 * factor)


def test_spans_are_kept_whole():
    span = Series(np.ones((3, 2), np.float32), np.array([0, 1, 3]), np.array([0.0, 5, 10]))
    Cache().write({"span": span})
    np.testing.assert_equal(vars(Cache().read([None, "span"])[1]), vars(span))


@pytest.mark.parametrize("size", [1, 520, 30_000, 400_000])
def test_the_file_stays_within_its_limit(size, monkeypatch):
    monkeypatch.setenv("RULESYS_CACHE_MB", "1")
    count = max(1, 600_000 // (4 * size + 300))
    for turn in range(3):
        cache = Cache()
        cache.write({f"{turn}-{k:064}": np.zeros(size, np.float32) for k in range(count)})
        assert cache and cache.path.stat().st_size <= 10**6


def test_what_was_used_longest_ago_goes_first(monkeypatch):
    monkeypatch.setenv("RULESYS_CACHE_MB", "1")
    third = np.zeros(300_000, np.uint8)
    for name in "abc":
        Cache().write({name: third})
    Cache().read(["a"])
    Cache().write({"d": third})
    assert list(Cache().read("abcd")) == [0, 2, 3]


def test_a_run_larger_than_the_cache_keeps_its_first_part(monkeypatch):
    monkeypatch.setenv("RULESYS_CACHE_MB", "1")
    cache = Cache()
    for name in "abcde":
        cache.write({name: np.zeros(300_000, np.uint8)})
    assert list(Cache().read("abcde")) == [0, 1, 2]


def test_the_limit_turns_it_off_or_is_refused(wav, computed, monkeypatch):
    monkeypatch.setenv("RULESYS_CACHE_MB", "0")
    assert run(POWER, wav) == run(POWER, wav)
    assert len(computed) == 2 and not Cache().path.exists()
    monkeypatch.setenv("RULESYS_CACHE_MB", "2 GB")
    with pytest.raises(RulesysError, match="Give megabytes"):
        Cache()


def test_a_damaged_file_is_set_aside_with_a_note(wav, caplog):
    Cache().path.write_bytes(b"not a database" * 99)
    with caplog.at_level(logging.INFO, "rulesys"):
        assert run(POWER, wav)["a"] == pytest.approx(0.125)
    assert "It is safe to delete" in caplog.text


def test_concurrent_runs():
    def work(worker):
        cache = Cache()
        for k in range(8):
            cache.write({f"shared {k}": np.full(9, k), f"{worker} {k}": np.full(9, worker)})
            found = cache.read([f"shared {k}", f"{worker} {k}"])
            assert (found[0] == k).all() and (found[1] == worker).all()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))


KILLED_WHILE_WRITING = """
import os, numpy
from rulesys.descriptors.cache import Cache
Cache._trim = lambda *_: os._exit(9)
Cache().write({"half": numpy.zeros(2_000_000)})
"""


def test_a_kill_in_the_middle_of_a_write_loses_only_that_write():
    cache = Cache()
    cache.write({"whole": np.arange(3)})
    assert subprocess.run([sys.executable, "-c", KILLED_WHILE_WRITING]).returncode == 9
    assert cache.path.stat().st_size > 10**6
    np.testing.assert_equal(Cache().read(["whole", "half"]), {0: np.arange(3)})
    with closing(sqlite3.connect(cache.path)) as database:
        assert database.execute("PRAGMA integrity_check").fetchone() == ("ok",)
