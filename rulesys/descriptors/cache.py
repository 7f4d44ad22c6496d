"""The descriptor cache: measured values on disk, named by everything that they depend on.

A name covers the audio's bytes, the rows, the expression, all of rulesys's source and the libraries
that measure, so a stale value has no name that is ever asked for. SQLite's transactions make
it safe against concurrent runs and a kill.
"""

import hashlib
import io
import os
import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path

import numpy as np
import scipy
import soundfile
import soxr

from rulesys.corpus.audio import Audio
from rulesys.descriptors.builtins import BUILTINS
from rulesys.errors import RulesysError
from rulesys.examples.arrays import Array, Measured, Series
from rulesys.files import cache_folder, log
from rulesys.language.graph import Node
from rulesys.pools import is_shipped

DEFAULT_MEGABYTES = 2000
_COLUMN = b"f32 "


@cache
def _code_version() -> bytes:
    from importlib.metadata import version

    libraries = [
        np.__version__,
        scipy.__version__,
        soxr.__version__,
        soundfile.__libsndfile_version__,
    ]
    digest = hashlib.sha256(repr([*libraries, version("numba"), version("pywavelets")]).encode())
    for path in sorted(Path(__file__).parents[1].rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.digest()


def digest_of(audios: Sequence[Audio]) -> bytes:
    formats = [(audio.rate, audio.length, audio.channel) for audio in audios]
    digest = hashlib.sha256(repr(formats).encode())
    for audio in audios:
        if isinstance(audio.source, Path):
            with _reading(audio.source), audio.source.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        else:
            digest.update(audio.source.tobytes())
    return digest.digest()


def fingerprint(sounds: bytes, rate: int, recording: Array, times: Array) -> str:
    """Of some rows, given the `digest_of` their recordings."""
    rows = str(rate).encode() + recording.tobytes() + times.tobytes()
    return _hashed(_code_version() + sounds + rows)


def _hashed(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def stamps(audios: Sequence[Audio]) -> list[tuple[int, int, int]]:
    """What changes when a file is written, to notice a change between naming and measuring."""
    found = []
    for path in (audio.source for audio in audios if isinstance(audio.source, Path)):
        with _reading(path):
            status = path.stat()
        found.append((status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    return found


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise RulesysError(f"cannot read: {error.strerror}", path, "Check the path.") from None


class Cache:
    """Holds at most `RULESYS_CACHE_MB` megabytes, and drops what was used longest ago."""

    def __init__(self) -> None:
        limit = os.environ.get("RULESYS_CACHE_MB", str(DEFAULT_MEGABYTES))
        if not limit.isdecimal():
            raise RulesysError(
                f'RULESYS_CACHE_MB is "{limit}"', remedy="Give megabytes, or 0 for no cache."
            )
        self.limit = int(limit) * 10**6
        self.path = cache_folder() / "descriptors.sqlite"
        self.opened = time.time()

    def __bool__(self) -> bool:
        return self.limit > 0

    def names(
        self, stems: Iterable[str], nodes: Iterable[Node], fields: Mapping[str, Array]
    ) -> list[str | None]:
        """None for what is not kept: values that read no audio, or use a function of the user's."""
        foreign = {name for name, each in BUILTINS.items() if not is_shipped(each.function)}
        digests = {name: _hashed(values.tobytes()) for name, values in fields.items()}
        return [
            _hashed("".join([stem, node.key, *(digests[name] for name in node.fields)]).encode())
            if "signal" in node.uses and foreign.isdisjoint(node.uses)
            else None
            for stem, node in zip(stems, nodes, strict=True)
        ]

    def read(self, names: Sequence[str | None]) -> dict[int, Measured]:
        """The values that are there, by their position in `names`."""
        found = {}
        query = "SELECT data FROM entries JOIN contents ON id = entry WHERE name = ?"
        with self._forgiving(), self._transaction() as database:
            for at, name in enumerate(names):
                if row := database.execute(query, (name,)).fetchone():
                    found[at] = _decoded(row[0])
                    database.execute(
                        "UPDATE entries SET used = ? WHERE name = ?", (time.time(), name)
                    )
        return found

    def write(self, values: Mapping[str | None, Measured]) -> None:
        blobs = {name: _encoded(value) for name, value in values.items() if name}
        with self._forgiving(), self._transaction() as database:
            now = time.time()
            for name, blob in blobs.items():
                added = database.execute(
                    "INSERT OR IGNORE INTO entries VALUES (NULL, ?, ?)", (name, now)
                )
                if added.rowcount:
                    database.execute("INSERT INTO contents VALUES (?, ?)", (added.lastrowid, blob))
            self._trim(database, now)

    def _trim(self, database: sqlite3.Connection, now: float) -> None:
        """Drop entries of earlier runs, then those just written.

        This run's others stay: a corpus larger than the cache would only evict itself.
        """
        query = "SELECT id FROM entries WHERE used {} ? ORDER BY used LIMIT 1"
        for relation, moment in (("<", self.opened), ("=", now)):
            while _size(database) > self.limit:
                entry = database.execute(query.format(relation), (moment,)).fetchone()
                if entry is None:
                    break
                database.execute("DELETE FROM entries WHERE id = ?", entry)
                database.execute("DELETE FROM contents WHERE entry = ?", entry)

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self.path, timeout=20)) as database, database:
            database.executescript(_SCHEMA)
            yield database

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        """A cache that fails (a full disk, a damaged file) is set aside, and the run goes on."""
        try:
            yield
        except (sqlite3.Error, ValueError, EOFError) as error:
            log.info(f"The cache is not used ({error}). It is safe to delete {self.path}")
            self.limit = 0


_SCHEMA = """
PRAGMA auto_vacuum = FULL;
CREATE TABLE IF NOT EXISTS entries (id INTEGER PRIMARY KEY, name TEXT UNIQUE, used REAL);
CREATE INDEX IF NOT EXISTS by_use ON entries (used);
CREATE TABLE IF NOT EXISTS contents (entry INTEGER PRIMARY KEY, data BLOB);
BEGIN IMMEDIATE;
"""


def _size(database: sqlite3.Connection) -> int:
    pragmas = ("page_count", "freelist_count", "page_size")
    pages, free, size = (database.execute(f"PRAGMA {name}").fetchone()[0] for name in pragmas)
    return (pages - free) * size


def _encoded(value: Measured) -> bytes:
    """A plain column is its bare numbers: reading a header would take longer than all the rest."""
    if not isinstance(value, Series) and value.ndim == 1 and value.dtype == np.float32:
        return _COLUMN + value.tobytes()
    buffer = io.BytesIO()
    for array in (
        (value.values, value.offsets, value.times) if isinstance(value, Series) else (value,)
    ):
        np.save(buffer, array, allow_pickle=False)
    return buffer.getvalue()


def _decoded(blob: bytes) -> Measured:
    if blob.startswith(_COLUMN):
        return np.frombuffer(blob, np.float32, offset=len(_COLUMN))
    buffer, arrays = io.BytesIO(blob), []
    while buffer.tell() < len(blob):
        arrays.append(np.load(buffer, allow_pickle=False))
    return Series(*arrays) if len(arrays) > 1 else arrays[0]
