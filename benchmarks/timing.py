"""Timing a function or a process, and setting two times side by side."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.runner import MissingPeerError, Row

RULESYS = (sys.executable, "-m", "rulesys")
REPEATS = 5
PATIENCE_SECONDS = 3.0


@dataclass(frozen=True)
class Timed:
    seconds: float
    answer: Any
    megabytes: int | None = None


def best(work: Callable[[], Any]) -> Timed:
    """The best of a few runs after one to warm up; fewer, if they are slow."""
    answer = work()
    times: list[float] = []
    while len(times) < REPEATS and sum(times) < PATIENCE_SECONDS:
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return Timed(min(times), answer)


def process(*command: object, environment: Mapping[str, str] | None = None) -> Timed:
    """One run's wall time, standard output and peak resident memory."""
    launch = [sys.executable, Path(__file__).with_name("launch.py"), *map(str, command)]
    variables = {**os.environ, **(environment or {})}
    done = subprocess.run(launch, capture_output=True, text=True, env=variables)
    if done.returncode:
        raise RuntimeError(f"{launch[2:]} ended with {done.returncode}:\n{done.stderr}")
    return Timed(**json.loads(done.stdout))


def peer_script(python: Path | None, option: str, name: str) -> tuple[Path, Path]:
    """The command for a script in peers/, which runs in that peer's own environment."""
    if python is None:
        raise MissingPeerError(f"give {option} PYTHON")
    return python, Path(__file__).parent / "peers" / name


def race(
    job: str, ours: Timed, peer: str, theirs: Timed, goal: float, check: tuple[Any, str]
) -> Row:
    """`check` is whether the answers agree, and how closely."""
    ratio = theirs.seconds / ours.seconds
    return {
        "job": job,
        "rulesys s": float(f"{ours.seconds:.3g}"),
        "peer": peer,
        "peer s": float(f"{theirs.seconds:.3g}"),
        "ratio": float(f"{ratio:.3g}"),
        "goal": goal,
        "met": ratio >= goal,
        "agree": bool(check[0]),
        "answers": check[1],
    }


def as_accurate(ours: float, theirs: float, slack: float) -> tuple[bool, str]:
    return ours >= theirs - slack, f"{ours:.2%} against {theirs:.2%}"
