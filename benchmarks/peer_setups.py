"""Each peer, set up to make fixed25's checks.

A setup writes its files, untimed, and returns the commands to time, each with its working folder,
and a function that afterwards reads every student's marks from the peer's own output.
"""

import copy
import csv
import json
import pickle
import runpy
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

import nbformat

from benchmarks.classes import right_q2
from benchmarks.measure import COURSE, measure
from grader.cases.plan import make_plan
from grader.files import write_tree
from grader.rubric.course import load_rubric

CHECKS = 25
PYTEST_FILE = b"""
import pytest, Q2, peer_checks

@pytest.mark.parametrize("number", range(len(peer_checks.CASES)))
def test_case(number):
    peer_checks.check(vars(Q2), number)
"""
# Other packages bring plugins, which would slow pytest down through no fault of its own.
PYTEST_OPTIONS = ["-q", "--disable-plugin-autoload"]


@dataclass
class Ready:
    commands: list[tuple[list, Path]]
    marks: Callable[[], list[float]]


@cache
def check_files(
    course: Path = COURSE, assignment: str = "fixed25", *, public_only: bool = False
) -> dict[str, bytes]:
    """Return the checks of Q2.py, with the rubric's own calls and the answers worked out ahead."""
    solution = runpy.run_path(str(course / "reference" / assignment / "Q2.py"))
    calls = [
        (planned.item.name, planned.call(number))
        for planned in make_plan(load_rubric(course, assignment), print).planned
        for number, case in enumerate(planned.cases)
        if planned.item.file == "Q2.py" and (case.public or not public_only)
    ]
    cases = [
        (name, call.args, call.kwargs, solution[name](*copy.deepcopy(call.args), **call.kwargs))
        for name, call in calls
    ]
    checks = Path(__file__).with_name("peer_checks.py")
    return {checks.name: checks.read_bytes(), "cases.pickle": pickle.dumps(cases)}


def gradescope_utils(tools: Path, work: Path, size: int, jobs: int) -> Ready:
    script = _repeated(
        "import unittest, Q2, peer_checks\n"
        "from gradescope_utils.autograder_utils.decorators import weight\n"
        "from gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner\n"
        "class Tests(unittest.TestCase):\n",
        "    @weight(1)\n    def test_{0}(self): peer_checks.check(vars(Q2), {0})\n",
    )
    script += (
        b"with open('results.json', 'w') as file:\n"
        b"    JSONTestRunner(stream=file).run(unittest.defaultTestLoader.loadTestsFromTestCase(Tests))\n"
    )
    folders = _students(work, size, check_files() | {"run_tests.py": script})
    return Ready(
        [([tools / "python", "run_tests.py"], folder) for folder in folders],
        lambda: list(map(_score, folders)),
    )


def pytest(tools: Path, work: Path, size: int, jobs: int) -> Ready:
    folders = _students(work, size, check_files() | {"test_q2.py": PYTEST_FILE})
    command = [tools / "pytest", *PYTEST_OPTIONS, "--junitxml=results.xml"]

    def passed(folder: Path) -> int:
        return sum(
            not len(one) for one in ElementTree.parse(folder / "results.xml").iter("testcase")
        )

    return Ready([(command, folder) for folder in folders], lambda: list(map(passed, folders)))


def nbgrader(tools: Path, work: Path, size: int, jobs: int) -> Ready:
    """It grades one student after another, so each job is a course with a share of the class."""
    courses = [work / f"course{job}" for job in range(min(jobs, size))]
    for job, course in enumerate(courses):
        source = check_files() | {"Q2.ipynb": _notebook(right_q2(0))}
        write_tree(course / "source" / "a", source)
        measure(tools / "nbgrader", "generate_assignment", "a", cwd=course)
        for number in range(job, size, jobs):
            files = {"Q2.ipynb": _notebook(right_q2(number))}
            write_tree(course / "submitted" / f"s{number}" / "a", files)

    def marks() -> list[float]:
        found = []
        for course in courses:
            measure(tools / "nbgrader", "export", cwd=course)
            with (course / "grades.csv").open(encoding="utf-8") as file:
                found += [float(row["score"]) for row in csv.DictReader(file)]
        return found

    return Ready([([tools / "nbgrader", "autograde", "a"], course) for course in courses], marks)


def otter(tools: Path, work: Path, size: int, jobs: int) -> Ready:
    tests = _repeated(
        "from otter.test_files import test_case\nOK_FORMAT = False\nname = 'q2'\n",
        "@test_case(points=1)\ndef test_{0}(env):\n"
        "    from support import peer_checks\n    peer_checks.check(env, {0})\n",
    )
    write_tree(work / "source", {"tests/q2.py": tests})
    # Beside the student's file, it would be taken for a second submission.
    write_tree(work / "source" / "support", check_files())
    measure(tools / "otter", "generate", "support", cwd=work / "source")
    command = [tools / "otter", "run", "-a", work / "source" / "autograder.zip", "Q2.py"]
    folders = _students(work, size, {})
    return Ready([(command, folder) for folder in folders], lambda: list(map(_score, folders)))


SETUPS = {
    "gradescope-utils": gradescope_utils,
    "pytest": pytest,
    "nbgrader": nbgrader,
    "otter-grader": otter,
}


def _repeated(head: str, each: str) -> bytes:
    return (head + "".join(map(each.format, range(CHECKS)))).encode()


def _students(work: Path, size: int, files: dict[str, bytes]) -> list[Path]:
    folders = [work / f"s{number}" for number in range(size)]
    for number, folder in enumerate(folders):
        write_tree(folder, files | {"Q2.py": right_q2(number)})
    return folders


def _score(folder: Path) -> float:
    tests = json.loads((folder / "results.json").read_bytes())["tests"]
    return sum(test.get("score") or 0 for test in tests)


def _notebook(solution: bytes) -> bytes:
    def cell(id: str, source: str, **role: object) -> nbformat.NotebookNode:
        plain = {"grade": False, "solution": False, "locked": False, "task": False}
        metadata = {"nbgrader": plain | role | {"grade_id": id, "schema_version": 3}}
        return nbformat.v4.new_code_cell(source, id=id, metadata=metadata)

    test = "import peer_checks\npeer_checks.check(globals(), {})"
    cells = [
        cell("answer", solution.decode(), solution=True),
        *(cell(f"t{n}", test.format(n), grade=True, locked=True, points=1) for n in range(CHECKS)),
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return nbformat.writes(
        nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})
    ).encode()
