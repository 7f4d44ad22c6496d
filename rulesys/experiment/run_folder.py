"""A run's folder: its report, its held-out predictions and its models, all from one run."""

import filecmp
import re
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from rulesys.corpus.tables.output import write_table
from rulesys.errors import RulesysError
from rulesys.experiment.learning import Outcome
from rulesys.experiment.outputs import check_results
from rulesys.experiment.reports import load_report, report_json
from rulesys.files import Changes, head_of, staged
from rulesys.model.format import model_json
from rulesys.spec.settings import Spec

REPORT, PREDICTIONS = Path("report.json"), Path("predictions.csv")
_DEVICE = re.compile(r"^(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)", re.IGNORECASE)


def file_names(names: Iterable[str]) -> dict[str, str]:
    """Names that stay apart, and are allowed, on macOS and Windows too."""
    taken: dict[str, str] = {}
    for name in names:
        file = _DEVICE.sub(r"\1_", name) + "_" * name.endswith((".", " "))
        while file.casefold() in map(str.casefold, taken.values()):
            file += "_"
        taken[name] = file
    return taken


def _model_files(
    subsets: Iterable[str], learners: Iterable[str]
) -> dict[tuple[str | None, str], Path]:
    folders = [(None, ""), *file_names(subsets).items()]
    return {
        (subset, learner): Path(folder, f"{file}.json")
        for learner, file in file_names(learners).items()
        for subset, folder in folders
    }


def _planned(spec: Spec) -> dict[tuple[str | None, str], Path]:
    subsets, saved = spec.evaluation.subsets, {e.name for e in spec.entries if e.saved}
    files = _model_files(subsets, (entry.name for entry in spec.entries))
    return {
        key: file
        for key, file in files.items()
        if bool(key[0]) == bool(subsets) and key[1] in saved
    }


def _is_ours(path: Path) -> bool:
    return bool(re.match(rb'\{"format": ?\d+, ?"|(\xef\xbb\xbf)?subset,(file|row),', head_of(path)))


def check_folder(spec: Spec, folder: Path, force: bool) -> None:
    files = [REPORT, PREDICTIONS, *_planned(spec).values()]
    check_results([folder / file for file in files], spec, force, _is_ours)


def save_run(outcome: Outcome, folder: Path, force: bool = False) -> Path | None:
    """Write every file or none. Gives the folder that a different earlier run was moved to."""
    spec = outcome.experiment.spec
    check_folder(spec, folder, force)
    earlier, files = _files_of_run(folder), _planned(spec)
    with staged() as changes:
        for models in outcome.models.values():
            for name, model in models.items():
                changes(folder / files[model.subset, name]).write_bytes(model_json(model))
        write_table(changes(folder / PREDICTIONS), outcome.predictions())
        changes(folder / REPORT).write_text(report_json(outcome.report, whole=True), "utf-8")
        drafts = (changes.drafts.get(folder / file) for file in earlier)
        pairs = zip(earlier, drafts, strict=True)
        if all(f == REPORT or (new and filecmp.cmp(folder / f, new, False)) for f, new in pairs):
            return None
        return _set_aside(earlier, folder, spec, force, changes)


def _files_of_run(folder: Path) -> list[Path]:
    """Those that the folder's report accounts for. Any others are the user's."""
    with suppress(RulesysError):
        report = load_report(folder)
        learners = dict.fromkeys(result.learner for result in report.results)
        files = [REPORT, PREDICTIONS, *_model_files(report.subsets, learners).values()]
        return [file for file in files if _is_ours(folder / file)]
    return []


def _set_aside(files: list[Path], folder: Path, spec: Spec, force: bool, changes: Changes) -> Path:
    whole = folder.resolve()
    inside = Path.cwd().is_relative_to(whole)
    previous = folder / "previous" if inside else folder.parent / f"{folder.name}.previous"
    moved, stale = (
        [folder / file for file in files],
        [previous / f for f in _files_of_run(previous)],
    )
    check_results([*moved, *stale, *(previous / file for file in files)], spec, force, _is_ours)
    for path in (path for path in (*moved, *stale) if path not in changes.drafts):
        changes.remove(path)
    for file in files:
        shutil.copy2(folder / file, changes(previous / file))
    return previous
