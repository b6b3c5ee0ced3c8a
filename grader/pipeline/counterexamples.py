"""Giving each wrong function a small failing input, sought once for all who fail alike."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from msgspec import Struct

from grader.cases.plan import Planned
from grader.files import digest
from grader.intake.submission import Submission
from grader.judging.cases import evidence
from grader.judging.search import Answers, Search
from grader.judging.work import Work
from grader.marking.results import Counterexample, ItemResult, StudentResult
from grader.pipeline.engine import Engine
from grader.pipeline.parallel import Track, in_parallel
from grader.record.folder import Record
from grader.reports.snippet import compact, snippet
from grader.rubric.criteria import Cases, Criterion
from grader.sandbox.host import Sandbox
from grader.values.call import Call

SEARCH_SECONDS = 1.4
"""Of CPU time. With the last call and the confirmation, a search stays under two seconds."""
_SIMPLEST_SECONDS = 0.15
_PUBLIC_TRIES = 40


class _Sought(Struct):
    example: Counterexample | None = None


@dataclass
class _Case:
    student: StudentResult
    result: ItemResult


Groups = dict[tuple[Planned, str], list[_Case]]


def _key(engine: Engine, planned: Planned, student: StudentResult) -> str:
    return digest("example", engine.examiner.finding_key(student.work, planned))


def recall_counterexamples(
    engine: Engine, students: list[StudentResult], parts: list[str]
) -> Groups:
    """Fill in those that are stored. Return the wrong functions that have yet to be searched."""
    groups: Groups = defaultdict(list)
    for part in parts:
        items = [planned for planned in engine.plan.planned if planned.part == part]
        for student in (student for student in students if student.parts):
            for planned, result in zip(items, student.parts[part].items, strict=True):
                if planned.kind != "call" or not _failed(planned, result):
                    continue
                if sought := engine.outcomes.store.get(_key(engine, planned, student), _Sought):
                    result.counterexample = sought.example
                else:
                    groups[planned, result.group].append(_Case(student, result))
    return groups


def seek_counterexamples(
    engine: Engine, sandbox: Sandbox, record: Record, groups: Groups, jobs: int, track: Track[Any]
) -> set[str]:
    """Fill in the results, and return the students who got one."""
    finder = _Finder(engine, sandbox, record)
    done = in_parallel(lambda key: finder.for_group(key[0], groups[key]), list(groups), jobs)
    for _ in track(done, "Seeking counterexamples", len(groups)):
        pass
    cases = (case for group in groups.values() for case in group)
    return {case.student.student for case in cases if case.result.counterexample}


def _failed(planned: Planned, result: ItemResult) -> list[Criterion]:
    pairs = zip(planned.item.criteria, result.criteria, strict=True)
    # Without a value to show, the function never ended, and searching would only be slow.
    return [
        rule
        for rule, one in pairs
        if one.state == "fail"
        and one.evidence
        and (one.evidence.got or (planned.item.prints and not one.evidence.detail))
        and isinstance(rule.check, Cases)
    ]


def _size(candidate: tuple[Criterion, Call]) -> int:
    return len(candidate[1].inputs())


class _Finder:
    def __init__(self, engine: Engine, sandbox: Sandbox, record: Record) -> None:
        self.engine, self.sandbox, self.record = engine, sandbox, record
        self.store = engine.outcomes.store
        self._answers: dict[Planned, Answers] = {planned: {} for planned in engine.plan.planned}
        self._least_sizes: dict[int, int] = {}

    def for_group(self, planned: Planned, cases: list[_Case]) -> None:
        candidates: list[tuple[Criterion, Call]] | None = None
        for case in cases:
            key = _key(self.engine, planned, case.student)
            sought = self.store.get(key, _Sought)
            if sought is None:
                aliases = {
                    k.split()[1]: v
                    for k, v in case.student.applied.items()
                    if k.startswith("function ")
                }
                help, stalls = self.engine.examiner.way_of(case.student.work, planned)
                submission = Submission(self.record.work(case.student.work), aliases=aliases)
                work = Work(submission, self.engine.plan, help)
                answers = self._answers[planned]
                with Search(
                    self.sandbox, self.engine.key, planned, work, stalls, answers
                ) as search:
                    if candidates is None:
                        candidates = self._candidates(search, _failed(planned, case.result))
                    sought = _Sought(self._confirmed(search, work, candidates))
                self.store.put({key: sought})
            case.result.counterexample = sought.example

    def _candidates(self, search: Search, failed: list[Criterion]) -> list[tuple[Criterion, Call]]:
        """Return calls that fail, or that may, the smallest first."""
        planned = search.planned
        public = [
            (rule, planned.call(case))
            for rule, cases in zip(planned.item.criteria, planned.by_criterion, strict=True)
            if rule in failed and rule.public
            for case in cases
        ]
        public = sorted(public, key=_size)[:_PUBLIC_TRIES]
        known = next((pair for pair in public if search.test(*pair)), None)
        drawn = [
            rule
            for rule in planned.item.criteria
            if getattr(rule.check, "strategy", None) is not None
        ]
        # What only fixed cases or real data caught, a search of the other criteria may catch too.
        drawn.sort(key=lambda rule: rule not in failed)
        for number, rule in enumerate(drawn):
            if search.cpu >= SEARCH_SECONDS:
                break
            if known and _size(known) <= self._least_size(search, rule):
                continue
            share = (SEARCH_SECONDS - search.cpu) / min(len(drawn) - number, 2)
            if call := search.smallest(rule, search.cpu + share):
                return sorted([*public, (rule, call)], key=_size)
        return public

    def _least_size(self, search: Search, rule: Criterion) -> int:
        """Most faults show on a public case that no drawn one can beat, and need no search."""
        if id(rule) not in self._least_sizes:
            call = search.simplest(rule, search.cpu + _SIMPLEST_SECONDS)
            self._least_sizes[id(rule)] = len(call.inputs()) if call else 0
        return self._least_sizes[id(rule)]

    def _confirmed(
        self, search: Search, work: Work, candidates: list[tuple[Criterion, Call]]
    ) -> Counterexample | None:
        """Return the first that fails as the very first call in a new process, as it will at home."""
        item = search.planned.item
        search.student.restart()
        for number, (rule, call) in enumerate(candidates):
            found = search.test(rule, call)
            if found and number:
                search.student.restart()
                found = search.test(rule, call)
            if found:
                difference, outcome, right = found
                shown = evidence(work, item, call, outcome, right, difference.detail, public=True)
                code = snippet(self.engine.rubric, work, item, call)
                if code:
                    # The layout of printed text is part of the answer.
                    tidy = str if item.prints else compact
                    expected, got = tidy(shown.expected), tidy(shown.got)
                    return Counterexample(
                        compact(shown.call), expected, got, difference.summary, code, shown.trace
                    )
        return None
