"""The table of built-in functions, and the decorator that adds to it."""

from collections.abc import Callable
from typing import Any, TypeVar

from rulesys.language.graph import Type
from rulesys.language.signatures import Builtin, Option, Takes
from rulesys.pools import will_call

F = TypeVar("F", bound=Callable[..., Any])
BUILTINS: dict[str, Builtin] = {}


def builtin(
    returns: Type | Callable[[dict[str, Any]], Type],
    /,
    *,
    name: str | None = None,
    context: tuple[str, ...] = (),
    window: float | None = None,
    revision: int = 1,
    reach: float | None = None,
    pooled: bool = False,
    **parameters: Takes | Option,
) -> Callable[[F], F]:
    """Make a function callable in the language. The parameters are in the language's order.

    The function gets the `Takes` as positional arrays with one row each, and the rest by name.
    With a `reach` (ms) it is a contour: it gets an `Excerpt` for its one `Takes`.
    Raise `revision` whenever its values change, so that models learned before say so.
    """

    def register(function: F) -> F:
        will_call(function)
        called = name or function.__name__
        BUILTINS[called] = Builtin(
            called, function, parameters, returns, context, window, revision, reach, pooled
        )
        return function

    return register
