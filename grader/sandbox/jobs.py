"""A submission's calls as plain data, and running them across however many processes it takes."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from typing import Literal

from msgspec import Struct

from grader.sandbox.limits import IMPORT_SECONDS
from grader.sandbox.protocol import (
    Begin,
    Calls,
    Done,
    Load,
    Outcome,
    Read,
    Redirected,
    Replace,
    Script,
    Skipped,
    Spawn,
)
from grader.sandbox.session import Session
from grader.sandbox.watch import Stopped

_STALLS_BEFORE_SKIPPING_ALL = 5
_MAX_STALLS = 10
_MAX_SKIPS = 200
_REPLIES_AT_FULL_SIZE = 16


class Case(Struct, frozen=True):
    inputs: bytes
    public: bool
    groups: frozenset[int] = frozenset()
    """After a stop, cases are left out if each of their groups has had one."""


class Task(Struct, frozen=True):
    file: str
    name: str
    kind: Literal["call", "timed", "read"]
    cases: list[Case]
    probe: str
    seconds: float
    reply_bytes: int


class Setting(Struct, frozen=True):
    """What is the same for every student."""

    public_data: dict[str, bytes]
    hidden_data: dict[str, bytes]
    imports: list[str]
    mains: list[str]
    mandated: list[str]
    setup: str
    statement_seconds: float
    memory_mb: int


class Job(Struct, frozen=True):
    setting: Setting
    files: dict[str, bytes]
    scripts: dict[str, Script]
    tasks: list[Task]
    stalls: list[Skipped] = []
    """Statements that an earlier job found to stop the process."""

    @property
    def is_isolated(self) -> bool:
        """Whether no task's code can have affected another's."""
        return len(self.tasks) == 1 or all(task.kind == "read" for task in self.tasks)

    @property
    def is_timed(self) -> bool:
        return any(task.kind == "timed" for task in self.tasks)


class Report(Struct):
    outcomes: list[list[Outcome | None]]
    skipped: list[Skipped] = []
    redirected: list[str] = []
    load_seconds: float = 0.0

    @property
    def stalls(self) -> list[Skipped]:
        return [skip for skip in self.skipped if skip.stop]


Opener = Callable[
    [Spawn, int, Callable[[Skipped | Redirected], None]], AbstractContextManager[Session]
]


class Run:
    """The state of one job. Each process does public work first, and then hidden work."""

    def __init__(self, job: Job, open_session: Opener, imports: list[str]) -> None:
        self.job, self._open, self._imports = job, open_session, imports
        self.report = Report([[None] * len(task.cases) for task in job.tasks], list(job.stalls))
        self._left = [list(range(len(task.cases))) for task in job.tasks]
        self._stopped_groups: list[set[int]] = [set() for _ in job.tasks]
        self._received = [0] * len(job.tasks)
        self._holds_hidden = False
        self._current: int | None = None

    def finish(self) -> Report:
        while any(self._left):
            with self.open() as session:
                try:
                    self._work(session)
                except Stopped as stop:
                    self._blame(stop, session)
        return self.report

    def open(self) -> Session:
        """Start a process that has the submission's files and the public data."""
        job, setting = self.job, self.job.setting
        self._holds_hidden, self._current = False, None
        files = setting.public_data | job.files
        given = sum(map(len, [*files.values(), *setting.hidden_data.values()]))
        spawn = Spawn("", setting.memory_mb, not job.is_timed, self._imports)
        session = self._open(spawn, given, self._note).__enter__()
        skip = [(stall.file, stall.line) for stall in self.report.stalls]
        if len(skip) >= _STALLS_BEFORE_SKIPPING_ALL:
            skip += [(file, -1) for file in job.scripts]
        data = [name for name in setting.public_data | setting.hidden_data if name[-3:] != ".py"]
        try:
            session.begin(
                Begin(
                    files,
                    job.scripts,
                    data,
                    setting.mains,
                    setting.mandated,
                    skip,
                    setting.setup,
                    spawn.processes,
                )
            )
        except BaseException:
            session.close()
            raise
        return session

    def _work(self, session: Session) -> None:
        self._load(session)
        self._phase(session, public=True)
        if not any(self._left):
            return
        self._holds_hidden = True
        if self.job.setting.hidden_data:
            self._current = None
            session.send(Replace(self.job.setting.hidden_data))
            session.receive(Done, IMPORT_SECONDS)
            self._load(session)
        self._phase(session, public=False)

    def _load(self, session: Session) -> None:
        files = [task.file for task, left in zip(self.job.tasks, self._left, strict=True) if left]
        for file in dict.fromkeys(files):
            self._current = next(
                n for n, task in enumerate(self.job.tasks) if task.file == file and self._left[n]
            )
            before = session.watch.exact_cpu()
            session.send(Load(file))
            session.receive(Done, self.job.setting.statement_seconds)
            seconds = session.watch.exact_cpu() - before
            self.report.load_seconds = max(self.report.load_seconds, seconds)

    def _phase(self, session: Session, *, public: bool) -> None:
        # Variables are read first, before a call can change them.
        for n, task in sorted(enumerate(self.job.tasks), key=lambda pair: pair[1].kind != "read"):
            chosen = [case for case in self._left[n] if task.cases[case].public == public]
            if not chosen:
                continue
            self._current = n
            # Public cases stay at the front, so that the first one left is the one running.
            self._left[n] = chosen + sorted(set(self._left[n]) - set(chosen))
            for case, outcome in zip(chosen, self._outcomes(session, task, chosen), strict=False):
                self._received[n] += len(outcome.value) + len(outcome.printed)
                most = task.reply_bytes * (_REPLIES_AT_FULL_SIZE + len(task.cases) / 20)
                is_kept = self._received[n] <= most
                self.report.outcomes[n][case] = outcome if is_kept else Outcome("large")
                self._left[n].pop(0)
                if outcome.kind in ("memory", "disk"):
                    # Whatever took the space may still hold it.
                    self._left[n].insert(0, case)
                    raise Stopped(outcome.kind)

    def _outcomes(self, session: Session, task: Task, cases: list[int]) -> Iterator[Outcome]:
        inputs = [task.cases[case].inputs for case in cases]
        # A timed call is sent by itself, so that the clock outside covers all the work on it.
        for batch in [[one] for one in inputs] if task.kind == "timed" else [inputs]:
            before = session.watch.exact_cpu() if task.kind == "timed" else 0
            if task.kind == "read":
                session.send(Read(task.file, task.name, task.reply_bytes))
            else:
                session.send(Calls(task.file, task.name, task.probe, batch, task.reply_bytes))
            for _ in batch:
                outcome = session.receive(Outcome, task.seconds, task.reply_bytes)
                if task.kind == "timed":
                    outcome.seconds = session.watch.exact_cpu() - before
                yield outcome

    def _note(self, note: Skipped | Redirected) -> None:
        if isinstance(note, Redirected):
            if (
                note.file in self.job.setting.public_data
                and note.file not in self.report.redirected
            ):
                self.report.redirected.append(note.file)
            return
        skipped = self.report.skipped
        is_new = all((note.file, note.line) != (one.file, one.line) for one in skipped)
        if is_new and len(skipped) < _MAX_SKIPS and self._has_line(note.file, note.line):
            skipped.append(Skipped(note.file, note.line, note.raised, hidden=self._holds_hidden))

    def _has_line(self, file: str, line: int) -> bool:
        """A line's number is shown to the student, so any other number could be hidden data."""
        script = self.job.scripts.get(file)
        return script is not None and 0 <= line <= script.text.count("\n") + 1

    def _blame(self, stop: Stopped, session: Session) -> None:
        """Decide what to leave out, so that the next process gets further."""
        at, stalls = session.statement, self.report.stalls
        is_new = all((at.file, at.line) != (stall.file, stall.line) for stall in stalls)
        if is_new and len(stalls) < _MAX_STALLS and self._has_line(at.file, at.line):
            self.report.skipped.append(
                Skipped(at.file, at.line, None, stop.why, self._holds_hidden)
            )
            return
        n = self._current
        if n is None or not self._left[n]:
            n = next(n for n, left in enumerate(self._left) if left)
        case, cases = self._left[n].pop(0), self.job.tasks[n].cases
        self.report.outcomes[n][case] = Outcome(stop.why, detail=stop.detail)
        self._stopped_groups[n] |= cases[case].groups
        # With other tasks about, the caller will run this one again by itself.
        is_worth_going_on = self.job.is_isolated
        self._left[n] = [
            later
            for later in self._left[n]
            if is_worth_going_on and not cases[later].groups <= self._stopped_groups[n]
        ]
