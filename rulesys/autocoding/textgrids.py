"""The review tier: each recording's TextGrid, with the model's classes below the user's tiers."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from rulesys.autocoding.coding import CodedTokens
from rulesys.autocoding.review import is_disputed
from rulesys.autocoding.tokens import Tokens
from rulesys.corpus.annotations import read_tiers, textgrid
from rulesys.corpus.annotations.tiers import AnnotatedAudio, Tier
from rulesys.corpus.annotations.timing import on_audio_clock
from rulesys.corpus.paths import Finder
from rulesys.corpus.segments import Recording
from rulesys.corpus.settings import Data, Labels
from rulesys.corpus.tables.added import REVIEW
from rulesys.errors import RulesysError
from rulesys.examples.arrays import Array
from rulesys.prediction.labels import REJECTED, with_tiers


def textgrid_paths(tokens: Tokens, folder: Path) -> dict[str, Path]:
    """For each recording that has tokens, by its name. The corpus's layout is kept."""
    dataset = tokens.experiment.dataset
    if not dataset.corpus.recordings:
        raise RulesysError("a table has no recordings for --textgrids", remedy="Leave it out.")
    owners: dict[Path, str] = {}
    for name in sorted(set(dataset.rows.field("recording").texts()[tokens.rows])):
        path = folder / Path(name).with_suffix(".TextGrid")
        if owners.setdefault(path, name) != name:
            message = f"{owners[path]} and {name} would share this file"
            raise RulesysError(message, path, "Rename one.")
    return {name: path for path, name in owners.items()}


def review_textgrids(coded: CodedTokens) -> Iterator[tuple[str, str]]:
    """Each recording's name, and the text of its TextGrid."""
    dataset = coded.tokens.experiment.dataset
    rows, data = dataset.rows.take(coded.rows), dataset.data
    files, speakers = (rows.field(name).texts() for name in ("recording", "speaker"))
    starts, ends = (np.round(rows.field(edge).values / 1000, 9) for edge in ("start", "end"))
    recordings = {recording.name: recording for recording in dataset.corpus.recordings}
    marks, codes = _marks(coded), rows.field(data.target or "label").as_symbols().texts()
    finder, root = Finder(Labels(extension="TextGrid")), Path(data.root or "")

    def tiers(name: str, own: Array, labels: Array) -> Iterator[Tier]:
        voices = dict.fromkeys(speakers[own])
        for voice in voices:
            said = own[speakers[own] == voice]
            texts = (label or "?" for label in labels[said])
            intervals = zip(starts[said].tolist(), ends[said].tolist(), texts, strict=True)
            yield Tier.of(f"{voice} - {name}" if len(voices) > 1 else name, intervals)

    for name in dict.fromkeys(files):
        own, recording = np.flatnonzero(files == name), recordings[name]
        added = list(tiers(REVIEW, own, marks))
        if not recording.annotation:
            added = [*tiers(data.target or "label", own, codes), *added]
        base = recording.annotation or finder.annotation(root / name, root, {})
        yield name, _beside_own_tiers(base, added, recording, data)


def _marks(coded: CodedTokens) -> Array:
    """Such as "sh 0.62 #14", or for a code that the model disputes "sh 0.97 #3, coded s"."""
    names, guesses = [*coded.tokens.experiment.targets.names, REJECTED], coded.guesses
    disputed = is_disputed(guesses, coded.codes)
    marks = [
        f"{names[chosen]}{f' {sure:.2f}' * (chosen >= 0)} #{coded.review[at]}"
        + (f", coded {names[coded.codes[at]]}" if disputed[at] else "")
        for at, (chosen, sure) in enumerate(
            zip(guesses.chosen.tolist(), guesses.confidence, strict=True)
        )
    ]
    return np.array(marks, object)


def _beside_own_tiers(
    base: Path | None, added: list[Tier], recording: Recording, data: Data
) -> str:
    labels = (recording.annotation and data.labels) or Labels()
    if base and textgrid.is_textgrid(base):
        return with_tiers(base, added, recording, labels.shift, first=False)
    duration, own = recording.audio.duration, []
    if base:
        audio = AnnotatedAudio(Path(recording.name).stem, recording.audio.rate)
        own = on_audio_clock(read_tiers(base, audio, labels.format), duration, labels.shift, base)
    return textgrid.written([*own, *added], duration / 1000)
