"""Every call that will be made, item by item."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from grader.cases.frozen import frozen_calls
from grader.errors import GraderError, RubricError
from grader.files import digest
from grader.rubric.assignment import Assignment
from grader.rubric.course import Rubric, explain
from grader.rubric.criteria import Cases, Criterion, Speed, Value
from grader.rubric.items import Answer, Item
from grader.rubric.slicing import Sources
from grader.sandbox.jobs import Case
from grader.sandbox.protocol import FIXTURES
from grader.values.call import Call
from grader.values.codec import unpack

TIMED_REPEATS = 3


@dataclass(eq=False)
class Planned:
    """An item with its calls. A call that two criteria share is made once."""

    id: str
    part: str
    item: Item
    probe: str = ""
    calls: list[bytes] = field(default_factory=list)
    cases: list[Case] = field(default_factory=list)
    by_criterion: list[list[int]] = field(default_factory=list)
    key: str = ""
    """Names all that the sandbox is asked to do."""

    @property
    def kind(self) -> Literal["call", "timed", "read"]:
        if isinstance(self.item, Answer):
            return "read"
        return "timed" if self.item.has(Speed) else "call"

    def call(self, case: int) -> Call:
        return Call.unpacked(self.calls[case])


@dataclass
class Plan:
    assignment: Assignment
    planned: list[Planned]
    public_data: dict[str, bytes]
    hidden_data: dict[str, bytes]
    setup: str
    rubric_key: str
    """Names all that judging depends on, which leaves out the weights."""
    reads: set[str] = field(default_factory=set)
    """The files that the rubric's code has read so far."""

    @cached_property
    def cases_hash(self) -> str:
        calls = (call for one in self.planned for call in one.calls)
        return digest(*calls, *self.hidden_data.values())[:12]

    def parts(self, prefixes: Iterable[str]) -> list[str]:
        """Return the ids of the parts that start with one of the prefixes, or of all."""
        ids = [part.id for part in self.assignment.parts]
        chosen = set()
        for prefix in prefixes:
            matching = {id for id in ids if id.casefold().startswith(prefix.casefold())}
            if not matching:
                raise GraderError(
                    f"No part starts with {prefix!r}. The parts are {', '.join(ids)}."
                )
            chosen |= matching
        return [id for id in ids if id in chosen or not chosen]

    def needed_for(self, parts: Iterable[str]) -> list[Planned]:
        """Return the items of these parts, and those that their marks depend on."""
        items = {one.item for one in self.planned if one.part in parts}
        names = {name for item in items for one in item.criteria for name in one.needs}
        items.update(*map(self.assignment.providers, names))
        return [one for one in self.planned if one.item in items]


def make_plan(rubric: Rubric, say: Callable[[str], None]) -> Plan:
    assignment, course, sources = rubric.assignment, rubric.course, rubric.sources
    generated = frozen_calls(rubric, say)
    timed: dict[tuple[object, ...], bytes] = {}

    def calls_of(criterion: Criterion) -> list[bytes]:
        check = criterion.check
        if isinstance(check, Cases):
            return generated.get(id(check)) or [call.packed() for call in check.calls]
        if isinstance(check, Speed):
            # Each repeat has another input, so that remembering an answer gains nothing.
            keys = [
                (check.make, size, seed) for size in check.sizes for seed in range(TIMED_REPEATS)
            ]
            timed.update({key: key[0](*key[1:]).packed() for key in keys if key not in timed})
            return [timed[key] for key in keys]
        return [Call().packed()] * isinstance(check, Value)

    planned = []
    for part in assignment.parts:
        for number, item in enumerate(part.items):
            one = Planned(f"{part.id}/{number}", part.id, item)
            one.probe = sources.address(item.probe) if item.probe else ""
            try:
                fill(one, list(map(calls_of, item.criteria)), hides_data=bool(course.hidden_data))
            except Exception as error:
                raise RubricError(explain(error, list(course.rubric_files().values()))) from error
            planned.append(one)
    return Plan(
        assignment,
        planned,
        course.public_data | fixture_files(sources, assignment),
        course.hidden_data,
        sources.address(assignment.setup) if assignment.setup else "",
        digest(sources.fingerprint_without_weights(), rubric.settings),
        rubric.reads,
    )


def fixture_files(sources: Sources, assignment: Assignment) -> dict[str, bytes]:
    """Return the source of the rubric's functions that run inside the sandbox."""
    fixtures = filter(None, [assignment.setup, *(item.probe for item in assignment.items)])
    return {f"{FIXTURES}/{name}": code for name, code in sources.files_for(fixtures).items()}


_OPAQUE = re.compile(rb"\x81\xa6opaque\x91")


def fill(
    planned: Planned, calls_by_criterion: list[list[bytes]], *, hides_data: bool = False
) -> None:
    """With hidden data, a hidden call is another case than the public one that looks the same."""
    item = planned.item
    index: dict[tuple[bytes, bool], int] = {}
    planned.by_criterion = [
        [index.setdefault((call, hides_data and criterion.public), len(index)) for call in calls]
        for criterion, calls in zip(item.criteria, calls_by_criterion, strict=True)
    ]
    planned.calls = [call for call, _ in index]
    groups: list[set[int]] = [set() for _ in index]
    for number, cases in enumerate(planned.by_criterion):
        for case in cases:
            groups[case].add(number)
    planned.cases = [
        Case(Call.inputs_of(call), any(item.criteria[n].public for n in own), frozenset(own))
        for call, own in zip(planned.calls, groups, strict=True)
    ]
    for one in planned.cases:
        if _OPAQUE.search(one.inputs):
            raise RubricError(
                f"an argument of {item.name} is not plain data, in {unpack(one.inputs)[:2]!r:.200}; "
                "build such objects in a probe"
            )
    shape = repr([(case.public, sorted(case.groups)) for case in planned.cases])
    inputs = (case.inputs for case in planned.cases)
    planned.key = digest(item.file, item.name, planned.kind, planned.probe, shape, *inputs)
