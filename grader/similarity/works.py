"""Whose files are compared, and which code they were all given."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial

from grader.intake.download import read_download
from grader.intake.handin import Handin
from grader.intake.submission import open_submission
from grader.marking.results import Results
from grader.record.folder import Record
from grader.rubric.course import Course
from grader.similarity.fingerprints import CODE_ENDINGS


@dataclass(frozen=True)
class Work:
    student: str
    name: str
    team: Collection[str]
    files: Callable[[], dict[str, bytes]]
    """Reads them anew, since a class's notebooks and data need not fit in memory together."""


def given_files(course: Course) -> dict[str, bytes]:
    """Return the starter's code and the provided modules."""
    return {
        path.relative_to(course.data).as_posix(): path.read_bytes()
        for folder in ("starter", "public")
        for path in sorted((course.data / folder).rglob("*"))
        if path.suffix in CODE_ENDINGS and path.is_file()
    }


def graded_works(record: Record, results: Results) -> list[Work]:
    def files(work: str) -> dict[str, bytes]:
        return _mandated_first(record.work(work), results.assignment.files)

    return [
        Work(one.student, one.name, one.team, partial(files, one.work))
        for one in results.students
        if not one.is_missing
    ]


def ungraded_works(course: Course, wanted: dict[str, list[str]]) -> list[Work]:
    def files(handin: Handin) -> dict[str, bytes]:
        entries = handin.files(len(handin.attempts), wanted)
        return _mandated_first(open_submission(entries, wanted).files, wanted)

    works = []
    for handin in read_download(course.samples, wanted).handins:
        members = [handin, *handin.partners] if handin.has_files else []
        team = [one.student for one in members]
        works += [Work(one.student, one.name, team, partial(files, handin)) for one in members]
    return works


def _mandated_first(files: dict[str, bytes], mandated: Collection[str]) -> dict[str, bytes]:
    """Order the files so that a pile of other code cannot crowd out the work itself."""
    return dict(sorted(files.items(), key=lambda file: (file[0] not in mandated, file[0])))
