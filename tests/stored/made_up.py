"""Made-up downloads and records, and the command line run in this process."""

import csv
import io
import sys
import zipfile
from contextlib import redirect_stderr, redirect_stdout
from decimal import Decimal
from types import SimpleNamespace
from unittest.mock import patch

from support import RIGHT, RUBRIC, as_bytes

from grader.cli import main
from grader.marking.results import (
    CriterionResult,
    ItemResult,
    Outline,
    PartOutline,
    PartResult,
    Results,
    StudentResult,
)
from grader.record.folder import Record
from grader.record.publish import publish

HALF = RIGHT.replace("sum(values)", "sum(values) + 1")  # 4 of 10
OTHER_HALF = RIGHT.replace("2 * x", "3 * x")  # 6 of 10
NONE = HALF.replace("2 * x", "3 * x")
LATE_RUBRIC = RUBRIC.replace("limits=", "late=Late(per_day=1, grace_minutes=5), limits=")


def grader(*args):
    """Run a command without the cost of a new interpreter."""
    said = io.StringIO()
    argv = patch.object(sys, "argv", ["grader", *map(str, args)])
    with argv, redirect_stdout(said), redirect_stderr(said):
        try:
            main()
        except SystemExit as exit:
            return SimpleNamespace(code=exit.code, said=said.getvalue())


def succeed(*args):
    done = grader(*args)
    assert done.code == 0, done.said
    return done.said


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in as_bytes(files).items():
            archive.writestr(name, data)
    return content.getvalue()


def saved(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def marks_in(out, column=None):
    with (out / "marks.csv").open(encoding="utf-8", newline="") as file:
        return {r["student"]: r[column] if column else r for r in csv.DictReader(file)}


def receipt(name, username, files=(), comment="There are no student comments."):
    listed = "".join(f"\tOriginal filename: {own}\n\tFilename: {kept}\n\n" for own, kept in files)
    return (
        f"Name: {name} ({username})\nAssignment: Lab_1\n\nComments:\n{comment}\n\nFiles:\n{listed}"
    )


def blackboard(name, username, time, files):
    stem = f"Lab_1_{username}_attempt_{time}"
    listed = [(file, f"{stem}_{file}") for file in files]
    own = {f"{stem}_{file}": content for file, content in files.items()}
    return own | {f"{stem}.txt": receipt(name, username, listed)}


def gradescope(key, people, time="2027-03-02 16:00:09.938335000 Z", history=()):
    submitters = "".join(
        f"  - :name: {name}\n    :sid: {sid}\n    :email: {email}\n" for name, sid, email in people
    )
    earlier = ", ".join(f"{{':created_at': '{one}'}}" for one in history)
    return f"{key}:\n  :submitters:\n{submitters}  :created_at: {time}\n  :history: [{earlier}]\n"


def outline(**options):
    parts = [PartOutline("Q1", "Doubling", Decimal(4)), PartOutline("Q2", "Adding", Decimal(6))]
    return Outline("a", "Sums", parts, files={"work.py": ["double", "total"]}, **options)


def result(id, name="", q1=4, q2=6, **fields):
    """A graded student. A mark of None waits for a person."""

    def part(most, earned):
        state = "person" if earned is None else "pass" if earned == most else "fail"
        mark = None if earned is None else Decimal(str(earned))
        criterion = CriterionResult("Is right", Decimal(most), mark, state, reason="See <this>.")
        return PartResult([ItemResult("f", "work.py", [criterion])], "w")

    return StudentResult(id, name, {"Q1": part(4, q1), "Q2": part(6, q2)}, **fields)


def record_of(folder, *students):
    record = Record(folder)
    with record.locked():
        publish(record, Results(1, outline(), list(students)))
    return record
