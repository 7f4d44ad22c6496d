import json
import os
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from descriptors.studio import RATE, audio_of, checked, noise, rows_of, tone
from distributed import Client

import rulesys
from rulesys import RulesysError, workers
from rulesys.corpus.segments import Recording
from rulesys.descriptors.measuring import measure
from rulesys.experiment import preselection
from rulesys.experiment.learning import learn
from rulesys.experiment.run_folder import save_run
from rulesys.spec.loader import load_spec
from rulesys.workers import Workers, open_workers

CUES = """
window 25 ms every 10 ms
centre = mean(moments().centre over 20%..80%)
low = relative(mean(band(0 Hz..600 Hz) over 20%..80%), to: speaker)
"""
SETTINGS = {"DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": "1", "OPENBLAS_NUM_THREADS": "2"}


def test_results_keep_their_order_and_progress_is_told():
    told, second_ended = [], threading.Event()

    def add(shared, item):
        if item == 0:
            assert second_ended.wait(30)
        second_ended.set()
        return shared + item

    crew = Workers(2, lambda *state: told.append(state))
    assert list(crew.map(add, 100, range(20), "Adding")) == list(range(100, 120))
    assert list(dict.fromkeys(told)) == [("Adding", done, 20) for done in range(21)]


def test_a_failure_stops_the_work_that_is_left():
    begun = []

    def fail(shared, item):
        begun.append(item)
        raise RulesysError(f"item {item}")

    with pytest.raises(RulesysError, match="item 0"):
        list(Workers(2).map(fail, None, range(1000)))
    assert len(begun) < 20


def test_no_jobs_is_refused(cli):
    ran = cli("learn", "demo", "--jobs", "0")
    assert ran.status == 2
    assert "--jobs 1 or more" in ran.err


class Cluster:
    """A `dask scheduler` and its `dask worker` processes, on loopback."""

    def __init__(self, folder):
        self.folder, self.processes = folder, []

    def start(self, *arguments):
        quiet = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [sys.executable, "-m", "dask", *arguments, *quiet]
        with (self.folder / "log").open("a") as log:
            process = subprocess.Popen(
                [*command, "--scheduler-file", "scheduler.json"],
                cwd=self.folder,
                stderr=log,
                env=os.environ | SETTINGS,
            )
        self.processes.append(process)

    def connect(self):
        self.start("scheduler", "--port", "0")
        self.client = Client(
            scheduler_file=self.folder / "scheduler.json", timeout=120, set_as_default=False
        )
        self.address = self.client.scheduler.address

    def have(self, count):
        for _ in range(count - len(self.client.nthreads())):
            self.start("worker", "--nthreads", "1", "--no-nanny")
        self.client.wait_for_workers(count, timeout=120)

    def kill(self, addresses):
        for pid in self.client.run(os.getpid, workers=addresses).values():
            (process,) = (each for each in self.processes if each.pid == pid)
            process.kill()
            process.wait()


@contextmanager
def running(folder):
    folder.mkdir()
    cluster = Cluster(folder)
    try:
        cluster.connect()
        with cluster.client:
            yield cluster
    finally:
        for process in cluster.processes:
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with running(tmp_path_factory.mktemp("cluster") / "elsewhere") as cluster:
        yield cluster


@pytest.fixture
def spec(speech, tmp_path, monkeypatch):
    """Its corpus is named by a relative path, and the workers run in another folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RULESYS_CACHE_MB", "0")
    written = {
        "data": {"root": os.path.relpath(speech), "classes": ["iy", "ih", "aa", "s"]},
        "descriptors": {"cues": CUES},
        "learners": {"rules": {"type": "charade"}, "network": {"type": "bayes"}},
        "evaluation": {"split": {"folds": 6}},
    }
    Path("spec.yaml").write_text(json.dumps(written))
    return "spec.yaml"


def saved(folder):
    """All that a run wrote, but the report with its times."""
    names = ("predictions.csv", "rules.json", "network.json")
    return [Path(folder, name).read_text() for name in names]


def test_a_cluster_gives_the_local_results(cluster, spec, speech, cli):
    cluster.have(2)
    for out, options in ("here", []), ("there", ["--scheduler", cluster.address]):
        assert cli("learn", spec, "--out", out, *options).status == 0
    assert saved("there") == saved("here")
    model = rulesys.load("here/rules.json")
    assert model.predict(speech, scheduler=cluster.address).labels == model.predict(speech).labels


def test_so_it_does_on_a_sample_of_a_large_corpus(cluster, spec, cli, monkeypatch):
    cluster.have(2)
    monkeypatch.setattr(preselection, "MOST_VALUES", 0)
    few = "--set", "learners.rules.select=1", "--set", "learners.network.select=2"
    for out, options in ("here", []), ("there", ["--scheduler", cluster.address]):
        assert cli("learn", spec, "--out", out, *few, *options).status == 0
    assert saved("there") == saved("here")


def test_so_it_does_on_the_pieces_of_a_long_recording(cluster):
    cluster.have(2)
    text = "tone = pitch() - median(pitch() over recording)\nF = formants(count: 1)"
    nodes = [each.node for each in checked(text).descriptors.values()]
    recordings = [Recording("", audio_of(np.tile(tone(200, 1) + noise(1) / 10, 250)), {})]
    rows = rows_of([(start, start + 100) for start in range(0, 249_000, 700)])
    with open_workers(scheduler=cluster.address) as there:
        found = measure(nodes, recordings, rows, RATE, there)
    np.testing.assert_equal(found, measure(nodes, recordings, rows, RATE, Workers()))


def test_tasks_that_share_a_large_value_are_still_spread(cluster):
    def process(shared, item):
        return os.getpid()

    cluster.have(2)
    with open_workers(scheduler=cluster.address) as crew:
        assert len(set(crew.map(process, bytes(30_000_000), range(4)))) == 2


def test_tasks_have_one_blas_thread_wherever_they_run(cluster):
    def threads(shared, item):
        import scipy.linalg  # noqa: F401
        from threadpoolctl import threadpool_info

        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    cluster.have(2)
    for address in None, cluster.address:
        with open_workers(2, address) as crew:
            assert list(crew.map(threads, None, [0, 1])) == [{1}, {1}]


def test_bad_input_on_a_worker_is_still_a_message(cluster, spec, cli):
    cluster.have(2)
    wrong = "learners.rules.premises=[center]"
    ran = cli("learn", spec, "--set", wrong, "--scheduler", cluster.address)
    assert ran.status == 2
    assert 'Did you mean "centre"?' in ran.err


@pytest.mark.parametrize("victim", [0, 1])
def test_a_killed_worker_changes_nothing(victim, cluster, spec):
    cluster.have(2)
    rulesys.learn(spec).save("here")

    def kill_midway(stage, done, total):
        if (stage, done) == ("Learning", 1):
            cluster.kill([sorted(cluster.client.nthreads())[victim]])

    with open_workers(scheduler=cluster.address, progress=kill_midway) as crew:
        save_run(learn(load_spec(spec), crew), Path("there"))
    assert len(cluster.client.nthreads()) == 1
    assert saved("there") == saved("here")


def test_a_task_that_kills_its_workers_stops_the_run(cluster):
    cluster.have(2)
    with (
        pytest.raises(RulesysError, match="workers died"),
        open_workers(scheduler=cluster.address) as crew,
    ):
        list(crew.map(lambda shared, item: os._exit(1), None, [0]))


def test_with_no_worker_left_the_run_stops(cluster, spec, cli, monkeypatch):
    cluster.have(1)
    monkeypatch.setattr(workers, "PATIENCE_SECONDS", 2)

    def kill_all(stage, done, total):
        if (stage, done) == ("Learning", 1):
            cluster.kill(list(cluster.client.nthreads()))

    with (
        pytest.raises(RulesysError, match="no workers left"),
        open_workers(scheduler=cluster.address, progress=kill_all) as crew,
    ):
        learn(load_spec(spec), crew)
    ran = cli("learn", spec, "--scheduler", cluster.address)
    assert ran.status == 2
    assert "no workers left" in ran.err
    assert not Path("runs").exists()


def test_a_scheduler_that_dies_stops_the_run(tmp_path):
    with running(tmp_path / "doomed") as doomed:
        doomed.client.close()
        with (
            pytest.raises(RulesysError, match="scheduler"),
            open_workers(scheduler=doomed.address) as crew,
        ):
            threading.Timer(0.5, doomed.processes[0].kill).start()
            list(crew.map(pow, 2, [1, 2]))


def test_an_address_without_a_scheduler_is_refused(cli, monkeypatch):
    monkeypatch.setattr(workers, "PATIENCE_SECONDS", 0.5)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        ran = cli("learn", "demo", "--scheduler", f"127.0.0.1:{deaf.getsockname()[1]}")
    assert ran.status == 2
    assert "cannot reach the scheduler" in ran.err
