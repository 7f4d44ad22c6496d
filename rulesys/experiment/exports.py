"""Models in other programs' formats: rules as text, CSV and JSON; networks as BIF and DOT."""

import io
import re
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from rulesys.corpus.tables.output import write_csv
from rulesys.errors import RulesysError, suggest
from rulesys.examples.coding import Coding
from rulesys.examples.columns import Column
from rulesys.examples.rules import Rule
from rulesys.experiment.storage import Trained, as_json
from rulesys.language import printer
from rulesys.learners.bayes.network import Network
from rulesys.learners.bayes.parameters import NO_PARENT
from rulesys.learners.charade.ruleset import RuleSet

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


def rule_set(trained: Trained, only: str | None = None) -> RuleSet:
    """A model's rules, joined models' together: by class, strongest first."""
    if not isinstance(trained.models[0], RuleSet):
        raise RulesysError(
            f"{trained.entry.name} has no rules", remedy="Give a model of type charade or rules."
        )
    check_class(trained, only)

    def order(rule: Rule) -> tuple[float, ...]:
        return (
            trained.classes.index(rule.conclusion),
            not rule.conditions,
            -rule.weight,
            -rule.correct,
            rule.length,
        )

    rules = sorted(
        (r for m in trained.models for r in m.rules if only in (None, r.conclusion)), key=order
    )
    implications = (
        () if only else tuple(each for model in trained.models for each in model.implications)
    )
    return RuleSet(tuple(rules), trained.models[0].weighted, implications)


def check_class(trained: Trained, name: str | None) -> None:
    if name is not None and name not in trained.classes:
        raise RulesysError(
            f'the model has no class "{name}"', remedy=suggest(name, trained.classes)
        )


def rule_table(trained: Trained, only: str | None = None) -> dict[str, Column]:
    rules = rule_set(trained, only).rules
    numbers = {
        name: Column(np.array([getattr(r, name) for r in rules], float))
        for name in ("weight", "correct", "covered")
    }
    premises = Column.of_texts([printer.premise(rule.conditions) for rule in rules])
    return {
        "class": Column.of_texts([rule.conclusion for rule in rules]),
        "conditions": premises,
        **numbers,
    }


def _text(trained: Trained, only: str | None) -> str:
    rules = rule_set(trained, only)
    return printer.rule_file(rules.rules, rules.implications)


def _csv(trained: Trained, only: str | None) -> str:
    write_csv(text := io.StringIO(), rule_table(trained, only))
    return text.getvalue()


def _json(trained: Trained, only: str | None) -> str:
    rules = rule_set(trained, only)
    return (
        as_json(
            {"classes": trained.classes, "rules": rules.rules, "implications": rules.implications}
        )
        + "\n"
    )


def _network(trained: Trained, only: str | None) -> Network:
    if only is not None:
        raise RulesysError("a network is exported whole", remedy="Leave out --class.")
    if len(trained.models) > 1 or not isinstance(trained.models[0], Network):
        raise RulesysError(
            f"{trained.entry.name} is not one network", remedy="Give a model of type bayes."
        )
    return trained.models[0]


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


def _bif(trained: Trained, only: str | None) -> str:
    network = _network(trained, only)
    if network.gaussians:
        raise RulesysError("BIF cannot hold Gaussian nodes", remedy="Learn with `nodes: discrete`.")
    originals, codings = ["class", *network.reads()], [node.coding for node in network.nodes]
    names = bif_words(originals, "x_")
    meanings = [list(trained.classes), *(coding.names() for coding in codings)]
    states = [bif_words(trained.classes, "c_"), *map(_states, codings)]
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
        for k, kind in enumerate(states[0]):
            for given, rows in zip(
                [""] if orphan else states[node.parent + 1], node.table, strict=True
            ):
                lines.append(f"  ({kind}{given and ', ' + given}) {numbers(rows[:, k])};")
        lines.append("}")
    return "\n".join(lines) + "\n"


def _dot(trained: Trained, only: str | None) -> str:
    parents = _network(trained, only).parents()
    number = {name: at for at, name in enumerate(parents)}
    lines = ["digraph rulesys {", '  class [label="class", shape=box];']
    for name, own in parents.items():
        label = (
            name.replace("\\", "\\\\")
            .replace('"', '\\"')
            .replace("\n", "\\n")
            .replace("&", "&amp;")
        )
        lines += [
            f'  n{number[name]} [label="{label}"];',
            f"  class -> n{number[name]} [color=gray];",
        ]
        lines += [f"  n{number[parent]} -> n{number[name]};" for parent in own]
    return "\n".join([*lines, "}"]) + "\n"


FORMATS: dict[str, Callable[[Trained, str | None], str]] = {
    "text": _text,
    "csv": _csv,
    "json": _json,
    "bif": _bif,
    "dot": _dot,
}


def export(trained: Trained, format: str, only: str | None = None) -> str:
    if format not in FORMATS:
        raise RulesysError(f'there is no format "{format}"', remedy=suggest(format, FORMATS))
    return FORMATS[format](trained, only)
