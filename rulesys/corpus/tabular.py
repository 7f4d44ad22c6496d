"""Reading a table as a corpus: each row is an example, and each column a field."""

import re
from collections.abc import Collection, Mapping

from rulesys.corpus.batches import beside
from rulesys.corpus.joins import join_speakers
from rulesys.corpus.segments import Corpus
from rulesys.corpus.settings import Data
from rulesys.corpus.tables.added import added_columns
from rulesys.corpus.tables.cells import typed
from rulesys.corpus.tables.sheets import Sheet

TARGET_NAMES = ("class", "target", "label", "vowel", "phone", "phoneme", "category", "y")
SPEAKER_NAMES = ("speaker", "talker", "subject", "participant", "speaker_id", "spk", "locuteur")
_ID_WORDS = {"id", "index", "row", "no", "nr", "number", "code", "token"}


def usual_column(names: Collection[str], usual: tuple[str, ...]) -> str | None:
    by_lower_case = {name.lower(): name for name in names}
    return next((by_lower_case[name] for name in usual if name in by_lower_case), None)


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def names_an_id(name: str) -> bool:
    return bool(_ID_WORDS & set(_words(name)[-1:])) or name.lower() in ("unnamed: 0", "column 1")


def speaker_column(names: Collection[str]) -> str | None:
    """A column called speaker or the like, alone or as in `participant_id` and `SubjectNo`."""
    fitting = (
        name
        for name in names
        if len(rest := set(_words(name)) - _ID_WORDS - {"name"}) == 1 and rest <= set(SPEAKER_NAMES)
    )
    return usual_column(names, SPEAKER_NAMES) or next(fitting, None)


def _target_column(sheet: Sheet) -> str:
    """One marked so, or named so; or the last; or, where that cannot be a class, one that can."""
    added = added_columns(sheet.cells)
    values = {n: set(cells) - {"", "?"} for n, cells in sheet.cells.items() if n not in added}
    filled = [name for name in values if values[name]] or list(values)
    few = [name for name in filled if 1 < len(values[name]) <= max(2, len(sheet.lines) / 2)]
    hinted = [name for name in few if set(_words(name)) & set(TARGET_NAMES)]
    likely = filled[-1:] if filled[-1] in few else hinted
    return sheet.target or usual_column(filled, TARGET_NAMES) or [*likely, filled[-1]][0]


def key_columns(sheet: Sheet, data: Data) -> tuple[str, str | None]:
    """The target and the speaker: as the spec says, or else by their usual names."""
    target = sheet.name(data.target, "data.target") if data.target else _target_column(sheet)
    if data.speaker:
        return target, sheet.name(data.speaker, "data.speaker")
    return target, speaker_column([name for name in sheet.cells if name != target])


def table_corpus(sheet: Sheet, data: Data, kinds: Mapping[str, str]) -> Corpus:
    """`data` names the target and the speaker; `kinds` says what a model took each column for."""
    text = {data.target, data.speaker, *data.text, *(n for n in kinds if kinds[n] == "symbol")}
    numbers = [name for name in kinds if kinds[name] == "number"]
    fields = typed(
        sheet,
        text={*filter(None, text)},
        numbers=numbers,
        dates=[name for name in kinds if kinds[name] == "date"],
        missing=data.missing,
        decimal=data.decimal,
    )
    notes: list[str] = []
    if data.speaker not in fields:
        return Corpus(fields, lines=sheet.lines)
    fields["speaker"] = fields[data.speaker or ""]
    if data.speakers:
        fields |= join_speakers(fields, beside(data.speakers, sheet.path.parent), data, notes)
    return Corpus(
        fields,
        speaker_rule=f"from column {data.speaker}",
        joined=frozenset(fields) - set(sheet.cells),
        notes=notes,
        lines=sheet.lines,
    )
