"""The comparative report as one HTML page that needs no network."""

from collections.abc import Sequence
from typing import Any

import jinja2
import numpy as np

from rulesys.evaluation.results import Report
from rulesys.experiment import illustrations
from rulesys.experiment.exports import rule_set
from rulesys.experiment.harness import Outcome
from rulesys.experiment.storage import Trained
from rulesys.language import printer
from rulesys.learners.bayes.network import Network
from rulesys.learners.charade.ruleset import RuleSet
from rulesys.learners.neighbours import References
from rulesys.report import comparison, figures
from rulesys.report.console import percent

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
    templates.filters |= {"percent": percent, "premise": printer.premise}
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
    sizes |= {learner: size for learner, trained in models.items() if (size := _size(trained))}
    shown: dict[str, Any] = {
        "name": name,
        "subset": subset,
        "ranked": ranked,
        "table": comparison.ranking(ranked, subset),
        "footnotes": comparison.footnotes(report, name),
        "intervals": figures.intervals(ranked, subset.balanced),
        "sizes": figures.against_size(ranked, sizes, subset.balanced) if len(sizes) > 1 else None,
    }
    if outcome is None:
        return shown
    kept = [models[result.learner] for result in ranked if result.learner in models]
    sets = {t.entry.name: rule_set(t) for t in kept if isinstance(t.models[0], RuleSet)}
    networks = {t.entry.name: t.models[0] for t in kept if isinstance(t.models[0], Network)}
    shown["rules"] = {learner: (model, _strongest(model)) for learner, model in sets.items()}
    shown["graphs"] = {
        learner: figures.graph(n.parents(), n.contributions)
        for learner, n in networks.items()
        if n.reads()
    }
    for learner in [*sets, *networks]:
        if pair := illustrations.strongest_pair(outcome, name, learner):
            shown["regions"] = (
                learner,
                figures.regions(pair, sets[learner].conditional if learner in sets else []),
            )
            break
    erring = [result.learner for result in ranked if result.substitution] or [ranked[0].learner]
    sure = next((n for n in erring if n in models and models[n].models[0].probabilistic), erring[0])
    errors = illustrations.confident_errors(
        outcome, name, sure, 6 if len(report.subsets) == 1 else 2
    )
    return shown | {
        "sure": sure,
        "errors": [(mistake, figures.spectrogram(mistake)) for mistake in errors],
    }


def _strongest(model: RuleSet) -> list[Any]:
    by_class: dict[str, list[Any]] = {}
    for rule in model.rules:
        by_class.setdefault(rule.conclusion, []).append(rule)
    return [rule for own in by_class.values() for rule in own[:RULES_A_CLASS]]


def _size(trained: Trained) -> int:
    model = trained.models[0]
    if isinstance(model, Network):
        links = sum(len(own) + 2 for own in model.gaussians.parents) if model.gaussians else 0
        return sum(node.table.size for node in model.nodes) + links * len(trained.classes)
    if isinstance(model, References):
        return int(
            np.isfinite(model.spans.values if model.spans else np.asarray(model.frames)).sum()
        )
    return 0
