"""Outcomes and findings, kept under the names of everything that they depend on."""

import sqlite3
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Self, TypeVar

from msgspec import msgpack, structs

from grader.errors import GraderError
from grader.files import digest
from grader.judging.findings import Ran
from grader.sandbox import places
from grader.versions import engine_digest

Stored = TypeVar("Stored")

# Most students return the very same large values, so those are kept once, under their digest.
_SHARED_FROM_BYTES = 512
_POINTER = b"\xc1"  # The one byte that MessagePack never uses.


@cache
def engine_key() -> str:
    """Name this engine, this Python and every installed library."""
    folders = map(Path, places.import_path())
    libraries = sorted(found.name for folder in folders for found in folder.glob("*-info"))
    return digest(sys.version, engine_digest(), *libraries)


class Store:
    """Only ever a cache: deleting its file loses nothing. A `fresh` one ignores earlier runs."""

    def __init__(self, path: Path | None = None, *, fresh: bool = False) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._written: set[str] | None = set() if fresh else None
        with self._database():
            try:
                self._connect()
            except sqlite3.OperationalError:
                raise
            except sqlite3.DatabaseError:
                self._discard()
                self._connect()

    def _connect(self) -> None:
        self._db = sqlite3.connect(self._path or ":memory:", timeout=60, check_same_thread=False)
        self._db.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
            "CREATE TABLE IF NOT EXISTS kept (key TEXT PRIMARY KEY, value BLOB NOT NULL)"
        )

    def _discard(self) -> None:
        self._db.close()
        if self._path:
            for suffix in ("", "-wal", "-shm"):
                Path(f"{self._path}{suffix}").unlink(missing_ok=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        with self._lock, suppress(sqlite3.Error):
            self._db.close()

    @contextmanager
    def _database(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except sqlite3.Error as error:
                raise GraderError(
                    f"Cannot use {self._path}: {error}. Is the disk full? No marks were lost. "
                    "The file only saves time, and may be deleted."
                ) from error

    def clear(self) -> None:
        with self._database(), self._db:
            self._db.execute("DELETE FROM kept")

    def get(self, key: str, kind: type[Stored]) -> Stored | None:
        if self._written is not None and key not in self._written:
            return None
        data = self._read(key)
        if data is None:
            return None
        value = msgpack.decode(data, type=kind)
        for outcome in value.outcomes if isinstance(value, Ran) else ():
            if outcome and outcome.value.startswith(_POINTER):
                outcome.value = self._read(outcome.value[1:].decode(errors="replace")) or b""
                if not outcome.value:
                    return None
        return value

    def _read(self, key: str) -> bytes | None:
        with self._database():
            row = self._db.execute("SELECT value FROM kept WHERE key = ?", (key,)).fetchone()
        return row[0] if row else None

    def put(self, values: dict[str, object]) -> None:
        shared: dict[str, bytes] = {}
        rows = [
            (key, msgpack.encode(_slim(value, shared) if isinstance(value, Ran) else value))
            for key, value in values.items()
        ]
        with self._database(), self._db:
            self._db.executemany("INSERT OR IGNORE INTO kept VALUES (?, ?)", shared.items())
            self._db.executemany("INSERT OR REPLACE INTO kept VALUES (?, ?)", rows)
            if self._written is not None:
                self._written.update(values)


def _slim(ran: Ran, shared: dict[str, bytes]) -> Ran:
    outcomes = list(ran.outcomes)
    for number, outcome in enumerate(outcomes):
        # A student's bytes that look like a pointer are stored behind one, so never followed.
        if outcome and (len(outcome.value) >= _SHARED_FROM_BYTES or outcome.value[:1] == _POINTER):
            key = digest("value", outcome.value)
            shared[key] = outcome.value
            outcomes[number] = structs.replace(outcome, value=_POINTER + key.encode())
    return structs.replace(ran, outcomes=outcomes)
