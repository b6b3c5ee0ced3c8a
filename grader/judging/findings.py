"""What judging finds, as plain data that can be stored."""

from decimal import Decimal
from typing import Literal

from msgspec import Struct

from grader.sandbox.protocol import Event, Outcome, Raised, Skipped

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
    """For staff. The student reads it too, unless there is `told` or the evidence is hidden."""
    evidence: Evidence | None = None
    remarks: list[str] = []
    """Places in the student's own file."""
    share: Decimal = Decimal(0)
    """How much of a failed criterion is earned all the same."""
    told: str = ""
    """What the student reads in place of a reason that hidden data had a part in."""
    doubt: str = ""
    """The name of the rule that sent it to a person."""


PASS = Verdict("pass")


class Help(Struct, frozen=True, omit_defaults=True):
    """How a run departs from simply running the file."""

    is_forgiving: bool = False
    """Paths and settings of the student's machine are taken for what they are here."""
    wakes: bool = False
    """Code in Markdown cells, written modules and commented-out magics runs."""
    as_main: bool = False
    reorders: bool = False
    by_counts: bool = False
    """A notebook's cells run in the order that was saved with it."""
    until: int = 0
    """The line from which on nothing runs."""
    ends: tuple[int, ...] = ()
    """The lines after which their cells stop."""
    only_for: tuple[str, ...] = ()
    """Only what these names need runs."""
    as_written: bool = False
    """Nothing runs that would change what they had when they were defined."""
    reseeds: bool = False
    """Each call is seeded, although the file has a seed of its own."""


class Finding(Struct, omit_defaults=True):
    readings: list[list[Verdict]]
    """For each accepted reading of the question, a verdict on each criterion."""
    mistakes: dict[int, int] = {}
    """For a reading, the known mistake that the results match."""
    behaviour: str = ""
    """The same for students whose results are wrong in the same way."""
    notes: list[str] = []
    stalls: list[Skipped] = []
    help: Help = Help()


class Ran(Struct):
    """What one item's cases did. A case that was left out after a stop has no outcome."""

    outcomes: list[Outcome | None]
    is_isolated: bool
    skipped: list[Skipped]
    events: list[Event]
    load_seconds: float

    @property
    def was_found(self) -> bool:
        """Whether the function or answer was there once its file had loaded."""
        return any(outcome and outcome.kind != "missing" for outcome in self.outcomes)

    @property
    def all_events(self) -> list[Event]:
        return [*self.events, *(event for one in self.outcomes if one for event in one.events)]

    @property
    def errors(self) -> list[Raised]:
        """Every exception, whether at the top level or in a call, and whether caught or not."""
        sources: list[Skipped | Outcome | Event | None] = [
            *self.skipped,
            *self.outcomes,
            *self.all_events,
        ]
        return [one.raised for one in sources if one and one.raised]

    def publicly(self) -> "Ran":
        """Return what happened before anything hidden was seen."""
        return Ran(
            [one for one in self.outcomes if one and not one.hidden],
            self.is_isolated,
            [one for one in self.skipped if not one.hidden],
            [one for one in self.events if not one.hidden],
            self.load_seconds,
        )

    @property
    def stalls(self) -> list[Skipped]:
        """The statements that stop the work from loading, even on the public data."""
        return [skip for skip in self.skipped if skip.stop and not skip.hidden]


class Expected(Struct):
    readings: list[list[Outcome]]
    seconds: float
    reply_bytes: int
