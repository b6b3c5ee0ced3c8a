"""The findings on one submission: from the store, or else by running it."""

import threading
from collections.abc import Iterable
from functools import cached_property

from grader.cases.plan import Plan, Planned
from grader.files import digest
from grader.intake.submission import Submission
from grader.judging.attempts import Attempter
from grader.judging.findings import Finding, Help
from grader.judging.key import Key
from grader.judging.leads import with_leads
from grader.judging.running import Outcomes, was_killed
from grader.judging.work import Work
from grader.rubric.reads import contents_key
from grader.sandbox.protocol import Skipped

_RUBRIC_READS = "files that the rubric reads"


class Examiner:
    def __init__(self, plan: Plan, key: Key, outcomes: Outcomes) -> None:
        self.plan, self.key, self.outcomes = plan, key, outcomes
        self._attempter = Attempter(plan, key, outcomes)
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
            work = Work(submission, self.plan)
            attempts = with_leads(self._attempter, work, self._attempter.best(work, left))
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
