"""Giving each wrong function a small failing input, sought once for all who fail alike."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from msgspec import Struct

from grader.cases.plan import Planned
from grader.files import digest
from grader.intake.submission import Submission
from grader.judging.cases import evidence
from grader.judging.search import Search
from grader.judging.work import Work
from grader.marking.results import Counterexample, ItemResult, StudentResult
from grader.pipeline.engine import Engine
from grader.pipeline.parallel import Track, in_parallel
from grader.record.folder import Record
from grader.reports.snippet import snippet
from grader.rubric.criteria import Cases, Criterion
from grader.sandbox.host import Sandbox
from grader.values.call import Call

SEARCH_SECONDS = 1.4
"""Of CPU time. With the last call and the confirmation, a search stays under two seconds."""


class _Sought(Struct):
    example: Counterexample | None = None


@dataclass
class _Case:
    student: StudentResult
    result: ItemResult


def add_counterexamples(
    engine: Engine,
    sandbox: Sandbox,
    record: Record,
    students: list[StudentResult],
    parts: list[str],
    jobs: int,
    track: Track[Any],
) -> set[str]:
    """Fill in the results, and return the students who got one."""
    groups: dict[tuple[Planned, str], list[_Case]] = defaultdict(list)
    for part in parts:
        items = [planned for planned in engine.plan.planned if planned.part == part]
        for student in students:
            for planned, result in (
                zip(items, student.parts[part].items, strict=True) if student.parts else ()
            ):
                if planned.kind == "call" and _failed(planned, result):
                    groups[planned, result.group].append(_Case(student, result))
    finder = _Finder(engine, sandbox, record)
    done = in_parallel(lambda key: finder.for_group(key[0], groups[key]), list(groups), jobs)
    for _ in track(done, "Seeking counterexamples", len(groups)) if groups else ():
        pass
    return {
        case.student.student
        for cases in groups.values()
        for case in cases
        if case.result.counterexample
    }


def _failed(planned: Planned, result: ItemResult) -> list[Criterion]:
    pairs = zip(planned.item.criteria, result.criteria, strict=True)
    # Without a value to show, the function never ended, and searching would only be slow.
    return [
        rule
        for rule, one in pairs
        if one.state == "fail"
        and one.evidence
        and one.evidence.got
        and isinstance(rule.check, Cases)
    ]


class _Finder:
    def __init__(self, engine: Engine, sandbox: Sandbox, record: Record) -> None:
        self.engine, self.sandbox, self.record = engine, sandbox, record
        self.store = engine.outcomes.store

    def for_group(self, planned: Planned, cases: list[_Case]) -> None:
        candidates: list[tuple[Criterion, Call]] | None = None
        for case in cases:
            key = digest("example", self.engine.examiner.finding_key(case.student.work, planned))
            sought = self.store.get(key, _Sought)
            if sought is None:
                aliases = {
                    k.split()[1]: v
                    for k, v in case.student.applied.items()
                    if k.startswith("function ")
                }
                work = Work(
                    Submission(self.record.work(case.student.work), aliases=aliases),
                    self.engine.plan,
                )
                stalls = self.engine.examiner.stalls(case.student.work, planned)
                with Search(self.sandbox, self.engine.key, planned, work, stalls) as search:
                    if candidates is None:
                        candidates = self._candidates(search, _failed(planned, case.result))
                    sought = _Sought(self._confirmed(search, work, candidates))
                self.store.put({key: sought})
            case.result.counterexample = sought.example

    def _candidates(self, search: Search, failed: list[Criterion]) -> list[tuple[Criterion, Call]]:
        planned, found = search.planned, []
        drawn = [rule for rule in failed if getattr(rule.check, "strategy", None) is not None]
        if not drawn:
            # What only a fixed case caught, a wider search may catch too.
            drawn = [
                rule
                for rule in planned.item.criteria
                if getattr(rule.check, "strategy", None) is not None
            ]
        for number, rule in enumerate(drawn):
            share = (SEARCH_SECONDS - search.cpu) / min(len(drawn) - number, 2)
            if share > 0 and (call := search.smallest(rule, search.cpu + share)):
                found.append((rule, call))
                break
        for rule, cases in zip(planned.item.criteria, planned.by_criterion, strict=True):
            if rule in failed and rule.public:
                found += [(rule, planned.call(case)) for case in cases[:20]]
        return sorted(found, key=lambda pair: len(pair[1].inputs()))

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
                    return Counterexample(
                        shown.call, shown.expected, shown.got, difference.summary, code
                    )
        return None
