"""Keep the vectors of encoded texts: in memory, or in a folder that the user names."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from threading import Lock

MAX_MEMORY_BYTES = 256 * 2**20
_SCHEMA = "CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)"
_SECONDS_TO_WAIT = 60  # for another process that is writing

# Threads take turns, so that they do not all encode the same texts.
_in_use = Lock()


class VectorCache:
    """Vectors under digests of their texts. The texts themselves are not kept."""

    def __init__(self, database: sqlite3.Connection, max_bytes: int | None) -> None:
        self._database, self._max_bytes = database, max_bytes
        database.execute(_SCHEMA)

    def get(self, key: bytes) -> bytes | None:
        """Return the vector stored under ``key``, if there is one."""
        found = self._database.execute(
            "SELECT vector FROM vectors WHERE key = ?", [key]
        )
        return next((vector for (vector,) in found), None)

    def add(self, vectors: dict[bytes, bytes]) -> None:
        """Store vectors of one size, and drop the oldest of any past the limit."""
        with self._database as database:
            database.executemany("REPLACE INTO vectors VALUES (?, ?)", vectors.items())
            if self._max_bytes is not None:
                database.execute(
                    "DELETE FROM vectors "
                    "WHERE rowid <= (SELECT max(rowid) FROM vectors) - ?",
                    [self._max_bytes // max(map(len, vectors.values()))],
                )


@contextmanager
def open_cache(folder: str | os.PathLike[str] | None) -> Iterator[VectorCache]:
    """Open the cache in ``folder``, or the one in this process's memory."""
    with _in_use:
        if folder is None:
            yield VectorCache(_memory(), MAX_MEMORY_BYTES)
            return
        path = Path(folder).expanduser() / "vectors.sqlite"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o600)
        try:
            with closing(sqlite3.connect(path, _SECONDS_TO_WAIT)) as database:
                yield VectorCache(database, None)
        except sqlite3.DatabaseError as error:
            raise OSError(f"The cache {path} cannot be used: {error}.") from error


@cache
def _memory() -> sqlite3.Connection:
    database = sqlite3.connect(":memory:", check_same_thread=False)
    database.execute("PRAGMA temp_store = MEMORY")
    return database
