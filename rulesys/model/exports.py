"""Models in other programs' formats: rules as text, CSV and JSON; networks as BIF and DOT.

A model's descriptors can be written as a set of their own.
"""

import io
import json
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from rulesys.corpus.segments import Corpus
from rulesys.corpus.tables.output import write_csv
from rulesys.errors import RulesysError, suggest
from rulesys.examples.columns import Column
from rulesys.examples.rules import Rule, RuleSystem
from rulesys.language import printer
from rulesys.language.definitions import excerpt
from rulesys.learners.outline import Graph
from rulesys.model.classifier import Classifier
from rulesys.model.trained import TrainedModel, planner_for
from rulesys.records.base import FORMAT
from rulesys.records.learned import RuleSetRecord
from rulesys.records.reading import this_version


def rule_set(trained: TrainedModel, only: str | None = None) -> RuleSystem:
    """A model's rules, joined models' together: by class, strongest first; then shared ones."""
    system = trained.fitted.rules
    if system is None:
        raise RulesysError(
            f"{trained.entry.name} has no rules", remedy="Give a model of type charade or rules."
        )
    check_class(trained, only)

    def order(rule: Rule) -> tuple[float, ...]:
        return (
            bool(rule.others),
            0 if rule.others else trained.classes.index(rule.conclusion),
            not rule.conditions,
            -rule.weight,
            -rule.correct,
            rule.length,
        )

    rules = sorted((rule for rule in system.rules if only in (None, *rule.classes)), key=order)
    return RuleSystem(tuple(rules), system.weighted, () if only else system.implications)


def check_class(trained: TrainedModel, name: str | None) -> None:
    if name is not None and name not in trained.classes:
        raise RulesysError(
            f'the model has no class "{name}"', remedy=suggest(name, trained.classes)
        )


def by_class(system: RuleSystem, only: str | None = None) -> RuleSystem:
    """The same scores from rules of one class each: a rule is repeated for each of its classes."""
    rules = (
        replace(rule, conclusion=name, others=())
        for rule in system.rules
        for name in rule.classes
        if only in (None, name)
    )
    return RuleSystem(tuple(rules), system.weighted, system.implications)


def rule_table(trained: TrainedModel, only: str | None = None) -> dict[str, Column]:
    return rule_columns(by_class(rule_set(trained, only), only).rules)


def rule_columns(rules: Sequence[Rule]) -> dict[str, Column]:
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


def _text(trained: TrainedModel, only: str | None) -> str:
    rules = rule_set(trained, only)
    stamp = f"# Written by rulesys {this_version()}, in format {FORMAT}.\n" * (only is None)
    return stamp + printer.rule_file(rules.rules, rules.implications)


def _csv(trained: TrainedModel, only: str | None) -> str:
    write_csv(text := io.StringIO(), rule_table(trained, only))
    return text.getvalue()


def _json(trained: TrainedModel, only: str | None) -> str:
    record = RuleSetRecord.of(by_class(rule_set(trained, only), only))
    rules = record.model_dump(
        mode="json", exclude={"weighted": True, "rules": {"__all__": {"others"}}}
    )
    return json.dumps({"classes": trained.classes, **rules}) + "\n"


def _desc(trained: TrainedModel, only: str | None) -> str:
    """What the model reads, and the relative values that are estimated along with those."""
    if only is not None:
        raise RulesysError("descriptors belong to no class", remedy="Leave out --class.")
    planner = planner_for(trained, Corpus({}))
    classifier = Classifier(planner.plan(trained.entry), trained.classes, trained.fitted)
    plan, wanted = classifier.plan, {}
    for owner in plan.sets:
        for name, definition in planner.sets[owner].definitions.items():
            full = name if name in plan.testing else f"{owner}.{name}"
            descriptor = plan.testing.get(full)
            if descriptor and (full in classifier.view or "relative" in descriptor.node.uses):
                wanted[full] = (definition, descriptor.meaning)
    if not wanted:
        message = f"{trained.entry.name} reads no descriptor of a set"
        raise RulesysError(message, remedy="Its spec or its rule file says what it reads.")
    return excerpt(wanted)


def _graph(trained: TrainedModel, only: str | None) -> Graph:
    if only is not None:
        raise RulesysError("a network is exported whole", remedy="Leave out --class.")
    first, *others = trained.fitted.models
    if others or (graph := first.as_graph()) is None:
        raise RulesysError(
            f"{trained.entry.name} is not one network", remedy="Give a model of type bayes."
        )
    return graph


def _bif(trained: TrainedModel, only: str | None) -> str:
    _graph(trained, only)
    written = trained.fitted.models[0].as_text("bif", trained.classes)
    if written is None:
        raise RulesysError(f"{trained.entry.name} has no BIF form", remedy="Use --format dot.")
    return written


def _dot(trained: TrainedModel, only: str | None) -> str:
    graph = _graph(trained, only)
    parents, root = graph.parents, "hidden" if graph.hidden else "class"
    number = {name: at for at, name in enumerate(parents)}
    lines = ["digraph rulesys {", '  class [label="class", shape=box];']
    if graph.hidden:
        lines += ['  hidden [label="label", style=dashed];', "  class -> hidden;"]
    for name, own in parents.items():
        label = (
            name.replace("\\", "\\\\")
            .replace('"', '\\"')
            .replace("\n", "\\n")
            .replace("&", "&amp;")
        )
        lines += [
            f'  n{number[name]} [label="{label}"];',
            f"  {root} -> n{number[name]} [color=gray];",
        ]
        lines += [f"  n{number[parent]} -> n{number[name]};" for parent in own]
    return "\n".join([*lines, "}"]) + "\n"


FORMATS: dict[str, Callable[[TrainedModel, str | None], str]] = {
    "text": _text,
    "csv": _csv,
    "json": _json,
    "desc": _desc,
    "bif": _bif,
    "dot": _dot,
}


def export(trained: TrainedModel, format: str, only: str | None = None) -> str:
    if format not in FORMATS:
        raise RulesysError(f'there is no format "{format}"', remedy=suggest(format, FORMATS))
    return FORMATS[format](trained, only)
