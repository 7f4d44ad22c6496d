"""Types and units of the operators. Each function checks its operands and builds a node."""

import math
import operator
from dataclasses import replace

from rulesys.errors import Place, RulesysError, suggest
from rulesys.examples import columns, units
from rulesys.examples.dates import DATE
from rulesys.language.graph import NUMBER, TRUTH, Node, Type, constant

ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
MAX_UNIT_LENGTH = 40
LARGEST = 3.4028236e38
SPAN_REMEDY = (
    "`over` binds tightly: bracket a computed value or end, and reduce the span, "
    "as in mean((a - b) over start..(start + 20 ms))."
)


def text(value: str, place: Place | None = None) -> Node:
    return constant(value, Type("symbol", symbols=(value,)), place)


def number_in(symbol: str) -> float:
    try:
        return float(symbol) if math.isfinite(float(symbol)) else math.nan
    except ValueError:
        return math.nan


def as_number(node: Node, place: Place, doing: str) -> Node:
    """A number, reading a text field as one if its values are numbers (`age > 30`)."""
    if node.type.series:
        raise RulesysError(f"cannot {doing} {node.type}", place, SPAN_REMEDY)
    if node.type.kind == "number":
        return node
    if node.op == "field" and node.type.kind == "symbol":
        table = tuple(number_in(symbol) for symbol in node.type.symbols)
        if not table or not all(math.isnan(value) for value in table):
            return Node("recode", NUMBER, (node,), {"table": table}, place)
    remedy = "Pick one item, as in F[1] or P[1].freq." if node.type.size else "It needs a number."
    if node.type.kind == "symbol":
        remedy = 'Compare text with text in quotes, as in sex = "f".'
    raise RulesysError(f"cannot {doing} {node.type}", place, remedy)


def as_truth(node: Node, place: Place) -> Node:
    if node.type != TRUTH:
        remedy = "Write a comparison, as in duration > 50 ms."
        raise RulesysError(f"expected a truth value, not {node.type}", place, remedy)
    return node


def recode(node: Node, symbols: tuple[str, ...]) -> Node:
    """A symbol or truth value, as a position among other symbols."""
    position = {symbol: float(at) for at, symbol in enumerate(symbols)}
    kind = Type("symbol", symbols=symbols)
    if isinstance(node.value, str):
        return constant(position[node.value], kind)
    table = tuple(position[symbol] for symbol in symbols_of(node))
    return Node("recode", kind, (node,), {"table": table}, node.place)


def symbols_of(node: Node) -> tuple[str, ...]:
    return columns.TRUTH if node.type.kind == "truth" else node.type.symbols


def unify(left: Node, right: Node, place: Place, doing: str) -> tuple[Node, Node]:
    """Two operands as values of one type."""
    kinds = {left.type.kind, right.type.kind}
    if kinds <= {"symbol", "truth"} and not (left.type.series or right.type.series):
        if kinds == {"truth"}:
            return left, right
        symbols = tuple(dict.fromkeys(symbols_of(left) + symbols_of(right)))
        return recode(left, symbols), recode(right, symbols)
    return same_unit(left, right, place, doing)


def same_unit(left: Node, right: Node, place: Place, doing: str) -> tuple[Node, Node]:
    left, right = as_number(left, place, doing), as_number(right, place, doing)
    if left.type.unit != right.type.unit and not (is_bare_zero(left) or is_bare_zero(right)):
        message = f"cannot {doing} {left.type} and {right.type}"
        if doing == "subtract":
            message = f"cannot subtract {right.type} from {left.type}"
        raise RulesysError(message, place, "Both sides need the same unit.")
    return left, right


def is_bare_zero(node: Node) -> bool:
    """A plain 0 goes with any unit."""
    return node.value == 0 and node.type == NUMBER


def shared_instant(kinds: list[Type]) -> float:
    """What `Type.instant` is for a value that may be any one of these."""
    return kinds[0].instant if len({kind.instant for kind in kinds}) == 1 else math.nan


def arithmetic(sign: str, left: Node, right: Node, place: Place) -> Node:
    doing = {"+": "add", "-": "subtract", "*": "multiply", "/": "divide"}[sign]
    if DATE in (left.type.unit, right.type.unit):
        kind = Type("number", _date_unit(sign, left.type.unit, right.type.unit, place))
    elif sign in "+-":
        left, right = same_unit(left, right, place, doing)
        instant = ARITHMETIC[sign](left.type.instant, right.type.instant)
        kind = Type("number", left.type.unit or right.type.unit, instant=instant)
    else:
        left, right = as_number(left, place, doing), as_number(right, place, doing)
        left, right = _share_as_fraction(left, right), _share_as_fraction(right, left)
        unit = units.product(left.type.unit, right.type.unit, 1 if sign == "*" else -1)
        if len(unit) > MAX_UNIT_LENGTH:
            remedy = "Divide by a unit to get a plain number, as in x / 1 Hz."
            raise RulesysError("this multiplies too many units", place, remedy)
        if sign == "/" and right.value == 0:
            raise RulesysError("cannot divide by zero", place, "Change the divisor.")
        instant = _scaled_instant(sign, left, right) if unit == "ms" else 0
        kind = Type("number", unit, instant=instant)
    if left.value is None or right.value is None:
        return Node(sign, kind, (left, right), place=place)
    return number(ARITHMETIC[sign](left.value, right.value), kind, place)


def _date_unit(sign: str, left: str, right: str, place: Place) -> str:
    if (sign, left, right) == ("-", DATE, DATE):
        return "ms"
    if sign in "+-" and (left, right) == (DATE, "ms"):
        return DATE
    remedy = "Subtract another date from it, or add a length of time: (day - 2021-06-01) / 86400 s"
    raise RulesysError("this cannot be done with a date", place, remedy)


def _scaled_instant(sign: str, left: Node, right: Node) -> float:
    if right.value is not None:
        return ARITHMETIC[sign](left.type.instant, right.value)
    if left.value is not None and sign == "*":
        return left.value * right.type.instant
    return math.nan if left.type.instant or right.type.instant else 0


def _share_as_fraction(node: Node, other: Node) -> Node:
    """In `10% * duration`, 10% is a tenth."""
    if node.type.unit == "%" and node.value is not None and other.type.unit not in ("", "%"):
        return constant(node.value / 100, NUMBER)
    return node


def number(value: float, kind: Type, place: Place) -> Node:
    if not abs(value) < LARGEST:
        raise RulesysError("this number is too large or undefined", place, "The limit is 3.4e38.")
    return constant(value, kind, place)


def compare(relation: str, left: Node, right: Node, place: Place) -> Node:
    check = unify if relation in ("=", "!=") else same_unit
    return Node(relation, TRUTH, check(left, right, place, "compare"), place=place)


def logic(word: str, operands: list[Node], place: Place) -> Node:
    checked = tuple(as_truth(operand, place) for operand in operands)
    return checked[0] if len(checked) == 1 else Node(word, TRUTH, checked, place=place)


def member(item: Node, among: Node, place: Place) -> Node:
    if among.type.kind == "range":
        low, high = (constant(end, Type("number", among.type.unit)) for end in among.value)
        return logic(
            "and", [compare(">=", item, low, place), compare("<=", item, high, place)], place
        )
    if among.type.kind != "list" or not among.args:
        raise RulesysError('"in" needs a list or a range', place, 'Write: label in ["s", "sh"]')
    return logic("or", [compare("=", item, option, place) for option in among.args], place)


def choice(then: Node, condition: Node, otherwise: Node, place: Place) -> Node:
    then, otherwise = unify(then, otherwise, place, "choose between")
    kind = otherwise.type if is_bare_zero(then) else then.type
    kind = replace(kind, instant=shared_instant([then.type, otherwise.type]))
    return Node("if", kind, (as_truth(condition, place), then, otherwise), place=place)


def whole_number(node: Node, place: Place) -> int:
    if node.type != NUMBER or node.value is None or node.value != int(node.value):
        remedy = "Write one, such as 1."
        if node.type.unit:
            remedy = "Add the unit where it is used: a[k in [20, 80]] = energy() at (k * 1%)"
        raise RulesysError("expected a fixed whole number", place, remedy)
    return int(node.value)


def item(array: Node, position: int, place: Place) -> Node:
    if array.type.item is None or array.type.series:
        remedy = "Index before `over`." if array.type.series else "Remove the [...]."
        raise RulesysError(f"cannot index {array.type}", place, remedy)
    if not 1 <= position <= array.type.size:
        remedy = f"Its items are numbered 1 to {array.type.size}."
        raise RulesysError(f"there is no item {position}", place, remedy)
    key = (position - 1, *array.type.item_axes)
    return Node("select", array.type.item, (array,), {"key": key}, place)


def attribute(array: Node, name: str, place: Place) -> Node:
    members = {} if array.type.series else {known: rest for known, *rest in array.type.members}
    if name not in members:
        remedy = suggest(name, members) if members else "It has no named parts."
        raise RulesysError(f'{array.type} has no part "{name}"', place, remedy)
    kind, key = members[name]
    return Node("select", kind, (array,), {"key": key}, place)


def span_type(of: Node) -> Type:
    return replace(of.type, series=True)
