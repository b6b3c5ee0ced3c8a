"""The record at one moment, indexed for the pages. Nothing in it changes once it is made."""

from collections import Counter
from copy import copy
from dataclasses import dataclass
from functools import cached_property

from grader.files import digest
from grader.marking.decisions import Decisions, Kind, for_grading, shared
from grader.marking.lateness import Deadlines
from grader.marking.results import Decided, ItemResult, Results, Standing, StudentResult
from grader.marking.standing import standing_of
from grader.record.publish import teams_of
from grader.reports.statistics import Group, group_id, groups_of


class Graded:
    """What only grading changes, and so outlasts many decisions."""

    def __init__(self, results: Results, dates: Deadlines) -> None:
        self.results, self.dates = results, dates
        name = results.assignment.name
        self.handles = {one.student: digest(name, one.student)[:16] for one in results.students}
        """Stands for a student in every address, so that no address holds a name."""
        self.by_handle = {self.handles[one.student]: one for one in results.students}
        self.by_id = {one.student: one for one in results.students}
        self.by_name = sorted(results.students, key=lambda s: (s.name or s.student).casefold())
        self.shuffled = [self.by_handle[handle] for handle in sorted(self.by_handle)]
        self.groups: dict[str, Group] = {group.id: group for group in groups_of(results)}
        self.teams = teams_of(results)

    def group_of(self, part: str, number: int, item: ItemResult) -> Group | None:
        return self.groups.get(group_id(part, number, item))


@dataclass(frozen=True)
class Progress:
    waiting: int
    by_hand: int
    count: int
    mean: float | None


class Snapshot:
    def __init__(self, graded: Graded, decisions: Decisions, before: "Snapshot | None") -> None:
        self.graded, self.history = graded, decisions.history
        self.outline = graded.results.assignment
        self.parts = {part.id: part for part in self.outline.parts}
        current = decisions.current()
        self.choices = {id: shared(current, team) for id, team in graded.teams.items()}
        self._versions = Counter((one.student, one.kind, one.subject) for one in self.history)
        self.standings: dict[str, Standing] = {}
        for id, student in graded.by_id.items():
            own = self.choices[id]
            if before and before.graded is graded and before.choices[id] == own:
                self.standings[id] = before.standings[id]
            else:
                self.standings[id] = standing_of(student, self.outline, own, graded.dates)

    def version(self, student: StudentResult, kind: Kind, subject: str) -> int:
        return self._versions[student.student, kind, subject]

    def decided(self, student: StudentResult, part: str) -> Decided:
        return self.standings[student.student].parts[part]

    def waits(self, student: StudentResult, part: str) -> bool:
        decided = self.decided(student, part)
        return not student.is_missing and (decided.mark is None or bool(decided.flag))

    def needs_regrading(self, student: StudentResult) -> bool:
        return (
            not student.is_missing and for_grading(self.choices[student.student]) != student.applied
        )

    def results(self) -> Results:
        """Return a copy whose standings may be replaced."""
        own = copy(self.graded.results)
        own.students = list(map(copy, own.students))
        return own

    @cached_property
    def progress(self) -> dict[str, Progress]:
        present = [self.standings[s.student] for s in self.graded.by_name if not s.is_missing]
        found = {}
        for id in self.parts:
            own = [standing.parts[id] for standing in present]
            marks = [one.mark for one in own if one.mark is not None]
            found[id] = Progress(
                sum(one.mark is None or bool(one.flag) for one in own),
                sum(bool(one.by) for one in own),
                len(own),
                float(sum(marks)) / len(marks) if marks else None,
            )
        return found

    @cached_property
    def waiting(self) -> int:
        return sum(bool(standing.waiting) for standing in self.standings.values())
