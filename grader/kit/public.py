"""Building the public side of a plan anew, from an allow-list, so that no secret comes along."""

import copy
import sys
from dataclasses import replace
from importlib.metadata import packages_distributions

from msgspec import structs

from grader.cases.plan import Plan, Planned, fill, fixture_files
from grader.judging.findings import Expected
from grader.kit.contents import Kit, StoredKey
from grader.kit.preflight import signature_of
from grader.pipeline.engine import Engine
from grader.rubric.assignment import Assignment, Part
from grader.rubric.criteria import Cases, Criterion, Value
from grader.rubric.items import Item
from grader.source.names import definitions
from grader.versions import versions


def public_kit(engine: Engine) -> Kit:
    whole, rubric = engine.plan, engine.rubric
    planned, answers = [], {}
    for original in whole.planned:
        item = _public_item(original.item)
        one = Planned(original.id, original.part, item, original.probe if item.probe else "")
        pairs = zip(original.item.criteria, original.by_criterion, strict=True)
        fill(
            one, [[original.calls[case] for case in cases] for rule, cases in pairs if rule.public]
        )
        if one.calls:
            known = engine.key.expected(original)
            public = {call: n for n, call in enumerate(original.calls) if original.cases[n].public}
            cases = [public[call] for call in one.calls]
            # What the reference prints could show its working.
            readings = [
                [
                    own[case] if item.prints else structs.replace(own[case], printed="")
                    for case in cases
                ]
                for own in known.readings
            ]
            answers[one.id] = Expected(readings, known.seconds, known.reply_bytes)
        planned.append(one)
    parts = [
        Part(part.id, part.title, *(one.item for one in planned if one.part == part.id))
        for part in whole.assignment.parts
    ]
    assignment = Assignment(
        whole.assignment.title, *parts, limits=whole.assignment.limits, setup=whole.assignment.setup
    )
    data = rubric.course.public_data | fixture_files(rubric.sources, assignment)
    setting = structs.replace(engine.key.setting, public_data=data, hidden_data={}, imports=[])
    return Kit(
        rubric.course.name,
        Plan(assignment, planned, data, {}, whole.setup, "public"),
        StoredKey(setting, answers),
        {part.id: _hidden_sentences(part) for part in whole.assignment.parts},
        {
            file: {
                name: found
                for name in whole.assignment.functions().get(file, ())
                if (found := signature_of(definitions(program).get(name)))
            }
            for file, program in engine.reference.work.programs.items()
        },
        frozenset([*sys.stdlib_module_names, *packages_distributions()]),
        versions(),
    )


def _public_item(original: Item) -> Item:
    criteria = tuple(_public_criterion(one) for one in original.criteria if one.public)
    item = copy.copy(original)
    vars(item).clear()
    Item.__init__(
        item,
        original.file,
        original.name,
        criteria,
        passed_to=original.passed_to,
        also=original.also,
        other_names=original.other_names,
    )
    if any(isinstance(one.check, Cases) and not one.check.compare for one in criteria) or item.has(
        Value
    ):
        item.compare = original.compare
    if item.has(Cases):
        item.probe, item.prints = original.probe, original.prints
    return item


def _public_criterion(criterion: Criterion) -> Criterion:
    check = criterion.check
    if isinstance(check, Cases):
        check = Cases(compare=check.compare, large=check.large)
    # Whether another function is right is not known without its hidden cases.
    return replace(criterion, check=check, needs=())


def _hidden_sentences(part: Part) -> list[str]:
    return [
        f"{item.name}: {one.sentence}"
        for item in part.items
        for one in item.criteria
        if not one.public
    ]
