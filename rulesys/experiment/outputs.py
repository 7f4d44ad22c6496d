"""The files that running a spec reads, which none of its results may replace."""

from collections.abc import Callable, Sequence
from pathlib import Path

from rulesys.corpus import annotations
from rulesys.corpus.batches import beside
from rulesys.corpus.paths import is_audio
from rulesys.files import check_outputs
from rulesys.spec.settings import Spec


def check_results(
    targets: Sequence[Path], spec: Spec, force: bool, is_ours: Callable[[Path], bool]
) -> None:
    data = spec.data
    home = Path(data.root) if data.root else Path(data.table or "").parent
    names = (data.speakers, data.labels and data.labels.table)
    tables = [beside(name, home) for name in names if name] + [Path(data.table or "")]
    # Annotations can lie anywhere, so any file of their kinds is taken for the corpus's.
    corpus = [
        path
        for path in targets
        if is_audio(path) or path.suffix[1:].lower() in annotations.EXTENSIONS
    ]
    check_outputs(targets, [*spec.files, *tables, *corpus], force, is_ours)
