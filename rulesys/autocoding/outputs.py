"""Saving the sheet and the review TextGrids. Users correct both, so no edited one is replaced."""

import hashlib
from contextlib import suppress
from pathlib import Path

from rulesys.autocoding.coding import CodedTokens
from rulesys.autocoding.spreadsheets import write_delimited, write_workbook
from rulesys.autocoding.textgrids import review_textgrids, textgrid_paths
from rulesys.autocoding.tokens import Tokens
from rulesys.corpus.tables import read_sheet
from rulesys.corpus.tables.added import added_columns
from rulesys.errors import RulesysError
from rulesys.experiment.outputs import check_results
from rulesys.files import cache_folder, check_outputs, staged

FORMATS = (".csv", ".tsv", ".xlsx")


def check_files(tokens: Tokens, out: Path, textgrids: Path | None, force: bool) -> dict[str, Path]:
    """Refuse what may not be written, and give the path of each recording's TextGrid."""
    if out.suffix.lower() not in FORMATS:
        remedy = "End it in .csv, .tsv or .xlsx."
        raise RulesysError("cannot tell the format from this name", out, remedy)
    experiment = tokens.experiment
    grids = textgrid_paths(tokens, textgrids) if textgrids else {}
    read = [each.annotation for each in experiment.dataset.corpus.recordings if each.annotation]
    check_outputs([out, *grids.values()], [*tokens.files, *read], force=True)
    if out.exists() and not _is_untouched(out) and _is_coded_sheet(out, tokens.sheet.page):
        raise RulesysError(
            "this sheet may hold your corrections, so it is not replaced",
            out,
            f"To go on from it, add --corrected {out} and give another --out. Or delete it.",
        )
    check_results([out], experiment.spec, force, _is_untouched)
    for path in grids.values():
        if path.exists() and not _is_untouched(path):
            message = "this TextGrid may hold your work, so it is not replaced"
            raise RulesysError(message, path, "Give --textgrids another folder.")
    return grids


def save(coded: CodedTokens, out: Path, textgrids: Path | None, force: bool) -> None:
    """Write every file or none."""
    grids = check_files(coded.tokens, out, textgrids, force)
    sheet, format = coded.tokens.sheet, out.suffix.lower()
    with staged() as draft:
        if format == ".xlsx":
            write_workbook(draft(out), sheet, coded.columns())
        else:
            write_delimited(draft(out), sheet, coded.columns(), tabs=format == ".tsv")
        for name, text in review_textgrids(coded) if grids else ():
            draft(grids[name]).write_text(text, encoding="utf-8")
    with suppress(OSError):
        for receipt in map(_receipt, (out, *grids.values())):
            receipt.parent.mkdir(exist_ok=True)
            receipt.touch()


def _receipt(path: Path) -> Path:
    """An empty file in the cache, whose name says that rulesys wrote these bytes at this path."""
    digest = hashlib.sha256(bytes(path.resolve()) + path.read_bytes())
    return cache_folder() / "written" / digest.hexdigest()


def _is_untouched(path: Path) -> bool:
    with suppress(OSError):
        return _receipt(path).exists()
    return False


def _is_coded_sheet(path: Path, page: str | None) -> bool:
    with suppress(RulesysError):
        return bool(added_columns(read_sheet(path, page).cells))
    return False
