"""One submission inside Gradescope's container. Valid results are on disk at every moment."""

import os
import sys
import threading
import traceback
from dataclasses import replace
from pathlib import Path

from grader.cases.plan import make_plan
from grader.errors import GraderError
from grader.files import replace_file
from grader.gradescope.results import results_json
from grader.intake.entries import list_folder, with_zips_opened
from grader.judging.store import Store
from grader.kit.checker import Checker, Checkup
from grader.kit.public import public_kit
from grader.marking.results import PartResult
from grader.pipeline.engine import Engine, mark, open_for
from grader.rubric.course import load_rubric
from grader.sandbox.host import Sandbox

MEMORY_MB = 350
"""What is left of the default 768 MB beside the grader and the libraries."""
SECONDS = 540
"""Gradescope stops at ten minutes by default, and then gives 0 for everything."""


def _sandbox(root: Path) -> Sandbox:
    sandbox = Sandbox("landlock", [root / "source", root / "results"])
    try:
        sandbox.start()
    except GraderError as error:
        print(f"Running students' code as another user. {error}".partition("\n")[0])
        sandbox.close()
        return Sandbox("user")
    return sandbox


def main(root: Path) -> None:
    source = root / "source"
    rubric = load_rubric(source / "course", (source / "assignment.txt").read_text(encoding="utf-8"))
    assignment = rubric.assignment
    memory = min(assignment.limits.memory_mb, int(os.environ.get("GRADER_MEMORY_MB", MEMORY_MB)))
    assignment.limits = replace(assignment.limits, memory_mb=memory)
    parts: dict[str, PartResult] = {}
    public: Checkup | None = None

    def write(remark: str = "") -> None:
        replace_file(
            root / "results" / "results.json", results_json(assignment, parts, public, remark)
        )

    unfinished = "Grading did not finish in the time allowed. Please tell the course staff."
    write(unfinished)
    deadline = threading.Timer(float(os.environ.get("GRADER_SECONDS", SECONDS)), os._exit, [0])
    deadline.daemon = True
    deadline.start()
    try:
        with _sandbox(root) as sandbox, Store() as store:
            engine = Engine(rubric, make_plan(rubric, print), sandbox, store)
            entries = with_zips_opened(list_folder(root / "submission"))
            public = Checker(public_kit(engine), sandbox).check(entries, [])
            submission = open_for(engine.plan, entries)
            for part in engine.plan.parts([]):
                parts |= mark(engine.examiner, submission, [part])
                write(unfinished)
        write("Nothing was handed in." if submission.is_empty else "")
    except Exception:  # Whatever it was, the student must be told that it is not their mark.
        traceback.print_exc()
        write("The grader failed. That is not your fault: please tell the course staff.")


if __name__ == "__main__":
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    main(Path(sys.argv[1]))
