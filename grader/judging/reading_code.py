"""Verdicts that come of reading a student's code: bans, requirements and style."""

import ast
from decimal import Decimal

from grader.judging.findings import PASS, Verdict
from grader.judging.work import Work
from grader.rubric.criteria import Style, Usage
from grader.rubric.items import Item
from grader.source import names, style
from grader.source.program import parse
from grader.source.usage import is_within, uses_of
from grader.values.show import clip

_FAULTS_TO_LOSE_ALL = 4
_MAX_REMARKS = 12


def judge_usage(check: Usage, item: Item, work: Work) -> Verdict:
    found = [
        use
        for use in uses_of(work.programs, item.file, work.real_name(item), check.names)
        if is_within(use.name, check.names) and not is_within(use.name, check.allowed)
    ]
    if not check.is_banned:
        return PASS if found else Verdict("fail", f"It does not use {' or '.join(check.names)}.")
    if not found:
        return PASS
    used = clip(", ".join(dict.fromkeys(use.name for use in found)), 200)
    remarks = list(dict.fromkeys(work.quote(use.file, use.line) for use in found))
    return Verdict("fail", f"It uses {used}.", remarks=remarks[:_MAX_REMARKS])


def judge_style(check: Style, item: Item, work: Work) -> Verdict:
    program, mandated = work.programs[item.file], work.wanted[item.file]
    defined = names.definitions(program)
    bound = {
        name for statement in parse(program.text).body for name in names.bound_names(statement)
    }
    real = [work.scripts[item.file].aliases.get(name, name) for name in mandated]
    idle = [n for n in real if n not in bound or (n in defined and names.is_stub(defined[n]))]
    if any(work.near_misses(item.file, name) for name in idle if name in mandated):
        return Verdict("person", f"It is not clear whether {', '.join(idle)} was attempted.")
    if len(idle) == len(real) and (real or not program.text.strip()):
        return Verdict("fail", "No function was attempted.")
    parameters = (
        arg.arg
        for n in real
        if n in defined
        for arg in ast.walk(defined[n])
        if isinstance(arg, ast.arg)
    )
    faults = style.faults_in(program.text, tuple(real), frozenset([*real, *parameters]))
    own = [fault for fault in faults if fault.aspect == check.aspect]
    if not own and not idle:
        return PASS
    share = Decimal(max(_FAULTS_TO_LOSE_ALL - len(own), 0)) / _FAULTS_TO_LOSE_ALL
    reasons = [f"{len(own)} fault{'s' * (len(own) > 1)}."] if own else []
    if idle:
        share = share * (len(real) - len(idle)) / len(real)
        reasons.append(f"Not attempted: {', '.join(idle)}.")
    remarks = [f"{work.place(item.file, one.line)}: {clip(one.message, 200)}" for one in own]
    return Verdict("fail", " ".join(reasons), remarks=remarks[:_MAX_REMARKS], share=share)
