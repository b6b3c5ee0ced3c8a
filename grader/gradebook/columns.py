"""Reading a table of extensions, or a column of a person's marks."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from decimal import Decimal
from pathlib import Path

from grader.errors import GraderError
from grader.gradebook import cells
from grader.gradebook.people import Known, Person, match, read_people
from grader.gradebook.table import Table, label

_DATES = (
    "deadline",
    "newdeadline",
    "extendeddeadline",
    "due",
    "duedate",
    "newduedate",
    "until",
    "extension",
    "extendedto",
    "date",
)
_LENGTHS = {"days": 24, "extradays": 24, "extensiondays": 24, "hours": 1, "extrahours": 1}
_MARKS = ("mark", "marks", "score", "grade", "points")


def read_extensions(path: Path, deadline: datetime) -> list[tuple[Person, datetime]]:
    table, people = read_people(path)
    length = next((name for name in _LENGTHS if table.column(name) is not None), "")
    dates = table.column(*_DATES)
    if dates is None and not length:
        raise GraderError(f"{path} needs a column called deadline, days or hours.")
    granted = []
    for person in people:
        where, date = table.where(person.row), table.cell(person.row, dates)
        extra = table.cell(person.row, table.column(length)) if length else ""
        if date and not (extra and label(table.header[dates or 0]) == "date"):
            granted.append((person, cells.moment(date, where)))
        elif extra:
            hours = cells.number(extra, where) * _LENGTHS[length]
            if not 0 <= hours <= 24 * 1000:
                raise GraderError(f"{where}: {extra} {length} is out of range.")
            granted.append((person, deadline + timedelta(hours=float(hours))))
    return granted


def read_marks(
    path: Path, part: str, column: str | None, students: Iterable[Known]
) -> list[tuple[str, Decimal, str, str]]:
    """Return the student, mark, comment and place of each row that has a mark."""
    table, people = read_people(path)
    marks = table.column(label(column)) if column else table.column(label(part), *_MARKS)
    if marks is None:
        raise GraderError(
            f"{path} has no column called {column or f'{part} or mark'}. "
            f"Name one of these with --column: {', '.join(filter(None, table.header))}."
        )
    comments = table.column(label(f"{part} comment"), "comment", "comments", "feedback")
    marked = [person for person in people if table.cell(person.row, marks) not in {"", "-"}]
    owners = _owners(table, marked, students)
    return [
        (
            owners[person.row],
            cells.number(table.cell(person.row, marks), table.where(person.row)),
            table.cell(person.row, comments),
            table.where(person.row),
        )
        for person in marked
    ]


def _owners(table: Table, people: list[Person], students: Iterable[Known]) -> dict[int, str]:
    matching = match(people, students)
    owners = matching.teams | matching.students
    problems = [
        f"{table.where(person.row)}: {person}: {matching.ambiguous.get(person.row, 'not in this class')}"
        for person in people
        if person.row not in owners
    ]
    if problems:
        raise GraderError("\n".join([*problems[:20], "No mark was stored."]))
    return owners
