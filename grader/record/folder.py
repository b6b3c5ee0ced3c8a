"""The record's files. Each is replaced whole, and only while the record is locked."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct, json, msgpack

from grader.errors import GraderError
from grader.files import replace_file
from grader.gradebook.people import Person
from grader.marking import decisions, results
from grader.marking.decisions import Decisions
from grader.marking.lateness import Deadlines
from grader.marking.results import Results

Stored = TypeVar("Stored")
CLASS_FORMAT = 1


class ClassSettings(Struct, omit_defaults=True):
    """What belongs to one class and not to the rubric."""

    format: int
    dates: Deadlines = msgspec.field(default_factory=Deadlines)
    extensions_file: str = ""
    extensions: list[tuple[Person, datetime]] = []
    roster_file: str = ""
    roster: list[Person] = []
    feedback: str = ""


class _Versioned(Struct):
    format: int


@contextmanager
def without_collection() -> Iterator[None]:
    """Results are many objects with no cycles, which Python would search again and again."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


class Record:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the record against other commands. The system lets go if this process is killed."""
        from filelock import FileLock

        self.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self.folder / ".lock"):
            for draft in self.folder.glob(".*.draft"):  # Left by a command that was killed.
                draft.unlink()
            yield

    @contextmanager
    def grading(self, say: Callable[[str], None]) -> Iterator[None]:
        """Let one run grade at a time, so that none undoes another's settings. Markers go on."""
        from filelock import FileLock, Timeout

        self.folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.folder / ".grading.lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            say("Waiting for another `grader grade` on this record to finish.")
            lock.acquire()
        try:
            for draft in self.folder.glob("work/.*.draft"):
                draft.unlink()
            yield
        finally:
            lock.release()

    def _read(self, name: str, kind: type[Stored], newest: int) -> Stored | None:
        path = self.folder / name
        if not path.exists():
            return None
        data = path.read_bytes()
        try:
            if json.decode(data, type=_Versioned).format > newest:
                raise GraderError(f"{path} was written by a newer grader. Upgrade to open it.")
            with without_collection():
                return json.decode(data, type=kind)
        except (msgspec.DecodeError, UnicodeError) as error:
            raise GraderError(
                f"{path} is damaged ({error}). It was left as it is; restore it from a copy."
            ) from error

    def write(self, name: str, content: bytes | str, *, durable: bool = False) -> None:
        replace_file(self.folder / name, content, durable=durable, drafts=self.folder)

    def require(self, assignment: str) -> None:
        if not self.folder.is_dir():
            raise GraderError(
                f"There is no record {self.folder}. Run `grader grade {assignment}` first."
            )

    def previous_results(self, assignment: str) -> Results | None:
        found = self._read("results.json", Results, results.FORMAT)
        if found and found.assignment.name != assignment:
            raise GraderError(
                f"{self.folder} is the record of {found.assignment.name}, not of {assignment}."
            )
        return found

    def results(self, assignment: str) -> Results:
        found = self.previous_results(assignment)
        if found is None:
            raise GraderError(
                f"{self.folder} holds no marks. Run `grader grade {assignment}` first."
            )
        return found

    def save_results(self, value: Results) -> None:
        self.write("results.json", json.encode(value), durable=True)

    def decisions(self) -> Decisions:
        return self._read("decisions.json", Decisions, decisions.FORMAT) or Decisions(
            decisions.FORMAT
        )

    def save_decisions(self, value: Decisions) -> None:
        self.write("decisions.json", json.format(json.encode(value), indent=1), durable=True)

    def settings(self) -> ClassSettings:
        return self._read("class.json", ClassSettings, CLASS_FORMAT) or ClassSettings(CLASS_FORMAT)

    def save_settings(self, value: ClassSettings) -> None:
        self.write("class.json", json.format(json.encode(value), indent=1), durable=True)

    def keep_work(self, name: str, files: dict[str, bytes]) -> None:
        """Keep what was graded, so that markers see exactly that even if the download moves."""
        path = self.folder / "work" / f"{name}.msgpack"
        if not path.exists():
            replace_file(path, msgpack.encode(files))

    def work(self, name: str) -> dict[str, bytes]:
        path = self.folder / "work" / f"{name}.msgpack"
        return msgpack.decode(path.read_bytes(), type=dict[str, bytes]) if path.is_file() else {}
