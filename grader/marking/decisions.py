"""What people have decided. The history only grows; the latest entry on a matter holds."""

from datetime import datetime
from decimal import Decimal
from typing import Literal

from msgspec import Struct

FORMAT = 1
Kind = Literal["mark", "function", "file", "attempt", "time"]


class Decision(Struct, frozen=True, omit_defaults=True):
    student: str
    kind: Kind
    subject: str
    """The part, function or file that it is about."""
    value: str
    """Empty if an earlier decision is withdrawn."""
    by: str
    at: datetime
    comment: str = ""
    work: str = ""
    """Names what the marker saw: a part's files for a mark, and all attempts for a choice."""
    out_of: Decimal | None = None


class Decisions(Struct):
    format: int
    history: list[Decision] = []

    def current(self) -> dict[str, "Choices"]:
        """Return the decisions in force, by student."""
        latest = {(one.student, one.kind, one.subject): one for one in self.history}
        students: dict[str, Choices] = {}
        for (student, kind, subject), decision in latest.items():
            if decision.value:
                students.setdefault(student, {})[kind, subject] = decision
        return students

    def version(self, student: str, subject: str) -> int:
        """Count the marks given for a part, so that a marker can tell if another came between."""
        return sum(
            (d.student, d.kind, d.subject) == (student, "mark", subject) for d in self.history
        )


Choices = dict[tuple[Kind, str], Decision]


def shared(current: dict[str, Choices], members: list[str]) -> Choices:
    """Return a team's decisions, with those made about one member before the team was known."""
    if len(members) == 1:
        return current.get(members[0], {})
    made = (one for member in members for one in current.get(member, {}).values())
    return {(one.kind, one.subject): one for one in sorted(made, key=lambda one: one.at)}


def chosen(choices: Choices, kind: Kind) -> dict[str, str]:
    return {subject: one.value for (own, subject), one in choices.items() if own == kind}


def for_grading(choices: Choices) -> dict[str, str]:
    """Return the decisions that take effect only when the work is graded again."""
    kinds = {"function", "file", "attempt"}
    return {
        f"{kind} {subject}".strip(): one.value
        for (kind, subject), one in choices.items()
        if kind in kinds
    }
