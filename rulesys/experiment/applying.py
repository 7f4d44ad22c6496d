"""Applying a trained model to a dataset, and scoring it on labelled data."""

import time
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from rulesys.corpus.segments import Corpus
from rulesys.descriptors.measuring import Task, Values, batches, measure, tasks_for
from rulesys.errors import RulesysError, listing, suggest
from rulesys.evaluation.results import Report, judged
from rulesys.examples.arrays import Array
from rulesys.examples.columns import Column
from rulesys.examples.splits import Fold
from rulesys.examples.table import Examples, Rows
from rulesys.experiment.dataset import Dataset, dataset_of, pool_of, read_corpus
from rulesys.experiment.folds import Division
from rulesys.experiment.pipeline import Fitted, choose, column_of, scores_of, unclassed
from rulesys.experiment.plans import Plan, Planner, View
from rulesys.experiment.scoring import Scorer, report_of
from rulesys.experiment.storage import Trained
from rulesys.experiment.study import narrowed
from rulesys.experiment.trials import trial_of
from rulesys.language.graph import Node
from rulesys.spec.loader import Overrides, other_data
from rulesys.workers import Workers


@dataclass(frozen=True, eq=False)
class Application:
    """A model bound to the rows that it is to label."""

    trained: Trained
    dataset: Dataset
    plan: Plan
    fitted: Fitted

    @property
    def view(self) -> View:
        return self.fitted.reading(self.plan.testing)

    def described(self, view: View, workers: Workers, wanted: Array | None = None) -> Examples:
        """Some rows, or all, with a view's descriptors measured and finished."""
        data, finishing = self.dataset, self.plan.finishing
        nodes = [descriptor.node for descriptor in view.values()]
        index = np.arange(len(data.rows)) if wanted is None else wanted
        rows = data.rows
        if not finishing.relatives:
            rows, index = rows.take(index), np.arange(len(index))
        measured = measure(
            finishing.inputs(nodes), data.corpus.recordings, rows, data.data.rate, workers
        )
        values = finishing.finish(
            nodes, measured, rows, np.flatnonzero(data.pooled), self.fitted.offsets
        )
        return self._examples(view, values, rows, index)

    def _examples(self, view: View, values: Values, rows: Rows, index: Array) -> Examples:
        columns = {name: column_of(d, values[d.node.key]) for name, d in view.items()}
        return unclassed(columns, rows, self.trained.classes, index, self.plan)

    def _nodes(self) -> list[Node]:
        return [descriptor.node for descriptor in self.view.values()]

    def _streamed(self, task: Task) -> Array:
        parts = []
        for part, values in batches(self._nodes(), task):
            rows = self.dataset.rows.take(part)
            parts.append(
                scores_of(
                    self.plan,
                    self.fitted,
                    self._examples(self.view, values, rows, np.arange(len(rows))),
                )
            )
        return np.concatenate(parts)

    def label(self, workers: Workers) -> tuple[Array, Array]:
        """Every row's scores and chosen class. Descriptors that can be are dropped once scored."""
        data = self.dataset
        try:
            if data.corpus.recordings and not self.plan.finishing.relatives:
                tasks = tasks_for(self._nodes(), data.corpus.recordings, data.rows, data.data.rate)
                scores = np.concatenate(
                    list(workers.map(Application._streamed, self, tasks, "Labelling"))
                )
            else:
                examples = self.described(self.view, workers)
                data.notes.extend(_unseen(self.trained, examples))
                scores = scores_of(self.plan, self.fitted, examples)
            return scores, choose(self.plan, self.fitted, scores, data.rows)
        except (ValueError, KeyError, IndexError) as error:
            message = f"the model's parts do not fit its descriptors ({error})"
            raise RulesysError(
                message, remedy="If the file was edited, run `rulesys learn` again."
            ) from error


def _unseen(trained: Trained, examples: Examples) -> list[str]:
    counts = {}
    for name, known in trained.symbols.items():
        if name in examples.columns and isinstance(examples.columns[name].values, np.ndarray):
            column = examples.column(name)
            counts[name] = int((column.codes(known) < 0).sum() - np.isnan(column.values).sum())
    unseen = [f"{count} in {name}" for name, count in counts.items() if count]
    return (
        [f"Values that training never saw count as missing: {listing(unseen)}."] if unseen else []
    )


def apply_to(trained: Trained, dataset: Dataset) -> Application:
    corpus = dataset.corpus
    absent = [name for name in trained.fields if name not in corpus.fields]
    blank = np.full(len(corpus), np.nan, np.float32)
    fields = corpus.fields | {
        name: Column(blank, symbols=() if trained.fields[name] == "symbol" else None)
        for name in absent
    }
    planner = Planner(
        _with_symbols(replace(corpus, fields=fields), trained),
        trained.data,
        trained.examples,
        trained.descriptors,
        trained.classes,
    )
    dataset = replace(dataset, rows=replace(dataset.rows, fields=planner.corpus.fields))
    plan = planner.plan(trained.entry)
    fitted = Fitted(trained.models, trained.offsets, trained.smoother)
    nodes = plan.finishing.inputs(
        descriptor.node for descriptor in fitted.reading(plan.testing).values()
    )
    for name in absent:
        if any(name in node.fields for node in nodes):
            raise RulesysError(
                f'the model needs the column or field "{name}"',
                dataset.data.table,
                suggest(name, corpus.fields),
            )
    chosen = dataset.classes >= 0
    dataset = replace(dataset, pooled=pool_of(dataset.rows, chosen, trained.vowels_only))
    return Application(trained, narrowed(dataset, trained.relative), plan, fitted)


def _with_symbols(corpus: Corpus, trained: Trained) -> Corpus:
    """Fields that also know training's symbols, which the model's rule file may name."""
    for name, known in trained.symbols.items():
        column = corpus.fields.get(name)
        if column and column.symbols is not None:
            corpus.fields[name] = replace(
                column, symbols=tuple(dict.fromkeys(column.symbols + known))
            )
    return corpus


def evaluate(trained: Trained, data: str | Path, overrides: Overrides, workers: Workers) -> Report:
    settings, selection = other_data(trained.data, trained.examples, data, overrides)
    if bool(settings.table) == trained.reads_audio or selection.unit != trained.examples.unit:
        wanted = f"recordings, by {trained.examples.unit}" if trained.reads_audio else "a table"
        raise RulesysError(
            f"this model was learned from {wanted}", data, "Give it the same kind of data."
        )
    try:
        corpus, settings = read_corpus(settings, selection, trained.fields)
    except RulesysError as error:
        if not Path(data).is_dir():
            raise
        advice = "For a corpus unlike the model's, give --data a spec, which `rulesys init` drafts."
        raise RulesysError(error.message, error.place, f"{error.remedy}\n{advice}") from None
    application = apply_to(trained, dataset_of(corpus, settings, selection, trained.classes))
    dataset, started = application.dataset, time.perf_counter()
    scores, chosen = application.label(workers)
    rows = dataset.examples
    trial = trial_of(
        application.fitted, scores[rows], chosen[rows], 0.0, time.perf_counter() - started
    )
    scorer = Scorer(
        dataset,
        Division("all", rows, [Fold(rows[:0], rows)], "the saved model, not trained again"),
    )
    results, subset = judged([scorer.result(trained.entry, [trial])], scorer.subset)
    return report_of(
        f"{trained.entry.name} on {Path(data).name}", dataset, results, {"all": subset}
    )
