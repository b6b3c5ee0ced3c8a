"""A submission's calls as plain data, and running them across however many processes it takes."""

from collections.abc import Callable, Iterator
from typing import Literal

from msgspec import Struct

from grader.sandbox.limits import IMPORT_SECONDS
from grader.sandbox.protocol import (
    Begin,
    Calls,
    Done,
    Event,
    Load,
    Outcome,
    Progress,
    Read,
    Script,
    Skipped,
    Spawn,
    Undo,
)
from grader.sandbox.session import Note, Session
from grader.sandbox.watch import Stopped

_STALLS_BEFORE_SKIPPING_ALL = 5
_MAX_STALLS = 10
_MAX_SKIPS = 400
_MAX_EVENTS = 400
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
    leaves_no_trace: bool = False
    """Whether its calls need no copy of the process to themselves."""


class Setting(Struct, frozen=True):
    """What is the same for every student."""

    public_data: dict[str, bytes]
    hidden_data: dict[str, bytes]
    imports: list[str]
    shown_from: list[str]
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
    is_forgiving: bool = False
    methods: list[str] = []
    reseeds: bool = False

    @property
    def is_timed(self) -> bool:
        return any(task.kind == "timed" for task in self.tasks)


class Report(Struct):
    outcomes: list[list[Outcome | None]]
    is_isolated: list[bool]
    """For each task, whether its process had run no other task's calls."""
    skipped: list[Skipped] = []
    events: list[Event] = []
    """Those of top-level statements. A call's are in its outcome."""
    load_seconds: float = 0.0

    @property
    def stalls(self) -> list[Skipped]:
        return [skip for skip in self.skipped if skip.stop]


Opener = Callable[[Spawn, dict[str, bytes], Note], Session]


class Run:
    """The state of one job. All public work is done before any process sees anything hidden."""

    def __init__(self, job: Job, open_session: Opener, imports: list[str]) -> None:
        self.job, self._open, self._imports = job, open_session, imports
        outcomes: list[list[Outcome | None]] = [[None] * len(task.cases) for task in job.tasks]
        self.report = Report(outcomes, [True] * len(job.tasks), list(job.stalls))
        # The first one left is the one that is running.
        self._left = [
            sorted(range(len(task.cases)), key=[not case.public for case in task.cases].__getitem__)
            for task in job.tasks
        ]
        self._stopped_groups: list[set[int]] = [set() for _ in job.tasks]
        self._received = [0] * len(job.tasks)
        self._is_hidden = False
        """Stays set for later processes, whose course a hidden case may have steered."""
        self._current: int | None = None
        self._called_here: set[int] = set()
        self._events: list[Event] = []

    def finish(self) -> Report:
        while any(self._left):
            with self.open() as session:
                try:
                    self._work(session)
                except Stopped as stop:
                    self._blame(stop, session)
        return self.report

    def open(self) -> Session:
        """Start a process that has the submission's files and the course's data."""
        job, setting = self.job, self.job.setting
        self._current, self._called_here, self._events = None, set(), []
        data, files = setting.public_data, dict(job.files)
        if self._is_hidden:
            # A copy of the public data under another name must not stand in for the hidden data.
            copies = {
                own: setting.hidden_data[name]
                for name in setting.hidden_data.keys() & data.keys()
                for own in files
                if files[own] == data[name]
            }
            data = data | setting.hidden_data
            files = {n: one for n, one in (files | copies).items() if n not in setting.hidden_data}
        skip = [(stall.file, stall.line) for stall in self.report.stalls]
        if len(skip) >= _STALLS_BEFORE_SKIPPING_ALL:
            skip += [(file, -1) for file in job.scripts]
        spawn = Spawn("", setting.memory_mb, not job.is_timed, self._imports)
        begin = Begin(
            files,
            job.scripts,
            skip,
            setting.setup,
            spawn.processes,
            job.is_forgiving,
            job.reseeds,
            setting.shown_from,
            job.methods,
        )
        session = self._open(spawn, data, self._note)
        try:
            session.begin(begin)
        except BaseException:
            session.close()
            raise
        return session

    def _work(self, session: Session) -> None:
        self._load(session)
        if not self._is_hidden:
            is_fit = self._phase(session)
            self._is_hidden = not self._waiting()
            # Nothing that was done with the public data may stand in for work on the hidden data.
            if not is_fit or self.job.setting.hidden_data:
                return
        self._phase(session)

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

    def _waiting(self) -> dict[int, list[int]]:
        """Return the cases of this phase by task. Variables come first, before a call changes them."""
        tasks = sorted(enumerate(self.job.tasks), key=lambda pair: pair[1].kind != "read")
        found = {
            n: [case for case in self._left[n] if self._is_hidden or task.cases[case].public]
            for n, task in tasks
        }
        return {n: cases for n, cases in found.items() if cases}

    def _phase(self, session: Session) -> bool:
        """Run the waiting cases for as long as the process is fit, and return whether it still is."""
        waiting = self._waiting()
        for n, cases in waiting.items():
            self._current, task = n, self.job.tasks[n]
            is_last = sum(map(len, self._left)) == len(cases) or (
                n == next(reversed(waiting)) and bool(self.job.setting.hidden_data)
            )
            undo: Undo = "files" if task.leaves_no_trace else "everything"
            undo = "" if is_last or task.kind != "call" else undo
            self.report.is_isolated[n] &= self._called_here <= {n}
            if undo == "files":
                self._called_here.add(n)
            for outcome in self._outcomes(session, task, cases, undo):
                self._keep(n, outcome)
            self._current = None  # Its cases are all in, so no stop from here on is theirs.
            needed = session.receive(Done, IMPORT_SECONDS).next if undo else ""
            if needed == "restart":
                return False
            if needed == "load":
                self._called_here.add(n)
                self._load(session)
        return True

    def _outcomes(
        self, session: Session, task: Task, cases: list[int], undo: Undo
    ) -> Iterator[Outcome]:
        inputs = [task.cases[case].inputs for case in cases]
        # A timed call is sent by itself, so that the clock outside covers all the work on it.
        for batch in [[one] for one in inputs] if task.kind == "timed" else [inputs]:
            before = session.watch.exact_cpu() if task.kind == "timed" else 0
            if task.kind == "read":
                session.send(Read(task.file, task.name, task.reply_bytes))
            else:
                session.send(Calls(task.file, task.name, task.probe, batch, task.reply_bytes, undo))
            for _ in batch:
                outcome = session.receive(Outcome, task.seconds, task.reply_bytes)
                if task.kind == "timed":
                    outcome.seconds = session.watch.exact_cpu() - before
                yield outcome

    def _keep(self, n: int, outcome: Outcome) -> None:
        if outcome.kind in ("memory", "disk", "died"):
            # Whatever took the space may still hold it.
            raise Stopped(outcome.kind, outcome.detail[:20])
        task = self.job.tasks[n]
        outcome.events, outcome.hidden = self.take_events(), self._is_hidden
        self._received[n] += len(outcome.value) + len(outcome.printed)
        most = task.reply_bytes * (_REPLIES_AT_FULL_SIZE + len(task.cases) / 20)
        is_kept = self._received[n] <= most
        self.report.outcomes[n][self._left[n].pop(0)] = outcome if is_kept else Outcome("large")

    def take_events(self) -> list[Event]:
        """Return the events of the call that has just ended."""
        events, self._events = self._events, []
        return events

    def _note(self, note: Skipped | Event, statement: Progress) -> None:
        if isinstance(note, Skipped):
            skipped = self.report.skipped
            place = note.file, note.line, self._is_hidden
            is_new = all(place != (one.file, one.line, one.hidden) for one in skipped)
            if is_new and len(skipped) < _MAX_SKIPS and self._has_line(note.file, note.line):
                skipped.append(Skipped(note.file, note.line, note.raised, hidden=self._is_hidden))
            return
        at = statement if self._has_line(statement.file, statement.line) else Progress()
        event = Event(note.kind, note.detail[:300], note.raised, at.file, at.line, self._is_hidden)
        events = self.report.events if at.file else self._events
        if len(events) < _MAX_EVENTS and event not in events:
            events.append(event)

    def _has_line(self, file: str, line: int) -> bool:
        script = self.job.scripts.get(file)
        return script is not None and 0 < line <= script.text.count("\n") + 1

    def _blame(self, stop: Stopped, session: Session) -> None:
        """Decide what to leave out, so that the next process gets further."""
        at, stalls = session.statement, self.report.stalls
        is_new = all((at.file, at.line) != (stall.file, stall.line) for stall in stalls)
        if is_new and len(stalls) < _MAX_STALLS and self._has_line(at.file, at.line):
            self.report.skipped.append(Skipped(at.file, at.line, None, stop.why, self._is_hidden))
            return
        n = self._current
        if n is None:
            return
        case, cases = self._left[n].pop(0), self.job.tasks[n].cases
        outcome = Outcome(
            stop.why, events=self.take_events(), detail=stop.detail, hidden=self._is_hidden
        )
        self.report.outcomes[n][case] = outcome
        self._stopped_groups[n] |= cases[case].groups
        # If another task may be to blame, the caller will run this one again by itself.
        is_worth_going_on = self.report.is_isolated[n]
        self._left[n] = [
            later
            for later in self._left[n]
            if is_worth_going_on and not cases[later].groups <= self._stopped_groups[n]
        ]
