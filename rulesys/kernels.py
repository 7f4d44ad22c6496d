"""The decorator for loops that numba compiles."""

import functools
import os
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from rulesys.files import cache_folder, log

P = ParamSpec("P")
R = TypeVar("R")
_lock = threading.Lock()
# Reordering sums lets loops use vector instructions. NaN keeps its meaning: it marks missing.
_FAST_MATH = {"reassoc", "contract", "nsz", "arcp"}


def kernel(signature: str) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Compile a function for one signature at its first call, so that imports stay quick.

    A kernel calls only NumPy and its own inner functions: numba's disk cache does not notice
    changes elsewhere. One signature, because processes compiling different ones corrupt it.
    """

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        compiled: list[Callable[P, R]] = []

        @functools.wraps(function)
        def call(*args: P.args, **kwargs: P.kwargs) -> R:
            if not compiled:
                with _lock:
                    if not compiled:
                        compiled.append(_compile(function, signature))
            return compiled[0](*args, **kwargs)

        return call

    return decorate


@kernel("void()")
def load_compiler() -> None:
    """The first kernel that a process calls takes far longer to load than the others."""


def _compile(function: Callable[..., Any], signature: str) -> Any:
    numba = _numba()
    options = {"cache": True, "nogil": True, "fastmath": _FAST_MATH, "error_model": "numpy"}
    return numba.njit(signature, **options)(function)


@functools.cache
def _numba() -> Any:
    import numba
    from numba.core import event

    class Notice(event.Listener):  # type: ignore[misc]
        given = False

        def on_start(self, started: Any) -> None:
            if not self.given and started.data["dispatcher"].__module__.startswith("rulesys"):
                self.given = True
                log.info("Compiling numerical loops for this machine. Later runs skip this.")

        def on_end(self, ended: Any) -> None:
            pass

    event.register("numba:compile", Notice())
    if not numba.config.CACHE_DIR and not os.access(Path(__file__).parent, os.W_OK):
        numba.config.CACHE_DIR = os.environ["NUMBA_CACHE_DIR"] = str(cache_folder() / "kernels")
    return numba
