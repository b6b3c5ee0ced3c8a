"""The checks that every rubric must pass. Each gives the faults that it finds."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from grader.cases.plan import Planned
from grader.intake.submission import EXPECTED_MARKS, Submission
from grader.judging.examiner import Examiner
from grader.judging.running import Outcomes
from grader.judging.store import Store
from grader.marking.results import ItemResult, plain
from grader.pipeline.engine import Engine, mark
from grader.pipeline.parallel import in_parallel
from grader.rubric.items import Function
from grader.verifying.fragile import fragile_cases
from grader.verifying.samples import losses, open_folder, sample_faults

_CONSTANTS = {
    "returns None": "None",
    "returns 0": "0",
    "returns an empty list": "[]",
    "returns its first argument": "next(iter([*args, *kwargs.values()]), None)",
}


@dataclass(frozen=True)
class Checked:
    claim: str
    faults: list[str]
    is_skipped: bool = False


class Verifier:
    def __init__(self, engine: Engine, jobs: int) -> None:
        self.engine, self.jobs, self.plan = engine, jobs, engine.plan
        self.parts = self.plan.parts([])

    def checks(self) -> Iterator[Checked]:
        course, planned = self.engine.rubric.course, self.plan.planned
        yield Checked(
            "The reference gets every automatic mark, twice alike", list(self._reference())
        )
        yield Checked(
            f"The marks add up to {plain(self.plan.assignment.total)}",
            [],
            not self.plan.assignment.states_total,
        )
        samples = sorted(path.parent for path in course.samples.glob(f"*/{EXPECTED_MARKS}"))
        yield self._each(
            f"{len(samples)} sample submissions get the marks that they should",
            lambda one: sample_faults(self.engine, one),
            samples,
        )
        starter = course.data / "starter"
        yield self._each("The starter files get 0", self._starter, [starter] * starter.is_dir())
        called = [one for one in planned if one.kind == "call" and isinstance(one.item, Function)]
        yield self._each("Constant answers get 0", self._constants, called)
        mistaken = [(one, number) for one in planned for number in range(len(one.item.mistakes))]
        yield self._each(
            f"{len(mistaken)} known mistakes lose marks, and are recognised",
            self._mistake,
            mistaken,
        )
        yield self._each("No case is fragile", lambda one: fragile_cases(self.engine, one), called)

    def _each(self, claim: str, check: Callable[[Any], Iterable[str]], items: list[Any]) -> Checked:
        found = in_parallel(lambda item: list(check(item)), items, self.jobs)
        return Checked(claim, [fault for faults in found for fault in faults], not items)

    def _reference(self) -> Iterator[str]:
        for run in ("first", "second"):
            with Store() as store:
                examiner = Examiner(
                    self.plan,
                    self.engine.key,
                    Outcomes(self.plan, self.engine.outcomes.runner, store),
                )
                results = mark(examiner, self.engine.reference.submission, self.parts)
            for part in self.plan.assignment.parts:
                pairs = zip(part.items, results[part.id].items, strict=True)
                if any(
                    c.state != "pass"
                    for item, own in pairs
                    if not item.is_by_person
                    for c in own.criteria
                ):
                    yield f"On its {run} run it loses marks in {part.id}.{losses(results[part.id])}"

    def _starter(self, folder: Any) -> Iterator[str]:
        for id, part in mark(
            self.engine.examiner, open_folder(self.engine, folder), self.parts
        ).items():
            own = next(one for one in self.plan.assignment.parts if one.id == id)
            if part.so_far:
                yield f"They get {plain(part.so_far)} for {id}."
            elif part.earned is None and not any(item.is_by_person for item in own.items):
                yield f"They would go to a person for {id}.{losses(part)}"

    def _result(self, planned: Planned, submission: Submission) -> ItemResult:
        part = mark(self.engine.examiner, submission, [planned.part])[planned.part]
        return part.items[
            [one for one in self.plan.planned if one.part == planned.part].index(planned)
        ]

    def _constants(self, planned: Planned) -> Iterator[str]:
        item, constants = planned.item, dict(_CONSTANTS)
        first = self.engine.key.expected(planned).readings[0][0]
        if not item.probe and first.value:
            constants["always gives the first case's answer"] = f"unpack({first.value!r})"
        for what, expression in constants.items():
            text = "from grader.values.codec import unpack\n"
            text += "".join(
                f"def {name}(*args, **kwargs): return {expression}\n"
                for name in (item.name, *item.also)
            )
            result = self._result(
                planned, self.engine.reference.with_text(item.file, text).submission
            )
            if earned := [one.sentence for one in result.criteria if one.earned]:
                yield f"A {item.name} that {what} earns marks for: {'; '.join(earned)}."
            for one in result.criteria:
                if one.state == "error" and one.evidence:
                    yield f"A {item.name} that {what} makes its comparison fail: {one.evidence.detail}"
                    break

    def _mistake(self, which: tuple[Planned, int]) -> Iterator[str]:
        planned, number = which
        item, mistake = planned.item, planned.item.mistakes[number]
        result = self._result(
            planned, self.engine.reference.variant(item, [mistake.change]).submission
        )
        if not any(one.state == "fail" for one in result.criteria):
            yield f"{item.name} loses nothing for: {mistake.advice}"
        elif result.advice != mistake.advice:
            yield f"In {item.name}, {mistake.advice!r} is taken for {result.advice or 'no known mistake'!r}."
