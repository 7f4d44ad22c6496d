"""A model apart from the data that it learned from, and binding it to other data."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from rulesys.corpus.segments import TIMES, Corpus, is_timing
from rulesys.corpus.settings import Data
from rulesys.dataset.profile import DataProfile
from rulesys.dataset.rows import Dataset
from rulesys.errors import RulesysError, listing, suggest
from rulesys.examples.columns import Column
from rulesys.examples.dates import DATE
from rulesys.language.graph import Type, walk
from rulesys.language.parser import Source
from rulesys.model.classifier import Classifier, Fitted
from rulesys.model.plans import Planner
from rulesys.model.revisions import Revisions, revision_notes, revisions_of, with_saved_defaults
from rulesys.spec.settings import Entry


@dataclass(frozen=True, eq=False)
class TrainedModel:
    """All that is needed to label new audio or rows.

    `symbols` gives the values that each symbolic descriptor had in training, and `meanings`
    what each descriptor that it reads is, in words.
    """

    entry: Entry
    subset: str | None
    classes: tuple[str, ...]
    profile: DataProfile
    descriptors: dict[str, Source]
    builtins: Revisions
    symbols: dict[str, tuple[str, ...]]
    meanings: dict[str, str]
    fitted: Fitted


@dataclass(frozen=True, eq=False)
class BoundModel:
    """A model's classifier for the fields of one dataset, and the rows that it has to measure."""

    trained: TrainedModel
    classifier: Classifier
    dataset: Dataset


def trained_model(
    classifier: Classifier,
    planner: Planner,
    dataset: Dataset,
    subset: str | None,
    pitch_gap: float | None,
) -> TrainedModel:
    """No path of this machine is kept: a model is meant to be passed on."""
    plan, recordings = classifier.plan, dataset.corpus.recordings
    sets = {name: _unplaced(planner.sources[name]) for name in plan.sets}
    named = (node for name in plan.sets for node in planner.sets[name].checker.names.values())
    nodes = [*plan.nodes(), *named, *classifier.inputs()]
    where = dataset.selection.where
    profile = DataProfile(
        data=_without_paths(dataset.data),
        selection=replace(dataset.selection, where=where and _unplaced(where)),
        fields={name: _kind(planner.scope.fields[name]) for node in nodes for name in node.fields},
        depth=recordings[0].name.count("/") + 1 if recordings else 0,
        vowels_only=dataset.vowels_only,
        relative=bool(plan.normalisation.relatives),
        pitch_gap=pitch_gap,
    )
    entry = _portable(plan.entry, plan.sets)
    sources = [*sets.values(), *filter(None, (entry.operand, entry.rule_file))]
    symbols = {name: d.node.type.symbols for name, d in plan.testing.items() if d.node.type.symbols}
    builtins = revisions_of(nodes, sources)
    meanings = {name: each.meaning for name, each in classifier.view.items() if each.meaning}
    return TrainedModel(
        entry,
        subset,
        classifier.classes,
        profile,
        sets,
        builtins,
        symbols,
        meanings,
        classifier.fitted,
    )


def _unplaced(source: Source) -> Source:
    return replace(source, file=Path(source.file).name)


def _portable(entry: Entry, sets: tuple[str, ...]) -> Entry:
    shared = replace(
        entry.shared,
        use=sets,
        train_at=tuple(map(_unplaced, entry.shared.train_at)),
        test=entry.shared.test and _unplaced(entry.shared.test),
    )
    operand, rules = (each and _unplaced(each) for each in (entry.operand, entry.rule_file))
    return replace(entry, shared=shared, operand=operand, rule_file=rules)


def _without_paths(data: Data) -> Data:
    def short(path: str | None) -> str | None:
        return Path(path).name if path and Path(path).is_absolute() else path

    return replace(
        data,
        root=None,
        synthetic=None,
        table=data.table and Path(data.table).name,
        labels=data.labels and replace(data.labels, table=short(data.labels.table)),
        speakers=short(data.speakers),
    )


def bind(trained: TrainedModel, dataset: Dataset) -> BoundModel:
    profile, planner = trained.profile, planner_for(trained, dataset.corpus)
    classifier = Classifier(planner.plan(trained.entry), trained.classes, trained.fitted)
    needed = _needed_fields(classifier, dataset)
    notes = [
        *dataset.notes,
        *needed,
        *revision_notes(trained.builtins, classifier.inputs()),
        *_unseen(classifier, trained, dataset),
    ]
    dataset = replace(
        dataset,
        rows=replace(dataset.rows, fields={**dataset.rows.fields, **planner.corpus.fields}),
        notes=notes,
    )
    dataset = dataset.narrowed(profile.relative, profile.vowels_only)
    _refuse_lone_tokens(classifier, dataset)
    return BoundModel(trained, classifier, dataset)


def _kind(field: Type) -> str:
    return "date" if field.unit == DATE else field.kind


def _needed_fields(classifier: Classifier, dataset: Dataset) -> list[str]:
    """Refuse input without a field or tier that the model reads, and name the tiers in a note."""
    corpus = dataset.corpus
    names = dict.fromkeys(name for node in classifier.inputs() for name in node.fields)
    tiers = dict.fromkeys(
        name.rpartition(".")[0] if is_timing(name) else name
        for name in names
        if corpus.recordings and (is_timing(name) or f"{name}.start" in corpus.fields)
    )
    others = [tier for tier in tiers if tier not in ("previous", "next")]
    for tier in others:
        times = corpus.fields.get(f"{tier}.start")
        having = corpus.owner[~np.isnan(times.values)] if times else ()
        if len(
            lacking := np.setdiff1d(corpus.owner[dataset.rows.segment[dataset.examples]], having)
        ):
            remedy = f"Add it to the annotation. The model reads: {listing(others)}."
            raise RulesysError(
                f'the model needs the tier "{tier}"', corpus.recordings[lacking[0]].name, remedy
            )
    for name in (name for name in names if name not in corpus.fields):
        message = f'the model needs the column or field "{name}"'
        raise RulesysError(message, dataset.data.table, suggest(name, corpus.fields))
    return [f"Besides its segments, this model reads: {listing(tiers)}."] if tiers else []


def _refuse_lone_tokens(classifier: Classifier, dataset: Dataset) -> None:
    """A plain mean of one token is that token, so every row would get the same values."""
    for node in walk(descriptor.node for descriptor in classifier.view.values()):
        if node.op == "relative" and node.options["method"] != "offset":
            to = node.options["to"]
            if (
                to in dataset.rows.fields
                and np.bincount(dataset.groups(to)[dataset.pooled]).max() == 1
            ):
                message = f"this model needs several tokens from each {to}, and has one of each"
                more = "Add the speakers' column" if dataset.data.table else "Give more of them"
                raise RulesysError(
                    message,
                    dataset.data.table,
                    f"{more}, or use --speaker if all are one person's.",
                )


def planner_for(trained: TrainedModel, corpus: Corpus) -> Planner:
    profile, builtins = trained.profile, with_saved_defaults(trained.builtins)
    corpus = replace(corpus, fields=_fields_for(trained, corpus))
    return Planner(
        corpus, profile.data, profile.selection, trained.descriptors, trained.classes, builtins
    )


def _fields_for(trained: TrainedModel, corpus: Corpus) -> dict[str, Column]:
    """The corpus's fields, such that all of the model's text can be checked against them.

    Those that it lacks are blank, and symbols include training's, which a rule file may name.
    """
    blank, audio = np.full(len(corpus), np.nan, np.float32), trained.profile.reads_audio
    fields = {
        name: Column(
            blank,
            DATE if kind == "date" else "ms" * (audio and name.rpartition(".")[2] in TIMES),
            () if kind == "symbol" else None,
        )
        for name, kind in trained.profile.fields.items()
    } | corpus.fields
    for name, known in trained.symbols.items():
        if name in fields and (own := fields[name].symbols) is not None:
            fields[name] = replace(fields[name], symbols=tuple(dict.fromkeys(own + known)))
    return fields


def _unseen(classifier: Classifier, trained: TrainedModel, dataset: Dataset) -> list[str]:
    unseen = []
    for name, descriptor in classifier.view.items():
        if name in trained.symbols and descriptor.node.op == "field":
            column = dataset.rows.field(descriptor.node.fields[0]).take(dataset.examples)
            count = ((column.codes(trained.symbols[name]) < 0) & (column.codes() >= 0)).sum()
            unseen += [f"{count} in {name}"] if count else []
    return (
        [f"Values that training never saw count as missing: {listing(unseen)}."] if unseen else []
    )
