"""The record kept in memory. A decision is stored at once; sheets and tables follow behind."""

import threading
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Self

from grader.errors import GraderError
from grader.record.deciding import Wish, store
from grader.record.folder import Record
from grader.record.publish import publish
from grader.review.snapshot import Graded, Snapshot

_POLL_SECONDS = 0.25
_QUIET_SECONDS = 0.5
Stamp = tuple[int, int, int] | None


class _Rehearsal(Record):
    """Collects what `publish` would write, so that the slow part of it needs no lock."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.files: list[tuple[str, bytes | str, dict[str, Any]]] = []

    def write(self, name: str, content: bytes | str, **options: Any) -> None:
        self.files.append((name, content, options))


class LiveRecord:
    def __init__(self, folder: Path, assignment: str) -> None:
        self.record, self.assignment = Record(folder), assignment
        self.trouble = ""
        """Why the sheets and tables are behind the decisions, if they are."""
        self._lock, self._closing = threading.RLock(), threading.Event()
        self._stamps, self._is_publishing, self._decided_at = self._read_stamps(), False, 0.0
        self._snapshot = Snapshot(self._read_graded(), self.record.decisions(), None)
        self._published: Snapshot | None = None
        self._follower = threading.Thread(target=self._follow, daemon=True)

    def __enter__(self) -> Self:
        self._follower.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._closing.set()
        self._follower.join()
        while not self.catch_up():
            pass

    def now(self) -> Snapshot:
        """Return the record as it is on disk, reading only the files that have changed."""
        with self._lock:
            stamps = self._stamps if self._is_publishing else self._read_stamps()
            if stamps != self._stamps:
                is_same = stamps[1:] == self._stamps[1:]
                graded = self._snapshot.graded if is_same else self._read_graded()
                self._snapshot = Snapshot(graded, self.record.decisions(), self._snapshot)
                self._stamps = stamps
            return self._snapshot

    def decide(self, wishes: Callable[[Snapshot], Iterable[Wish]], by: str) -> Snapshot:
        """Store all the wishes or none. They are worked out while the record is locked."""
        self._decided_at = time.monotonic()
        with self.record.locked():
            snapshot = self.now()
            store(self.record, snapshot.results(), wishes(snapshot), by)
        return self.now()

    def catch_up(self) -> bool:
        """Publish what is new. Return False if the record changed meanwhile, and nothing was."""
        with self._lock:
            snapshot, stamps = self.now(), self._stamps
        stored = snapshot.graded.results.students
        if snapshot is self._published or all(
            one.standing == snapshot.standings[one.student] for one in stored
        ):
            self._published = snapshot
            return True
        results, rehearsal = snapshot.results(), _Rehearsal(self.record.folder)
        publish(rehearsal, results)
        with self.record.locked():
            with self._lock:
                if self._read_stamps() != stamps:
                    return False
                self._is_publishing = True
            try:
                for name, content, options in rehearsal.files:
                    self.record.write(name, content, **options)
                # Pages never read these standings: they only say what is on disk.
                for old, new in zip(stored, results.students, strict=True):
                    old.standing = new.standing
            finally:
                with self._lock:
                    self._stamps, self._is_publishing = self._read_stamps(), False
        self._published = snapshot
        return True

    def _follow(self) -> None:
        while not self._closing.wait(_POLL_SECONDS):
            if time.monotonic() - self._decided_at >= _QUIET_SECONDS:
                try:
                    self.catch_up()
                    self.trouble = ""
                except GraderError as error:
                    self.trouble = str(error)
                except OSError as error:  # Its file's name may be a student's.
                    self.trouble = f"A file could not be written: {error.strerror}."

    def _read_graded(self) -> Graded:
        return Graded(self.record.results(self.assignment), self.record.settings().dates)

    def _read_stamps(self) -> list[Stamp]:
        names = ("decisions.json", "results.json", "class.json")
        return [_stamp(self.record.folder / name) for name in names]


def _stamp(path: Path) -> Stamp:
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size
