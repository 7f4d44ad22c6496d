"""Forked processes. Each test runs a script, as a test's own process may have threads."""

import json
import os
import signal
import subprocess
import sys
import textwrap

import psutil
import pytest
from saved_runs import table_rows, write_rows

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
START = """
import os, sys, time
from rulesys import RulesysError
from rulesys.workers import Workers
crew = Workers(2, forks=True)

def elsewhere():
    return os.getpid() not in crew.map(lambda *_: os.getpid(), None, range(4), "Asking")
"""


def script(text):
    return [sys.executable, "-c", START + textwrap.dedent(text)]


def printed(text, *arguments):
    done = subprocess.run(
        [*script(text), *map(str, arguments)], capture_output=True, text=True, timeout=280
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.split("\n")[:-1]


def test_each_stage_forks_unless_that_is_unsafe():
    assert printed("""
        import threading
        from rulesys.descriptors.registry import builtin
        from rulesys.language.graph import NUMBER

        print(elsewhere(), elsewhere())
        other = threading.Thread(target=(stop := threading.Event()).wait)
        other.start()
        print(elsewhere())
        stop.set()
        other.join()
        print(elsewhere())
        builtin(NUMBER, name="own")(lambda: 0)
        print(elsewhere())
    """) == ["True True", "False", "True", "False"]


def test_a_fault_or_a_death_in_a_process_is_a_message():
    assert printed("""
        def fail(how, item):
            if item == 3 and how == "die":
                os.kill(os.getpid(), 9)
            if item == 3:
                raise RulesysError("bad", "a.wav", "Mend it.")
            time.sleep(600 * (item > 3))

        for how in ("raise", "die"):
            try:
                list(crew.map(fail, how, range(9), "Failing"))
            except RulesysError as error:
                print(error.place, error.message)
        print(elsewhere())
    """) == ["a.wav bad", "None one of the run's processes was killed", "True"]


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGKILL])
def test_no_process_outlives_the_run(sent):
    waiting = script("""
        import signal
        signal.signal(signal.SIGINT, signal.default_int_handler)
        list(crew.map(lambda *_: (os.write(1, b"."), time.sleep(600)), None, range(2), "Waiting"))
    """)
    with subprocess.Popen(waiting, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as run:
        assert run.stdout.read(2) == b".."
        assert len(psutil.Process(run.pid).children()) == 2
        os.kill(run.pid, sent)
        # The pipe ends once the last process that holds it has gone.
        assert run.communicate(timeout=60)[0] == b""


def test_processes_give_the_results_of_one(speech, tmp_path):
    printed(
        """
        from rulesys import learn, workers
        workers._MANY_FILES = 1
        os.environ["RULESYS_CACHE_MB"] = "0"
        spec = {"extends": "vowels", "data": {"root": sys.argv[1], "classes": "vowels"}}
        for jobs in (1, 2):
            learn(spec, jobs=jobs).save(f"{sys.argv[2]}/{jobs}")
        """,
        speech,
        tmp_path,
    )
    for name in ("predictions.csv", "rules.json", "network.json"):
        assert (tmp_path / "1" / name).read_bytes() == (tmp_path / "2" / name).read_bytes()


def test_an_estimator_that_starts_processes_is_not_forked(tmp_path):
    learner = {"type": "sklearn", "name": "BaggingClassifier", "options": {"n_jobs": 2}}
    data = {"table": str(write_rows(tmp_path / "t.csv", table_rows())), "target": "kind"}
    spec = tmp_path / "spec.yaml"
    spec.write_text(json.dumps({"data": data, "learners": {"bagged": learner}}))
    run = "import rulesys; print(len(rulesys.learn(sys.argv[1], jobs=2).report.results))"
    assert printed(run, spec) == ["1"]
