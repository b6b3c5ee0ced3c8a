"""`grader verify`."""

from pathlib import Path
from textwrap import dedent, indent

from grader.cases.plan import make_plan
from grader.judging.store import Store
from grader.pipeline.engine import Engine
from grader.pipeline.parallel import default_jobs, in_parallel
from grader.reports.console import say, track
from grader.rubric.course import load_rubric
from grader.sandbox.host import Sandbox
from grader.sandbox.protocol import Confinement
from grader.verifying.checks import Checked, Verifier
from grader.verifying.mutants import Survivor, survivor_of, trials


def verify(
    course: Path, assignment: str, mutants: bool, jobs: int | None, confinement: Confinement
) -> int:
    rubric = load_rubric(course, assignment)
    plan, jobs = make_plan(rubric, say), jobs or default_jobs()
    faults = 0
    with Sandbox(confinement, [course]) as sandbox, Store() as store:
        engine = Engine(rubric, plan, sandbox, store)
        for checked in Verifier(engine, jobs).checks():
            faults += _report(checked)
        if mutants:
            faults += _mutants(engine, sandbox, jobs)
    if faults:
        say(f"{assignment} is not ready: {faults} fault{'s' * (faults > 1)}.", "bold red")
    else:
        say(
            f"{assignment} passes.{'' if mutants else ' To see how sharp it is, add --mutants.'}",
            "bold green",
        )
    return int(bool(faults))


def _report(checked: Checked) -> int:
    if checked.is_skipped:
        say(f"- {checked.claim} (nothing to check)", "dim")
    else:
        say(
            f"{'✗' if checked.faults else '✓'} {checked.claim}",
            "red" if checked.faults else "green",
        )
    for fault in checked.faults:
        say(indent(fault, "    "))
    return len(checked.faults)


def _mutants(engine: Engine, sandbox: Sandbox, jobs: int) -> int:
    planned = trials(engine)
    done = in_parallel(lambda trial: survivor_of(engine, sandbox, trial), planned, jobs)
    survivors = [one for one in track(done, "Trying mutants", len(planned)) if one]
    caught = len(planned) - len(survivors)
    claim = f"{caught} of {len(planned)} mutants are caught ({caught / max(len(planned), 1):.1%})"
    faults = _report(
        Checked(claim, [_described(one) for one in survivors if not one.is_explained], not planned)
    )
    for one in survivors:
        if one.is_explained:
            say(indent(_described(one), "    "), "dim")
    for reason in engine.plan.assignment.equivalent:
        if not any(reason.changed in one.mutant.new for one in survivors):
            say(f"    No survivor needs Equivalent({reason.changed!r}, ...) any more.", "yellow")
    return faults


def _described(survivor: Survivor) -> str:
    old, new = (dedent(text) for text in (survivor.mutant.old, survivor.mutant.new))
    if survivor.case:
        advice = f"Add this case to {survivor.case}"
    elif survivor.why:
        advice = f"Equivalent: {survivor.why}"
    else:
        advice = (
            "No input was found that exposes it. Add one, or say with Equivalent(...) why none can."
        )
    return (
        f"{survivor.place} keeps full marks:\n{indent(old, '- ')}\n{indent(new, '+ ')}\n{advice}\n"
    )
