"""Verdicts that come of reading a student's code: bans, requirements and style."""

import ast
from collections import defaultdict
from decimal import Decimal

from grader.judging.doubts import Leads
from grader.judging.findings import PASS, Ran, State, Verdict
from grader.judging.work import Work
from grader.rubric.criteria import Style, Usage
from grader.rubric.items import Item
from grader.source import names, style
from grader.source.linting import is_newer_syntax
from grader.source.program import Program, parse
from grader.source.usage import Use, is_within, uses_of
from grader.values.show import clip

_FAULTS_TO_LOSE_ALL = 4
_MAX_REMARKS = 12


def judge_usage(check: Usage, item: Item, work: Work, ran: Ran | None, leads: Leads) -> Verdict:
    reached = uses_of(work.programs, item.file, work.real_name(item), check.names)
    reached = [use for use in reached if not is_within(use.name, check.allowed)]
    hits = _hits(reached, check, ran)
    if not check.is_banned:
        if any(hits.values()):
            return PASS
        state: State = "person" if None in hits.values() or leads.other_name else "fail"
        said = "It is not clear whether it uses" if state == "person" else "It does not use"
        return Verdict(state, f"{said} {' or '.join(check.names)}.")
    if all(hit is False for hit in hits.values()):
        return PASS
    # Which lines a hidden case reaches must not show, so failing a public one, all are listed.
    publicly = _hits(reached, check, ran and ran.publicly())
    shown = [use for use, hit in publicly.items() if hit] or list(hits)
    used = clip(", ".join(dict.fromkeys(use.name for use in shown)), 200)
    remarks = list(dict.fromkeys(work.quote(use.file, use.line) for use in shown))[:_MAX_REMARKS]
    if any(hits.values()):
        return Verdict("fail", f"It uses {used}.", remarks=remarks)
    return Verdict(
        "person", f"It uses {used} of an object whose type no case shows.", remarks=remarks
    )


def _hits(reached: list[Use], check: Usage, ran: Ran | None) -> dict[Use, bool | None]:
    """For each use that could be one of the names, tell whether it is. None if no case shows that."""
    types: dict[str, set[str]] = defaultdict(set)
    for event in ran.all_events if ran else ():
        if event.kind == "method":
            place, _, names = event.detail.partition("\n")
            types[place].update(names.split())
    hits: dict[Use, bool | None] = {}
    for use in reached:
        name = use.name.rpartition(".")[2]
        owners = tuple(owner for owner, method in check.methods if method == name)
        if not use.name.startswith("."):
            if is_within(use.name, check.names) or ("" in owners and name in check.names):
                hits[use] = True
        elif owners and (place := f"{name} {use.line} {use.file}") in types:
            hits[use] = any(kind.endswith(owners) for kind in types[place])
        elif owners:
            hits[use] = False if use.may_be_a_module else None
    return hits


def judge_style(check: Style, item: Item, work: Work, leads: Leads) -> Verdict:
    program, mandated = work.programs[item.file], work.wanted[item.file]
    defined, body = names.definitions(program), parse(program.text).body
    bound = {name for statement in body for name in names.bound_names(statement)}
    real = [work.aliases(item.file).get(name, name) for name in mandated]
    idle = [n for n in real if n not in bound or (n in defined and names.is_stub(defined[n]))]
    if leads.other_name:
        return Verdict("person", leads.other_name)
    if any(set(one.names) & set(real) and is_newer_syntax(one.code) for one in program.broken):
        return Verdict("person", "Some of the work needs a newer Python.")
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
    if not functions:
        return []
    modules = sorted(work.needed_for(file, functions, []).keys() - {file})
    return [
        module for module in modules if functions & names.definitions(work.programs[module]).keys()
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
            if not set(broken.names) & set(mandated) and not is_newer_syntax(broken.code)
        ),
    ]
