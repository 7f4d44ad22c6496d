"""This machine's cores, as threads or as forked processes.

Threads take turns at Python's lock, and so gain little on many small array operations. A forked
process has a lock of its own, and shares all that was in memory without a copy.
"""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

from rulesys.errors import RulesysError
from rulesys.files import log
from rulesys.kernels import load_compiler

R = TypeVar("R")
_work: list[Callable[[int], Any]] = []
_foreign: list[object] = []


def is_shipped(code: object) -> bool:
    return str(getattr(code, "__module__", "")).startswith("rulesys.")


def will_call(code: object) -> None:
    """A user's own function or class may not survive a fork, so threads are used from then on."""
    if not is_shipped(code):
        _foreign[:] = [code]


def can_fork() -> bool:
    """Other systems' libraries do not allow it, and another thread might be holding a lock."""
    alone = threading.active_count() == 1 and not multiprocessing.current_process().daemon
    return sys.platform == "linux" and alone and not _foreign


@contextmanager
def threaded(work: Callable[[int], R], jobs: int) -> Iterator[Callable[[int], Future[R]]]:
    pool = ThreadPoolExecutor(jobs)
    try:
        yield lambda at: pool.submit(work, at)
        pool.shutdown()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


@contextmanager
def forked(work: Callable[[int], R], jobs: int) -> Iterator[Callable[[int], Future[R]]]:
    load_compiler()
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("fork"), _begin, (work,))
    others = set(multiprocessing.active_children())
    try:
        yield lambda at: pool.submit(_run, at)
    except BaseException as error:
        for process in set(multiprocessing.active_children()) - others:
            process.kill()
        if isinstance(error, BrokenExecutor):
            remedy = "The machine may have run out of memory. Try --jobs 1."
            raise RulesysError("one of the run's processes was killed", remedy=remedy) from None
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _begin(work: Callable[[int], Any]) -> None:
    """The parent alone answers Ctrl-C and writes to the screen, and no child outlives it."""
    _work[:] = [work]
    log.disabled = True
    # Collecting would write to every object, and so copy the pages that it shares.
    gc.freeze()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run(at: int) -> Any:
    return _work[0](at)
