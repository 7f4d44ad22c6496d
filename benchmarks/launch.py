"""Run a command, and print its wall time, output and peak memory as JSON.

A child's peak memory starts from its parent's, so the parent has to be a small process. Processes
that the command forks share its pages, so their proportional shares are added up each second.
"""

import json
import resource
import subprocess
import sys
import time
from contextlib import suppress

import psutil


def held_by(process: psutil.Process) -> int:
    with suppress(psutil.Error, AttributeError):
        return sum(each.memory_full_info().pss for each in (process, *process.children()))
    return 0


started, peak, answer = time.perf_counter(), 0, None
with subprocess.Popen(sys.argv[1:], stdout=subprocess.PIPE, text=True) as running:
    while answer is None:
        try:
            answer, _ = running.communicate(timeout=1)
        except subprocess.TimeoutExpired:
            peak = max(peak, held_by(psutil.Process(running.pid)))
seconds = time.perf_counter() - started
own = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
megabytes = round(max(peak, own * (1 if sys.platform == "darwin" else 1024)) / 1e6)
print(json.dumps({"seconds": seconds, "answer": answer, "megabytes": megabytes}))
sys.exit(running.returncode)
