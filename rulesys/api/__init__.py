"""The Python API: thin wrappers around the functions that the commands call."""

from rulesys.api.coding import code
from rulesys.api.models import Model, load
from rulesys.api.runs import Run, describe, learn

__all__ = ["Model", "Run", "code", "describe", "learn", "load"]
