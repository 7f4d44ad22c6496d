"""Reading users' text, and writing results whole or not at all."""

import atexit
import logging
import os
import shutil
import tempfile
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path

from rulesys.errors import RulesysError

log = logging.getLogger("rulesys")
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
_reads: ContextVar[list[Path] | None] = ContextVar("reads", default=None)


@contextmanager
def recorded_reads() -> Iterator[list[Path]]:
    """A list that gains each file whose text or bytes are read within the block."""
    read: list[Path] = []
    token = _reads.set(read)
    try:
        yield read
    finally:
        _reads.reset(token)


def note_reads(paths: Iterable[Path]) -> None:
    if (read := _reads.get()) is not None:
        read.extend(paths)


def read_bytes(path: Path, limit: int | None = None) -> bytes:
    note_reads([path])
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


class Changes:
    """Files to write or remove, which happen together or not at all. Call it for a draft's path."""

    def __init__(self) -> None:
        self.drafts: dict[Path, Path | None] = {}
        self.current: Path | None = None
        self.temporary: list[Path] = []

    def __call__(self, target: Path) -> Path:
        if target.is_dir():
            raise RulesysError("this is a folder", target, "Give the name of a file to write.")
        self.current = target
        target.parent.mkdir(parents=True, exist_ok=True)
        self.drafts[target] = draft = self._beside(target)
        return draft

    def remove(self, target: Path) -> None:
        self.drafts[target] = None

    def _beside(self, target: Path) -> Path:
        self.temporary.append(target.with_name(f".{uuid.uuid4().hex}.part"))
        return self.temporary[-1]

    def apply(self) -> None:
        """Another program may hold any one file open, so each is copied before it is changed."""
        undo: dict[Path, Path | None] = {}
        try:
            for target, draft in self.drafts.items():
                self.current = target
                earlier = (
                    Path(shutil.copy2(target, self._beside(target))) if target.exists() else None
                )
                _put(draft, target)
                undo[target] = earlier
        except BaseException:
            for target, earlier in undo.items():
                _put(earlier, target)
            raise


def _put(source: Path | None, target: Path) -> None:
    if source is None:
        target.unlink(missing_ok=True)
    else:
        source.replace(target)


@contextmanager
def staged() -> Iterator[Changes]:
    """The targets change only once every draft is written."""
    changes = Changes()
    try:
        yield changes
        changes.apply()
    except OSError as error:
        remedy = "Close it in other programs, free some space, or write elsewhere."
        message = f"cannot write: {error.strerror or error}"
        raise RulesysError(
            message, changes.current, f"{remedy} Earlier files are untouched."
        ) from None
    finally:
        for path in changes.temporary:
            with suppress(OSError):
                path.unlink()


def write_text(path: Path, text: str) -> None:
    with staged() as draft:
        draft(path).write_text(text, encoding="utf-8")


def check_outputs(
    targets: Iterable[Path],
    inputs: Iterable[Path],
    force: bool,
    is_ours: Callable[[Path], bool] = lambda _: False,
) -> None:
    """Refuse before long work what must not, or could not, be written after it.

    An input is never replaced. Another file is, with `force` or if rulesys wrote it.
    """
    read = cache(lambda: {_identity(path) for path in inputs if path.exists()})
    for path in targets:
        home = next(folder for folder in path.absolute().parents if folder.exists())
        if path.is_dir() or not home.is_dir() or not os.access(home, os.W_OK):
            raise RulesysError("cannot write here", path, "Choose another place.")
        if path.exists() and _identity(path) in read():
            raise RulesysError(
                "this run reads the file that it would replace", path, "Write elsewhere."
            )
        if path.exists() and not force and not is_ours(path):
            raise RulesysError("the file exists", path, "Write elsewhere, or add --force.")


def _identity(path: Path) -> tuple[int, int]:
    """The same for a file under any name: a link, or another case of its letters."""
    status = path.stat()
    return status.st_dev, status.st_ino


def head_of(path: Path, size: int = 2000) -> bytes:
    """The start of a file, by which to tell whether rulesys wrote it."""
    with suppress(OSError), path.open("rb") as file:
        return file.read(size)
    return b""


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
