"""Classifiers that people can read, learned from labelled speech or a table.

The API is imported at first use, so that the command line starts without NumPy.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from rulesys.errors import RulesysError

__all__ = ["Model", "RulesysError", "Run", "code", "describe", "learn", "load"]

if TYPE_CHECKING:
    from rulesys.api import Model, Run, code, describe, learn, load
else:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module("rulesys.api"), name)

    def __dir__():
        return sorted({*globals(), *__all__})
