"""Searching fresh inputs for the smallest on which some work is wrong. No mark depends on it."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import Self

from msgspec import structs

from grader.cases.drawing import Enough, explore
from grader.cases.plan import Planned
from grader.compare.base import Difference
from grader.errors import GraderError
from grader.judging.cases import differ
from grader.judging.doubts import Failure, Leads, first_doubt
from grader.judging.findings import Ran
from grader.judging.key import LiveKey
from grader.judging.loading import Loading
from grader.judging.running import task_for
from grader.judging.work import Work
from grader.rubric.criteria import Cases, Criterion
from grader.sandbox.host import Sandbox
from grader.sandbox.protocol import Calls, Done, Load, Outcome, Skipped
from grader.sandbox.session import Session
from grader.sandbox.watch import Stopped
from grader.values.call import Call

_CALL_SECONDS = 0.3
_TRIES = 400
_REMEMBERED_BYTES = 10_000

Answers = dict[tuple[int, bytes], Outcome]
"""What the reference did, by reading and input. The searches of one function can share it."""


class _Failed(Exception):
    """Tells Hypothesis to shrink."""


class Caller:
    """Makes one call at a time in a process that has never held a hidden case or hidden data."""

    def __init__(
        self, sandbox: Sandbox, key: LiveKey, planned: Planned, work: Work, stalls: list[Skipped]
    ) -> None:
        expected = key.expected(planned)
        self._task = task_for(planned, expected.seconds, expected.reply_bytes)
        self._run = sandbox.prepare(work.job(key.setting, [self._task], stalls))
        self._seconds = max(_CALL_SECONDS, 5 * max(one.seconds for one in expected.readings[0]))
        self._session: Session | None = None
        self.spent = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.restart()

    def restart(self) -> None:
        if self._session:
            self.spent += self._session.watch.exact_cpu()
            self._session.close()
            self._session = None

    @property
    def cpu(self) -> float:
        return self.spent + (self._session.watch.exact_cpu() if self._session else 0)

    def __call__(self, inputs: bytes) -> Outcome:
        task = self._task
        try:
            if self._session is None:
                self._session = self._run.open()
                self._session.send(Load(task.file))
                self._session.receive(Done, self._run.job.setting.statement_seconds)
            self._session.send(Calls(task.file, task.name, task.probe, [inputs], task.reply_bytes))
            outcome = self._session.receive(Outcome, self._seconds, task.reply_bytes)
            return structs.replace(outcome, events=self._run.take_events())
        except Stopped as stop:
            self.restart()
            return Outcome(stop.why)


class Search:
    """Compares one piece of work with the reference, in all its readings, on any call."""

    def __init__(
        self,
        sandbox: Sandbox,
        key: LiveKey,
        planned: Planned,
        work: Work,
        stalls: list[Skipped],
        answers: Answers | None = None,
    ) -> None:
        self.planned, item = planned, planned.item
        key.expected(planned)
        changes = [[], *([reading.change] for reading in item.readings)]
        variants = [key.variant(planned, own) for own in changes]
        # The marking has shown that nothing at the top level is to blame.
        self._work, self._loading = (
            work,
            Loading(work, item, Ran([], True, [], [], 0), is_public=True),
        )
        self.student = Caller(sandbox, key, planned, work, stalls)
        self._references = [Caller(sandbox, key, planned, variant, []) for variant in variants]
        self._answers = {} if answers is None else answers
        # A function may be tested under several items, each with hidden cases of its own.
        cases = [
            case
            for other in key.reference.plan.planned
            if (other.item.file, other.item.name) == (item.file, item.name)
            for case in other.cases
        ]
        self._hidden = {c.inputs for c in cases} - {c.inputs for c in cases if c.public}
        self._stack = ExitStack()
        self._began = time.thread_time()

    def __enter__(self) -> Self:
        for caller in (self.student, *self._references):
            self._stack.enter_context(caller)
        return self

    def __exit__(self, *exception: object) -> None:
        self._stack.close()

    @property
    def cpu(self) -> float:
        return (
            time.thread_time()
            - self._began
            + sum(one.cpu for one in (self.student, *self._references))
        )

    def test(self, criterion: Criterion, call: Call) -> tuple[Difference, Outcome, Outcome] | None:
        """Return the difference, the student's outcome and the reference's, if surely wrong."""
        item, inputs = self.planned.item, call.inputs()
        if inputs in self._hidden:
            return None
        outcome, comparison, found = self.student(inputs), item.comparison(criterion), None
        if outcome.kind not in {"returned", "raised"}:
            return None
        for reading in range(len(self._references)):
            right = self._answer(reading, inputs)
            try:
                # An input that the reference itself cannot take is outside the question.
                if differ(item, comparison, Call.unpacked(call.packed()), right, right):
                    return None
                difference = differ(item, comparison, Call.unpacked(call.packed()), outcome, right)
            except Exception:
                return None
            if not difference or self._is_in_doubt(call, outcome, difference):
                return None
            found = found or (difference, outcome, right)
        return found

    def _is_in_doubt(self, call: Call, outcome: Outcome, difference: Difference) -> bool:
        failure = Failure(
            self._work, self.planned.item, self._loading, call, outcome, difference, Leads()
        )
        return first_doubt(failure) is not None

    def smallest(self, criterion: Criterion, seconds: float, seed: int = 0) -> Call | None:
        """Draw and shrink until the search has used this much CPU time in all."""
        return self._shrunk(criterion, lambda call: bool(self.test(criterion, call)), seconds, seed)

    def simplest(self, criterion: Criterion, seconds: float) -> Call | None:
        """Return the smallest call that the criterion can draw at all. Nobody's code is run."""
        return self._shrunk(criterion, lambda call: True, seconds, 0)

    def _answer(self, reading: int, inputs: bytes) -> Outcome:
        right = self._answers.get((reading, inputs)) or self._references[reading](inputs)
        if right.kind == "returned" and len(inputs) + len(right.value) < _REMEMBERED_BYTES:
            self._answers[reading, inputs] = right
        return right

    def _shrunk(
        self, criterion: Criterion, fails: Callable[[Call], bool], seconds: float, seed: int
    ) -> Call | None:
        assert isinstance(criterion.check, Cases)
        failing: dict[bytes, bool] = {}
        found: list[Call] = []

        def visit(call: Call) -> None:
            packed = call.packed()
            # Checked for repeats too, since drawing can cost more than the call.
            if self.cpu > seconds:
                raise Enough
            if packed not in failing:
                failing[packed] = fails(call)
                found.extend([call] * failing[packed])
            if failing[packed]:
                raise _Failed

        try:
            explore(criterion.check.strategy, visit, seed, _TRIES, shrink=True)
        except GraderError:
            raise
        except Exception:
            pass  # `_Failed`, or a strategy that breaks on a draw that freezing never made.
        # Of equally long inputs, the later is the more shrunk.
        return min(reversed(found), key=lambda call: len(call.inputs()), default=None)
