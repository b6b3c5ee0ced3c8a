"""`verify` must fail each kind of bad rubric."""

import pytest
from support import RIGHT, RUBRIC

CLAMP = "def clamp(x):\n    return min(max(x, 0), 10) if x != 99 else 10\n"


def rubric(*criteria, extra=""):
    return f"""
import numpy as np
from hypothesis import strategies as st
from grader import *
assignment = Assignment("A", Part("Q1", "Q", Function("work.py", "clamp", {", ".join(criteria)})), {extra})
"""


def test_a_weak_rubric_fails_and_is_offered_the_missing_case(course):
    weak = (
        'generated("Clamps", st.integers(1, 40), marks=1, count=2)',
        'fixed("Keeps", call(3), call(5), call(-2), marks=1)',
    )
    course.write(
        {
            "rubrics/a.py": rubric(*weak).replace("1, 40", "-40, 40"),
            "reference/a/work.py": "def clamp(x):\n    return 7 if x == 13 else min(max(x, 0), 10)\n",
        }
    )
    done = course.run("verify", "--mutants")
    assert done.returncode == 1
    assert "+ return 8 if x == 13" in done.stdout
    assert "Add this case to clamp: call(13)" in done.stdout


@pytest.mark.parametrize(
    ("extra", "status"), [("", 1), ('equivalent=[Equivalent("x <= 0", "0 is 0 either way.")]', 0)]
)
def test_a_survivor_passes_only_once_it_is_explained(course, extra, status):
    cases = 'fixed("Clamps", call(-1), call(0), call(0.5), call(-0.5), call(4), marks=1)'
    course.write(
        {
            "rubrics/a.py": rubric(cases, extra=extra),
            "reference/a/work.py": "def clamp(x):\n    return 0 if x < 0 else x\n",
        }
    )
    done = course.run("verify", "--mutants")
    assert done.returncode == status, done.stdout
    assert "+ return 0 if x <= 0 else x" in done.stdout


@pytest.mark.parametrize(
    ("files", "fault"),
    [
        ({"data/a/starter/work.py": "def double(x): return x + x"}, "They get 4 for Q1"),
        (
            {"submissions/a/s/work.py": RIGHT, "submissions/a/s/expected.toml": "marks = {Q2 = 1}"},
            "s gets 6 for Q2, not 1",
        ),
        (
            {
                "rubrics/a.py": rubric('fixed("Clamps", call(-1), call(-5), marks=1)'),
                "reference/a/work.py": CLAMP,
            },
            "that returns 0 earns marks",
        ),
        (
            {
                "rubrics/a.py": RUBRIC.replace(
                    "marks=4))",
                    'marks=4), mistakes=[Mistake("Oops", {"sum(values)": "sum(values[:2])"})])',
                )
            },
            "total loses nothing for: Oops",
        ),
        (
            {
                "rubrics/a.py": rubric(
                    'fixed("Inverts", call(np.array([[1, 1], [1, 1 + 1e-13]])), call(np.eye(2) * 2), marks=1)'
                ),
                "reference/a/work.py": "import numpy\nclamp = numpy.linalg.inv",
            },
            "✗ No case is fragile",
        ),
    ],
)
def test_each_fault_of_a_rubric_is_found(course, files, fault):
    course.write(files)
    done = course.run("verify")
    assert fault in done.stdout, done.stdout + done.stderr
    assert done.returncode == 1


def test_floats_that_are_only_handed_back_are_not_fragile(course):
    cases = 'fixed("Sorts", call([0.3, 0.1, 0.3]), call([2.5, 1.5]), marks=1, compare=equal())'
    course.write({"rubrics/a.py": rubric(cases), "reference/a/work.py": "clamp = sorted"})
    assert course.run("verify").returncode == 0


def test_a_mistake_may_swap_two_strings(course):
    mistake = 'mistakes=[Mistake("Swapped.", {"min(": "max(", "max(": "min("})]'
    cases = 'fixed("Clamps", call(-1), call(4), call(12), marks=1)'
    course.write({"rubrics/a.py": rubric(cases, mistake), "reference/a/work.py": CLAMP})
    done = course.run("verify")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "1 known mistakes lose marks" in done.stdout
