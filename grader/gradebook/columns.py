"""Reading a table of extensions, or a column of a person's marks."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from pathlib import Path
from zoneinfo import ZoneInfo

from grader.errors import GraderError
from grader.gradebook import cells
from grader.gradebook.people import SUMMARIES, Known, Person, match, read_people
from grader.gradebook.table import Table, label
from grader.marking.lateness import Deadlines

_DATES = (
    *("deadline", "newdeadline", "extendeddeadline", "reviseddeadline", "due", "duedate"),
    *("newduedate", "extendedduedate", "until", "extension", "extendedto", "extendeduntil"),
)
_DAYS = ("days", "extradays", "extensiondays")
_HOURS = ("hours", "extrahours", "extensionhours")
_MARKS = ("mark", "marks", "score", "grade", "points")


def read_extensions(path: Path, dates: Deadlines) -> list[tuple[Person, datetime]]:
    assert dates.deadline
    deadline, (table, people) = dates.instant(dates.deadline), read_people(path)
    days, hours = table.column(*_DAYS), table.column(*_HOURS)
    columns = [column for name in _DATES if (column := table.column(name)) is not None]
    if not columns and days is None and hours is None:
        # Beside any other, a plain `date` is the day of the request.
        if (date := table.column("date")) is None:
            raise GraderError(f"{path} needs a column called deadline, days or hours.")
        columns = [date]
    _require_owners(table, people, [*columns, days, hours])
    granted = []
    for person in people:
        where = table.where(person.row)
        written = (table.cell(person.row, column) for column in columns)
        untils = [dates.instant(cells.moment(text, where)) for text in written if text]
        extra = [_length(table.cell(person.row, column), where) for column in (days, hours)]
        if any(extra):
            # Days keep the time on the clock when summer time starts or ends; hours do not.
            local = deadline.astimezone(ZoneInfo(dates.zone)) + timedelta(days=extra[0])
            untils.append(dates.instant(local) + timedelta(hours=extra[1]))
        if untils:  # The old deadline may stand beside the new one.
            granted.append((person, max(untils)))
    return granted


def _length(text: str, where: str) -> float:
    length = cells.number(text, where) if text else 0
    if not 0 <= length <= 1000:
        raise GraderError(f"{where}: an extension of {text} is out of range.")
    return float(length)


def _require_owners(table: Table, people: list[Person], columns: list[int | None]) -> None:
    """Refuse a value that is nobody's, as under a merged cell."""
    named = {person.row for person in people}
    for row in table.body():
        if row not in named and any(table.cell(row, column) for column in columns):
            if {*SUMMARIES, "pointspossible", "studenttest"}.isdisjoint(
                map(label, table.rows[row])
            ):
                raise GraderError(f"{table.where(row)} does not say whose it is.")


@dataclass(frozen=True)
class Mark:
    student: str
    marks: Decimal
    comment: str
    where: str


def read_marks(
    path: Path, part: str, column: str | None, students: Iterable[Known]
) -> tuple[list[Mark], str]:
    """Return the rows that have a mark, and a sentence on what was read."""
    table, people = read_people(path)
    marks = _marks_column(table, part, column)
    comments = table.column(label(f"{part} comment"), "comment", "comments", "feedback")
    _require_owners(table, people, [marks])
    marked = [person for person in people if table.cell(person.row, marks) not in {"", "-"}]
    if not marked:
        raise GraderError(f"{path} has no marks in its column {table.header[marks]!r}.")
    owners, found = _owners(table, marked, students), []
    for person in marked:
        where, text = table.where(person.row), table.cell(person.row, marks)
        comment = table.cell(person.row, comments)
        if (
            table.separator == ","
            and comments == marks + 1
            and (text + comment).isdigit()
            and comment
        ):
            raise GraderError(f"{where}: is the mark {text},{comment}? Write it with a point.")
        found.append(Mark(owners[person.row], cells.number(text, where), comment, where))
    blank = f" Rows without a mark: {len(people) - len(marked)}." * (len(people) > len(marked))
    return found, f"Read the column {table.header[marks]!r}.{blank}"


def _marks_column(table: Table, part: str, column: str | None) -> int:
    if (own := table.column(label(column or part))) is not None:
        return own
    general = [n for n, heading in enumerate(table.header) if label(heading) in _MARKS]
    if column or len(general) != 1:
        raise GraderError(
            f"{table.path} has no column called {column or part}. "
            f"Name one of these with --column: {', '.join(filter(None, table.header))}."
        )
    return general[0]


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
