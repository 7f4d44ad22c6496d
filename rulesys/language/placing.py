"""`at` and `over`: shares, offsets and landmarks, all reduced to times within the recording."""

import math
from collections.abc import Callable

from rulesys.errors import Place, RulesysError
from rulesys.language import operators
from rulesys.language.graph import INSTANT, NUMBER, Node, constant, walk

MAX_SPAN_FRAMES = 2000
NOW = Node("time", INSTANT)
Landmark = Callable[[str, Place], Node]


def instant(moment: Node, landmark: Landmark, place: Place) -> Node:
    """The time that a share of the segment, an offset, a landmark or an event stands for."""
    if "relative" in moment.uses:
        remedy = "Moments are found before speakers are compared. Remove relative()."
        raise RulesysError("a relative value is not a moment", place, remedy)
    if moment.type.kind == "event":
        return operators.attribute(moment, "centre", place)
    if moment.type.kind == "number" and not moment.type.series:
        if math.isclose(moment.type.instant, 1):
            return moment
        if not abs(moment.type.instant) < 1e-9:
            remedy = "Write a time, as in (start + end) / 2, or a length, as in end - start."
            raise RulesysError("this is neither a time nor an offset", place, remedy)
        if moment.type.unit == "ms" or operators.is_bare_zero(moment):
            return operators.arithmetic("+", NOW, moment, place)
        if moment.type.unit == "%" and moment.value is not None:
            share = constant(moment.value / 100, NUMBER)
            into = operators.arithmetic("*", share, landmark("duration", place), place)
            return operators.arithmetic("+", landmark("start", place), into, place)
    remedy = "Give a share (20%), an offset (-24 ms) or a landmark (start, end, point, event)."
    raise RulesysError(f"{moment.type} is not a moment", place, remedy)


def at(value: Node, moment: Node, place: Place) -> Node:
    _check_movable(value, place)
    return Node("at", value.type, (value, moment), place=place)


def over(value: Node, bounds: tuple[Node, Node] | None, every: float, place: Place) -> Node:
    """The frames between two times, or without `bounds` those of the whole recording."""
    _check_movable(value, place)
    parts = () if bounds else walk([value], stop=lambda part: part.op == "setting")
    if own := [part.options["name"] for part in parts if part.op == "field"]:
        message = f"`{min(own)}` belongs to one segment, not to the whole recording"
        raise RulesysError(message, place, "Use `over segment`, or take it out of the span.")
    kind = operators.span_type(value)
    if bounds is None:
        return Node("over recording", kind, (value,), {"every": every}, place)
    return Node("over", kind, (value, *bounds), {"every": every}, place)


def check_span(first: Node, last: Node, every: float, place: Place) -> None:
    """Both ends are moments already. Where both are fixed, so is the span's length."""
    for zero, other in ((first, last), (last, first)):
        if operators.is_bare_zero(zero) and (other.type.unit == "%" or other.type.instant):
            remedy = "Write 0% for the segment's start, or 0 ms for the time being read."
            raise RulesysError("this span's 0 needs a unit", place, remedy)
    units = {first.type.unit or "ms", last.type.unit or "ms"}
    if first.value is None or last.value is None or len(units) > 1:
        return
    if last.value < first.value:
        raise RulesysError("this span ends before it starts", place, "Swap its two ends.")
    if units == {"ms"} and (last.value - first.value) / every > MAX_SPAN_FRAMES:
        message = f"this span has more than the limit of {MAX_SPAN_FRAMES} frames"
        raise RulesysError(message, place, "Shorten it, raise `every`, or use `over recording`.")


def _check_movable(value: Node, place: Place) -> None:
    if value.type.series:
        raise RulesysError("this is already a span", place, operators.SPAN_REMEDY)
    if value.op in ("constant", "list"):
        remedy = "`at` and `over` bind tighter than arithmetic: write (x * 2) at 20%."
        raise RulesysError("a fixed value is the same at every moment", place, remedy)
    if "relative" in value.uses:
        remedy = "Put relative() outermost, as in relative(F[1] at 20%)."
        raise RulesysError("a relative value cannot be moved in time", place, remedy)
