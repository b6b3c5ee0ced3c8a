"""The people in a table, and which of them is which student. A doubtful match is no match."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from msgspec import Struct

from grader.gradebook.table import Table, label, read_table

_IDS = (
    *("id", "identifier", "username", "studentid", "studentnumber", "studentno", "sid", "userid"),
    *("orgdefinedid", "sisuserid", "sisloginid", "idnumber", "login", "email", "emailaddress"),
    *("githubusername", "candidatenumber"),
)
_NAMES = ("fullname", "name", "studentname")
_TEAMS = ("team", "teamname", "pair")
_GROUPS = ("group", "groupname")
_NO_GROUP = {
    "",
    "0",
    "na",
    "no",
    "none",
    "nogroup",
    "noteam",
    "solo",
    "alone",
    "individual",
    "tbc",
    "tbd",
}
# The column that holds the id which each LMS puts in its download.
_KEYS = {"Canvas": "id", "Blackboard": "username", "Moodle": "identifier"}
_NOT_PEOPLE = {"pointspossible", "studenttest", "teststudent"}
SUMMARIES = {"total", "totals", "grandtotal", "sum", "average", "mean", "median"}


class Person(Struct, omit_defaults=True):
    ids: dict[str, str]
    """By column, the most telling first."""
    name: str = ""
    group: str = ""
    row: int = 0
    is_in_team: bool = False
    """Whether the group is surely a team. A column called `group` may hold tutorial groups."""

    @property
    def id(self) -> str:
        return next(iter(self.ids.values()), self.name)

    @property
    def group_key(self) -> str:
        """The same for all the ways in which one group's name gets typed."""
        return "".join(unicodedata.normalize("NFKC", self.group).casefold().split()).rstrip(".")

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
    name, student, rows = table.column(*_NAMES), table.column("student"), list(table.body())
    # In Canvas's files `Student` is the name. In ours, and in most typed ones, it is the id.
    holds_names = table.column("section") is not None or (
        2 * sum(" " in table.cell(row, student) for row in rows) >= len(rows)
    )
    if student is not None and columns and name is None and holds_names:
        name = student
    elif student is not None:
        columns = {"student": student} | columns
    first = table.column("firstname", "forename", "givenname")
    last = table.column("lastname", "surname", "familyname")
    groups, has_teams = table.column(*_TEAMS, *_GROUPS), table.column(*_TEAMS) is not None
    people = []
    for row in rows:
        ids = {
            kind: id
            for kind, column in columns.items()
            if (id := _bare(kind, table.cell(row, column)))
        }
        full = table.cell(row, name) or f"{table.cell(row, first)} {table.cell(row, last)}".strip()
        group = "" if label(table.cell(row, groups)) in _NO_GROUP else table.cell(row, groups)
        person = Person(ids, full, group, row, has_teams and bool(group))
        is_summary = len(ids) + bool(full) == 1 and label(person.id) in SUMMARIES
        if (
            label(person.id)
            and not is_summary
            and _NOT_PEOPLE.isdisjoint(map(label, (person.id, full)))
        ):
            people.append(person)
    return people


def _bare(kind: str, id: str) -> str:
    """Take off what LMSs and spreadsheets put around an id."""
    if kind == "identifier" and (number := re.fullmatch(r"(?:\D+\s|\D{8,})([0-9]+)", id)):
        return number[1]
    return re.sub(r"""^[#']|^="(.*)"$|^([0-9]+)\.0$""", r"\1\2", id)


def _loose(id: str) -> str:
    return unicodedata.normalize("NFC", id).casefold().lstrip("0")


def _words(name: str) -> tuple[str, ...]:
    # File names lose their apostrophes.
    plain = re.sub("['`\u2019]", "", unicodedata.normalize("NFC", name).casefold())
    return tuple(sorted(re.findall(r"[^\W_]+", plain)))


class _Index:
    """A table's people, by everything that could identify them."""

    def __init__(self, people: list[Person]) -> None:
        self.exact, self.loose, self.named, self.groups = (
            defaultdict[object, list[Person]](list) for _ in range(4)
        )
        self.kinds = {kind for person in people for kind in person.ids}
        for person in people:
            for kind, id in person.ids.items():
                for scope in (kind, None):
                    self.exact[scope, id].append(person)
                    self.loose[scope, _loose(id)].append(person)
            typed = person.ids.get("student", "")
            if name := _words(person.name or typed * (" " in typed)):
                self.named[name].append(person)
            if name and "username" in person.ids:  # Some Brightspace sites put it before the name.
                self.named[_words(f"{person.ids['username']} {person.name}")].append(person)
            if person.group:
                self.groups[label(person.group)].append(person)

    def key(self, student: Known) -> str | None:
        """Return the column that is known to hold this student's sort of id."""
        key = _KEYS.get(student.intake)
        return key if key in self.kinds else None

    def tries(self, student: Known) -> Iterator[list[Person]]:
        """Yield who the student could be, from the surest evidence to the weakest."""
        scope, is_brightspace = self.key(student), student.intake == "Brightspace"
        # Brightspace's number is internal, so it could only match another id by accident.
        if is_brightspace and self.kinds != {"id"}:
            scope = "student"
        yield self.exact.get((scope, student.id), [])
        yield self.loose.get((scope, _loose(student.id)), [])
        yield [p for id in student.aliases if id for p in self.loose.get((None, _loose(id)), [])]
        lacks_id = is_brightspace or (student.intake == "Moodle" and not scope)
        by_name = lacks_id or self.kinds <= {"student"}
        yield self.named.get(_words((student.name if by_name else "") or student.id), [])
        if is_brightspace and not self.named and student.name.count(" ") > 1:
            yield self.exact.get(("username", student.name.partition(" ")[0]), [])


def match(people: list[Person], students: Iterable[Known], *, repeats: bool = False) -> Matching:
    """Pair rows with students. With `repeats`, one student may be in several rows."""
    index, matching = _Index(people), Matching()
    claims = defaultdict[int, list[tuple[int, str]]](list)
    doubts: dict[int, str] = {}
    for student in students:
        # A team's number is not a participant's, even where the two are equal.
        if student.intake == "Moodle" and (team := index.groups.get(label(student.name))):
            _match_team(student, team, matching)
            continue
        for rank, found in enumerate(index.tries(student)):
            rows = set()
            for person in found:
                if _could_be(person, student, is_by_key=bool(index.key(student))):
                    rows.add(person.row)
                else:
                    doubts[person.row] = f"the id fits {student.name}, but the name does not"
            for row in rows:
                claims[row].append((rank, student.id))
                if len(rows) > 1 and not repeats:
                    matching.ambiguous[row] = f"{student.name or student.id} fits {len(rows)} rows"
            if rows and not repeats:
                break
    for row, ranked in claims.items():
        surest = min(ranked)[0]
        best = [id for rank, id in ranked if rank == surest]
        if len(best) > 1:
            matching.ambiguous[row] = f"it fits {' and '.join(best)}"
        elif row not in matching.ambiguous:
            matching.students[row] = best[0]
    for row, doubt in doubts.items():
        if row not in matching.students and row not in matching.teams:
            matching.ambiguous.setdefault(row, doubt)
    return matching


def _match_team(team: Known, people: list[Person], matching: Matching) -> None:
    is_clear = len({person.group_key for person in people}) == 1
    for person in people:
        if is_clear and person.row not in matching.teams and person.row not in matching.ambiguous:
            matching.teams[person.row] = team.id
        else:
            matching.teams.pop(person.row, None)
            matching.ambiguous[person.row] = f"several teams have a name like {team.name}"


def _could_be(person: Person, student: Known, *, is_by_key: bool) -> bool:
    """Numbers of different sorts can be equal by chance, so the names must not contradict."""
    is_moodle = student.intake == "Moodle"  # It numbers teams and participants alike.
    # Canvas's files bear a run-together name, or a group's.
    if student.intake == "Canvas" or (is_by_key and not is_moodle):
        return True
    mine, theirs = (
        set(_words(re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name))))
        for name in (student.name, person.name)
    )
    if not mine or not theirs or student.id in theirs or label(student.name) == label(person.name):
        return True
    return (mine <= theirs or theirs <= mine) if is_moodle else bool(mine & theirs)
