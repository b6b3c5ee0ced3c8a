"""Filling in the gradebook that an LMS gave the instructor."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path

from grader.errors import GraderError
from grader.gradebook import cells
from grader.gradebook.people import Known, Person, match, people_in
from grader.gradebook.table import Table, label, read_table
from grader.marking.results import Outline, Results, StudentResult, plain

_BLACKBOARD = re.compile(
    r"(?P<title>.*?) \[[^\]:]*:(?: up to)? *(?P<most>[0-9.,]*)(?P<shown>[^\]]*)\] ?\|[0-9]+", re.S
)
_BRIGHTSPACE = re.compile(
    r"(?P<title>.*) Points Grade(?: <.*?MaxPoints:(?P<most>[0-9.,]+).*>)?", re.I
)
_CANVAS = re.compile(r"(?P<title>.*) \([0-9]+\)")


@dataclass(frozen=True)
class Column:
    index: int
    title: str
    most: str


@dataclass
class Export:
    lms: str
    column: str
    content: bytes = b""
    filled: list[tuple[Person, StudentResult]] = field(default_factory=list)
    has_feedback: bool = False
    left: dict[str, list[str]] = field(default_factory=dict)
    """Who got no grade, by the reason."""
    replaced: list[str] = field(default_factory=list)
    """Who had another grade there already."""


def known(student: StudentResult) -> Known:
    return Known(student.student, student.name, student.intake, tuple(student.aliases))


def _lms(header: list[str]) -> str | None:
    labels = set(map(label, header))
    if "username" in labels and any(map(_BLACKBOARD.fullmatch, header)):
        return "Blackboard"
    if labels & {"orgdefinedid", "username"} and any(map(_BRIGHTSPACE.fullmatch, header)):
        return "Brightspace"
    if {"id", "section"} <= labels and labels & {"student", "lastname"}:
        return "Canvas"
    return "Moodle" if {"identifier", "grade"} <= labels else None


def _columns(lms: str, table: Table) -> list[Column]:
    if lms == "Moodle":
        mosts = {table.cell(row, table.column("maximumgrade")) for row in table.body()} - {""}
        return [Column(table.column("grade") or 0, "Grade", mosts.pop() if len(mosts) == 1 else "")]
    if lms == "Canvas":
        row = next((n for n in table.body() if "pointspossible" in map(label, table.rows[n])), None)
        found = [
            Column(n, title["title"], "" if row is None else table.cell(row, n))
            for n, heading in enumerate(table.header)
            if (title := _CANVAS.fullmatch(heading))
        ]
        return [column for column in found if "read only" not in column.most]
    pattern = _BLACKBOARD if lms == "Blackboard" else _BRIGHTSPACE
    return [
        # A column shown as a percentage or a letter may not take its cells as points.
        Column(n, parts["title"], (parts["most"] or "") * _is_in_points(parts))
        for n, heading in enumerate(table.header)
        # Blackboard writes "up to" in the columns that it calculates.
        if (parts := pattern.fullmatch(heading)) and ": up to" not in heading
    ]


def _is_in_points(heading: re.Match[str]) -> bool:
    return label(heading.groupdict().get("shown", "")) in {"", "score", "points"}


def _is_grade(cell: str) -> bool:
    return bool(re.fullmatch(r"[0-9]+([.,][0-9]+)?", cell))


def _choose(table: Table, columns: list[Column], wanted: str | None, outline: Outline) -> Column:
    names = {label(wanted)} if wanted else {label(outline.name), label(outline.title)}
    named = [one for one in columns if names & {label(one.title), label(table.header[one.index])}]
    # The only column may be another assignment's. It is, if it has grades already.
    is_free = len(columns) == 1 and (
        columns[0].title == "Grade"
        or not any(_is_grade(table.cell(one.row, columns[0].index)) for one in people_in(table))
    )
    fitting = named or (columns if is_free and not wanted else [])
    if len(fitting) != 1:
        options = ", ".join(repr(table.header[one.index]) for one in named or columns) or "none"
        raise GraderError(
            f"Say with --column which column of {table.path} to fill. It has: {options}."
        )
    return fitting[0]


def fill_gradebook(
    path: Path,
    results: Results,
    wanted: str | None,
    out_of: Decimal | None,
    feedback: Callable[[StudentResult], str],
) -> Export:
    table = read_table(
        path,
        _lms,
        "the columns of a Blackboard, Brightspace, Canvas or Moodle gradebook in English",
    )
    lms, outline = _lms(table.header) or "", results.assignment
    column = _choose(table, _columns(lms, table), wanted, outline)
    if out_of is None and not column.most:
        raise GraderError(
            f"{path} does not say what {column.title} is out of. Give it with --out-of."
        )
    most = (
        out_of
        if out_of is not None
        else cells.maximum(column.most, f"{path}, the maximum of {column.title}")
    )
    if most <= 0 or not outline.total:
        raise GraderError(
            f"{column.title} is out of {plain(most)}. Give the real maximum with --out-of."
        )
    export = Export(lms, column.title)
    _pair_up(export, table, column, results)
    examples = [column.most, *(table.cell(row, column.index) for row in table.body())]
    point = "," if any(re.fullmatch(r"[0-9]+,[0-9]+", one) for one in examples) else "."
    changes = {}
    for person, student in export.filled:
        assert student.standing and student.standing.total is not None
        grade = (student.standing.total * most / outline.total).quantize(
            Decimal("0.01"), ROUND_HALF_UP
        )
        new, old = plain(min(grade, most)), table.cell(person.row, column.index)
        if _is_grade(old):
            if Decimal(old.replace(",", ".")) == Decimal(new):
                continue
            export.replaced.append(f"{person}: {old} is now {new}")
        changes[person.row, column.index] = new.replace(".", point)
    if lms == "Blackboard" and (at := _feedback_column(table, column)):
        export.has_feedback = True
        for person, student in export.filled:
            changes[person.row, at] = feedback(student)
            if label("".join(table.header[at + 1 : at + 2])) == "feedbackformat":
                changes[person.row, at + 1] = "SMART_TEXT"
    export.content = table.edited(changes)
    return export


def _feedback_column(table: Table, column: Column) -> int | None:
    for index, heading in enumerate(table.header[column.index + 1 :], column.index + 1):
        if _BLACKBOARD.fullmatch(heading):
            break
        if label(heading) in {"feedbacktolearner", "feedbacktouser"}:
            return index
    return None


def _pair_up(export: Export, table: Table, column: Column, results: Results) -> None:
    people, students = people_in(table), {one.student: one for one in results.students}
    matching = match(people, map(known, results.students))
    owners, changeable = matching.teams | matching.students, table.column("gradecanbechanged")

    def leave(why: str, who: object) -> None:
        export.left.setdefault(why, []).append(str(who))

    for person in people:
        student = students.get(owners.get(person.row, ""))
        if person.row in matching.ambiguous:
            leave("Rows with an ambiguous match", f"{person}: {matching.ambiguous[person.row]}")
        elif student is None or student.standing is None:
            leave("Rows with no student in the record", person)
        elif student.standing.status != "final":
            leave(f"Left as they were, because the mark is {student.standing.status}", person)
        elif export.lms == "Canvas" and table.cell(person.row, column.index).upper() == "EX":
            leave("Left as they were, because they are excused", person)
        elif label(table.cell(person.row, changeable)) == "no":
            leave("Left as they were, because Moodle has locked the grade", person)
        else:
            export.filled.append((person, student))
    for id in sorted(students.keys() - set(owners.values())):
        leave("Students with no row in the gradebook", f"{students[id].name} ({id})".lstrip())
