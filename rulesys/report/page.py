"""The comparative report as one HTML page that needs no network."""

from collections.abc import Sequence
from typing import Any

import jinja2

from rulesys.evaluation.results import Report, Result
from rulesys.examples.rules import Rule, RuleSystem
from rulesys.experiment.learning import Outcome
from rulesys.language import printer
from rulesys.model.exports import rule_set
from rulesys.model.wording import class_words
from rulesys.report import comparison, figures, illustrations
from rulesys.report.console import percent
from rulesys.report.economy import size_table

RULES_A_CLASS = 40
MOST_CLASSES = 60


def page(reports: Sequence[Report], outcome: Outcome | None = None) -> str:
    """With a run's `outcome`, also its models and errors."""
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("rulesys.report", "."),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "percent": percent,
        "premise": printer.premise,
        "class_words": class_words,
        "rule": printer.rule,
    }
    parts = [
        {
            "report": report,
            "preamble": comparison.preamble(report),
            "grids": list(comparison.grids(report)),
            "subsets": [_subset(report, name, outcome) for name in report.subsets],
        }
        for report in reports
    ]
    return templates.get_template("page.html").render(parts=parts, most_classes=MOST_CLASSES)


def _subset(report: Report, name: str, outcome: Outcome | None) -> dict[str, Any]:
    subset, ranked = report.subsets[name], report.ranked(name)
    models = outcome.models[name] if outcome else {}
    sizes = {r.learner: r.conditions for r in ranked if r.conditions}
    sizes |= {n: size for n, t in models.items() if (size := t.fitted.models[0].count_parameters())}
    shown: dict[str, Any] = {
        "name": name,
        "subset": subset,
        "ranked": ranked,
        "recurrence": {r.learner: r.recurrence for r in ranked},
        "by_rules": {r.learner: size_table(r, subset) for r in ranked if r.score_by_rules},
        "table": comparison.ranking(ranked, subset),
        "footnotes": comparison.footnotes(report, name),
        "intervals": figures.intervals(ranked, subset.balanced),
        "sizes": figures.against_size(ranked, sizes, subset.balanced) if len(sizes) > 1 else None,
    }
    if outcome is None:
        return shown
    return shown | _models(outcome, name, ranked) | _errors(outcome, name, ranked)


def _models(outcome: Outcome, subset: str, ranked: list[Result]) -> dict[str, Any]:
    models = outcome.models[subset]
    kept = {r.learner: models[r.learner] for r in ranked if r.learner in models}
    systems = {name: rule_set(trained) for name, trained in kept.items() if trained.fitted.rules}
    graphs = {name: graph for name in kept if (graph := kept[name].fitted.models[0].as_graph())}
    shown: dict[str, Any] = {
        "rules": {name: (system, _strongest(system)) for name, system in systems.items()},
        "graphs": {name: figures.graph(graph) for name, graph in graphs.items() if graph.parents},
    }
    for name in [*systems, *graphs]:
        if pair := illustrations.strongest_pair(outcome, subset, name):
            rules = systems[name].conditional if name in systems else []
            return shown | {"regions": (name, figures.regions(pair, rules))}
    return shown


def _errors(outcome: Outcome, subset: str, ranked: list[Result]) -> dict[str, Any]:
    models = outcome.models[subset]
    erring = [result.learner for result in ranked if result.substitution] or [ranked[0].learner]
    sure = next((n for n in erring if n in models and models[n].fitted.probabilistic), erring[0])
    most = 6 if len(outcome.report.subsets) == 1 else 2
    errors = illustrations.confident_errors(outcome, subset, sure, most)
    return {"sure": sure, "errors": [(mistake, figures.spectrogram(mistake)) for mistake in errors]}


def _strongest(system: RuleSystem) -> list[Rule]:
    by_class: dict[tuple[str, ...], list[Rule]] = {}
    for rule in system.rules:
        by_class.setdefault(rule.classes, []).append(rule)
    return [rule for own in by_class.values() for rule in own[:RULES_A_CLASS]]
