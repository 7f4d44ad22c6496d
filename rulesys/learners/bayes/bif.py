"""A discrete network in the Bayesian Interchange Format, for pyAgrum and pgmpy."""

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from rulesys.errors import RulesysError
from rulesys.examples.coding import Coding
from rulesys.learners.bayes.parameters import NO_PARENT

if TYPE_CHECKING:
    from rulesys.learners.bayes.network import Network

_BIF_WORDS = {
    "network",
    "variable",
    "probability",
    "property",
    "type",
    "discrete",
    "default",
    "table",
}


def bif_words(names: Iterable[str], prefix: str) -> list[str]:
    """BIF has no quoting, so names become distinct plain words."""
    words: list[str] = []
    for name in names:
        word = re.sub(r"[^A-Za-z0-9_]+", "_", name).strip("_")
        word = word if word[:1].isalpha() and word not in _BIF_WORDS else prefix + word
        while word in words:
            word += f"_{len(words)}"
        words.append(word)
    return words


def _states(coding: Coding) -> list[str]:
    if coding.symbols:
        return bif_words(coding.symbols, "s_")
    return [f"bin{k}" for k in range(coding.size)]


def _variable(name: str, original: str, states: list[str], meanings: Sequence[str]) -> list[str]:
    """A declaration, under a comment that says in ASCII what its plain words stand for."""
    key = ", ".join(f"{state} = {meaning}" for state, meaning in zip(states, meanings, strict=True))
    comment = f"{original}: {key}".encode("unicode_escape").decode()
    kind = f"  type discrete [ {len(states)} ] {{ {', '.join(states)} }};"
    return [f"// {comment}", f"variable {name} {{", kind, "}"]


def bif(network: "Network", classes: Sequence[str]) -> str:
    if network.gaussians:
        raise RulesysError("BIF cannot hold Gaussian nodes", remedy="Learn with `nodes: discrete`.")
    if network.hidden:
        remedy = "Use --format dot, or learn without `hidden`."
        raise RulesysError("a network with hidden labels has no BIF form", remedy=remedy)
    originals, codings = ["class", *network.reads()], [node.coding for node in network.nodes]
    names = bif_words(originals, "x_")
    meanings = [list(classes), *(coding.names() for coding in codings)]
    states = [bif_words(classes, "c_"), *map(_states, codings)]
    lines = ["network rulesys {", "}"]
    for variable in zip(names, originals, states, meanings, strict=True):
        lines += _variable(*variable)

    def numbers(logs: Iterable[float]) -> str:
        shares = np.exp(np.array(logs, float))
        return ", ".join(f"{share:.9g}" for share in shares / shares.sum())

    lines += ["probability ( class ) {", f"  table {numbers(network.log_prior)};", "}"]
    for name, node in zip(names[1:], network.nodes, strict=True):
        orphan = node.parent == NO_PARENT
        lines.append(
            f"probability ( {name} | class{'' if orphan else ', ' + names[node.parent + 1]} ) {{"
        )
        for k, state in enumerate(states[0]):
            for given, rows in zip(
                [""] if orphan else states[node.parent + 1], node.table, strict=True
            ):
                lines.append(f"  ({state}{given and ', ' + given}) {numbers(rows[:, k])};")
        lines.append("}")
    return "\n".join(lines) + "\n"
