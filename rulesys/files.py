"""Reading users' text, and writing results whole or not at all."""

import atexit
import logging
import os
import shutil
import tempfile
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from rulesys.errors import RulesysError

log = logging.getLogger("rulesys")
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]


def read_bytes(path: Path, limit: int | None = None) -> bytes:
    try:
        if limit is not None and path.stat().st_size > limit:
            raise RulesysError(
                f"the file is larger than the limit of {limit:,} bytes",
                path,
                "Check that it is the file you meant.",
            )
        return path.read_bytes()
    except OSError as error:
        raise RulesysError(f"cannot read: {error.strerror}", path, "Check the path.") from None


def read_text(path: Path, limit: int | None = None) -> str:
    """A file's text, with every kind of line end as a newline."""
    import chardet

    data = read_bytes(path, limit)
    found = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=max(1, len(data)))
    try:
        text = data.decode(found["encoding"] or "utf-8")
    except UnicodeError:
        raise RulesysError("this is not a text file", path, "Save it as UTF-8 text.") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


@contextmanager
def staged() -> Iterator[Callable[[Path], Path]]:
    """Give a draft path for each target; the targets change only once every draft is written."""
    drafts: dict[Path, Path] = {}

    def draft(target: Path) -> Path:
        if target.is_dir():
            raise RulesysError("this is a folder", target, "Give the name of a file to write.")
        drafts[target] = target.with_name(f".{uuid.uuid4().hex}.part")
        target.parent.mkdir(parents=True, exist_ok=True)
        return drafts[target]

    try:
        yield draft
        for target, written in drafts.items():
            written.replace(target)
    except OSError as error:
        raise RulesysError(
            f"cannot write: {error.strerror or error}",
            next(reversed(drafts), None),
            "Free some space or write elsewhere. Earlier files are untouched.",
        ) from None
    finally:
        for written in drafts.values():
            with suppress(OSError):
                written.unlink()


def write_text(path: Path, text: str) -> None:
    with staged() as draft:
        draft(path).write_text(text, encoding="utf-8")


def refuse_to_replace(paths: list[Path], force: bool) -> None:
    for path in paths:
        if path.exists() and not force:
            raise RulesysError("the file exists", path, "Write elsewhere, or add --force.")


def check_writable(*paths: Path) -> None:
    """Refuse before long work what could not be written after it."""
    for path in paths:
        home = next(folder for folder in path.absolute().parents if folder.exists())
        if path.is_dir() or not home.is_dir() or not os.access(home, os.W_OK):
            raise RulesysError("cannot write here", path, "Choose another place.")


def cache_folder() -> Path:
    """Where recomputable things are kept: `RULESYS_CACHE`, or the user's cache folder."""
    import platformdirs

    folder = Path(os.environ.get("RULESYS_CACHE") or platformdirs.user_cache_dir("rulesys"))
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    if not os.access(folder, os.W_OK):
        folder = Path(tempfile.mkdtemp(prefix="rulesys-"))
        os.environ["RULESYS_CACHE"] = str(folder)
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        log.info("Set RULESYS_CACHE to a writable folder to keep compiled code between runs.")
    return folder
