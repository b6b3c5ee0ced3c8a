"""What a marker can choose for a student: a function under another name, a file, an attempt."""

from contextlib import suppress
from dataclasses import dataclass

from grader.files import digest
from grader.marking.decisions import Kind
from grader.marking.results import StudentResult
from grader.review.snapshot import Snapshot
from grader.source import names
from grader.source.program import Unreadable
from grader.source.project import CODE_SUFFIXES
from grader.source.reading import read_program

_MOST_OPTIONS = 200
_LARGEST_FILE_READ = 5_000_000


@dataclass(frozen=True)
class Choice:
    kind: Kind
    subject: str
    options: dict[str, str]
    """Each value that can be chosen, with its description."""
    current: str
    version: int
    is_asked: bool
    """Whether marks are waiting for it."""

    @staticmethod
    def key(value: str) -> str:
        """Stands for an option in the page, since a file's name may hold the student's."""
        return digest(value)[:16]


def choices_for(
    snapshot: Snapshot, student: StudentResult, files: dict[str, bytes | None]
) -> list[Choice]:
    made, found = snapshot.choices.get(student.student, {}), []
    items = [item for part in student.parts.values() for item in part.items]
    doubted = [item for item in items if any(one.state == "person" for one in item.criteria)]

    def offer(kind: Kind, subject: str, options: dict[str, str], is_asked: bool) -> None:
        current = made[kind, subject].value if (kind, subject) in made else ""
        options = {current: current} | options if current else options
        if options:
            version = snapshot.version(student, kind, subject)
            found.append(Choice(kind, subject, options, current, version, is_asked and not current))

    for file, wanted in snapshot.outline.files.items():
        data, paths = files.get(file), student.handed_in[:_MOST_OPTIONS]
        is_doubted = any(item.file == file for item in doubted)
        offer("file", file, {path: path for path in paths}, data is None and is_doubted)
        own = _definitions(data) if data and file.endswith(CODE_SUFFIXES) else {}
        others = {name: name for name in list(own)[:_MOST_OPTIONS] if name not in wanted}
        for name in wanted:
            if not own.get(name) or ("function", name) in made:
                offer("function", name, others, is_doubted)
    if len(student.attempts) > 1:
        attempts = {
            str(number): f"Attempt {number}"
            + (f", {one.time:%Y-%m-%d %H:%M %Z}".rstrip() if one.time else "")
            + " (graded)" * (number == student.attempt)
            for number, one in enumerate(student.attempts, 1)
        }
        waiting = snapshot.standings[student.student].waiting
        offer("attempt", "", attempts, any("attempts" in line for line in waiting))
    return found


def _definitions(data: bytes) -> dict[str, bool]:
    """Return a file's functions and classes, and whether each is more than a stub."""
    with suppress(Unreadable):
        if len(data) <= _LARGEST_FILE_READ:
            found = names.definitions(read_program(data))
            return {name: not names.is_stub(node) for name, node in found.items()}
    return {}
