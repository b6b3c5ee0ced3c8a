"""`grader review`."""

import gc
import signal
import sys
from importlib import import_module
from pathlib import Path

from grader.record.deciding import user_name
from grader.reports.console import say
from grader.review.app import listen
from grader.review.desk import Desk
from grader.review.live import LiveRecord
from grader.review.rerun import Reruns
from grader.rubric.course import load_rubric
from grader.sandbox.host import Sandbox
from grader.sandbox.protocol import Confinement

_READERS = {".docx": ["docx"], ".ipynb": ["nbformat", "IPython.core.inputtransformer2"]}


def review(
    course: Path, assignment: str, out: Path, port: int, by: str | None, confinement: Confinement
) -> int:
    rubric = load_rubric(course, assignment)
    with LiveRecord(out, assignment) as live, Sandbox(confinement, [course, out]) as sandbox:
        desk = Desk(live, rubric, Reruns(rubric, live.record, sandbox), by or user_name())
        server, address = listen(desk, port)
        _warm_up(list(rubric.assignment.functions()))
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        if confinement == "none":
            say("Students' code will run unconfined, with all your rights.", "bold red")
        say(f"Marking {assignment} as {desk.by}. Press Ctrl+C to stop. Open:")
        say(address, "bold")
        sys.stdout.flush()
        server.serve_forever()  # It returns at an interrupt.
    return 0


def _warm_up(files: list[str]) -> None:
    """Pay now for what would otherwise hold up a page."""
    for module in ["ftfy", *(m for file in files for m in _READERS.get(Path(file).suffix, ()))]:
        import_module(module)
    # A page should wait neither for the thread that writes sheets, nor for a sweep of the record.
    sys.setswitchinterval(0.001)
    gc.freeze()
