"""`grader handout`."""

from pathlib import Path

from grader.cases.plan import make_plan
from grader.files import replace_file
from grader.gradescope.packing import autograder_zip
from grader.judging.store import Store
from grader.kit.making import kit_files, write_kit
from grader.pipeline.engine import Engine
from grader.reports.console import say
from grader.rubric.course import load_rubric
from grader.sandbox.host import Sandbox
from grader.sandbox.protocol import Confinement


def handout(
    course: Path, assignment: str, folder: Path, gradescope: bool, confinement: Confinement
) -> int:
    rubric = load_rubric(course, assignment)
    plan = make_plan(rubric, say)
    with Sandbox(confinement, [course]) as sandbox, Store() as store:
        engine = Engine(rubric, plan, sandbox, store)
        if gradescope:
            for planned in plan.planned:
                if planned.cases:
                    engine.key.expected(
                        planned
                    )  # A broken reference is found now, not by students.
            replace_file(folder / "autograder.zip", autograder_zip(engine))
            say(f"Wrote {folder / 'autograder.zip'}. Upload it under Configure Autograder.", "bold")
            say("It holds the reference and the hidden cases: never give it to students.", "yellow")
            return 0
        write_kit(folder, kit_files(engine))
    public = sum(one.public for item in plan.assignment.items for one in item.criteria)
    say(f"Wrote the kit to {folder}, with {public} public checks.", "bold")
    say("The reference passes it, and a search found no secret in it. Hand out the whole folder,")
    say("with its hidden folder .grader. Students run: python check.py")
    return 0
