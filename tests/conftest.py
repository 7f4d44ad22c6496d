import os
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from rulesys.cli import main
from rulesys.corpus.synthetic import write_corpus

pytest_plugins = ["run_fixtures"]

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RULESYS_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def data():
    """The folder of real corpora."""
    if not os.environ.get("RULESYS_DATA"):
        pytest.skip("needs real corpora: set RULESYS_DATA to their folder")
    return Path(os.environ["RULESYS_DATA"])


@pytest.fixture(scope="session")
def speech(tmp_path_factory):
    """Six synthetic speakers, m01/m01-1.wav to f06/f06-2.wav, with TextGrids. Do not change it."""
    folder = tmp_path_factory.mktemp("speech")
    write_corpus(folder, speakers=6, utterances=2)
    return folder


class Ran(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs the command line in a temporary folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return Ran(stopped.value.code or 0, *capsys.readouterr())

    return run
