"""How late a student was, and what the rubric's policy makes of it."""

import math
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

from msgspec import Struct

from grader.marking.decisions import Choices
from grader.marking.results import AttemptInfo, LatePolicy, StudentResult


class Deadlines(Struct, omit_defaults=True):
    deadline: datetime | None = None
    zone: str = ""
    """Where times without a zone of their own were written."""
    extensions: dict[str, datetime] = {}

    def instant(self, moment: datetime) -> datetime:
        # In UTC, because Python subtracts two times of one zone by their clocks.
        return (moment if moment.tzinfo else moment.replace(tzinfo=ZoneInfo(self.zone))).astimezone(
            UTC
        )


@dataclass(frozen=True)
class Lateness:
    by: timedelta = timedelta(0)
    note: str = ""
    question: str = ""
    """What a person must settle before there can be a total."""


def lateness(
    student: StudentResult, choices: Choices, policy: LatePolicy | None, dates: Deadlines
) -> Lateness:
    attempts = student.attempts or [AttemptInfo()]
    graded = attempts[student.attempt - 1]
    if dates.deadline is None:
        return Lateness(note="flagged late by the LMS" if graded.flagged_late else "")
    # One member's extension holds for the work that the team handed in together.
    granted = [
        dates.extensions[id] for id in [student.student, *student.team] if id in dates.extensions
    ]
    due = max(map(dates.instant, [dates.deadline, *granted]))
    grace = timedelta(minutes=policy.grace_minutes if policy else 0)

    def overdue(time: datetime) -> timedelta:
        by = dates.instant(time) - due
        return by if by > grace else timedelta(0)

    if told := choices.get(("time", "")):
        by = overdue(datetime.fromisoformat(told.value))
    elif graded.time:
        by = overdue(graded.time)
        has_timely = any(one.time and not overdue(one.time) for one in attempts)
        if by and has_timely and ("attempt", "") not in choices:
            return Lateness(
                note="some attempts",
                question="There are both timely and late attempts: choose one with `grader mark --attempt`.",
            )
    elif graded.flagged_late:
        return Lateness(
            note="flagged late by the LMS",
            question="The LMS calls it late but gives no time: enter one with `grader mark --submitted`.",
        )
    else:
        return Lateness(note="no time known")
    return Lateness(by, _spelled(by) if by else "")


def penalty(raw: Decimal, by: timedelta, policy: LatePolicy | None) -> Decimal:
    if not by or not policy:
        return Decimal(0)
    if policy.zero_after_hours is not None and by > timedelta(hours=policy.zero_after_hours):
        return raw
    kept = max(raw - policy.per_day * math.ceil(by / timedelta(days=1)), Decimal(0))
    return raw - (kept if policy.cap is None else min(kept, policy.cap))


def _spelled(by: timedelta) -> str:
    hours, minutes = divmod(math.ceil(by.total_seconds() / 60), 60)
    amounts = zip((*divmod(hours, 24), minutes), ("d", "h", "min"), strict=True)
    return " ".join(f"{amount} {unit}" for amount, unit in amounts if amount)
