"""From a spec's `data` section to its corpus."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from rulesys.corpus import synthetic
from rulesys.corpus.batches import File
from rulesys.corpus.paths import find_audio
from rulesys.corpus.reader import read_recordings
from rulesys.corpus.segments import Corpus
from rulesys.corpus.settings import Data
from rulesys.corpus.tables import read_sheet
from rulesys.corpus.tabular import key_columns, table_corpus
from rulesys.spec.settings import Selection
from rulesys.workers import Workers


def read_corpus(
    data: Data,
    selection: Selection,
    kinds: Mapping[str, str] | None = None,
    copies: bool = False,
    workers: Workers | None = None,
) -> tuple[Corpus, Data]:
    """The corpus, and its settings with the target filled in. `kinds` are a model's columns."""
    if data.table:
        sheet = read_sheet(Path(data.table), data.sheet)
        target, speaker = key_columns(sheet, data)
        guess = f'The target is column "{target}"; data.target chooses another.'
        notes = [] if data.target else [guess]
        data = replace(data, target=target, speaker=speaker)
        corpus = table_corpus(sheet, data, kinds or {})
        return replace(corpus, notes=notes + corpus.notes), data
    root = synthetic.demo_folder(data.synthetic) if data.synthetic else Path(data.root or "")
    files = [File(name, path, root) for name, path in find_audio(root, data.audio).items()]
    corpus = read_recordings(data, files, selection.unit == "frame", True, copies, workers)
    if data.synthetic:
        corpus.notes.append(
            f"The speech is synthetic, and easier than real speech. It is in {root}"
        )
    return corpus, replace(data, target=data.target or "label")
