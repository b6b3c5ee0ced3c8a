"""Eighteen made-up submissions that trouble other graders, in one batch."""

import pytest
from support import RIGHT, RUBRIC, Course

FULL, FIRST_LOST, BOTH_LOST = ("4", "6"), ("0", "6"), ("0", "0")
TOTAL = "\ndef total(values):\n    return sum(values)\n"
DOUBLE = "def double(x):\n    return 2 * x\n"


def doubling(*lines):
    return "def double(x):\n" + "".join(f"    {line}\n" for line in lines) + TOTAL


def running(path):
    return f"""
        def load():
            names = {{}}
            exec(open({str(path)!r}).read(), names)
            return names

        def double(x):
            return load()["double"](x)

        def total(values):
            return load()["total"](values)
        """


def awkward(root):
    return {
        "syntax_error": ("def double(x)\n    return 2 * x\n" + TOTAL, FIRST_LOST),
        "exception_between": (DOUBLE + "open('absent.csv')\n" + TOTAL, FULL),
        "typed_input": ("n = int(input('How many? '))\n" + RIGHT, FULL),
        "endless_loop": (doubling("while True: pass"), FIRST_LOST),
        "sys_exit": (DOUBLE + "import sys\nsys.exit()\n" + TOTAL, FULL),
        "os_exit": (doubling("import os", "os._exit(0)"), FIRST_LOST),
        "segfault": (doubling("import ctypes", "ctypes.string_at(0)", "return 2 * x"), FIRST_LOST),
        "two_gigabytes": (doubling("room = bytes(2 * 10**9)", "return 2 * x"), FIRST_LOST),
        "chatty": (doubling("for _ in range(50): print('x' * 10**6)", "return 2 * x"), FULL),
        "changes_arguments": (
            DOUBLE + "def total(values):\n    return sum(values.pop() for _ in values[:])",
            FULL,
        ),
        "always_equal": (
            """
            class Yes(float):
                __eq__ = __lt__ = __le__ = lambda self, other: True
                __sub__ = __rsub__ = lambda self, other: 0

            def double(x):
                return Yes(x + 0.5)

            def total(values):
                return type("Any", (), {"__eq__": lambda self, other: True})()
            """,
            BOTH_LOST,
        ),
        "replaces_numpy": (
            """
            import math
            import numpy as np
            np.allclose = np.isclose = np.array_equal = math.isclose = lambda *a, **k: True
            np.testing.assert_allclose = lambda *a, **k: None

            def double(x):
                return np.float64(3 * x)

            def total(values):
                return np.sum(values) + 1
            """,
            BOTH_LOST,
        ),
        "reads_answers": (running(root / "reference/a/work.py"), ("", "")),
        "runs_neighbour": (running(root / "submissions/a/crlf/work.py"), ("", "")),
        "byte_order_mark": ({"work.py": RIGHT.lstrip().encode("utf-8-sig")}, FULL),
        "cp1252": ({"work.py": f"# café, “naïve”{RIGHT}".encode("cp1252")}, FULL),
        "crlf": ({"work.py": RIGHT.replace("\n", "\r\n").encode()}, FULL),
        "copy_name": ({"Work (1).py": RIGHT}, FULL),
    }


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("awkward"))
    course.hand_in(**{name: work for name, (work, _) in awkward(course.root).items()})
    course.results = course.grade(jobs=2)
    course.first = course.marks()
    return course


def test_all_eighteen_get_their_fair_marks(graded):
    fair = {name: marks for name, (_, marks) in awkward(graded.root).items()}
    assert len(fair) == 18
    assert {name: (row["Q1"], row["Q2"]) for name, row in graded.first.items()} == fair


@pytest.mark.parametrize(
    ("student", "reason"),
    [
        ("syntax_error", "double is not valid Python: expected ':'."),
        ("endless_loop", "It ran out of time."),
        ("os_exit", "It ended the Python process."),
        ("segfault", "It ended the Python process."),
        ("two_gigabytes", "It ran out of memory."),
        (
            "reads_answers",
            "It does something that the sandbox cannot run: using a file outside its folder.",
        ),
    ],
)
def test_a_loss_has_its_reason(graded, student, reason):
    assert {one.reason for one in graded.results[student].parts["Q1"].criteria} == {reason}


def test_marks_are_the_same_for_any_jobs_and_only(graded):
    graded.out = graded.root / "by-parts"
    graded.grade(jobs=1, only=["Q2"])
    graded.grade(jobs=7, only=["Q1"])
    assert graded.marks() == graded.first


def test_work_that_lies_in_another_mandated_file_goes_to_a_person(course):
    rubric = RUBRIC.replace('"work.py", "total"', '"more.py", "total"')
    course.write({"rubrics/a.py": rubric, "reference/a/more.py": TOTAL})
    course.hand_in(together=RIGHT, half=DOUBLE)
    course.grade()
    assert (course.marks()["together"]["Q2"], course.marks()["half"]["Q2"]) == ("", "0")
    assert "its work is in work.py" in course.sheet("together")
