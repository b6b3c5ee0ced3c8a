"""Weighing the findings on one submission into the marks of its parts."""

from decimal import ROUND_HALF_UP, Decimal

from grader.cases.plan import Plan, Planned
from grader.files import digest
from grader.intake.submission import Submission
from grader.judging.findings import Finding, State, Verdict
from grader.marking.results import (
    CriterionResult,
    ItemResult,
    LatePolicy,
    Outline,
    PartOutline,
    PartResult,
)
from grader.rubric.assignment import Assignment
from grader.rubric.criteria import Criterion, Usage, exact

_HUNDREDTH = Decimal("0.01")
_BEST_FIRST: list[State] = ["pass", "person", "error", "fail"]


def outline_of(name: str, assignment: Assignment) -> Outline:
    late, policy = assignment.late, None
    if late:
        cap = None if late.cap is None else exact(late.cap)
        policy = LatePolicy(cap, exact(late.per_day), late.grace_minutes, late.zero_after_hours)
    parts = [PartOutline(part.id, part.title, part.marks) for part in assignment.parts]
    return Outline(
        name,
        assignment.title,
        parts,
        assignment.bands,
        policy,
        assignment.feedback,
        assignment.functions(),
    )


def mark_parts(
    plan: Plan, parts: list[str], findings: dict[str, Finding], submission: Submission
) -> dict[str, PartResult]:
    weigher = _Weigher(plan, findings)
    mandated = plan.assignment.functions()
    results = {}
    for part in parts:
        own = [planned for planned in plan.planned if planned.part == part]
        files = {planned.item.file for planned in own}
        relevant = [
            name for name in sorted(submission.files) if name in files or name not in mandated
        ]
        work = digest(*(piece for name in relevant for piece in (name, submission.files[name])))[
            :12
        ]
        notes = dict.fromkeys(note for planned in own for note in findings[planned.id].notes)
        results[part] = PartResult(
            [weigher.item(planned) for planned in own],
            work,
            list(notes),
            all(planned.item.is_by_person for planned in own),
        )
    return results


def _earned(criterion: Criterion, verdict: Verdict, credit: Decimal) -> Decimal | None:
    if verdict.state == "pass" or not criterion.marks:
        return criterion.marks
    if verdict.state != "fail":
        return None
    share = max(verdict.share, credit)
    return min((criterion.marks * share).quantize(_HUNDREDTH, ROUND_HALF_UP), criterion.marks)


class _Weigher:
    def __init__(self, plan: Plan, findings: dict[str, Finding]) -> None:
        self.plan, self.findings = plan, findings
        self.readings = {p: self._reading(p) for p in plan.planned if p.id in findings}
        self.judged = {
            p: list(zip(p.item.criteria, findings[p.id].readings[reading], strict=True))
            for p, reading in self.readings.items()
        }
        # A rule is only broken where there is a line to point to, and not in a file that is absent.
        self.broken = [
            (p, rule, verdict.state)
            for p, pairs in self.judged.items()
            for rule, verdict in pairs
            if rule.forfeits and verdict.state != "pass" and verdict.remarks
        ]
        self.broken.sort(key=lambda one: one[2] != "fail")

    def _reading(self, planned: Planned) -> int:
        """Choose the reading under which the student does best."""
        finding, criteria = self.findings[planned.id], planned.item.criteria
        if len(finding.readings) == 1:
            return 0

        def worth(reading: int) -> tuple[Decimal, Decimal, int, bool]:
            pairs = list(zip(criteria, finding.readings[reading], strict=True))
            earned = [_earned(c, v, self._credit(planned, reading)) for c, v in pairs]
            at_best = (c.marks if e is None else e for c, e in zip(criteria, earned, strict=True))
            sure = sum(filter(None, earned), Decimal(0))
            rank = -sum(_BEST_FIRST.index(verdict.state) for _, verdict in pairs)
            return sum(at_best, Decimal(0)), sure, rank, reading in finding.mistakes

        return max(range(len(finding.readings)), key=worth)

    def _credit(self, planned: Planned, reading: int) -> Decimal:
        mistake = self.findings[planned.id].mistakes.get(reading)
        return Decimal(0) if mistake is None else exact(planned.item.mistakes[mistake].credit)

    def item(self, planned: Planned) -> ItemResult:
        item, finding, reading = planned.item, self.findings[planned.id], self.readings[planned]
        credit, criteria = self._credit(planned, reading), []
        for (criterion, own), cases in zip(self.judged[planned], planned.by_criterion, strict=True):
            barred = self._bar(planned, criterion) if criterion.marks else None
            early = None if barred or credit else self._too_early(planned, criterion)
            bar = barred or early
            verdict = bar if bar and (own.state != "fail" or own.share or credit) else own
            has_credit = cases and not bar and not criterion.is_of_form
            result = CriterionResult(
                criterion.sentence,
                criterion.marks,
                _earned(criterion, verdict, credit if has_credit else Decimal(0)),
                verdict.state,
                criterion.public,
                verdict.reason,
                own.evidence,
                own.remarks,
                verdict.reason if verdict is bar else own.told,
                is_withheld=verdict is early,
            )
            if isinstance(criterion.check, Usage) and own.state == "pass" and verdict is early:
                # Whoever keeps a rule must not be shown as breaking it.
                result.state = "pass" if verdict.state == "fail" else verdict.state
                result.reason = result.told = f"The rule is kept. {verdict.reason}"
            criteria.append(result)
        marked = ItemResult(item.name, item.file, criteria)
        if any(one.state in {"fail", "person"} for _, one in self.judged[planned]):
            mistake = finding.mistakes.get(reading)
            marked.advice = "" if mistake is None else item.mistakes[mistake].advice
            marked.group = digest(marked.advice)[:10] if marked.advice else finding.behaviour
        return marked

    def _bar(self, planned: Planned, criterion: Criterion) -> Verdict | None:
        """Return what keeps a criterion from counting, whatever its own verdict."""
        for other, rule, state in self.broken:
            is_covered = rule.forfeits == "part" or other.item.name == planned.item.name
            if other.part == planned.part and is_covered and rule is not criterion:
                said = "Forfeited" if state == "fail" else "Perhaps forfeited"
                return Verdict(state, f"{said} by the rule: {rule.sentence}.")
        for name in criterion.needs:
            providers = self.plan.assignment.providers(name)
            states = [
                verdict.state
                for other in self.plan.planned
                if other.item in providers and other is not planned
                for rule, verdict in self.judged[other]
                if not rule.minor
            ]
            if (worst := max(states, key=_BEST_FIRST.index)) != "pass":
                return Verdict(worst, f"This counts only if {name} is right.")
        return None

    def _too_early(self, planned: Planned, criterion: Criterion) -> Verdict | None:
        """A minor criterion counts only once some main one is met."""
        if criterion.minor and criterion.marks:
            states = [verdict.state for rule, verdict in self.judged[planned] if not rule.minor]
            # A kit may know of no main criterion.
            if (best := min(states or [_BEST_FIRST[1]], key=_BEST_FIRST.index)) != "pass":
                return Verdict(
                    best, f"This counts only once {planned.item.name} gives some right results."
                )
        return None
