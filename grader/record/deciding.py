"""Checking and storing a person's decisions: the one way in, for the command and for the page."""

import getpass
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal
from difflib import get_close_matches

from grader.errors import GraderError
from grader.gradebook import cells
from grader.marking.decisions import Decision, Kind
from grader.marking.results import Outline, Results, StudentResult, plain
from grader.record.folder import Record
from grader.record.publish import publish, teams_of


class Conflict(GraderError):
    """Someone else decided the same matter since this marker last saw it."""


@dataclass(frozen=True)
class Wish:
    student: str
    kind: Kind
    subject: str
    value: str
    comment: str = ""
    seen: int | None = None
    """How many marks the part had been given when the marker looked."""
    where: str = ""
    work: str | None = None
    """The work that the marker looked at, if it may have been regraded since."""


def user_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "a marker"


def find_student(results: Results, id: str) -> StudentResult:
    students = {student.student: student for student in results.students}
    if id not in students:
        guess = "".join(f" Did you mean {one}?" for one in get_close_matches(id, students, 1))
        raise GraderError(f"There is no student {id!r} in this record.{guess}")
    return students[id]


def find_part(outline: Outline, id: str) -> str:
    ids = {part.id.casefold(): part.id for part in outline.parts}
    if id.casefold() not in ids:
        raise GraderError(f"There is no part {id!r}. The parts are {', '.join(ids.values())}.")
    return ids[id.casefold()]


def decide(
    record: Record, assignment: str, wishes: Callable[[Results], Iterable[Wish]], by: str
) -> tuple[Results, list[Decision]]:
    """Store all the wishes or none. They are safe on disk before anything else is written."""
    record.require(assignment)
    with record.locked():
        results = record.results(assignment)
        record.settings()  # If these cannot be read, say so before anything is stored.
        made = store(record, results, wishes(results), by)
        try:
            publish(record, results, {one.student for one in made})
        except OSError as error:
            raise GraderError(
                f"The decision is stored, but {error.filename} could not be written: {error.strerror}. "
                "The next `grader mark` or `grader grade` brings it up to date."
            ) from error
    return results, made


def store(record: Record, results: Results, wishes: Iterable[Wish], by: str) -> list[Decision]:
    """The quick half of `decide`, for a caller that holds the lock and will publish later."""
    stored = record.decisions()
    students = {student.student: student for student in results.students}
    now, teams = datetime.now(UTC).replace(microsecond=0), teams_of(results)
    made: dict[tuple[str, Kind, str], Decision] = {}
    for wish in wishes:
        student = students.get(wish.student) or find_student(results, wish.student)
        subject, value, out_of = _checked(wish, student, results.assignment)
        work = (
            student.parts[subject].work if wish.kind == "mark" and subject in student.parts else ""
        )
        if wish.seen is not None and wish.seen != stored.version(student.student, subject):
            raise Conflict(
                f"{subject} was marked by someone else, or in another tab, since this page was opened."
            )
        if wish.work not in {None, work}:
            raise Conflict("The work was regraded, and has changed, since this page was opened.")
        comment, seen = _as_text(wish.comment), work if wish.kind == "mark" else student.edition
        for member in teams[student.student]:
            decision = Decision(
                member, wish.kind, subject, value, _as_text(by), now, comment, seen, out_of
            )
            first = made.setdefault((member, wish.kind, subject), decision)
            if first.value != value:
                raise GraderError(
                    f"{wish.where or member}: a second, different mark for the same work."
                )
            if not first.comment:
                made[member, wish.kind, subject] = decision
    stored.history += made.values()
    record.save_decisions(stored)
    return list(made.values())


def _as_text(typed: str) -> str:
    """Replace what a terminal in another encoding sent, which JSON cannot hold."""
    return typed.encode(errors="replace").decode()


def _checked(
    wish: Wish, student: StudentResult, outline: Outline
) -> tuple[str, str, Decimal | None]:
    """Return the subject and value in their stored form, and a part's maximum."""
    subject, value, where = wish.subject, wish.value.strip(), wish.where or wish.student
    if wish.kind == "mark":
        subject = find_part(outline, subject)
        most = next(part.marks for part in outline.parts if part.id == subject)
        if value and not 0 <= cells.number(value, where) <= most:
            raise GraderError(
                f"{where}: {value} is out of range. {subject} is marked from 0 to {plain(most)}."
            )
        return subject, value and plain(cells.number(value, where)), most
    if wish.kind == "function":
        functions = [name for names in outline.files.values() for name in names]
        if subject not in functions:
            raise GraderError(
                f"{subject!r} is not a mandated function. They are {', '.join(functions)}."
            )
        if value and not all(map(str.isidentifier, value.split("."))):
            raise GraderError(f"{value!r} is not the name of a function.")
    elif wish.kind == "file":
        if subject not in outline.files:
            raise GraderError(
                f"{subject!r} is not a mandated file. They are {', '.join(outline.files)}."
            )
        if value and value not in student.handed_in:
            raise GraderError(
                f"{student.student} has no {value!r}, only: {', '.join(student.handed_in[:30])}."
            )
    elif wish.kind == "attempt":
        if value and value not in map(str, range(1, len(student.attempts) + 1)):
            listed = "; ".join(
                f"{n}: {one.time or 'no time'}" for n, one in enumerate(student.attempts, 1)
            )
            raise GraderError(
                f"{student.student} has no attempt {value}. The attempts are {listed}."
            )
    elif value:
        value = cells.moment(value, where, is_deadline=False).isoformat()
    return subject, value, None
