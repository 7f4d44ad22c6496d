"""What the checker is told about a built-in function, and about the data."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from rulesys.language.graph import Type


@dataclass(frozen=True)
class Takes:
    """A parameter measured for each row. `kinds` are separated by spaces.

    `default` is source text, or writes it from the call's options.
    The kind "series" accepts `x over ...`. With `many`, it takes every positional argument.
    """

    kinds: str = "number"
    unit: str | None = None
    default: str | Callable[[dict[str, Any]], str] | None = None
    many: bool = False


@dataclass(frozen=True)
class Option:
    """A parameter fixed in the text: a number, whole number, text, truth value or range.

    One in Hz that has a default may also come from fields, such as those of the speakers table.
    """

    kind: str = "number"
    unit: str | None = ""
    default: str | None = None
    within: tuple[float, float] | None = None
    choices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Builtin:
    """A function of the language. `function` gets arrays with one row each, and the options.

    `returns` is a type, or computes one from the arguments' types and the options, by name.
    `context` lists what else the function is handed by name: "rate" (Hz), "window" (samples),
    or its first argument's "unit" or "symbols" (whose values are positions among them).
    `window` (ms) is used in place of the set's, unless this call or one around it gives its own.
    `revision` counts the changes to its values, and is saved with each model.
    `reach` (ms) makes it a contour, whose value at a moment depends on the recording that far away.
    A `pooled` one gives for several arrays the mean of what it gives for each, by their sizes.
    """

    name: str
    function: Callable[..., Any]
    parameters: Mapping[str, Takes | Option]
    returns: Type | Callable[[dict[str, Any]], Type]
    context: tuple[str, ...] = ()
    window: float | None = None
    revision: int = 1
    reach: float | None = None
    pooled: bool = False


@dataclass(frozen=True)
class Scope:
    """The names that an expression may use. `barred` gives the reason for those it may not.

    `rate` is None where there is no audio to read: in a table, or in a filter.
    """

    builtins: Mapping[str, Builtin]
    fields: Mapping[str, Type]
    rate: int | None = None
    barred: Mapping[str, str] = field(default_factory=dict)
