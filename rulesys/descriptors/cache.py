"""The descriptor cache: measured values on disk, named by everything that they depend on.

A name covers the audio's bytes, the rows, the expression, and the source and libraries that do
the measuring, so a stale value has no name that is ever asked for. SQLite's transactions make
it safe against concurrent runs and a kill.
"""

import hashlib
import io
import os
import sqlite3
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import scipy
import soundfile
import soxr

from rulesys.corpus.audio import Audio
from rulesys.descriptors.builtins import BUILTINS
from rulesys.errors import RulesysError
from rulesys.examples.arrays import Array, Series
from rulesys.files import cache_folder, log
from rulesys.language.graph import Node

DEFAULT_MEGABYTES = 2000
_SHIPPED = {name: entry.function for name, entry in BUILTINS.items()}


@cache
def _code_version() -> bytes:
    from importlib.metadata import version

    package = Path(__file__).parents[1]
    parts = (
        "acoustics/*.py",
        "descriptors/**/*.py",
        "corpus/audio.py",
        "corpus/phones.py",
        "examples/*.py",
        "kernels.py",
        "language/operators.py",
    )
    libraries = [
        np.__version__,
        scipy.__version__,
        soxr.__version__,
        soundfile.__libsndfile_version__,
    ]
    digest = hashlib.sha256(repr([*libraries, version("numba"), version("pywavelets")]).encode())
    for path in sorted(path for part in parts for path in package.glob(part)):
        digest.update(path.read_bytes())
    return digest.digest()


def fingerprint(audios: Sequence[Audio], rate: int, recording: Array, times: Array) -> str:
    digest = hashlib.sha256(
        _code_version() + repr((rate, [(a.rate, a.channel) for a in audios])).encode()
    )
    for audio in audios:
        if isinstance(audio.source, Path):
            with audio.source.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        else:
            digest.update(audio.source.tobytes())
    digest.update(recording.tobytes() + times.tobytes())
    return digest.hexdigest()


class Cache:
    """Holds at most `RULESYS_CACHE_MB` megabytes, and drops what was used longest ago."""

    def __init__(self) -> None:
        limit = os.environ.get("RULESYS_CACHE_MB", str(DEFAULT_MEGABYTES))
        if not limit.isdecimal():
            raise RulesysError(
                f'RULESYS_CACHE_MB is "{limit}"', remedy="Give megabytes, or 0 for no cache."
            )
        self.limit, self.path, self.opened = (
            int(limit) * 10**6,
            cache_folder() / "descriptors.sqlite",
            time.time(),
        )

    def __bool__(self) -> bool:
        return self.limit > 0

    def name(self, stem: str, node: Node, fields: Mapping[str, Array]) -> str | None:
        """None for what is not kept: values that read no audio, or use a function of the user's."""
        foreign = any(
            BUILTINS[op].function is not _SHIPPED.get(op) for op in node.uses if op in BUILTINS
        )
        if foreign or "signal" not in node.uses:
            return None
        read = b"".join(fields[name].tobytes() for name in node.fields)
        return hashlib.sha256((stem + node.key).encode() + read).hexdigest()

    def read(self, names: Sequence[str | None]) -> dict[int, Any]:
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

    def write(self, values: Mapping[str | None, Any]) -> None:
        blobs = {name: _encoded(value) for name, value in values.items() if name}
        with self._forgiving(), self._transaction() as database:
            if self._make_room(database, sum(map(len, blobs.values()))):
                for name, blob in blobs.items():
                    added = database.execute(
                        "INSERT OR IGNORE INTO entries VALUES (NULL, ?, ?)", (name, time.time())
                    )
                    if added.rowcount:
                        database.execute(
                            "INSERT INTO contents VALUES (?, ?)", (added.lastrowid, blob)
                        )

    def _make_room(self, database: sqlite3.Connection, needed: int) -> bool:
        """This run's own entries stay: a corpus larger than the cache would only evict itself."""
        while True:
            pages, free, size = (
                database.execute(f"PRAGMA {p}").fetchone()[0]
                for p in ("page_count", "freelist_count", "page_size")
            )
            if (pages - free) * size + needed * 1.05 <= self.limit:
                return True
            oldest = database.execute(
                "SELECT id FROM entries WHERE used < ? ORDER BY used LIMIT 20", (self.opened,)
            ).fetchall()
            if not oldest:
                return False
            database.executemany("DELETE FROM entries WHERE id = ?", oldest)
            database.executemany("DELETE FROM contents WHERE entry = ?", oldest)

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
        except (sqlite3.Error, ValueError) as error:
            log.info(f"The cache is not used ({error}). It is safe to delete {self.path}")
            self.limit = 0


_SCHEMA = """
CREATE TABLE IF NOT EXISTS entries (id INTEGER PRIMARY KEY, name TEXT UNIQUE, used REAL);
CREATE INDEX IF NOT EXISTS by_use ON entries (used);
CREATE TABLE IF NOT EXISTS contents (entry INTEGER PRIMARY KEY, data BLOB);
BEGIN IMMEDIATE;
"""


def _encoded(value: Any) -> bytes:
    buffer = io.BytesIO()
    for array in (
        (value.values, value.offsets, value.times) if isinstance(value, Series) else (value,)
    ):
        np.save(buffer, array, allow_pickle=False)
    return buffer.getvalue()


def _decoded(blob: bytes) -> Any:
    buffer, arrays = io.BytesIO(blob), []
    while buffer.tell() < len(blob):
        arrays.append(np.load(buffer, allow_pickle=False))
    return Series(*arrays) if len(arrays) > 1 else arrays[0]
