"""The people in a table, and which of them is which student. A doubtful match is no match."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from msgspec import Struct

from grader.gradebook.table import Table, label, read_table

_IDS = (
    *("id", "identifier", "username", "studentid", "studentnumber", "studentno", "sid", "userid"),
    *("orgdefinedid", "sisuserid", "sisloginid", "idnumber", "login", "email", "emailaddress"),
)
_NAMES = ("fullname", "name", "studentname")
_GROUPS = ("team", "pair", "group", "groupname", "teamname")
# The column that holds the id which each LMS puts in its download.
_KEYS = {"Canvas": "id", "Blackboard": "username", "Moodle": "identifier"}
_NOT_PEOPLE = {"pointspossible", "studenttest", "teststudent", "total", "totals", "average", "mean"}


class Person(Struct, omit_defaults=True):
    ids: dict[str, str]
    """By column, the most telling first."""
    name: str = ""
    group: str = ""
    row: int = 0

    @property
    def id(self) -> str:
        return next(iter(self.ids.values()), self.name)

    def __str__(self) -> str:
        return f"{self.name} ({self.id})" if self.name and self.ids else self.id


@dataclass(frozen=True)
class Known:
    """A student as a download or the record knows them."""

    id: str
    name: str = ""
    intake: str = ""
    aliases: tuple[str, ...] = ()


@dataclass
class Matching:
    students: dict[int, str] = field(default_factory=dict)
    """By the person's row."""
    teams: dict[int, str] = field(default_factory=dict)
    """Rows whose group handed in under its own name."""
    ambiguous: dict[int, str] = field(default_factory=dict)


def names_people(header: list[str]) -> bool:
    return not {*_IDS, *_NAMES, "student", "lastname", "surname"}.isdisjoint(map(label, header))


def read_people(path: Path) -> tuple[Table, list[Person]]:
    table = read_table(path, names_people, "a column of students, such as student, id or username")
    return table, people_in(table)


def people_in(table: Table) -> list[Person]:
    columns = {name: column for name in _IDS if (column := table.column(name)) is not None}
    name, student = table.column(*_NAMES), table.column("student")
    # In Canvas's files `Student` is the name. In ours, and in most typed ones, it is the id.
    if student is not None and columns and name is None:
        name = student
    elif student is not None:
        columns = {"student": student} | columns
    first, last = (
        table.column("firstname", "forename", "givenname"),
        table.column("lastname", "surname", "familyname"),
    )
    group, people = table.column(*_GROUPS), []
    for row in table.body():
        ids = {
            kind: id
            for kind, column in columns.items()
            if (id := _bare(kind, table.cell(row, column)))
        }
        full = table.cell(row, name) or f"{table.cell(row, first)} {table.cell(row, last)}".strip()
        person = Person(ids, full, table.cell(row, group), row)
        if person.id and _NOT_PEOPLE.isdisjoint(map(label, (person.id, full))):
            people.append(person)
    return people


def _bare(kind: str, id: str) -> str:
    """Take off what LMSs and spreadsheets put around an id."""
    if kind == "identifier" and (participant := re.fullmatch(r"\D+?([0-9]+)", id)):
        return participant[1]
    return re.sub(r"""^[#']|^="(.*)"$|^([0-9]+)\.0$""", r"\1\2", id)


def _loose(id: str) -> str:
    return unicodedata.normalize("NFC", id).casefold().lstrip("0")


def _words(name: str) -> tuple[str, ...]:
    return tuple(sorted(re.findall(r"[^\W_]+", unicodedata.normalize("NFC", name).casefold())))


def match(people: list[Person], students: Iterable[Known]) -> Matching:
    exact, loose, named, groups = (defaultdict[object, list[Person]](list) for _ in range(4))
    for person in people:
        for kind, id in person.ids.items():
            for scope in (kind, None):
                exact[scope, id].append(person)
                loose[scope, _loose(id)].append(person)
        named[_words(person.name)].append(person)
        if "username" in person.ids:  # Some Brightspace sites put it before the name.
            named[_words(f"{person.ids['username']} {person.name}")].append(person)
        groups[_words(person.group)].append(person)
    kinds = {kind for person in people for kind in person.ids}
    matching, claims = Matching(), defaultdict[int, list[tuple[int, str]]](list)
    for student in students:
        if (
            student.intake == "Moodle"
            and student.name
            and (team := groups.get(_words(student.name)))
        ):
            # A team's number is not a participant's, even where the two are equal.
            matching.teams |= {person.row: student.id for person in team}
            continue
        key = _KEYS.get(student.intake)
        scope = key if key in kinds else None
        # Brightspace's number is internal, so it could only match another id by accident.
        ids = (
            []
            if student.intake == "Brightspace" and not kinds <= {"student", "id"}
            else [student.id]
        )
        by_name = student.intake == "Brightspace" or not kinds
        tries = [
            [p for id in ids for p in exact.get((scope, id), [])],
            [p for id in ids for p in loose.get((scope, _loose(id)), [])],
            [p for id in student.aliases if id for p in loose.get((None, _loose(id)), [])],
            named.get(_words((student.name if by_name else "") or student.id) or None, []),
        ]
        rank, found = next(((n, found) for n, found in enumerate(tries) if found), (0, []))
        rows = {person.row for person in found if _could_be(person, student)}
        for row in rows:
            claims[row].append((rank, student.id))
            if len(rows) > 1:
                matching.ambiguous[row] = f"{student.name or student.id} fits {len(rows)} rows"
    for row, ranked in claims.items():
        best = [id for rank, id in ranked if rank == min(ranked)[0]]
        if len(best) > 1:
            matching.ambiguous[row] = f"it fits {' and '.join(best)}"
        elif row not in matching.ambiguous:
            matching.students[row] = best[0]
    return matching


def _could_be(person: Person, student: Known) -> bool:
    """Moodle numbers teams and participants alike, so there the names must not contradict."""
    if student.intake != "Moodle" or not person.name or len(_words(student.name)) < 2:
        return True
    mine, theirs = set(_words(student.name)), set(_words(person.name))
    return mine <= theirs or theirs <= mine or student.id in theirs
