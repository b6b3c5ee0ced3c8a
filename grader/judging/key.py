"""The answer key: what the reference, its other readings and its known mistakes do."""

import math
import threading
from collections.abc import Iterable
from contextlib import suppress
from typing import Protocol

from msgspec import structs

from grader.cases.plan import Planned
from grader.errors import RubricError
from grader.judging.answers import number_of
from grader.judging.cases import differ, is_same
from grader.judging.findings import Expected, Help, Ran
from grader.judging.helping import HELPERS, with_our_seed
from grader.judging.reference import DoesNotApply, Reference
from grader.judging.running import Outcomes, task_for
from grader.judging.wording import STOPS, error_text
from grader.judging.work import Work
from grader.rubric.course import explain
from grader.rubric.items import Answer
from grader.rubric.variants import Change
from grader.sandbox.jobs import Setting
from grader.sandbox.limits import MIN_REPLY_BYTES, REPLY_FACTOR, Limits
from grader.sandbox.protocol import Outcome

REFERENCE_SECONDS = 600.0
REFERENCE_REPLY_BYTES = 1_000_000_000

Mistaken = list[list[Outcome | None] | None]
"""The outcomes of each known mistake, or None where it cannot be made."""


class Key(Protocol):
    @property
    def id(self) -> str: ...

    @property
    def setting(self) -> Setting: ...

    def expected(self, planned: Planned) -> Expected: ...

    def mistaken(self, planned: Planned, reading: int) -> Mistaken: ...


class LiveKey:
    """Runs the reference when first asked, so a run with nothing to do starts no sandbox."""

    def __init__(self, reference: Reference, outcomes: Outcomes) -> None:
        self.reference, self._outcomes, self._plan = reference, outcomes, reference.plan
        self.id = reference.submission.key
        self._lock = threading.RLock()
        self._expected: dict[Planned, Expected] = {}
        self._mistaken: dict[tuple[Planned, int], Mistaken] = {}
        self._setting: Setting | None = None
        self._failure: RubricError | None = None
        self._helps: dict[Planned, Help] = {}
        assignment, work = self._plan.assignment, reference.work
        self.generous = Setting(
            self._plan.public_data,
            self._plan.hidden_data,
            sorted({name for file in work.programs for name in work.libraries(file)}),
            sorted({item.file for item in assignment.items if isinstance(item, Answer)}),
            self._plan.setup,
            REFERENCE_SECONDS,
            assignment.limits.memory_mb,
        )

    @property
    def setting(self) -> Setting:
        with self._lock:
            if self._setting is None:
                ran = self._prepare(
                    [p for p in self._plan.planned if p.cases and p.kind != "timed"]
                )
                load = max((one.load_seconds for one in ran), default=0)
                seconds = _steady(self._plan.assignment.limits, load)
                self._setting = structs.replace(self.generous, statement_seconds=seconds)
            return self._setting

    def expected(self, planned: Planned) -> Expected:
        if planned not in self._expected:
            with self._lock:
                if self.setting and planned not in self._expected:
                    self._prepare([p for p in self._plan.planned if p.kind == planned.kind])
        return self._expected[planned]

    def mistaken(self, planned: Planned, reading: int) -> Mistaken:
        expected, item = self.expected(planned), planned.item
        if reading > len(item.readings):
            return []
        with self._lock:
            if (planned, reading) not in self._mistaken:
                task = {planned: task_for(planned, expected.seconds, expected.reply_bytes)}
                base = [item.readings[reading - 1].change] if reading else []
                found: Mistaken = []
                for mistake in item.mistakes:
                    try:
                        work = self.variant(planned, [*base, mistake.change])
                    except DoesNotApply:
                        found.append(None)
                    else:
                        found.append(self._outcomes.of(work, self.setting, task)[planned].outcomes)
                self._mistaken[planned, reading] = found
            return self._mistaken[planned, reading]

    def variant(self, planned: Planned, changes: list[Change]) -> Work:
        """Return the reference with these changes, to be run with whatever help it needs."""
        work = self.reference.variant(planned.item, changes) if changes else self.reference.work
        return work.helped(self._helps.get(planned, Help()))

    def _prepare(self, group: list[Planned]) -> Iterable[Ran]:
        if self._failure:
            raise self._failure
        try:
            ran = self.run(self.reference.work, group)
            for planned in group:
                self._expected[planned] = self._expectation(planned, ran[planned])
        except RubricError as error:
            self._failure = error
            raise
        return ran.values()

    def run(self, work: Work, group: list[Planned]) -> dict[Planned, Ran]:
        tasks = {p: task_for(p, REFERENCE_SECONDS, REFERENCE_REPLY_BYTES) for p in group}
        return self._outcomes.of(work, self.generous, tasks)

    def _expectation(self, planned: Planned, ran: Ran) -> Expected:
        item = planned.item
        readings = [self._first_reading(planned, ran)]
        for reading in item.readings:
            work = self.variant(planned, [reading.change])
            own = self.run(work, [planned])[planned]
            readings.append(self._checked(planned, work, own, f"The reading {reading.name!r}"))
        readings += self._without_its_seed(planned, ran, readings[0])
        limits = item.limits or self._plan.assignment.limits
        slowest = max(outcome.seconds for outcome in readings[0])
        within = max(getattr(one.check, "within", 0) or 0 for one in item.criteria)
        seconds = _steady(limits, slowest * max(1, 2 * within / limits.slower))
        largest = max(len(outcome.value) for outcomes in readings for outcome in outcomes)
        return Expected(readings, seconds, max(MIN_REPLY_BYTES, REPLY_FACTOR * largest))

    def _first_reading(self, planned: Planned, ran: Ran) -> list[Outcome]:
        """The reference is a submission like any other, and is helped in the same way."""
        work = self.reference.work
        try:
            return self._checked(planned, work, ran, "The reference")
        except RubricError:
            for helper in HELPERS:
                # Leaving code out must not hide from the author that it fails.
                is_hiding = helper.leaves_out and ran.skipped
                if not is_hiding and (help := helper.suggest(work, planned.item, ran)):
                    work, self._helps[planned] = work.helped(help), help
                    ran = self.run(work, [planned])[planned]
                    with suppress(RubricError):
                        return self._checked(planned, work, ran, "The reference")
            raise

    def _without_its_seed(
        self, planned: Planned, ran: Ran, first: list[Outcome]
    ) -> list[list[Outcome]]:
        """A seed at the reference's top level is its own affair, which students need not share."""
        work, item = self.variant(planned, []), planned.item
        if help := with_our_seed(work, item, ran):
            with suppress(RubricError):
                work = work.helped(help)
                own = self._checked(planned, work, self.run(work, [planned])[planned], "")
                if not all(map(is_same, [item] * len(own), own, first)):
                    return [own]
        return []

    def _checked(self, planned: Planned, work: Work, ran: Ran, who: str) -> list[Outcome]:
        """Refuse to mark anyone against a reference that is not itself right."""
        item, folder = planned.item, self.reference.folder
        for skip in ran.skipped:
            cause = error_text(skip.raised) if skip.raised else f"it {STOPS[skip.stop or 'died']}"
            raise RubricError(
                f"{who} fails at {folder}/{work.place(skip.file, skip.line)}: {cause}"
            )
        for case, outcome in enumerate(ran.outcomes):
            if outcome is None:
                continue
            if outcome.kind == "missing":
                raise RubricError(f"{folder / item.file} does not define {item.name}.")
            if isinstance(item, Answer) and number_of(outcome) is None:
                raise RubricError(f"{item.name} in {folder / item.file} is not a number.")
            if problem := self._problem(planned, work, case, outcome):
                shown = planned.call(case).text(item.name)
                raise RubricError(f"{who} in {folder} fails on {shown:.400}\n{problem}")
        return [outcome for outcome in ran.outcomes if outcome]

    def _problem(self, planned: Planned, work: Work, case: int, outcome: Outcome) -> str:
        item = planned.item
        for number in planned.cases[case].groups:
            criterion = item.criteria[number]
            try:
                found = differ(
                    item, item.comparison(criterion), planned.call(case), outcome, outcome
                )
            except Exception as error:
                where = explain(error, list(self.reference.rubric.course.rubric_files().values()))
                raise RubricError(
                    f"The comparison for {criterion.sentence!r} failed. {where}"
                ) from error
            if found and outcome.raised:
                frames = work.own_frames(outcome.raised.frames)
                return "\n".join(
                    [*(work.quote(f.file, f.line) for f in frames), error_text(outcome.raised)]
                )
            if found:
                return f"{criterion.sentence}: {found.summary} {found.detail}"
        return ""


def _steady(limits: Limits, reference_seconds: float) -> float:
    """Round a limit up to a doubling of its floor, so that noise seldom changes it."""
    return float(
        limits.seconds * 2 ** math.ceil(math.log2(limits.cpu(reference_seconds) / limits.seconds))
    )
