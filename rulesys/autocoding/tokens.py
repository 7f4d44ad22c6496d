"""A partly coded corpus: its coded tokens, those still to code, and the user's sheet of them."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from rulesys.autocoding.sheets import (
    TokenSheet,
    corrected_sheet,
    sheet_of_table,
    sheet_of_tiers,
    table_path,
)
from rulesys.corpus.segments import Corpus
from rulesys.corpus.settings import Data
from rulesys.corpus.tables.added import added_columns
from rulesys.corpus.uncoded import is_uncoded
from rulesys.dataset.filters import filter_of, holds
from rulesys.dataset.reading import read_corpus
from rulesys.dataset.rows import labelled_rows, refuse_unnamed_speakers, rows_of
from rulesys.errors import RulesysError, counted, listing, suggest
from rulesys.examples.arrays import Array
from rulesys.examples.columns import Column
from rulesys.examples.table import Rows
from rulesys.experiment.preparation import Experiment, prepare_corpus
from rulesys.spec.settings import Selection, Spec, Split

NEITHER = "A token without a code is a blank cell, or ? in a cell or an interval."


@dataclass(frozen=True, eq=False)
class Tokens:
    """The experiment's examples are the coded tokens; `uncoded` are other rows of its dataset.

    `files` are the tables that hold the user's codes, the spec's own and any corrected one.
    """

    experiment: Experiment
    uncoded: Array
    sheet: TokenSheet
    files: tuple[Path, ...]

    @property
    def rows(self) -> Array:
        """The coded tokens, and then the uncoded."""
        return np.concatenate([self.experiment.dataset.examples, self.uncoded])


def read_tokens(spec: Spec, corrected: Path | None = None) -> Tokens:
    """`corrected` is a sheet from an earlier run, whose codes are used."""
    files = (table_path(spec.data), corrected)
    spec, notes = _for_coding(spec, corrected)
    corpus, data = read_corpus(spec.data, spec.examples)
    target = data.target or "label"
    if target not in corpus.fields:
        message = f'there is no field "{target}" (data.target)'
        raise RulesysError(message, remedy=suggest(target, corpus.fields))
    sheet = sheet_of_table(corpus, data) if corpus.lines else None
    if corrected and not sheet:
        sheet, corpus = corrected_sheet(corrected, corpus, data)
    codes = corpus.fields[target].as_symbols()
    blank = is_uncoded(codes, data)
    if not corpus.lines and target == "label":
        blank &= codes.codes([""]) < 0  # A blank interval is a gap between tokens.
    if (blank | (codes.codes([""]) >= 0)).all():
        remedy = "Code some tokens of each class, or check data.target and data.labels."
        raise RulesysError(f'no token has a code in "{target}"', table_path(data), remedy)
    without = replace(codes, values=np.where(blank, np.nan, codes.values))
    uncoded, passed_over = _to_code(corpus, data, spec.examples, blank, sheet)
    notes += _notes(codes.take(uncoded), target)
    experiment = prepare_corpus(
        spec, replace(corpus, fields=corpus.fields | {target: without}), data, uncoded
    )
    dataset, targets = experiment.dataset, experiment.targets
    rows = np.flatnonzero(uncoded[dataset.rows.segment]).astype(np.int32)
    if any(plan.normalisation.relatives for plan in experiment.plans):
        refuse_unnamed_speakers(corpus, data, dataset.rows.take(rows))
    segments = dataset.rows.segment[np.union1d(dataset.examples, rows)]
    sheet = sheet or sheet_of_tiers(corpus, data, segments)
    sheet.check_room(targets.names)
    _refuse_reading_guesses(experiment, sheet)
    notes += [
        f"A descriptor reads {name}, so the model can copy a difference by {name} from your codes "
        "to the rest. Take it out if that difference is what you study."
        for name in spec.evaluation.within
        if name in experiment.fields_read
    ]
    left_out = targets.left_out + passed_over
    del left_out[f"{dataset.unit}s with no {target}"]
    experiment = replace(
        experiment,
        dataset=replace(dataset, notes=dataset.notes + notes + sheet.notes),
        targets=replace(targets, left_out=left_out),
    )
    return Tokens(experiment, rows, sheet, tuple(filter(None, files)))


def _for_coding(spec: Spec, corrected: Path | None) -> tuple[Spec, list[str]]:
    """One model codes all the tokens, and every coded one is held out once."""
    data, evaluation, notes = spec.data, spec.evaluation, []
    if spec.examples.unit == "frame":
        remedy = "Set examples.unit to segment, or label frames with `rulesys predict`."
        raise RulesysError("frames cannot be coded, only segments or rows", remedy=remedy)
    if data.table and data.labels:
        remedy = "Give a corrected sheet with --corrected, or a label table as data.labels.table."
        raise RulesysError("this table would take the place of the recordings", data.table, remedy)
    if evaluation.split.test or evaluation.split.first:
        evaluation = replace(evaluation, split=Split(evaluation.split.by))
        notes.append("Folds replace evaluation.split, so that every coded token is held out.")
    if evaluation.subsets:
        notes.append("One model codes every token: evaluation.subsets is not used.")
    if corrected and corrected.suffix.lower() == ".xlsx":
        data = replace(data, decimal=None)
    if corrected and data.table:
        data = replace(data, table=str(corrected))
    elif corrected and data.labels and data.labels.table:
        data = replace(data, labels=replace(data.labels, table=str(corrected.absolute())))
    # Deciding for balanced accuracy would make more errors, and inflate a rare class's share.
    measure = evaluation.measure if spec.own_measure else "accuracy"
    evaluation = replace(evaluation, subsets={}, measure=measure)
    return replace(spec, data=data, evaluation=evaluation), notes


def _to_code(
    corpus: Corpus, data: Data, selection: Selection, blank: Array, sheet: TokenSheet | None
) -> tuple[Array, Counter[str]]:
    """Which of the segments without a code are tokens, and why the others are not."""
    rows, where = rows_of(corpus, selection), selection.where
    tokens, left_out = blank.copy(), Counter[str]()

    def keep(kept: Array, reason: str) -> None:
        left_out[f"uncoded {'row' if corpus.lines else 'segment'}s {reason}"] += int(
            (tokens & ~kept).sum()
        )
        tokens[~kept] = False

    passing = holds(where, rows) if where else np.ones(len(rows), bool)
    chooses_labels = where and "label" in filter_of(where, rows).fields
    if not corpus.lines and data.target != "label":
        tokens &= labelled_rows(rows)
        if not chooses_labels:
            keep(_labelled_like(rows, passing & ~blank), "with a label that no coded one has")
    keep(passing, "that fail examples.where")
    if sheet:
        keep(sheet.row_of_segment >= 0, f"that {sheet.path.name} does not list")
    return tokens, left_out


def _labelled_like(rows: Rows, coded: Array) -> Array:
    """A tier of codes is blank under every other phone too, and those are no tokens."""
    labels = rows.field("label").codes()
    return np.isin(labels, labels[coded])


def _notes(marks: Column, target: str) -> list[str]:
    counts = Counter(mark for mark in marks.texts() if mark)
    if not len(marks.values):
        return [f"No token is left to code, so only your codes are checked. {NEITHER}"]
    taken = listing(f'"{mark}" ({counted(count, "token")})' for mark, count in counts.items())
    return [f"Taken as uncoded, unless data.classes names it: {target} {taken}."] * bool(counts)


def _refuse_reading_guesses(experiment: Experiment, sheet: TokenSheet) -> None:
    read = experiment.fields_read
    if guesses := [name for name in added_columns(sheet.table.cells) if name in read]:
        message = f'a descriptor reads "{guesses[0]}", which was learned from the codes'
        raise RulesysError(message, sheet.path, "Take it out of the descriptors.")
