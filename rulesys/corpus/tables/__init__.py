"""Table formats, one a file."""

from importlib import import_module
from pathlib import Path

from rulesys.corpus.tables.sheets import Sheet
from rulesys.errors import RulesysError

# The module that reads each extension. They are imported on demand: some libraries load slowly.
FORMATS = {
    "csv": "text",
    "tsv": "text",
    "txt": "text",
    "dat": "text",
    "table": "text",
    "tab": "text",
    "arff": "text",
    "xlsx": "xlsx",
    "xlsm": "xlsx",
    "parquet": "parquet",
}


def is_table(path: Path) -> bool:
    return path.suffix[1:].lower() in FORMATS


def read_sheet(path: Path, sheet: str | None = None) -> Sheet:
    extension = path.suffix[1:].lower()
    if not path.is_file():
        raise RulesysError("there is no such table", path, "Check the path.")
    if extension in ("xls", "ods", "numbers"):
        raise RulesysError(f"cannot read .{extension} files", path, "Save it as .xlsx or .csv.")
    return import_module(f"{__name__}.{FORMATS.get(extension, 'text')}").read(path, sheet)
