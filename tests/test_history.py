"""A mark depends on the work and the course, and on nothing that happened before."""

import sys

import pytest
from support import RIGHT, RUBRIC

from grader import call
from grader.judging.attempts import Attempter
from grader.sandbox.host import Sandbox
from grader.sandbox.jobs import Case, Job, Setting, Task
from grader.sandbox.protocol import Script
from grader.values.codec import unpack

SHARED_TABLE = """
import pandas as pd
TABLE = pd.DataFrame({"by": [1]})

def double(x):
    TABLE["by"] = 2
    return 2 * x

def total(values):
    return sum(values) * int(TABLE.by[0]) %s
"""


def totals(course, **options):
    course.grade(**options)
    return [row["total"] for row in course.marks().values()]


def test_one_function_of_the_reference_does_not_reach_the_next(course):
    course.write({"reference/a/work.py": SHARED_TABLE % ""})
    course.hand_in(right=RIGHT)
    assert totals(course) == ["10"]


@pytest.mark.parametrize("first", [[], ["Q1"], ["Q2"]])
def test_only_changes_no_mark(course, first):
    course.hand_in(helped=SHARED_TABLE % "// 2", spoiled=SHARED_TABLE % "")
    course.grade(only=first)
    assert totals(course) == ["4", "10"]


BESIDE = "import json, os, pathlib, sys\nHERE = pathlib.Path(__file__).parents[1]\n"
TOLERANCES = {
    "a file": ("", "close(rel=json.loads((HERE / 'rel.json').read_text()))"),
    "a file, when it is needed": (
        "def near(got, expected):\n"
        "    return close(rel=json.loads((HERE / 'rel.json').read_text()))(got, expected)\n",
        "near",
    ),
    "a shared module": ("sys.path.insert(0, str(HERE))\nfrom our_tolerance import near\n", "near"),
    "a module, when it is needed": (
        "sys.path.insert(0, str(HERE))\ndef near(got, expected):\n"
        "    import our_tolerance\n    return our_tolerance.near(got, expected)\n",
        "near",
    ),
    "the environment": ("", "close(rel=float(os.environ['REL']))"),
}


@pytest.mark.parametrize(("code", "comparison"), TOLERANCES.values(), ids=TOLERANCES)
def test_a_tolerance_counts_wherever_it_is_read_from(course, monkeypatch, code, comparison):
    monkeypatch.setattr(sys, "path", list(sys.path))
    rubric = RUBRIC.replace("marks=3))", f"marks=3), compare={comparison})")
    course.write({"rubrics/a.py": BESIDE + code + rubric})
    course.hand_in(rough=RIGHT.replace("2 * x", "2.1 * x"))
    for rel, total in [("0.10", "10"), ("0.001", "6"), ("0.10", "10")]:
        near = f"def near(got, expected):\n    return abs(got / expected - 1) < {rel}\n"
        course.write({"rel.json": rel, "our_tolerance.py": near})
        monkeypatch.setenv("REL", rel)
        assert totals(course) == [total]


def test_cases_outlast_a_criterion_that_is_commented_out(course):
    line = 'generated("Doubles more", st.integers(), marks=1),'
    other = 'generated("Doubles small ones", st.integers(0, 99), marks=1),'
    course.hand_in(right=RIGHT)
    for criteria in (line + other, other, line + other):
        course.said.clear()
        course.write(
            {"rubrics/a.py": RUBRIC.replace('fixed("Doubles",', f'{criteria} fixed("Doubles",')}
        )
        course.grade()
    assert not any("Drew" in said for said in course.said)


def test_without_a_fork_one_function_still_does_not_reach_the_next():
    text = "seen = []\ndef note():\n    seen.append(1)\n    return len(seen)\ndef count():\n    return len(seen)\n"
    cases = [Case(call().inputs(), public=True)]
    tasks = [Task("work.py", name, "call", cases, "", 30, 1000) for name in ("note", "count")]
    job = Job(Setting({}, {}, [], [], "", 30, 200), {}, {"work.py": Script("work.py", text)}, tasks)
    with Sandbox("none", fork=False) as sandbox:
        assert [unpack(one.value) for (one,) in sandbox.run(job).outcomes] == [1, 0]


def test_a_new_weight_judges_nothing_again_although_hypothesis_reads_the_rubric(
    course, monkeypatch
):
    drawn = 'generated("Doubles more", st.composite(lambda draw: draw(st.integers()))(), marks=1),'
    rubric = RUBRIC.replace('fixed("Doubles",', f'{drawn} fixed("Doubles",')
    course.write({"rubrics/a.py": rubric})
    course.hand_in(wrong=RIGHT.replace("2 * x", "2 * x if x in (2, 5) else 0"))
    assert totals(course) == ["7"]
    monkeypatch.setattr(Attempter, "best", lambda *args: pytest.fail("it was judged again"))
    course.write({"rubrics/a.py": rubric.replace("marks=4", "marks=5")})
    assert totals(course) == ["8"]
