"""A value that a spec names and the data do not have is taken for a slip."""

from collections.abc import Iterable, Iterator

import numpy as np

from rulesys.corpus.classes import classify
from rulesys.corpus.segments import Corpus
from rulesys.corpus.settings import ClassMap, Data, Variants
from rulesys.dataset.filters import filter_of
from rulesys.dataset.rows import rows_of
from rulesys.descriptors.builtins import BUILTINS
from rulesys.errors import RulesysError, listing, raise_all, suggest
from rulesys.examples.table import Rows
from rulesys.language.graph import Node, walk
from rulesys.language.parser import Source
from rulesys.spec.settings import Selection
from rulesys.spec.shipped import is_shipped

ALLOW = "If it is rightly absent from this corpus, set data.allow_absent: true."


def check_mentions(
    corpus: Corpus, data: Data, selection: Selection, filters: Iterable[Source], own_classes: bool
) -> None:
    """Shipped filters and class maps serve many corpora, so they may name what one lacks."""
    if data.allow_absent:
        return
    own = [source for source in filters if not is_shipped(source.place)]
    rows = rows_of(corpus, selection) if own else None
    problems = [fault for source in own if rows for fault in _in_filter(source, rows)]
    if own_classes and isinstance(data.classes, dict) and data.target in corpus.fields:
        values = corpus.fields[data.target].as_symbols().symbols or ()
        problems += _in_classes(data.classes, values, data.target)
    raise_all(problems, ALLOW)


def _in_filter(source: Source, rows: Rows) -> Iterator[RulesysError]:
    for node in walk([filter_of(source, rows)]):
        # To compare a field with text, its symbols are extended by that text.
        if node.op in ("=", "!=") and (field := _recoded_field(node)):
            known = field.type.symbols
            for text in node.args[0].type.symbols if _has_constant(node) else ():
                if text and text not in known:
                    message = f'no {field.fields[0]} is "{text}"'
                    yield RulesysError(message, node.place, suggest(text, filter(None, known)))
        if "pattern" in node.options and node.args[0].op == "field" and _never_matches(node):
            message = f'no {node.fields[0]} matches "{node.options["pattern"]}"'
            yield RulesysError(message, node.place, _seen(node.args[0].type.symbols))


def _recoded_field(comparison: Node) -> Node | None:
    below = (side.args[0] for side in comparison.args if side.op == "recode")
    return next((node for node in below if node.op == "field"), None)


def _has_constant(comparison: Node) -> bool:
    return any(side.op == "constant" for side in comparison.args)


def _never_matches(call: Node) -> bool:
    codes = np.arange(len(call.args[0].type.symbols), dtype=float)
    return not BUILTINS[call.op].function(codes, **call.options).any()


def _in_classes(classes: ClassMap, values: tuple[str, ...], target: str) -> Iterator[RulesysError]:
    for name, entries in classes.items():
        for entry in entries:
            if entry == "" or classify(values, {name: (entry,)}):
                continue
            if isinstance(entry, Variants):
                shown = entry.match or " ".join(entry.base)
                yield RulesysError(
                    f'no {target} matches "{shown}" (data.classes)', None, _seen(values)
                )
            else:
                remedy = suggest(entry, filter(None, values))
                yield RulesysError(f'no {target} is "{entry}" (data.classes)', None, remedy)


def _seen(values: Iterable[str]) -> str:
    return f"The values seen are: {listing(values, 25)}."
