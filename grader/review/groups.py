"""One mark for a function that a group got wrong alike, without touching their other marks."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from decimal import Decimal

from grader.errors import GraderError
from grader.files import digest
from grader.gradebook import cells
from grader.marking.results import Decided, ItemResult, StudentResult, plain
from grader.record.deciding import Conflict, Wish
from grader.reports.statistics import Group
from grader.review.snapshot import Snapshot


@dataclass(frozen=True)
class Member:
    student: StudentResult
    own: Decimal | None
    """What the grader gave the group's function."""
    rest: Decimal | None
    """What it gave the rest of the part, unless some of that is undecided."""
    decided: Decided
    is_unusual: bool
    """Whether the function met other criteria than most of the group's did, as after a ban."""
    ticket: str
    """Names the student, and all that the marker was shown of them."""

    @property
    def is_suggested(self) -> bool:
        return self.rest is not None and not self.decided.by and not self.is_unusual


def worth(item: ItemResult) -> Decimal:
    return sum((one.marks for one in item.criteria), Decimal(0))


def _earned(items: list[ItemResult]) -> Decimal | None:
    marks = [one.earned for item in items for one in item.criteria]
    return None if None in marks else sum(filter(None, marks), Decimal(0))


def members_of(snapshot: Snapshot, group: Group) -> list[Member]:
    parts = [student.parts[group.part] for student in group.students]
    shapes = [tuple(one.earned for one in part.items[group.number].criteria) for part in parts]
    ((usual, _),) = Counter(shapes).most_common(1)
    members = []
    for student, part, shape in zip(group.students, parts, shapes, strict=True):
        own = part.items[group.number]
        rest = None if part.is_stale else _earned([one for one in part.items if one is not own])
        version = snapshot.version(student, "mark", group.part)
        ticket = digest(student.student, part.work, repr((version, rest, shape, worth(own))))
        decided = snapshot.decided(student, group.part)
        members.append(Member(student, _earned([own]), rest, decided, shape != usual, ticket))
    return members


def group_wishes(
    snapshot: Snapshot, id: str, tickets: Collection[str], mark: str, comment: str
) -> Iterator[Wish]:
    """Give each chosen member this mark for the function, plus their own for the rest of the part."""
    if not tickets:
        raise GraderError("Tick at least one student.")
    group = snapshot.graded.groups.get(id)
    members = {one.ticket: one for one in members_of(snapshot, group)} if group else {}
    if not group or not members.keys() >= set(tickets):
        raise Conflict(
            "Some of these students were marked or regraded since this page was opened. "
            "Nothing was saved: reload it."
        )
    name, most = group.example.name, worth(group.example)
    given = cells.number(mark, name)
    if not 0 <= given <= most:
        raise GraderError(f"{mark} is out of range. {name} is marked from 0 to {plain(most)}.")
    for member in (members[ticket] for ticket in tickets):
        if member.rest is None:
            raise GraderError("A student whose other marks here are undecided is marked singly.")
        total = plain(member.rest + given)
        yield Wish(member.student.student, "mark", group.part, total, comment, where=name)
