"""A small course on disk, graded through the real sandbox."""

import csv
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

from grader.files import write_tree
from grader.pipeline.grading import Grading, Request

ROOT = Path(__file__).parents[1]

RUBRIC = """
from hypothesis import strategies as st
from grader import *

assignment = Assignment(
    "Sums",
    Part("Q1", "Doubling", Function("work.py", "double",
        fixed("Doubles", call(2), call(5), marks=1, public=True),
        fixed("Doubles anything", call(-7), call(4242), marks=3))),
    Part("Q2", "Adding", Function("work.py", "total",
        fixed("Adds", call([1, 2]), call([4, 4]), marks=2, public=True),
        fixed("Adds anything", call([]), call([9191, 1]), marks=4))),
    limits=Limits(seconds=0.5),
)
"""
RIGHT = """
def double(x):
    return 2 * x

def total(values):
    return sum(values)
"""
# Stands for a kernel without Landlock, by refusing that one system call to the whole run.
WITHOUT_LANDLOCK = """
import errno, pyseccomp
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), 444)
rules.load()
"""


def as_bytes(files):
    return {
        name: dedent(text).encode() if isinstance(text, str) else text
        for name, text in files.items()
    }


def run_grader(*args, **options):
    command = [sys.executable, "-m", "grader", *map(str, args)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300, **options)


class Course:
    """Its one assignment is `a`, by default `RUBRIC` with the solution `RIGHT` in `work.py`."""

    def __init__(self, root):
        self.root, self.out = root, root / "marks" / "a"
        self.said = []
        self.write({"rubrics/a.py": RUBRIC, "reference/a/work.py": RIGHT})

    def write(self, files):
        write_tree(self.root, as_bytes(files))

    def hand_in(self, **students):
        """Each student is the text of `work.py`, or a dict of files."""
        for student, work in students.items():
            folder = self.root / "submissions" / "a" / student
            folder.mkdir(parents=True, exist_ok=True)
            write_tree(folder, as_bytes(work if isinstance(work, dict) else {"work.py": work}))

    def grade(self, **options):
        """Grade in this process, and return the results by student."""
        results = Grading(Request(self.root, "a", self.out, **options), self.said.append).run()
        return {student.student: student for student in results.students}

    def run(self, command, *args):
        return run_grader(command, "a", *args, "--course", self.root)

    def marks(self):
        with (self.out / "marks.csv").open(encoding="utf-8", newline="") as file:
            return {row["student"]: row for row in csv.DictReader(file)}

    def sheet(self, student, folder="sheets"):
        return (self.out / folder / f"{student}.html").read_text(encoding="utf-8")
