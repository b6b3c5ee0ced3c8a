"""Marking each mutant of the reference, and seeking an input that exposes those that survive."""

from dataclasses import dataclass

from grader.cases.plan import Planned
from grader.judging.search import Search
from grader.judging.work import Work
from grader.pipeline.engine import Engine
from grader.sandbox.host import Sandbox
from grader.values.show import as_code
from grader.verifying.mutation import Mutant, mutants_of, reachable

_SEARCH_SECONDS = 4


@dataclass(frozen=True)
class Trial:
    file: str
    mutant: Mutant
    affected: list[Planned]


@dataclass(frozen=True)
class Survivor:
    place: str
    mutant: Mutant
    why: str
    """The author's reason why it is no fault, if there is one."""
    case: str
    """A call that exposes it, if one was found."""

    @property
    def is_explained(self) -> bool:
        return bool(self.why) and not self.case


def trials(engine: Engine) -> list[Trial]:
    found = []
    for file, program in engine.reference.work.programs.items():
        tested = [one for one in engine.plan.planned if one.cases and one.item.file == file]
        # Timed cases last: they are slow, and seldom the only ones to tell.
        tested.sort(key=lambda one: one.kind == "timed")
        reach = {one: reachable(program.text, [one.item.name, *one.item.also]) for one in tested}
        for mutant in mutants_of(program.text, set().union(*reach.values())):
            found.append(
                Trial(file, mutant, [one for one in tested if mutant.statement in reach[one]])
            )
    return found


def survivor_of(engine: Engine, sandbox: Sandbox, trial: Trial) -> Survivor | None:
    work = engine.reference.with_text(trial.file, trial.mutant.text)
    for planned in trial.affected:
        finding = engine.examiner.examine(work.submission, [planned])[planned.id]
        if not any(all(verdict.state == "pass" for verdict in own) for own in finding.readings):
            return None
    reasons = (
        one.why for one in engine.plan.assignment.equivalent if one.changed in trial.mutant.new
    )
    place = engine.reference.work.place(trial.file, trial.mutant.line)
    return Survivor(
        place, trial.mutant, next(reasons, ""), _exposing_case(engine, sandbox, trial, work)
    )


def _exposing_case(engine: Engine, sandbox: Sandbox, trial: Trial, work: Work) -> str:
    drawn = [
        (planned, criterion)
        for planned in trial.affected
        for criterion in planned.item.criteria
        if getattr(criterion.check, "strategy", None) is not None
    ]
    for planned, criterion in drawn:
        with Search(sandbox, engine.key, planned, work, []) as search:
            if call := search.smallest(criterion, _SEARCH_SECONDS / len(drawn), seed=1):
                files = f".with_files({call.files!r})" if call.files else ""
                return f"{planned.item.name}: {call.text('call', as_code)}{files}"
    return ""
