"""What a class's results say about the class, and about the questions."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from decimal import Decimal
from math import comb

from grader.marking.results import ItemResult, PartOutline, Results, StudentResult, plain

_SUSPICIOUS_GAP = 0.15
# A rubric has scores of criteria, so a laxer level would accuse a few of them in every class.
_SIGNIFICANCE = 0.01


@dataclass
class CriterionRate:
    part: str
    function: str
    sentence: str
    passed: list[str] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)
    waiting: int = 0
    strong_and_weak: tuple[float, float] | None = None
    """The pass rates of the stronger and weaker halves, if the stronger did clearly worse."""

    @property
    def rate(self) -> float:
        return len(self.passed) / max(len(self.passed) + len(self.failed), 1)

    @property
    def percent(self) -> int:
        """The rate, rounded so that 0 means nobody and 100 everybody."""
        return min(max(round(100 * self.rate), bool(self.passed)), 100 - bool(self.failed))


@dataclass
class Group:
    """Students whose function is wrong in the same way."""

    id: str
    part: str
    number: int
    """The function's place among the part's items."""
    example: ItemResult
    students: list[StudentResult] = field(default_factory=list)

    @property
    def description(self) -> str:
        reasons = (
            one.reason or one.sentence for one in self.example.criteria if one.state != "pass"
        )
        return self.example.advice or next(reasons, "")


@dataclass
class PartMarks:
    part: PartOutline
    mean: Decimal | None
    students: dict[str, int]
    """How many have full marks, some, none, and no mark yet."""


def score(student: StudentResult) -> Decimal:
    now = student.standing
    assert now
    return now.so_far if now.total is None else now.total


def criterion_rates(results: Results) -> list[CriterionRate]:
    rates: dict[tuple[str, int, str], CriterionRate] = {}
    rest: dict[tuple[str, int, str], list[tuple[Decimal, bool]]] = defaultdict(list)
    for student in results.students:
        automatic = sum((part.so_far for part in student.parts.values()), Decimal(0))
        for id, part in student.parts.items():
            for number, item in enumerate(part.items if not part.is_by_person else ()):
                # Strength leaves this function out, or its criteria would vouch for each other.
                strength = automatic - sum(one.earned or 0 for one in item.criteria)
                for one in item.criteria:
                    key = (id, number, one.sentence)
                    if key not in rates:
                        rates[key] = CriterionRate(id, item.name, one.sentence)
                    if one.state in {"pass", "fail"}:
                        (rates[key].passed if one.state == "pass" else rates[key].failed).append(
                            student.student
                        )
                        rest[key].append((strength, one.state == "pass"))
                    else:
                        rates[key].waiting += 1
    for key, rate in rates.items():
        if rate.failed and rate.passed:
            rate.strong_and_weak = _if_inverted(rest[key])
    order = [part.id for part in results.assignment.parts]
    return sorted(
        (one for one in rates.values() if one.part in order), key=lambda one: order.index(one.part)
    )


def _if_inverted(students: list[tuple[Decimal, bool]]) -> tuple[float, float] | None:
    middle = sorted(strength for strength, _ in students)[len(students) // 2]
    weak = [passed for strength, passed in students if strength < middle]
    strong = [passed for strength, passed in students if strength >= middle]
    if not weak:
        weak = [passed for strength, passed in students if strength == middle]
        strong = [passed for strength, passed in students if strength > middle]
    if not strong:
        return None
    rates = sum(strong) / len(strong), sum(weak) / len(weak)
    is_clear = rates[1] - rates[0] >= _SUSPICIOUS_GAP and chance_of(strong, weak) <= _SIGNIFICANCE
    return rates if is_clear else None


def chance_of(strong: list[bool], weak: list[bool]) -> float:
    """Return how often luck gives the strong so few passes: Fisher's test, without importing scipy."""
    everyone, passes = len(strong) + len(weak), sum(strong) + sum(weak)
    ways = (
        comb(passes, own) * comb(everyone - passes, len(strong) - own)
        for own in range(sum(strong) + 1)
    )
    return sum(ways) / comb(everyone, len(strong))


def group_id(part: str, number: int, item: ItemResult) -> str:
    return f"{part}-{number}-{item.group}"


def groups_of(results: Results) -> list[Group]:
    """Return the groups, largest first."""
    groups: dict[str, Group] = {}
    for student in results.students:
        for part_id, part in student.parts.items():
            for number, item in enumerate(part.items):
                if item.group:
                    id = group_id(part_id, number, item)
                    groups.setdefault(id, Group(id, part_id, number, item)).students.append(student)
    return sorted(groups.values(), key=lambda group: (-len(group.students), group.id))


def histogram(results: Results, bins: int = 10) -> list[tuple[str, int]]:
    width = results.assignment.total / bins
    present = [one for one in results.students if not one.is_missing]
    counts = Counter(min(int(score(one) / width), bins - 1) if width else 0 for one in present)
    return [(f"{plain(n * width)}\u2013{plain((n + 1) * width)}", counts[n]) for n in range(bins)]


def part_marks(results: Results) -> list[PartMarks]:
    standings = [one.standing for one in results.students if one.standing and not one.is_missing]
    found = []
    for part in results.assignment.parts:
        marks = [mark for now in standings if (mark := now.parts[part.id].mark) is not None]
        full, none = marks.count(part.marks), marks.count(Decimal(0)) * bool(part.marks)
        shares = {"full": full, "some": len(marks) - full - none, "none": none}
        shares["undecided"] = len(standings) - len(marks)
        found.append(
            PartMarks(part, sum(marks, Decimal(0)) / len(marks) if marks else None, shares)
        )
    return found


def changes(results: Results, before: Results) -> list[tuple[str, str]]:
    """Return each student whose marks differ from the last run's, with how."""
    old, new = ({one.student: one.standing for one in run.students} for run in (before, results))
    found = [(id, "no longer in the class") for id in old if id not in new]
    for id, now in new.items():
        then = old.get(id)
        if not now or not then:
            found.append((id, "new"))
            continue
        pairs = {
            part: (then.parts[part].mark, one.mark)
            for part, one in now.parts.items()
            if part in then.parts
        }
        # A part that is new to the rubric had no mark before.
        pairs |= {part: (None, one.mark) for part, one in now.parts.items() if part not in pairs}
        pairs["total"] = then.total, now.total
        if moved := [
            f"{name} {plain(a) or 'empty'} → {plain(b) or 'empty'}"
            for name, (a, b) in pairs.items()
            if a != b
        ]:
            found.append((id, ", ".join(moved)))
    return found
