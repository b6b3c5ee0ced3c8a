"""Examining one submission: run it, judge it, and confirm each failure before it counts."""

from collections.abc import Iterable
from functools import cached_property

from msgspec.structs import replace

from grader.cases.plan import Plan, Planned
from grader.errors import GraderError
from grader.files import digest
from grader.intake.submission import Submission
from grader.judging.answers import holds_answer, judge_answer, may_be_cached, number_of
from grader.judging.findings import PASS, Evidence, Finding, Ran, Verdict
from grader.judging.functions import FunctionJudge
from grader.judging.key import Key
from grader.judging.reading_code import judge_style, judge_usage
from grader.judging.running import Outcomes, task_for, was_killed
from grader.judging.wording import loading_notes
from grader.judging.work import Work
from grader.rubric.criteria import Criterion, Style, Usage
from grader.sandbox.jobs import Task
from grader.sandbox.protocol import Outcome, Skipped
from grader.values.show import clip

_BY_PERSON = Verdict("person", "A person marks this.")
_CACHED = "It gives the public data's answer on the hidden data. Does it load a saved result?"


class Examiner:
    def __init__(self, plan: Plan, key: Key, outcomes: Outcomes) -> None:
        self.plan, self.key, self.outcomes = plan, key, outcomes

    @cached_property
    def _common_key(self) -> str:
        every_call = (call for planned in self.plan.planned for call in planned.calls)
        return digest(self.outcomes.environment_key, self.plan.rubric_key, self.key.id, *every_call)

    def finding_key(self, submission: str, planned: Planned) -> str:
        return digest("finding", self._common_key, submission, planned.id, planned.key)

    def examine(self, submission: Submission, items: Iterable[Planned]) -> dict[str, Finding]:
        keys = {planned: self.finding_key(submission.key, planned) for planned in items}
        stored = {p.id: found for p in keys if (found := self.outcomes.store.get(keys[p], Finding))}
        left = [planned for planned in keys if planned.id not in stored]
        if not left:
            return stored
        work = Work(submission, self.plan)
        ran = self._run(work, [p for p in left if p.cases and p.item.file in work.programs])
        findings = {planned: self._finding(planned, work, ran.get(planned)) for planned in left}
        suspects = [
            p for p in ran if not ran[p].is_isolated and _has_doubtful_case(p, findings[p], ran[p])
        ]
        # Reading a variable runs no code, so the answers can share their new process.
        groups = [[p] for p in suspects if p.kind != "read"] + [
            [p for p in suspects if p.kind == "read"]
        ]
        for group in filter(None, groups):
            ran |= self._run(work, group, confirming=ran[group[0]])
            findings |= {planned: self._finding(planned, work, ran[planned]) for planned in group}
        self.outcomes.store.put(
            {
                keys[planned]: finding
                for planned, finding in findings.items()
                if all(verdict.state != "error" for verdict in finding.readings[0])
                and not (planned in ran and was_killed(ran[planned]))
            }
        )
        return stored | {planned.id: finding for planned, finding in findings.items()}

    def stalls(self, submission: str, planned: Planned) -> list[Skipped]:
        """Return the statements that were found to stop the work from loading."""
        finding = self.outcomes.store.get(self.finding_key(submission, planned), Finding)
        return finding.stalls if finding else []

    def task(self, planned: Planned) -> Task:
        expected = self.key.expected(planned)
        return task_for(planned, expected.seconds, expected.reply_bytes)

    def _run(
        self, work: Work, items: list[Planned], confirming: Ran | None = None
    ) -> dict[Planned, Ran]:
        tasks = {planned: self.task(planned) for planned in items}
        stalls = confirming.stalls if confirming else []
        return self.outcomes.of(
            work, self.key.setting, tasks, again=bool(confirming), stalls=stalls
        )

    def _finding(self, planned: Planned, work: Work, ran: Ran | None) -> Finding:
        item = planned.item
        if item.is_by_person:
            absent = work.doubts.get(item.file) or f"{item.file} was not handed in."
            return Finding(
                [[_BY_PERSON if item.file in work.submission.files else Verdict("person", absent)]]
            )
        if item.file not in work.programs:
            doubt = work.doubts.get(item.file)
            verdict = (
                Verdict("person", clip(doubt))
                if doubt
                else Verdict("fail", f"{item.file} was not handed in.")
            )
            return Finding([[verdict] * len(item.criteria)])
        try:
            if ran is None:
                finding = Finding(
                    [[_from_source(one, planned, work) or PASS for one in item.criteria]]
                )
            elif planned.kind == "read":
                finding = self._answer(planned, work, ran)
            else:
                finding = self._function(planned, work, ran)
        except GraderError:
            raise
        except Exception as error:
            # One student's odd value must not stop the class, or cost marks.
            cause = Evidence(False, detail=clip(f"{type(error).__name__}: {error}"))
            failed = Verdict("error", "The grader could not judge this.", cause)
            finding = Finding([[failed] * len(item.criteria)])
        finding.stalls = ran.stalls if ran else []
        finding.notes = loading_notes(work, item.file, ran)
        return finding

    def _function(self, planned: Planned, work: Work, ran: Ran) -> Finding:
        item, expected = planned.item, self.key.expected(planned)
        judge = FunctionJudge(planned, work, ran, expected)
        read = [_from_source(criterion, planned, work) for criterion in item.criteria]
        tested = [number for number, verdict in enumerate(read) if verdict is None]
        readings = range(len(expected.readings))

        def verdicts(reading: int) -> list[Verdict]:
            return [verdict or judge.verdict(n, reading) for n, verdict in enumerate(read)]

        for reading in readings:
            if all(judge.meets(number, reading) for number in tested):
                return Finding([verdicts(reading)])
        finding = Finding([verdicts(reading) for reading in readings])
        if reason := judge.ignores_its_input():
            # What such a function gets right, it gets right by accident.
            idle = Verdict("fail", reason)
            finding.readings = [
                [idle if one == PASS else one for one in own] for own in finding.readings
            ]
        best = max(readings, key=lambda r: sum(v.state == "pass" for v in finding.readings[r]))
        finding.behaviour = judge.behaviour(best)
        if any(outcome and outcome.kind != "missing" for outcome in ran.outcomes):
            for reading in readings:
                is_wrong = not all(
                    judge.meets(n, reading) for n in tested if not item.criteria[n].is_of_form
                )
                # A slip of form on top of a known mistake must not hide the mistake.
                matching = (
                    number
                    for in_form_too in ([True, False] if is_wrong else [True])
                    for number, mistaken in enumerate(self.key.mistaken(planned, reading))
                    if mistaken and judge.matches(mistaken, in_form_too=in_form_too)
                )
                if (mistake := next(matching, None)) is not None:
                    finding.mistakes[reading] = mistake
        return finding

    def _answer(self, planned: Planned, work: Work, ran: Ran) -> Finding:
        outcome, expected = ran.outcomes[0], self.key.expected(planned)
        assert outcome
        if any(holds_answer(planned.item, outcome, one) for (one,) in expected.readings):
            return Finding([[PASS]])
        others = [
            number
            for other in self.plan.planned
            if other.kind == "read" and other is not planned
            for outcomes in self.key.expected(other).readings
            if (number := number_of(outcomes[0])) is not None
        ]
        is_cached = not planned.cases[0].public and any(
            may_be_cached(planned.item, work, outcome, on_public)
            for twin in self.plan.planned
            if twin.kind == "read" and twin.cases[0].public
            if (twin.item.file, twin.item.name) == (planned.item.file, planned.item.name)
            for (on_public,) in self.key.expected(twin).readings
        )
        finding = Finding([])
        for reading, (reference,) in enumerate(expected.readings):
            mistakes = [
                number_of(one[0]) if one else None for one in self.key.mistaken(planned, reading)
            ]
            verdict, mistake = judge_answer(
                planned.item, work, outcome, reference, mistakes, others
            )
            if is_cached and verdict.state == "fail" and mistake is None:
                verdict = replace(verdict, state="person", reason=_CACHED)
            finding.readings.append([verdict])
            if mistake is not None:
                finding.mistakes[reading] = mistake
        mine = number_of(outcome)
        finding.behaviour = "" if mine is None else digest(f"{mine:.5g}")[:10]
        return finding


def _from_source(criterion: Criterion, planned: Planned, work: Work) -> Verdict | None:
    if isinstance(criterion.check, Usage):
        return judge_usage(criterion.check, planned.item, work)
    if isinstance(criterion.check, Style):
        return judge_style(criterion.check, planned.item, work)
    return None


def _is_unwritten(outcome: Outcome | None) -> bool:
    raised = outcome.raised.kinds[:1] if outcome and outcome.raised else []
    return bool(outcome and outcome.kind == "missing") or raised == ["NotImplementedError"]


def _has_doubtful_case(planned: Planned, finding: Finding, ran: Ran) -> bool:
    """Tell whether a case went wrong in a way that another function's code could have caused."""
    if planned.kind != "read" and all(map(_is_unwritten, ran.outcomes)):
        return False
    return all(
        any(
            verdict.state != "pass" and cases
            for verdict, cases in zip(verdicts, planned.by_criterion, strict=True)
        )
        for verdicts in finding.readings
    )
