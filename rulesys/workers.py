"""Running one function over many items: on this machine's cores, or on a Dask cluster."""

import os
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from itertools import cycle
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from rulesys.errors import RulesysError
from rulesys.pools import can_fork, forked, threaded

S = TypeVar("S")
T = TypeVar("T")
R = TypeVar("R")
Progress = Callable[[str, int, int], None]
"""Told the name of a stage, the items done and the items in all."""

PATIENCE_SECONDS = 10.0
_TICK_SECONDS = 0.25
# Fewer files are read sooner than processes start. Larger batches hold more of them in memory.
_MANY_FILES, _BATCHES, _LARGEST_BATCH = 500, 20, 250


@dataclass(frozen=True)
class Workers:
    """With `forks`, a stage runs in copies of this process where that is safe; else on threads."""

    jobs: int = 1
    progress: Progress | None = None
    client: Any = None
    forks: bool = False

    def map(
        self, function: Callable[[S, T], R], shared: S, items: Sequence[T], stage: str = ""
    ) -> Iterator[R]:
        """Yield `function(shared, item)` in the items' order, holding few results at a time.

        Work that has a `stage` is long enough to be shown, and to be worth a process.
        """
        _keep_freed_memory()
        results: Iterator[R] = (function(shared, item) for item in items)
        if self.client:
            results = self._on_cluster(function, shared, items)
        elif self.jobs > 1 < len(items):
            results = self._on_cores(lambda at: function(shared, items[at]), len(items), stage)
        self._tell(stage, 0, len(items))
        for done, result in enumerate(results, 1):
            self._tell(stage, done, len(items))
            yield result

    def in_batches(
        self, function: Callable[[Sequence[T]], R], items: Sequence[T], stage: str
    ) -> Iterator[R]:
        """For plain Python on many local files, which neither threads nor a cluster would speed."""
        size = max(1, min(_LARGEST_BATCH, len(items) // _BATCHES))
        batches = [items[at : at + size] for at in range(0, len(items), size)]
        worth_it = len(items) >= _MANY_FILES and self.forks and can_fork()
        local = Workers(self.jobs if worth_it else 1, self.progress, forks=True)
        return local.map(lambda _, batch: function(batch), None, batches, stage)

    def _tell(self, stage: str, done: int, total: int) -> None:
        if self.progress and stage and total:
            self.progress(stage, done, total)

    def _on_cores(self, work: Callable[[int], R], count: int, stage: str) -> Iterator[R]:
        jobs = min(self.jobs, count)
        pending: deque[Future[R]] = deque()
        with (forked if self.forks and stage and can_fork() else threaded)(work, jobs) as submit:
            for done in range(count):
                ahead = range(done + len(pending), min(count, done + 4 * jobs))
                pending.extend(map(submit, ahead))
                while not wait([pending[0]], _TICK_SECONDS).done:
                    self._tell(stage, done, count)
                yield pending.popleft().result()

    def _on_cluster(
        self, function: Callable[[S, T], R], shared: S, items: Sequence[T]
    ) -> Iterator[R]:
        from distributed import CancelledError, KilledWorker
        from distributed.comm import CommClosedError

        try:
            pending = self._submit(function, shared, items)
            while pending:
                yield self._result(pending.popleft())
        except KilledWorker:
            remedy = "They may have run out of memory: see their logs, and raise --memory-limit."
            raise RulesysError("several workers died on the same task", remedy=remedy) from None
        except (CancelledError, CommClosedError):
            remedy = "See the log of `dask scheduler`, and run again."
            raise RulesysError(
                "the scheduler stopped, or cancelled the work", remedy=remedy
            ) from None

    def _submit(self, function: Callable[[S, T], R], shared: S, items: Sequence[T]) -> deque[Any]:
        # Left to itself, Dask would keep every task on the one worker that has the shared value.
        preferred = [{"workers": w, "allow_other_workers": True} for w in self._thread_owners()]
        placements = cycle(preferred or [{}])
        # As a task's result the shared value is made again when its worker dies; scattered data
        # would be lost with the worker. Dask warns against large tasks all the same.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            sent = self.client.submit(_Payload(shared), pure=False)
            return deque(
                self.client.submit(_Payload(item, function), sent, pure=False, **next(placements))
                for item in items
            )

    def _thread_owners(self) -> list[str]:
        """A worker's address for each of its threads: every worker's first, then every second."""
        threads = self.client.nthreads()
        threads_by_rank = sorted(
            (at, worker) for worker, count in threads.items() for at in range(count)
        )
        return [worker for _, worker in threads_by_rank]

    def _result(self, future: Any) -> Any:
        last_seen = time.monotonic()
        while time.monotonic() - last_seen < PATIENCE_SECONDS:
            try:
                return future.result(timeout=1)
            except TimeoutError:
                if self.client.nthreads():
                    last_seen = time.monotonic()
        raise RulesysError(
            "the cluster has no workers left",
            self.client.scheduler.address,
            "Start a worker with `dask worker ADDRESS`, or run without --scheduler.",
        )


# Dask names a task by its repr, which would spell out the whole value.
@dataclass(frozen=True, eq=False, repr=False)
class _Payload:
    """A value in a form that Dask sends whole, without searching it for tasks."""

    value: Any
    function: Callable[[Any, Any], Any] | None = None

    def __call__(self, shared: Any = None) -> Any:
        if self.function is None:
            return self.value
        # The limit is left in place: the worker's other threads may be in the middle of a task.
        _one_blas_thread()
        _keep_freed_memory()
        return self.function(shared, self.value)


def _keep_freed_memory() -> None:
    """Once it has freed a block this large, glibc keeps smaller ones for reuse.

    Handing each back to the system, only to fault it in again, takes a fifth of simple work's time.
    """
    np.empty(12_000_000, np.uint8)


def _one_blas_thread() -> Any:
    """BLAS rounds differently on several threads, and they would compete with ours.

    SciPy has its own copy, which can be limited only once it is loaded.
    """
    import_module("scipy.linalg")
    return threadpool_limits(1)


@contextmanager
def open_workers(
    jobs: int | None = None, scheduler: str | None = None, progress: Progress | None = None
) -> Iterator[Workers]:
    """Workers for one run: all cores unless `jobs` says otherwise, each with one BLAS thread."""
    if jobs is not None and jobs < 1:
        raise RulesysError(f"cannot run {jobs} jobs", remedy="Give --jobs 1 or more.")
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    client = _connect(scheduler) if scheduler else None
    try:
        with _one_blas_thread():
            yield Workers(jobs or cores or 1, progress, client, forks=True)
    finally:
        if client:
            client.close()


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        remedy = 'Install rulesys with its dask extra: pip install ".[dask]"'
        raise RulesysError("--scheduler needs Dask", remedy=remedy) from None
    try:
        return Client(address, timeout=PATIENCE_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        remedy = "Give the address that `dask scheduler` printed."
        raise RulesysError(f"cannot reach the scheduler: {error}", address, remedy) from None
