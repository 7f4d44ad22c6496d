"""Reading a table as a corpus: each row is an example, and each column a field."""

import re
from collections.abc import Collection, Mapping

import numpy as np

from rulesys.corpus.joins import join_speakers
from rulesys.corpus.reader import beside
from rulesys.corpus.segments import Corpus
from rulesys.corpus.settings import Data
from rulesys.corpus.tables.cells import typed
from rulesys.corpus.tables.sheets import Sheet
from rulesys.examples.columns import Column

TARGET_NAMES = ("class", "target", "label", "vowel", "phone", "phoneme", "category", "y")
SPEAKER_NAMES = ("speaker", "talker", "subject", "participant", "speaker_id", "spk", "locuteur")


def usual_column(names: Collection[str], usual: tuple[str, ...]) -> str | None:
    by_lower_case = {name.lower(): name for name in names}
    return next((by_lower_case[name] for name in usual if name in by_lower_case), None)


def key_columns(sheet: Sheet, data: Data) -> tuple[str, str | None]:
    """The target and the speaker: as the spec says, or else by their usual names."""
    target = data.target and sheet.name(data.target, "data.target")
    speaker = data.speaker and sheet.name(data.speaker, "data.speaker")
    target = target or usual_column(sheet.cells, TARGET_NAMES) or list(sheet.cells)[-1]
    return target, speaker or usual_column(set(sheet.cells) - {target}, SPEAKER_NAMES)


def table_corpus(sheet: Sheet, data: Data, kinds: Mapping[str, str]) -> Corpus:
    """`data` names the target and the speaker; `kinds` says what a model took each column for."""
    text = {data.target, data.speaker, *data.text, *(n for n in kinds if kinds[n] == "symbol")}
    numbers = [name for name in kinds if kinds[name] == "number"]
    fields = typed(
        sheet,
        text={*filter(None, text)},
        numbers=numbers,
        missing=data.missing,
        decimal=data.decimal,
    )
    notes: list[str] = []
    if data.speaker not in fields:
        return Corpus(fields)
    fields["speaker"] = fields[data.speaker or ""]
    if data.speakers:
        fields |= join_speakers(fields, beside(data.speakers, sheet.path.parent), data, notes)
    return Corpus(
        fields,
        speaker_rule=f"from column {data.speaker}",
        joined=frozenset(fields) - set(sheet.cells),
        notes=notes,
    )


def is_identifier(name: str, column: Column) -> bool:
    """Whether a column names or numbers rows. In a sorted table, it gives the class away."""
    known = column.values[~np.isnan(column.values)]
    distinct = len(np.unique(known))
    if column.symbols is not None:
        return len(known) > 5 and distinct > 0.9 * len(known)
    named = re.search(r"(^|[\W_])(id|index|row|no|nr|token|unnamed: 0|column 1)$", name.lower())
    counting = (
        len(known) > 5 and (np.diff(known) > 0).all() and known[-1] - known[0] < 2 * len(known)
    )
    return bool(
        (known == np.round(known)).all() and distinct == len(known) > 0 and (named or counting)
    )
