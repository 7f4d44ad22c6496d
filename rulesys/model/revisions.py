"""The built-ins as a model knew them: the revision of each, and its defaults."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from rulesys.descriptors.builtins import BUILTINS
from rulesys.errors import listing
from rulesys.language.graph import Node
from rulesys.language.parser import Source
from rulesys.language.signatures import Builtin, Option


@dataclass(frozen=True)
class Revision:
    revision: int
    defaults: dict[str, str]
    window: float | None


Revisions = Mapping[str, Revision]


def revisions_of(nodes: Iterable[Node], sources: Iterable[Source]) -> dict[str, Revision]:
    """Of every built-in in the nodes or the text: a call on constants leaves no node."""
    names = {op for node in nodes for op in node.uses}
    names |= {name for source in sources for name in re.findall(r"(\w+)\s*\(", source.text)}
    return {name: _revision(BUILTINS[name]) for name in sorted(names & set(BUILTINS))}


def _revision(builtin: Builtin) -> Revision:
    defaults = {name: each.default for name, each in builtin.parameters.items()}
    written = {name: text for name, text in defaults.items() if isinstance(text, str)}
    return Revision(builtin.revision, written, builtin.window)


def with_saved_defaults(saved: Revisions) -> dict[str, Builtin]:
    """Today's built-ins with a model's defaults.

    What a function reads, and through which window, belongs to its method. So across revisions
    only the options keep their defaults.
    """
    builtins = dict(BUILTINS)
    for name in saved.keys() & builtins.keys():
        then, now = saved[name], builtins[name]
        same = then.revision == now.revision
        parameters = {
            key: replace(each, default=then.defaults[key])
            if key in then.defaults and (same or isinstance(each, Option))
            else each
            for key, each in now.parameters.items()
        }
        builtins[name] = replace(
            now, parameters=parameters, window=then.window if same else now.window
        )
    return builtins


def revision_notes(saved: Revisions, nodes: Iterable[Node]) -> list[str]:
    """One line if these nodes are measured otherwise than when the model was learned."""
    used = {op for node in nodes for op in node.uses} & saved.keys() & BUILTINS.keys()
    changed = [f"{op}()" for op in sorted(used) if saved[op].revision != BUILTINS[op].revision]
    if not changed:
        return []
    return [f"This model was learned with another revision of {listing(changed)}: learn it again."]
