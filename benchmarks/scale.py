"""`grader grade` at several class sizes, regrading, and a very large result."""

import argparse
import re
import shutil
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path

from benchmarks.classes import require_full_marks, write_copies, write_fixed25
from benchmarks.measure import COURSE, ROOT, grade, print_table, require, scratch
from grader.files import write_tree
from grader.record.folder import Record
from grader.rubric.course import Course

SIZES = {name: [1, 30, 300] for name in ("cmt309", "cs224u", "snlp")} | {"fixed25": [300, 3000]}
_ARRAY_RUBRIC = """
from grader import Assignment, Function, Part, call, fixed
cases = fixed("Counts in thirds", call(3), call({length}), marks=1)
assignment = Assignment("A large array", Part("Q1", "Thirds", Function("work.py", "thirds", cases)))
"""
_THIRDS = "import numpy as np\ndef thirds(length):\n    return np.arange(length) {}\n"


def copy_course(name: str, target: Path) -> Course:
    source = COURSE if name == "fixed25" else ROOT
    for folder in ("rubrics", f"reference/{name}", f"data/{name}"):
        if (source / folder).is_dir():
            shutil.copytree(source / folder, target / folder)
    return Course(target, name)


def change_a_weight(course: Course) -> None:
    """Add a mark to the first criterion that states its own, and stop checking the total."""
    texts = {path: path.read_text("utf-8") for path in course.rubric_files().values()}
    weight = re.compile(r"(?<=\bmarks=)[\d.]+")
    first = next(path for path in texts if weight.search(texts[path]))
    texts[first] = weight.sub(lambda old: str(Decimal(old[0]) + 1), texts[first], count=1)
    for path, text in texts.items():
        path.write_text(re.sub(r"(?m)^    total=[\d.]+,", "    total=None,", text), "utf-8")


def class_row(name: str, size: int, jobs: int) -> list:
    with scratch() as work:
        course, students, out = copy_course(name, work / "course"), work / "class", work / "marks"
        if name == "fixed25":
            write_fixed25(students, size)
        else:
            write_copies(students, Course(ROOT, name).samples, size)
        first = grade(course.root, name, students, out, jobs)
        if name == "fixed25":
            require_full_marks(out, name, size)
        before = Record(out).results(name)
        distinct = len({student.work for student in before.students})
        again = grade(course.root, name, students, out, jobs)
        change_a_weight(course)
        weighed = grade(course.root, name, students, out, jobs)
        total = Record(out).results(name).assignment.total
        require(total > before.assignment.total, f"The new weight did not reach {name}'s marks.")
    timing = [first.wall, first.wall / size, first.cpu / size]
    return [name, size, distinct, *timing, first.worker_mb, first.main_mb, again.wall, weighed.wall]


def array_rows(megabytes: int) -> Iterator[list]:
    with scratch() as course:
        files = {
            "rubrics/array.py": _ARRAY_RUBRIC.format(length=megabytes * 10**6 // 8),
            "reference/array/work.py": _THIRDS.format("/ 3"),
            # It differs in the last digit, so the values have to be compared.
            "class/student/work.py": _THIRDS.format("* (1 / 3)"),
        }
        write_tree(course, {name: text.encode() for name, text in files.items()})
        for title in ("First run", "Nothing changed"):
            cost = grade(course, "array", course / "class", course / "marks", 1)
            require_full_marks(course / "marks", "array", 1)
            record = sum(path.stat().st_size for path in (course / "marks").rglob("*")) / 2**20
            yield [title, cost.wall, cost.cpu, cost.worker_mb, cost.main_mb, record]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--assignments", nargs="*", choices=list(SIZES), default=list(SIZES))
    parser.add_argument("--sizes", type=int, nargs="+", help="in place of each one's own")
    parser.add_argument("--array-mb", type=int, default=100, help="0 leaves the array out")
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    if options.assignments:
        header = ["Assignment", "Students", "Distinct", "Wall s", "Wall s each", "CPU s each"]
        print_table(
            [*header, "Worker MB", "Main MB", "Regrade s", "New weight s"],
            (
                class_row(name, size, options.jobs)
                for name in options.assignments
                for size in options.sizes or SIZES[name]
            ),
        )
    if options.array_mb:
        title = f"A {options.array_mb} MB array returned"
        print_table(
            [title, "Wall s", "CPU s", "Worker MB", "Main MB", "Record MB"],
            array_rows(options.array_mb),
        )


if __name__ == "__main__":
    main()
