"""`grader grade`: from a download to the record."""

import threading
from collections.abc import Iterable
from contextlib import AbstractContextManager, ExitStack, nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from grader.cases.plan import make_plan
from grader.errors import GraderError
from grader.files import read_tree
from grader.gradebook.export import known
from grader.intake.download import FOLDERS, read_download
from grader.judging.store import Store
from grader.marking import results as stored
from grader.marking.decisions import Choices, for_grading, shared
from grader.marking.marks import outline_of
from grader.marking.results import AttemptInfo, Outline, Results, StudentResult
from grader.pipeline import classroom
from grader.pipeline.classroom import ClassOptions, Entrant
from grader.pipeline.counterexamples import recall_counterexamples, seek_counterexamples
from grader.pipeline.engine import Engine, Say, mark, open_for
from grader.pipeline.parallel import Track, Turns, default_jobs, in_parallel
from grader.record.folder import ClassSettings, Record
from grader.record.publish import publish, remove_sheets, write_sheets
from grader.reports.class_report import class_report
from grader.rubric.course import Course, load_rubric
from grader.sandbox.host import Runner, Sandbox
from grader.sandbox.protocol import Confinement
from grader.source.names import imported_modules
from grader.source.program import Unreadable
from grader.source.project import CODE_SUFFIXES
from grader.source.reading import read_program
from grader.versions import versions

_STORE = "outcomes.sqlite"


@dataclass(frozen=True)
class Request:
    course: Path
    assignment: str
    out: Path
    submissions: Path | None = None
    only: list[str] = field(default_factory=list)
    students: list[str] = field(default_factory=list)
    jobs: int | None = None
    fresh: bool = False
    confinement: Confinement = "landlock"
    scheduler: str | None = None
    options: ClassOptions = field(default_factory=ClassOptions)


def _untracked(items: Iterable[Any], title: str, count: int) -> Iterable[Any]:
    return items


def _warm(sandbox: Sandbox, course: Course) -> None:
    with suppress(Unreadable, OSError):  # The run itself says what is wrong with a reference.
        code = [
            data
            for name, data in read_tree(course.reference).items()
            if name.endswith(CODE_SUFFIXES)
        ]
        sandbox.warm({name for data in code for name in imported_modules(read_program(data))})


class Grading:
    def __init__(self, request: Request, say: Say, track: Track[Any] = _untracked) -> None:
        self.request, self.say, self.track = request, say, track
        self.record = Record(request.out)
        self.jobs = request.jobs or default_jobs()
        self.graded: list[StudentResult] = []
        self._turns = Turns()

    def run(self) -> Results:
        request = self.request
        course = Course(request.course, request.assignment)
        course.rubric_files()  # Refuses an unknown assignment before anything starts.
        with Sandbox(request.confinement, [request.course, request.out]) as sandbox:
            if not request.scheduler and (request.fresh or not (request.out / _STORE).exists()):
                # Everything will run, so the libraries load there while the rubric loads here.
                threading.Thread(target=_warm, args=[sandbox, course], daemon=True).start()
            self.rubric = load_rubric(request.course, request.assignment)
            self.plan = make_plan(self.rubric, self.say)
            self.parts = self.plan.parts(request.only)
            with self.record.grading(self.say):
                return self._run(sandbox)

    def _run(self, sandbox: Sandbox) -> Results:
        request = self.request
        before = self.record.previous_results(request.assignment)
        settings = self.record.settings()
        classroom.update_settings(settings, request.options, self.say)
        sources = self._sources(before)
        everyone = self._entrants(sources, before, settings)
        chosen = self._chosen(everyone)
        choices = self.record.decisions().current()
        sandbox.protect(map(Path, sources))
        with ExitStack() as stack:
            engine = self._engine(stack, sandbox)
            done = in_parallel(
                lambda one: self._grade(engine, one, shared(choices, one.team or [one.known.id])),
                chosen,
                self.jobs,
            )
            self.graded = list(self.track(done, "Grading", len(chosen)))
            is_shown = (settings.feedback or self.plan.assignment.feedback) == "counterexamples"
            unsought = recall_counterexamples(engine, self.graded, self.parts) if is_shown else {}
            results = self._save(settings, sources, everyone)
            # Only now, so that the marks are safe and nobody waits for them.
            with self._local_only():
                arguments = engine, sandbox, self.record, unsought, self.jobs, self.track
                if unsought and (found := seek_counterexamples(*arguments)):
                    results = self._save_counterexamples(found)
        with self.record.locked():
            self.record.write("report.html", class_report(results, before))
        return results

    def _local_only(self) -> AbstractContextManager[None]:
        """A cluster's driver may have no sandbox of its own, and then seeks no counterexamples."""
        return suppress(GraderError) if self.request.scheduler else nullcontext()

    def _engine(self, stack: ExitStack, sandbox: Sandbox) -> Engine:
        request = self.request
        request.out.mkdir(parents=True, exist_ok=True)
        path = request.out / _STORE
        store = stack.enter_context(Store(path, fresh=request.fresh))
        if request.fresh and not request.only and not request.students:
            store.clear()
        runner: Runner = sandbox
        if request.scheduler:
            from grader.sandbox.cluster import Cluster

            runner = cluster = stack.enter_context(
                Cluster(request.scheduler, request.confinement, self.say)
            )
            self.jobs = request.jobs or cluster.slots
        return Engine(self.rubric, self.plan, runner, store)

    def _sources(self, before: Results | None) -> list[str]:
        if self.request.submissions:
            return [str(self.request.submissions.resolve())]
        samples = str(self.rubric.course.samples.resolve())
        earlier = list(
            dict.fromkeys(one.source for one in (before.students if before else []) if one.source)
        )
        if not earlier or earlier == [samples]:
            return [samples]
        self.say(f"Grading the same class as before: {', '.join(earlier)}")
        return [source for source in earlier if Path(source).exists()] or earlier

    def _entrants(
        self, sources: list[str], before: Results | None, settings: ClassSettings
    ) -> list[Entrant]:
        found: dict[str, Entrant] = {}
        earlier = before.students if before else []
        origins = {(one.handin or one.student, one.source) for one in earlier}
        for source in sources:
            download = read_download(Path(source), self.plan.assignment.functions())
            if download.kind != FOLDERS:
                self.say(f"Read a {download.kind} download of {len(download.handins)} submissions.")
            for path in download.unplaced:
                self.say(f"Could not place {path}")
            classroom.say_what_lateness_lacks(
                download, bool(settings.dates.deadline), bool(self.plan.assignment.late), self.say
            )
            for entrant in classroom.entrants_of(download, source):
                assert entrant.handin
                if entrant.known.id not in found or (entrant.handin.student, source) in origins:
                    found[entrant.known.id] = entrant
        entrants = list(found.values())
        others = [
            known(one)
            for one in self._from_elsewhere(before, sources)
            if (one.handin or one.student) not in found
        ]
        if settings.roster:
            entrants = classroom.apply_roster(entrants, settings.roster, others, self.say)
        everyone = {one.id: one for one in [*others, *(entrant.known for entrant in entrants)]}
        classroom.grant_extensions(settings, list(everyone.values()), self.say)
        return entrants

    def _from_elsewhere(self, before: Results | None, sources: list[str]) -> list[StudentResult]:
        """Return the students of other downloads, such as a late one. The sample class gives way."""
        replaced = {*sources, str(self.rubric.course.samples.resolve()), ""}
        return [one for one in (before.students if before else []) if one.source not in replaced]

    def _chosen(self, entrants: list[Entrant]) -> list[Entrant]:
        by_id = {entrant.known.id: entrant for entrant in entrants}
        for id in self.request.students:
            if id not in by_id:
                raise GraderError(
                    f"There is no student {id!r}. The ids look like: {', '.join(list(by_id)[:5])}."
                )
        ids = {member for id in self.request.students for member in [id, *by_id[id].team]}
        return [entrant for entrant in entrants if not ids or entrant.known.id in ids]

    def _grade(self, engine: Engine, entrant: Entrant, choices: Choices) -> StudentResult:
        who, handin = entrant.known, entrant.handin
        result = StudentResult(
            who.id, who.name, source=entrant.source, intake=who.intake, team=entrant.team
        )
        result.aliases = list(who.aliases)
        if handin is None or not handin.has_files:
            result.is_missing = True
            return result
        result.handin, result.edition = handin.student * (handin.student != who.id), handin.edition
        result.attempts = [AttemptInfo(one.time, one.flagged_late) for one in handin.attempts]
        picked = choices.get(("attempt", ""))
        result.attempt = (
            min(int(picked.value), len(handin.attempts)) if picked else len(handin.attempts)
        )
        files = handin.files(result.attempt, self.plan.assignment.functions())
        submission = open_for(self.plan, files, choices)
        result.is_missing = submission.is_empty and not picked
        if result.is_missing:
            return result
        with self._turns[submission.key]:
            result.parts = mark(engine.examiner, submission, self.parts)
            self.record.keep_work(submission.key, submission.files)
        result.work, result.handed_in = submission.key, submission.handed_in
        result.notes = entrant.notes + handin.notes + submission.notes
        result.applied = for_grading(choices)
        result.cases, result.versions = self.plan.cases_hash, versions()
        return result

    def _save(
        self, settings: ClassSettings, sources: list[str], everyone: list[Entrant]
    ) -> Results:
        outline = outline_of(self.request.assignment, self.plan.assignment)
        outline.feedback = settings.feedback or outline.feedback
        with self.record.locked():
            # Read again: a marker or another run may have written since this one began.
            before = self.record.previous_results(outline.name)
            students = {one.student: one for one in (before.students if before else [])}
            staying = {
                *(one.known.id for one in everyone),
                *(one.student for one in self._from_elsewhere(before, sources)),
            }
            gone = (
                []
                if self.request.students or self.request.only
                else sorted(students.keys() - staying)
            )
            if gone:
                self.say(
                    f"No longer among the submissions, so taken off the marks: {', '.join(gone[:20])}"
                )
            for id in gone:
                del students[id]
            if unused := sorted(self.record.decisions().current().keys() & gone):
                self.say(f"The decisions about {', '.join(unused)} are kept, but count for nobody.")
            for new in self.graded:
                if (old := students.get(new.student)) and not new.is_missing:
                    self._keep_other_parts(old, new, outline)
                students[new.student] = new
            results = Results(stored.FORMAT, outline, [students[id] for id in sorted(students)])
            self.record.save_settings(settings)
            is_reshaped = not before or before.assignment != outline
            publish(
                self.record,
                results,
                students if is_reshaped else [one.student for one in self.graded],
            )
            remove_sheets(self.record, gone)
        return results

    def _keep_other_parts(self, old: StudentResult, new: StudentResult, outline: Outline) -> None:
        """Keep what `--only` left out, and flag it where it was marked on other files."""
        ids = {part.id for part in outline.parts} - new.parts.keys()
        kept = {id: part for id, part in old.parts.items() if id in ids}
        if kept and old.work != new.work:
            then, now = self.record.work(old.work), self.record.work(new.work)
            changed = {name for name in then | now if then.get(name) != now.get(name)}
            for part in kept.values():
                others = outline.files.keys() - {item.file for item in part.items}
                part.is_stale |= bool(changed - others)
        if kept:
            new.parts, new.applied = kept | new.parts, old.applied

    def _save_counterexamples(self, students: set[str]) -> Results:
        with self.record.locked():
            results = self.record.results(self.request.assignment)
            mine = {one.student: one for one in self.graded if one.student in students}
            for one in results.students:
                if one.student in mine and one.work == mine[one.student].work:
                    one.parts = one.parts | {id: mine[one.student].parts[id] for id in self.parts}
            write_sheets(self.record, results, students)
            self.record.save_results(results)
        return results
