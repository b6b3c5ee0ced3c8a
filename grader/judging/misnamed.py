"""Finding a mandated function under another name, by trying the student's other functions."""

import ast
from dataclasses import replace
from functools import cache, cached_property, partial

from msgspec import structs

from grader.cases.plan import Planned
from grader.compare.base import Undecided
from grader.judging.attempts import Attempter
from grader.judging.cases import differ
from grader.judging.doubts import OF_THE_CODE_ITSELF, Leads
from grader.judging.findings import Verdict
from grader.judging.running import task_for
from grader.judging.work import Work
from grader.sandbox.protocol import Outcome
from grader.source.names import ALIKE, is_placeholder, is_stub, likeness
from grader.source.program import parse
from grader.source.statements import Definition
from grader.source.steps import Step
from grader.values.show import clip

_SCREENED_AT_ONCE = 12
_MAX_SCREENED = 96
_MAX_TRIED = 3
_SCREENING_CASES = 3


class Names:
    """What the code alone tells of a file's functions."""

    def __init__(self, work: Work, file: str) -> None:
        self._work, self._file, self._flow = work, file, work.flow(file)

    @cached_property
    def _spare(self) -> dict[str, Step]:
        """The functions that the rubric does not ask for."""
        taken = {
            *self._work.wanted[self._file],
            *(one.passed_to for one in self._work.assignment.items),
        }
        written = (
            one for one in self._flow.steps if one.is_definition and not is_placeholder(one.node)
        )
        return {name: step for step in written for name in sorted(step.binds - taken)}

    @cached_property
    def _inner(self) -> set[str]:
        nodes = ast.walk(parse(self._work.programs[self._file].text))
        found = {node.name for node in nodes if isinstance(node, Definition) and not is_stub(node)}
        return found - self._flow.binders.keys()

    @cached_property
    def _helpers(self) -> set[str]:
        users = (one for one in self._flow.steps if _takes_arguments(one))
        return {name for step in users for name in step.later.reads - step.binds}

    def is_lacking(self, name: str) -> bool:
        """Tell whether a function is absent or a stub, and not merely invalid or accepted otherwise."""
        work, last = self._work, self._flow.binders.get(name, [])[-1:]
        is_invalid = any(name in one.names for one in work.programs[self._file].broken)
        is_explained = is_invalid or name in work.aliases(self._file)
        return not is_explained and all(is_placeholder(step.node) for step in last)

    def is_hidden(self, name: str) -> bool:
        """Tell whether it is written inside something else, or above a stub of the same name."""
        earlier = (step.node for step in self._flow.binders.get(name, ()))
        return name in self._inner or any(
            isinstance(one, Definition) and not is_stub(one) for one in earlier
        )

    def candidates(self, name: str) -> list[str]:
        """Return the functions that could be called in its place, the most alike first."""
        scores = {other: likeness(other, name) for other in self._spare}
        found = (
            one for one in scores if scores[one] >= ALIKE or _takes_arguments(self._spare[one])
        )
        if name[0].isupper() and not name.isupper():
            found = (
                one
                for one in found
                if scores[one] >= ALIKE or isinstance(self._spare[one].node, ast.ClassDef)
            )
        return sorted(found, key=lambda one: (-scores[one], one in self._helpers, one))

    def alike(self, name: str) -> list[str]:
        others = [*self.candidates(name), *sorted(self._inner)]
        return [one for one in others if one not in self._helpers and likeness(one, name) >= ALIKE]

    def is_unused(self, other: str, name: str) -> bool:
        """Where a function is absent, one that nothing else uses was written for some question."""
        is_for_it = name in self._spare[other].later.reads
        return name not in self._flow.binders and other not in self._helpers and not is_for_it


def _takes_arguments(step: Step) -> bool:
    function = getattr(step.node, "value", step.node)
    if isinstance(function, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda):
        return any(isinstance(node, ast.arg) for node in ast.walk(function.args))
    return isinstance(function, ast.ClassDef)


def _is_surely_wrong(planned: Planned, case: int, outcome: Outcome, reference: Outcome) -> bool:
    item = planned.item
    criterion = item.criteria[min(planned.cases[case].groups)]
    try:
        found = differ(item, item.comparison(criterion), planned.call(case), outcome, reference)
    except Exception:  # A comparison need not be ready for another function's result.
        return True
    return not isinstance(found, Undecided | None)


class Trials:
    def __init__(self, work: Work, attempter: Attempter) -> None:
        self._work, self._attempter, self._key = work, attempter, attempter.key
        self._names = cache(partial(Names, work))
        self.lead = cache(self._lead)

    def _lead(self, file: str, name: str) -> Leads | None:
        """Say what may be meant for a function that is absent or a stub."""
        names = self._names(file)
        if not names.is_lacking(name):
            return None
        if names.is_hidden(name):
            said = f"{name} is written, but not where it can be imported."
            return Leads(said, said)
        items = [
            one
            for one in self._work.plan.planned
            if one.kind == "call"
            and one.item.file == file
            and name in (one.item.name, *one.item.also)
        ]
        # The items of its own say most, since the others may lack another function too.
        items = [one for one in items if one.item.name == name] or items
        candidates, alike = names.candidates(name), names.alike(name)
        shares: dict[str, float | None] = {}
        for start in range(0, min(len(candidates), _MAX_SCREENED), _SCREENED_AT_ONCE):
            if 1 not in shares.values():
                shares |= self._screened(items, candidates[start : start + _SCREENED_AT_ONCE])
        hopeful = sorted(filter(shares.get, shares), key=lambda one: -(shares[one] or 0))
        untried = [one for one, share in shares.items() if share is None]
        best, most = "", 0.0
        callable_ones = [one for one in alike if one in candidates]
        for other in list(dict.fromkeys([*hopeful, *callable_ones, *untried]))[:_MAX_TRIED]:
            if most < 1 and (share := self._share_met(items, name, other)) > most:
                best, most = other, share
        if best and (most >= 0.5 or names.is_unused(best, name)):
            asked = f"{name} is missing. Is it {clip(best, 100)}?"
            passes = "It passes every case." if most == 1 else "It may be right in part or whole."
            return Leads(f"{asked} {passes}", asked * (best == candidates[0]))
        unused = [one for one in untried if names.is_unused(one, name)]
        if others := alike or unused or candidates[_MAX_SCREENED:]:
            asked = f"{name} is missing. Is it {clip(' or '.join(others[:3]), 200)}?"
            return Leads(asked, asked * (bool(alike) or len(candidates) == 1))
        return None

    def _screened(self, items: list[Planned], candidates: list[str]) -> dict[str, float | None]:
        """Call each on a few cases, and return the share that is right. None if it never answers."""
        if not items or items[0].item.probe:
            return dict.fromkeys(candidates)
        planned = items[0]
        expected = self._key.expected(planned)
        cases = list(dict.fromkeys(own[-1] for own in planned.by_criterion if own))[
            :_SCREENING_CASES
        ]
        cases = list(dict.fromkeys([0, *cases]))
        task = task_for(planned, expected.seconds, expected.reply_bytes)
        few = [structs.replace(planned.cases[case], groups=frozenset()) for case in cases]
        tasks = [structs.replace(task, name=other, cases=few) for other in candidates]
        report = self._attempter.outcomes.runner.run(self._work.job(self._key.setting, tasks))
        shares: dict[str, float | None] = {}
        for other, outcomes in zip(candidates, report.outcomes, strict=True):
            are_right = [
                not all(
                    _is_surely_wrong(planned, case, outcome, own[case]) for own in expected.readings
                )
                for case, outcome in zip(cases, outcomes, strict=True)
                if outcome and outcome.kind == "returned"
            ]
            shares[other] = sum(are_right) / len(cases) if are_right else None
        return shares

    def _share_met(self, items: list[Planned], name: str, other: str) -> float:
        """Mark the work with one function in another's place."""
        work = self._work
        renamed = replace(work.submission, aliases=work.submission.aliases | {name: other})
        scores = []
        for attempt in self._attempter.best(Work(renamed, work.plan), items):
            tested = [number for number, cases in enumerate(attempt.planned.by_criterion) if cases]
            scores += max(
                ([_worth(own[n]) for n in tested] for own in attempt.finding.readings), key=sum
            )
        return sum(scores) / len(scores) if scores else 0


def _worth(verdict: Verdict) -> float:
    return 1 if verdict.state == "pass" else 0.5 * (verdict.doubt in OF_THE_CODE_ITSELF)
