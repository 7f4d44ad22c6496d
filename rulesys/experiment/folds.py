"""Choosing the folds that every learner is judged on."""

from dataclasses import dataclass

import numpy as np

from rulesys.dataset.filters import holds
from rulesys.dataset.rows import Dataset
from rulesys.dataset.targets import Targets
from rulesys.errors import RulesysError
from rulesys.evaluation.metrics import is_skewed
from rulesys.examples.arrays import Array
from rulesys.examples.splits import Fold, cross_folds, first_fold, fold_of, share_fold
from rulesys.spec.settings import Evaluation, Split

DEFAULT_FOLDS = 5


@dataclass(frozen=True, eq=False)
class SubsetFolds:
    """A subset's rows, its folds as rows of the dataset, how they were made, and its measure."""

    name: str
    rows: Array
    folds: list[Fold]
    description: str
    balanced: bool


def divide(dataset: Dataset, targets: Targets, evaluation: Evaluation) -> list[SubsetFolds]:
    targets.check_learnable()
    divisions = []
    for name in evaluation.subsets or ["all"]:
        source, rows = evaluation.subsets.get(name), dataset.examples
        if source:
            rows = rows[holds(source, dataset.rows)[rows]]
        classes = targets.classes[rows]
        if len(np.unique(classes)) < 2:
            message = f'subset "{name}" has {"only one class" if len(rows) else "no examples"}'
            raise RulesysError(
                message, source.place if source else None, "Change its filter, or remove it."
            )
        folds, description = _folds(dataset, rows, classes, evaluation.split, evaluation.seed)
        if not all(len(fold.train) and len(fold.test) for fold in folds):
            message = f'the split leaves nothing to train or to test on in subset "{name}"'
            raise RulesysError(message, remedy="Change evaluation.split.")
        _refuse_speaker_leak(dataset, rows, classes, folds)
        balanced = (
            evaluation.measure == "balanced"
            if evaluation.measure
            else is_skewed(np.bincount(classes))
        )
        divisions.append(
            SubsetFolds(
                name,
                rows,
                [Fold(rows[f.train], rows[f.test]) for f in folds],
                description,
                balanced,
            )
        )
    return divisions


def _folds(
    dataset: Dataset, rows: Array, classes: Array, split: Split, seed: int
) -> tuple[list[Fold], str]:
    if split.first:
        return [first_fold(classes, split.first)], f"the first {split.first} of each class train"
    share = split.share
    if split.test and share is None:
        return [
            fold_of(holds(split.test, dataset.rows)[rows])
        ], f"tested where {split.test.text.strip()}"
    by, why = _grouping(dataset, rows, split.by)
    groups = dataset.groups(by, "evaluation.split.by")[rows]
    if share is not None and split.test:
        if not 0 < share < 100:
            raise RulesysError(
                "this share leaves nothing", split.test.place, "Give one such as 30%."
            )
        fold = share_fold(groups, classes, share / 100, seed)
        return [fold], f"{share:g}% held out by {by}{why}"
    folds = cross_folds(groups, classes, split.folds or DEFAULT_FOLDS, seed)
    return folds, f"{len(folds)} folds by {by}{why}"


def _grouping(dataset: Dataset, rows: Array, by: str | None) -> tuple[str, str]:
    """The field that groups the folds and, if it is not the one wanted, why."""
    if by not in (None, "speaker"):
        return by or "", ""
    why = ""
    if by == "speaker" and "speaker" not in dataset.rows.fields:
        remedy = "Name their column with data.speaker."
        raise RulesysError("there are no speakers to split by", remedy=remedy)
    for name in dict.fromkeys([*(["speaker"] if by else []), *groupings(dataset)]):
        if len(np.unique(dataset.groups(name)[rows])) > 1:
            return name, why
        why = f", as there is one {name}"
    return "example", why


def groupings(dataset: Dataset) -> list[str]:
    """The fields whose rows stay together, the widest first.

    A speaker who is to be recognised has to be heard in training.
    """
    names = [name for name in dataset.rows.groupings if name in dataset.rows.fields]
    return [name for name in names if name != "speaker" or not names_speaker(dataset)]


def is_speaker_trait(dataset: Dataset, rows: Array, classes: Array) -> bool:
    """Whether no speaker has two classes, as with sex or dialect."""
    if "speaker" not in dataset.rows.fields or names_speaker(dataset):
        return False
    speaker = dataset.groups("speaker")[rows].astype(np.int64)
    pairs = speaker * (classes.max() + 1) + classes
    return len(np.unique(pairs)) == len(np.unique(speaker))


def names_speaker(dataset: Dataset) -> bool:
    """Whether the classes are the speakers themselves."""
    return dataset.data.target in ("speaker", dataset.data.speaker or "speaker")


def _refuse_speaker_leak(dataset: Dataset, rows: Array, classes: Array, folds: list[Fold]) -> None:
    if not is_speaker_trait(dataset, rows, classes):
        return
    speaker = dataset.groups("speaker")[rows]
    rule = f"Speakers: {dataset.corpus.speaker_rule}. If that is wrong, name them in data.fields."
    if len(np.unique(speaker)) == len(np.unique(classes)):
        message = "each class has one speaker, so a class cannot be told from its speaker's voice"
        raise RulesysError(message, remedy=f"Add speakers. {rule}")
    if any(np.isin(speaker[fold.test], speaker[fold.train]).any() for fold in folds):
        message = "each speaker has one class, so this split would reward knowing voices"
        raise RulesysError(message, remedy=f"Use evaluation.split: {{by: speaker}}. {rule}")
