"""How GTD's events fall among TIMIT's phones."""

import os
from collections.abc import Iterator

import numpy as np

from benchmarks import corpora
from benchmarks.accuracy.commands import percent
from benchmarks.runner import Row, Setting
from rulesys.corpus.batches import File
from rulesys.corpus.reader import read_recordings
from rulesys.corpus.settings import Data
from rulesys.dataset.events import as_events
from rulesys.workers import Workers

PAUSES = ("h#", "pau", "epi")


def event_rate(setting: Setting) -> Iterator[Row]:
    """Whole recordings are decomposed, without their labels. Pauses are then left uncounted."""
    root = corpora.timit(setting)
    files = [File(str(path), path, root) for path in corpora.recordings(root)]
    whole = read_recordings(Data(), files, False, False)
    events = as_events(whole, corpora.RATE, (), Workers(os.cpu_count() or 1))
    held, samples = [], 0
    for at, file in enumerate(files):
        centres = np.sort(events.fields["point"].values[events.owner == at]) * corpora.RATE / 1000
        spans = [(a, b) for a, b, label in corpora.phones(file.path) if label not in PAUSES]
        held += np.diff(np.searchsorted(centres, spans))[:, 0].tolist()
        samples += sum(b - a for a, b in spans)
    counts, seconds = np.array(held), samples / corpora.RATE
    yield {
        "events a second": round(sum(held) / seconds, 1),
        "phones a second": round(len(held) / seconds, 1),
        "phones with no event, %": percent((counts == 0).mean()),
        "with one, %": percent((counts == 1).mean()),
        "with more, %": percent((counts > 1).mean()),
    }
