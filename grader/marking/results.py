"""The contents of `results.json`. A field that is added needs a default, so that old files open."""

from datetime import datetime
from decimal import Decimal
from typing import Literal

from msgspec import Struct

from grader.judging.findings import Evidence, State

FORMAT = 1
Status = Literal["final", "provisional", "missing", "error"]


class CriterionResult(Struct, omit_defaults=True):
    sentence: str
    marks: Decimal
    earned: Decimal | None
    state: State
    public: bool = False
    reason: str = ""
    evidence: Evidence | None = None
    remarks: list[str] = []
    told: str = ""
    """What the student reads in place of a reason that hidden data had a part in."""
    is_withheld: bool = False
    """Whether its marks wait on the function's being right, whatever its own verdict."""


class Counterexample(Struct, omit_defaults=True):
    call: str
    expected: str
    got: str
    reason: str
    snippet: str
    trace: list[str] = []


class ItemResult(Struct, omit_defaults=True):
    name: str
    file: str
    criteria: list[CriterionResult]
    advice: str = ""
    group: str = ""
    """The same for all students who are wrong here in the same way."""
    counterexample: Counterexample | None = None


class PartResult(Struct, omit_defaults=True):
    items: list[ItemResult]
    work: str
    """Names the files that were marked, so that a decision can tell when they change."""
    notes: list[str] = []
    is_by_person: bool = False
    """Whether a person marks all of it, whatever was handed in."""
    is_stale: bool = False
    """Whether the files changed in a later run that left this part out."""

    @property
    def criteria(self) -> list[CriterionResult]:
        return [criterion for item in self.items for criterion in item.criteria]

    @property
    def so_far(self) -> Decimal:
        return sum((one.earned or Decimal(0) for one in self.criteria), Decimal(0))

    @property
    def earned(self) -> Decimal | None:
        return None if any(one.earned is None for one in self.criteria) else self.so_far

    @property
    def has_error(self) -> bool:
        return any(one.state == "error" and one.earned is None for one in self.criteria)


class Decided(Struct, omit_defaults=True):
    """A part's mark as it stands."""

    mark: Decimal | None
    comment: str = ""
    by: str = ""
    """Who set it, if a person did."""
    flag: str = ""


class Standing(Struct, omit_defaults=True):
    parts: dict[str, Decided] = {}
    so_far: Decimal = Decimal(0)
    total: Decimal | None = None
    band: str = ""
    status: Status = "missing"
    penalty: Decimal | None = None
    late: str = ""
    waiting: list[str] = []
    """What a person still has to settle."""


class AttemptInfo(Struct, omit_defaults=True):
    time: datetime | None = None
    flagged_late: bool = False


class StudentResult(Struct, omit_defaults=True):
    student: str
    name: str = ""
    parts: dict[str, PartResult] = {}
    notes: list[str] = []
    handed_in: list[str] = []
    is_missing: bool = False
    work: str = ""
    """The name under which the record keeps a copy of the files."""
    source: str = ""
    intake: str = ""
    """The kind of download, which says what sort of id the student has."""
    aliases: list[str] = []
    team: list[str] = []
    """Everyone who shares this mark, the student too."""
    attempts: list[AttemptInfo] = []
    attempt: int = 0
    """Which one was graded, counting from 1."""
    applied: dict[str, str] = {}
    """The marker's choices of files and functions that this grading followed."""
    cases: str = ""
    versions: dict[str, str] = {}
    standing: Standing | None = None
    handin: str = ""
    """The download's id for the work, if it is a partner's or a team's."""
    edition: str = ""
    """Names all the attempts, so that a marker's choice can tell when they change."""


class PartOutline(Struct):
    id: str
    title: str
    marks: Decimal


class LatePolicy(Struct):
    cap: Decimal | None = None
    per_day: Decimal = Decimal(0)
    grace_minutes: float = 0
    zero_after_hours: float | None = None


class Outline(Struct):
    """As much of the rubric as the record needs, so that `mark` and `export` need not load it."""

    name: str
    title: str
    parts: list[PartOutline]
    bands: dict[str, Decimal] = {}
    late: LatePolicy | None = None
    feedback: str = "counterexamples"
    files: dict[str, list[str]] = {}

    @property
    def total(self) -> Decimal:
        return sum((part.marks for part in self.parts), Decimal(0))


class Results(Struct):
    format: int
    assignment: Outline
    students: list[StudentResult] = []


def plain(number: Decimal | None) -> str:
    """Write a mark without trailing zeros or an exponent. No mark is an empty string."""
    return "" if number is None else f"{number.normalize():f}"
