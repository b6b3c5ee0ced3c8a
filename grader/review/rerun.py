"""Running code for a marker, in the sandbox and on the public data: tools and figures."""

import threading
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from msgspec import ValidationError, convert
from msgspec.structs import replace

from grader.cases.plan import Plan, make_plan
from grader.errors import GraderError
from grader.intake.submission import Submission
from grader.judging.findings import Help
from grader.judging.reference import Reference
from grader.judging.wording import STOPS, error_text
from grader.judging.work import Work
from grader.record.folder import Record
from grader.review.veil import MASK
from grader.rubric.course import Rubric
from grader.sandbox.host import Runner
from grader.sandbox.inside.figures import MAX_FIGURES
from grader.sandbox.jobs import Case, Job, Report, Setting, Task
from grader.sandbox.protocol import Outcome, Script
from grader.source.reading import read_program
from grader.values.call import call
from grader.values.codec import unpack
from grader.values.show import clip

MAX_ROWS = 200
_MAX_COLUMNS = 12
_AT_ONCE = 2
_STATEMENT_SECONDS = 10.0
_DRAWING_SECONDS = 30.0
_REPLY_BYTES = 16_000_000
_AS_AT_HOME = Help(is_forgiving=True, as_main=True)
_WATCHER = "grader_gallery.py"


@dataclass(frozen=True)
class Figures:
    pictures: list[tuple[int, bytes]]
    """Each PNG, with the number of the cell that drew it; 0 in a script."""
    left_out: int
    skipped: list[str]


class Reruns:
    def __init__(self, rubric: Rubric, record: Record, runner: Runner) -> None:
        self.rubric, self.record, self.runner = rubric, record, runner
        self._turns, self._planning = threading.Semaphore(_AT_ONCE), threading.Lock()
        self._plan: Plan | None = None
        self._tool = lru_cache(maxsize=512)(self._call_tool)
        self.figures = lru_cache(maxsize=32)(self._draw)

    @property
    def plan(self) -> Plan:
        with self._planning:
            self._plan = self._plan or make_plan(self.rubric, lambda notice: None)
            return self._plan

    def rows(self, file: str, function: str, text: str) -> tuple[list[list[str]], int]:
        """Return the first rows that a function of the reference makes of a text, and their count."""
        value = _value(self._tool(file, function, text), self.rubric.assignment.limits.seconds)
        value = list(value.items()) if isinstance(value, dict) else value
        rows = value if isinstance(value, list | tuple) else [value]
        rows = [row if isinstance(row, list | tuple) else [row] for row in rows]
        shown = [[clip(str(cell), 200) for cell in row[:_MAX_COLUMNS]] for row in rows[:MAX_ROWS]]
        return shown, len(rows)

    def _call_tool(self, file: str, function: str, text: str) -> Outcome | None:
        work = Reference(self.rubric, self.plan).work
        if file not in work.submission.files:
            raise GraderError(f"The rubric's tool needs {file}, which the reference lacks.")
        program = read_program(work.submission.files[file])
        task = _task(file, function, self.rubric.assignment.limits.seconds, text)
        path = f"{file.rpartition('.')[0]}.py"
        files = {name: data for name, data in work.submission.files.items() if name != file}
        job = Job(self._setting(), files, {file: Script(path, program.text)}, [task])
        return self._run(job).outcomes[0][0]

    def _draw(self, work_name: str, file: str, names: str) -> Figures:
        work = Work(Submission(self.record.work(work_name)), self.plan, _AS_AT_HOME)
        if file not in work.programs:
            raise GraderError("This file cannot be run.")
        cells, module = work.programs[file].cells, work.path_of(file)
        options = (module, [start for start, _ in cells], names, MASK)
        watcher = (
            "from grader.sandbox.inside.figures import Gallery\n"
            f"pictures = Gallery(*{options!r}).pictures\n"
        )
        # Files are loaded in the order of their tasks, and all of them before any call.
        tasks = [
            _task(_WATCHER, "pictures", _DRAWING_SECONDS),
            replace(_task(file, "__name__", _STATEMENT_SECONDS), kind="read"),
        ]
        job = work.job(self._setting(), tasks[1:])
        scripts = job.scripts | {_WATCHER: Script(_WATCHER, watcher, ["matplotlib.pyplot"])}
        report = self._run(replace(job, scripts=scripts, tasks=tasks))
        drawn, count = _checked_figures(_value(report.outcomes[0][0], _DRAWING_SECONDS))
        pictures = [
            (max((number for start, number in cells if start <= line), default=0), png)
            for line, png in drawn
        ]
        skipped = [
            f"{work.place(one.file, one.line)}: "
            + (error_text(one.raised) if one.raised else f"it {STOPS[one.stop or 'died']}")
            for one in report.skipped[:5]
            if one.file in work.programs
        ]
        return Figures(pictures, max(count - len(pictures), 0), skipped)

    def _setting(self) -> Setting:
        return Setting(
            public_data=self.plan.public_data,
            hidden_data={},
            imports=[],
            shown_from=[],
            setup=self.plan.setup,
            statement_seconds=_STATEMENT_SECONDS,
            memory_mb=self.rubric.assignment.limits.memory_mb,
        )

    def _run(self, job: Job) -> Report:
        with self._turns:
            return self.runner.run(job)


def _task(file: str, name: str, seconds: float, *args: str) -> Task:
    case = Case(call(*args).inputs(), public=True)
    return Task(file, name, "call", [case], "", seconds, _REPLY_BYTES)


def _value(outcome: Outcome | None, seconds: float) -> Any:
    if outcome is None or outcome.kind == "missing":
        raise GraderError("The function to run was not found.")
    if outcome.kind == "raised":
        raise GraderError(error_text(outcome.raised) if outcome.raised else "It failed.")
    if outcome.kind != "returned":
        limit = f" ({seconds:g} s)" if outcome.kind == "time" else ""
        raise GraderError(f"It {STOPS[outcome.kind]}{limit}, and was stopped.")
    try:
        return unpack(outcome.value)
    except ValueError as error:
        raise GraderError(f"It {STOPS['garbled']}.") from error


def _checked_figures(value: Any) -> tuple[list[tuple[int, bytes]], int]:
    """The reply comes from a process that ran the student's code, so it may be anything."""
    try:
        drawn, count = convert(value, tuple[list[tuple[int, bytes]], int])
    except ValidationError as error:
        raise GraderError(f"It {STOPS['garbled']}.") from error
    return [one for one in drawn[:MAX_FIGURES] if one[1].startswith(b"\x89PNG")], count
