"""Examining one submission: run it, judge it, and seek proof of each failure before it counts."""

import threading
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from grader.cases.plan import Plan, Planned
from grader.files import digest
from grader.intake.submission import Submission
from grader.judging.doubts import Leads
from grader.judging.findings import Finding, Help, Ran
from grader.judging.helping import HELPERS
from grader.judging.items import Judge
from grader.judging.key import Key
from grader.judging.misnamed import Trials
from grader.judging.running import Outcomes, task_for, was_killed
from grader.judging.work import Work
from grader.rubric.criteria import Style
from grader.rubric.reads import contents_key
from grader.sandbox.jobs import Task
from grader.sandbox.protocol import Outcome, Skipped
from grader.source.names import written_names

_RUBRIC_READS = "files that the rubric reads"


@dataclass(frozen=True)
class Attempt:
    """One way of running the work for an item, and what came of it."""

    planned: Planned
    work: Work
    ran: Ran | None
    finding: Finding

    @cached_property
    def score(self) -> tuple[int, int]:
        """Under the best reading, how many criteria with cases are met, and how many are not lost."""
        readings = (
            [one.state for one, cases in zip(own, self.planned.by_criterion, strict=True) if cases]
            for own in self.finding.readings
        )
        return max((own.count("pass"), len(own) - own.count("fail")) for own in readings)

    @property
    def has_failed(self) -> bool:
        return bool(self.ran) and self.score[0] < sum(map(bool, self.planned.by_criterion))


class Examiner:
    def __init__(self, plan: Plan, key: Key, outcomes: Outcomes) -> None:
        self.plan, self.key, self.outcomes = plan, key, outcomes
        self._judge = Judge(plan, key)
        self._lock = threading.Lock()
        self._keyed: tuple[frozenset[str], str] | None = None
        self._ways: dict[tuple[str, Planned], tuple[Help, list[Skipped]]] = {}

    @cached_property
    def _course_key(self) -> str:
        every_call = (call for planned in self.plan.planned for call in planned.calls)
        return digest(self.outcomes.environment_key, self.plan.rubric_key, self.key.id, *every_call)

    def _common_key(self) -> str:
        """A comparison may read a file only when it is called, so the list of files can grow."""
        store = self.outcomes.store
        with self._lock:
            known = (
                self._keyed[0] if self._keyed else frozenset(store.get(_RUBRIC_READS, list) or ())
            )
            reads = known | self.plan.reads.copy()
            if not self._keyed or reads != known:
                self._keyed = reads, digest(self._course_key, contents_key(reads))
                store.put({_RUBRIC_READS: sorted(reads)} if reads != known else {})
            return self._keyed[1]

    def finding_key(self, submission: str, planned: Planned) -> str:
        return digest("finding", self._common_key(), submission, planned.id, planned.key)

    def examine(self, submission: Submission, items: Iterable[Planned]) -> dict[str, Finding]:
        store = self.outcomes.store
        stored = {p: store.get(self.finding_key(submission.key, p), Finding) for p in items}
        findings = {planned: finding for planned, finding in stored.items() if finding}
        if left := [planned for planned in stored if planned not in findings]:
            attempts = self._with_leads(self._best_attempts(Work(submission, self.plan), left))
            findings |= {one.planned: one.finding for one in attempts}
            store.put(
                {
                    self.finding_key(submission.key, one.planned): one.finding
                    for one in attempts
                    if all(verdict.state != "error" for verdict in one.finding.readings[0])
                    and not (one.ran and was_killed(one.ran))
                }
            )
        for planned, finding in findings.items():
            if finding.stalls or finding.help != Help():
                self._ways[submission.key, planned] = finding.help, finding.stalls
        return {planned.id: finding for planned, finding in findings.items()}

    def way_of(self, submission: str, planned: Planned) -> tuple[Help, list[Skipped]]:
        """Return the help with which examined work was marked, and what stops it from loading."""
        return self._ways.get((submission, planned), (Help(), []))

    def _best_attempts(self, work: Work, items: list[Planned]) -> list[Attempt]:
        best = {one.planned: one for one in self._attempts(work, items, [])}
        for helper in HELPERS:
            groups: dict[tuple[str, Help], list[Attempt]] = defaultdict(list)
            for one in best.values():
                if (
                    one.ran
                    and one.has_failed
                    and (help := helper(one.work, one.planned.item, one.ran))
                ):
                    groups[one.planned.item.file, help].append(one)
            for (_, help), group in groups.items():
                # Waking cells moves the lines.
                stalls = group[0].finding.stalls if help.wakes == group[0].work.help.wakes else []
                for new in self._attempts(
                    work.helped(help), [one.planned for one in group], stalls
                ):
                    old = best[new.planned]
                    # What is still wrong once their machine is stood in for is proven wrong.
                    is_truer = (
                        helper is HELPERS[0] and new.score[0] == old.score[0] and not help.wakes
                    )
                    if new.score > old.score or is_truer:
                        best[new.planned] = new
        return list(best.values())

    def _attempts(self, work: Work, items: list[Planned], stalls: list[Skipped]) -> list[Attempt]:
        tasks = {p: self._task(work, p) for p in items if p.cases and p.item.file in work.programs}
        ran = self.outcomes.of(work, self.key.setting, tasks, stalls=stalls) if tasks else {}
        attempts = []
        for planned in items:
            attempt = self._judged(planned, work, ran.get(planned))
            own = attempt.ran
            if (
                own
                and attempt.has_failed
                and not own.is_isolated
                and not all(map(_is_unwritten, own.outcomes))
            ):
                task = {planned: tasks[planned]}
                alone = self.outcomes.of(
                    work, self.key.setting, task, again=True, stalls=own.stalls
                )
                attempt = self._judged(planned, work, alone[planned])
            attempts.append(attempt)
        return attempts

    def _task(self, work: Work, planned: Planned) -> Task:
        expected = self.key.expected(planned)
        is_traceless = planned.kind == "call" and work.leaves_no_trace(planned.item)
        return task_for(planned, expected.seconds, expected.reply_bytes, is_traceless)

    def _judged(
        self, planned: Planned, work: Work, ran: Ran | None, leads: Leads | None = None
    ) -> Attempt:
        return Attempt(
            planned, work, ran, self._judge.finding(planned, work, ran, leads or Leads())
        )

    def _with_leads(self, attempts: list[Attempt]) -> list[Attempt]:
        """Look for the work under other names and in other files, and judge again where it is found."""
        plain = attempts[0].work.helped(Help())
        trials = Trials(plain, self.key, self.outcomes, self._findings)
        rivals = self._better_files(plain, [one for one in attempts if one.has_failed])
        judged = []
        for one in attempts:
            item, leads = one.planned.item, Leads()
            if one.has_failed:
                found = (trials.lead(item.file, name) for name in (item.name, *item.also))
                named = [lead for lead in found if lead[0]] if one.planned.kind != "read" else []
                leads = Leads(*(named or [("", False)])[0], rivals.get(one.planned, ""))
            elif item.has(Style) and item.file in plain.programs:
                leads = Leads(self._unclear_functions(plain, trials, item.file))
            judged.append(
                one if leads == Leads() else self._judged(one.planned, one.work, one.ran, leads)
            )
        return judged

    def _findings(self, work: Work, items: list[Planned]) -> list[Finding]:
        return [attempt.finding for attempt in self._best_attempts(work, items)]

    def _unclear_functions(self, work: Work, trials: Trials, file: str) -> str:
        lacking = [
            name for name in work.wanted[file] if name not in written_names(work.programs[file])
        ]
        woken = written_names(work.helped(Help(wakes=True)).programs[file]) if lacking else set()
        return ", ".join(name for name in lacking if name in woken or trials.lead(file, name)[0])

    def _better_files(self, work: Work, failed: list[Attempt]) -> dict[Planned, str]:
        """Try the files that were passed over, such as the notebook beside its old export."""
        found = {}
        for file, rivals in work.submission.rivals.items():
            own = {one.planned: one for one in failed if one.planned.item.file == file}
            for path, content in rivals.items() if own else ():
                files = work.submission.files | {file: content}
                other = Work(replace(work.submission, files=files, rivals={}), self.plan)
                for attempt in self._best_attempts(other, list(own)):
                    if attempt.score[0] > own[attempt.planned].score[0]:
                        found[attempt.planned] = f"It does better in {path}, which was not marked."
        return found


def _is_unwritten(outcome: Outcome | None) -> bool:
    raised = outcome.raised.kinds[:1] if outcome and outcome.raised else []
    return bool(outcome and outcome.kind == "missing") or raised == ["NotImplementedError"]
