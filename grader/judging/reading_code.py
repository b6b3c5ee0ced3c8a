"""Verdicts that come of reading a student's code: bans, requirements and style."""

import ast
from decimal import Decimal

from grader.judging.findings import PASS, Verdict
from grader.judging.work import Work
from grader.rubric.criteria import Style, Usage
from grader.rubric.items import Item
from grader.source import names, style
from grader.source.program import Program, parse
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
    defined, body = names.definitions(program), parse(program.text).body
    bound = {name for statement in body for name in names.bound_names(statement)}
    real = [work.scripts[item.file].aliases.get(name, name) for name in mandated]
    idle = [n for n in real if n not in bound or (n in defined and names.is_stub(defined[n]))]
    if any(work.near_misses(item.file, name) for name in idle if name in mandated):
        return Verdict("person", f"It is not clear whether {', '.join(idle)} was attempted.")
    if elsewhere := _homes_of(set(real) - defined.keys(), item.file, work):
        return Verdict("person", f"Some of the work is in {', '.join(elsewhere)}.")
    if len(idle) == len(real) and (real or not program.text.strip()):
        return Verdict("fail", "No function was attempted.")
    own = [one for one in _faults(program, real, idle) if one.aspect == check.aspect]
    if not own and not idle:
        return PASS
    share = Decimal(max(_FAULTS_TO_LOSE_ALL - len(own), 0)) / _FAULTS_TO_LOSE_ALL
    reasons = [f"{len(own)} fault{'s' * (len(own) > 1)}."] if own else []
    if idle:
        share = share * (len(real) - len(idle)) / len(real)
        reasons.append(f"Not attempted, or not valid Python: {', '.join(idle)}.")
    remarks = [f"{work.place(item.file, one.line)}: {clip(one.message, 200)}" for one in own]
    return Verdict("fail", " ".join(reasons), remarks=remarks[:_MAX_REMARKS], share=share)


def _homes_of(functions: set[str], file: str, work: Work) -> list[str]:
    """Return the student's other modules from which `file` may take these functions."""
    modules = (f"{module}.py" for module in sorted(work.imports[file]))
    return [
        module
        for module in modules
        if module in work.programs and functions & names.definitions(work.programs[module]).keys()
    ]


def _faults(program: Program, mandated: list[str], idle: list[str]) -> list[style.Fault]:
    defined = names.definitions(program)
    given = {
        node.arg
        for name in defined.keys() & mandated
        for node in ast.walk(defined[name])
        if isinstance(node, ast.arg)
    }
    lost = {name for broken in program.broken for name in broken.names}
    found = style.faults_in(program.text, (*mandated,), frozenset([*mandated, *given, *lost]))
    if lost:
        # What only the unreadable code uses would look unused.
        found = [fault for fault in found if "used" not in fault.message]
    stubs = [defined[name] for name in idle if name in defined]
    # A stub has already cost its share of the marks.
    return [
        *(f for f in found if not any(s.lineno <= f.line <= (s.end_lineno or 0) for s in stubs)),
        *(
            style.Fault(broken.line, "lint", f"this is not Python: {broken.message}")
            for broken in program.broken
            if not set(broken.names) & set(mandated)
        ),
    ]
