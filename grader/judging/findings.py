"""What judging finds, as plain data that can be stored."""

from decimal import Decimal
from typing import Literal

from msgspec import Struct

from grader.sandbox.protocol import Outcome, Skipped

State = Literal["pass", "fail", "person", "error"]


class Evidence(Struct, frozen=True, omit_defaults=True):
    """One case that went wrong. Unless it is public, all of it is for staff only."""

    public: bool
    call: str = ""
    expected: str = ""
    got: str = ""
    detail: str = ""
    printed: str = ""
    trace: list[str] = []


class Verdict(Struct, frozen=True, omit_defaults=True):
    state: State
    reason: str = ""
    """Safe for the student to read, even about a hidden case."""
    evidence: Evidence | None = None
    remarks: list[str] = []
    """Places in the student's own file."""
    share: Decimal = Decimal(0)
    """How much of a failed criterion is earned all the same."""


PASS = Verdict("pass")


class Finding(Struct, omit_defaults=True):
    readings: list[list[Verdict]]
    """For each accepted reading of the question, a verdict on each criterion."""
    mistakes: dict[int, int] = {}
    """For a reading, the known mistake that the results match."""
    behaviour: str = ""
    """The same for students whose results are wrong in the same way."""
    notes: list[str] = []
    stalls: list[Skipped] = []


class Ran(Struct):
    """What one item's cases did. A case that was left out after a stop has no outcome."""

    outcomes: list[Outcome | None]
    is_isolated: bool
    skipped: list[Skipped]
    redirected: list[str]
    load_seconds: float

    @property
    def stalls(self) -> list[Skipped]:
        """The statements that stop the work from loading, even on the public data."""
        return [skip for skip in self.skipped if skip.stop and not skip.hidden]


class Expected(Struct):
    readings: list[list[Outcome]]
    seconds: float
    reply_bytes: int
