"""Learning: judge every learner on the same folds, then refit each on all the examples."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from rulesys.corpus.tables.output import write_table
from rulesys.evaluation.results import Report, Result, judged
from rulesys.examples.arrays import Array
from rulesys.examples.columns import Column
from rulesys.examples.splits import Fold
from rulesys.experiment import questions
from rulesys.experiment.folds import divide, names_speaker
from rulesys.experiment.pipeline import Bench
from rulesys.experiment.scoring import Scorer, report_of
from rulesys.experiment.storage import Trained, report_json, trained_from
from rulesys.experiment.study import Study, prepare
from rulesys.experiment.trials import Job, Material, Trial, run_jobs
from rulesys.files import staged
from rulesys.spec.settings import Spec
from rulesys.workers import Workers

NOTHING = np.empty(0, np.int32)


@dataclass(frozen=True, eq=False)
class Outcome:
    """A finished run. Models and trials are by subset, then learner."""

    report: Report
    models: dict[str, dict[str, Trained]]
    trials: dict[str, dict[str, list[Trial]]]
    scorers: dict[str, Scorer]
    material: Material

    def predictions(self) -> dict[str, Column]:
        parts = [self.scorers[name].predictions(dict(own)) for name, own in self.trials.items()]
        lengths = [len(scorer.tested) for scorer in self.scorers.values()]
        subset: Array = np.repeat(np.arange(len(parts), dtype=np.float32), lengths)
        joined = {
            name: replace(column, values=np.concatenate([part.pop(name).values for part in parts]))
            for name, column in list(parts[0].items())
        }
        return {"subset": Column(subset, symbols=tuple(self.scorers)), **joined}

    def save(self, folder: Path) -> None:
        """Write the report, the held-out predictions and the models: all of them or none."""
        with staged() as draft:
            for subset, models in self.models.items():
                for name, model in models.items():
                    path = folder / (subset if model.subset else "") / f"{name}.json"
                    draft(path).write_bytes(model.to_json())
            write_table(draft(folder / "predictions.csv"), self.predictions())
            draft(folder / "report.json").write_text(
                report_json(self.report, whole=True), encoding="utf-8"
            )


def learn(spec: Spec, workers: Workers) -> Outcome:
    study, evaluation = prepare(spec), spec.evaluation
    dataset, plans = study.dataset, study.plans
    # A label can predict another target on its own: a vowel's identity tells much of its stress.
    by_label = not (dataset.data.table or dataset.data.target == "label" or names_speaker(dataset))
    within = evaluation.within or (("label",) if by_label else ())
    scorers = {d.name: Scorer(dataset, d, within) for d in divide(dataset, evaluation)}
    subsets = {name: scorer.subset for name, scorer in scorers.items()}
    reduced = questions.reduced_plans(study) if evaluation.ablate else {}
    material = Material(dataset, study.measure(plans, workers), plans, evaluation.seed)
    whole = Bench(dataset, material.measured, dataset.examples, NOTHING)
    for plan in plans:
        whole.check_axioms(plan)
    del whole
    jobs = [
        Job(fold)
        for s in scorers.values()
        for fold in (Fold(s.division.rows, NOTHING), *s.division.folds)
    ]
    done = iter(run_jobs(material, jobs, workers, "Learning"))
    names = [plan.entry.name for plan in plans]
    results: list[Result] = []
    models, trials = {}, {}
    for name, scorer in scorers.items():
        refits, folds = next(done), [next(done) for _ in scorer.division.folds]
        trials[name] = {learner: [fold[at] for fold in folds] for at, learner in enumerate(names)}
        models[name] = _trained(study, refits, name if evaluation.subsets else None)
        own = [scorer.result(plan.entry, trials[name][plan.entry.name]) for plan in plans]
        if reduced:
            found = questions.ablations(material, reduced, scorer, workers)
            own = [replace(result, ablation=found[result.learner]) for result in own]
        if evaluation.permutations:
            tests = questions.permutations(material, scorer, own, evaluation.permutations, workers)
            own = [
                replace(result, permutation=test) for result, test in zip(own, tests, strict=True)
            ]
        own, subsets[name] = judged(own, subsets[name])
        results += own
    return Outcome(
        report_of(spec.name, dataset, results, subsets), models, trials, scorers, material
    )


def _trained(study: Study, refits: list[Trial], subset: str | None) -> dict[str, Trained]:
    """scikit-learn's baselines are compared, not saved."""
    pairs = zip(study.plans, refits, strict=True)
    return {
        p.entry.name: trained_from(study, p, t.fitted, subset)
        for p, t in pairs
        if t.fitted and p.entry.harness.type != "sklearn"
    }
