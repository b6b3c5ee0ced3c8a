"""Feedback on wrong work: small failing inputs, known mistakes, groups, and how much is shown."""

import ast
import shutil
import subprocess
import sys

import numpy as np
import pytest
from support import Course

from grader.judging.search import Search
from grader.pipeline import counterexamples, grading
from grader.pipeline.classroom import ClassOptions
from grader.reports.snippet import compact
from grader.values.show import show

RUBRIC = """
from hypothesis import strategies as st
from grader import *

SORTED = st.lists(st.integers(1, 999), min_size=1, max_size=12).map(sorted)

assignment = Assignment(
    "Lists",
    Part("Q1", "Adding", Function("work.py", "total",
        fixed("Adds", call([4, 5]), call([8]), marks=2, public=True),
        fixed("Adds ones", call([1, 1, 1]), call([737373, 1, 1, 1]), marks=1),
        generated("Adds anything", SORTED, marks=4),
        mistakes=[Mistake("You skip the first value.", {"sum(values)": "sum(values[1:])"}, credit=0.5)])),
    Part("Q2", "Greeting", Function("work.py", "greet",
        fixed("Greets", call("Ann"), call("Bob"), marks=1),
        generated("Greets anyone", st.text("xyz", min_size=1, max_size=9), marks=1, count=3),
        prints=True)),
    limits=Limits(seconds=0.3),
)
"""
GREET = "def greet(name):\n    print('Hello', name)\n"
RIGHT = GREET + "def total(values):\n    return sum(values)\n"
WORK = {
    "right": RIGHT,
    "two": RIGHT.replace("sum(values)", "sum(values[:2])"),
    "two-again": RIGHT.replace("sum(values)", "sum(v for n, v in enumerate(values) if n < 2)"),
    "skips": RIGHT.replace("sum(values)", "sum(values) - values[0]"),
    "raises": RIGHT.replace("sum(values)", "sum(values) + 0 * values[1]"),
    "loops": GREET + "def total(values):\n    while True: pass\n",
    "silent": RIGHT.replace("print('Hello', name)", "return 'Hello ' + name"),
    # Wrong only from its second call on, so no single call can show it.
    "remembers": GREET + "def total(values, seen=[]):\n    seen += values\n    return sum(seen)\n",
}


def new_course(root, rubric=RUBRIC, **students):
    course = Course(root)
    course.write({"rubrics/a.py": rubric, "reference/a/work.py": RIGHT})
    course.hand_in(**students)
    return course


def note_searches(patch):
    """Return a list that gets the function's name at each real search."""
    searches, smallest = [], Search.smallest

    def noted(search, *args):
        searches.append(search.planned.item.name)
        return smallest(search, *args)

    patch.setattr(Search, "smallest", noted)
    return searches


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = new_course(tmp_path_factory.mktemp("course"), **WORK)
    add = grading.seek_counterexamples

    def add_after_the_marks(*args):
        course.marks_before = course.marks()
        return add(*args)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(grading, "seek_counterexamples", add_after_the_marks)
        course.results = course.grade()
    return course


@pytest.fixture
def regraded(graded, tmp_path):
    """A copy to grade again. Its stored results spare the work."""
    course = Course(tmp_path / "course")
    shutil.copytree(graded.root, course.root, dirs_exist_ok=True)
    return course


def item(results, student, part="Q1"):
    return results[student].parts[part].items[0]


def argument(example):
    return ast.literal_eval(ast.parse(example.call).body[0].value.args[0])


def test_the_input_is_the_smallest_that_obeys_the_strategy_and_is_not_hidden(graded):
    example = item(graded.results, "two").counterexample
    values = argument(example)
    assert len(values) == 3 and values == sorted(values) and values[0] >= 1
    assert values != [1, 1, 1] and sum(values) < 10
    assert (example.expected, example.got) == (str(sum(values)), str(sum(values[:2])))
    assert example.call in graded.sheet("two")
    assert "737373" not in graded.sheet("two")


@pytest.mark.parametrize("student", ["two", "two-again", "skips", "raises"])
def test_the_snippet_goes_wrong_in_the_same_way_in_plain_python(graded, student):
    example = item(graded.results, student).counterexample
    ran = subprocess.run(
        [sys.executable, "-B", "-c", example.snippet],
        cwd=graded.root / "submissions" / "a" / student,
        capture_output=True,
        encoding="utf-8",
        timeout=60,
    )
    assert (ran.stdout + ran.stderr).splitlines()[-1] == example.got != example.expected


def test_a_function_that_prints_nothing_gets_one(graded):
    example = item(graded.results, "silent", "Q2").counterexample
    assert example.expected.split() == ["Hello", argument(example)]
    assert example.reason == "The result was returned but not printed."


def test_none_is_shown_that_would_not_fail_at_home(graded):
    for student in ("right", "loops", "remembers"):
        assert item(graded.results, student).counterexample is None
    assert graded.marks()["remembers"]["Q1"] == graded.marks()["loops"]["Q1"] == "0"


def test_the_marks_are_written_first_and_do_not_change(graded):
    assert graded.marks_before == graded.marks()
    assert (graded.marks()["right"]["total"], graded.marks()["two"]["total"]) == ("9", "4")


def test_a_known_mistake_gets_its_advice_and_credit(graded):
    assert "You skip the first value." in graded.sheet("skips")
    assert graded.marks()["skips"]["Q1"] == "3.5"
    assert [one for one in WORK if item(graded.results, one).advice] == ["skips"]


def test_only_students_who_fail_alike_share_a_group(graded):
    groups = {student: item(graded.results, student).group for student in WORK}
    assert groups.pop("two-again") == groups["two"]
    assert groups.pop("right") == groups.pop("silent") == ""
    assert len(set(groups.values()) - {""}) == len(groups)


def test_one_search_serves_a_group_and_none_is_made_without_need(tmp_path, monkeypatch):
    # A public case of one value already shows the fault of "raises".
    students = {name: WORK[name] for name in ("right", "two", "two-again", "raises")}
    course, searches = new_course(tmp_path, **students), note_searches(monkeypatch)
    # The search's budgets are in CPU time, which a test must not depend on.
    monkeypatch.setattr(counterexamples, "_SIMPLEST_SECONDS", 20)
    monkeypatch.setattr(counterexamples, "SEARCH_SECONDS", 60)
    first = course.grade()
    assert searches == ["total"]
    assert item(first, "two").counterexample == item(first, "two-again").counterexample
    assert item(first, "raises").counterexample.call == "total([8])"
    assert item(course.grade(), "two").counterexample == item(first, "two").counterexample
    assert searches == ["total"]


def test_a_case_hidden_under_another_part_is_not_shown(tmp_path):
    rubric = """
    from hypothesis import strategies as st
    from grader import *
    assignment = Assignment("Twice",
        Part("Q1", "Drawn", Function("work.py", "total", fixed("Adds", call([500, 1]), marks=1),
            generated("Adds", st.integers(0, 50).map(lambda n: [n, 1]), marks=1, count=1))),
        Part("Q2", "Fixed", Function("work.py", "total",
            fixed("Adds", *(call([n, 1]) for n in range(10)), marks=1))))
    """
    course = new_course(tmp_path, rubric, wrong=RIGHT.replace("sum(values)", "-values[0]"))
    assert argument(item(course.grade(), "wrong").counterexample)[0] >= 10


def test_a_strategy_that_breaks_during_the_search_costs_only_the_search(regraded, monkeypatch):
    def broken(*args, **options):
        raise ZeroDivisionError

    monkeypatch.setattr("grader.judging.search.explore", broken)
    results = regraded.grade(students=["skips"], fresh=True, submissions=samples(regraded))
    assert item(results, "skips").counterexample.call == "total([8])"


def test_a_tall_array_takes_few_lines_and_keeps_its_values():
    tall, small = show(np.arange(-5, 19).reshape(-1, 1) / 4), show(np.eye(3))
    assert compact(tall).count("\n") < 5
    assert compact(tall).split() == tall.split()
    assert compact(small) == small


def samples(course):
    return course.root / "submissions" / "a"


@pytest.mark.parametrize(
    ("feedback", "shown"),
    [
        ("marks", [False, False, False]),
        ("reasons", [True, True, False]),
        ("counterexamples", [True, True, True]),
    ],
)
def test_the_instructor_chooses_how_much_a_sheet_shows(graded, regraded, feedback, shown):
    regraded.grade(submissions=samples(regraded), options=ClassOptions(feedback=feedback))
    assert [
        "IndexError" in regraded.sheet("raises"),
        "You skip the first value." in regraded.sheet("skips"),
        item(graded.results, "two").counterexample.call in regraded.sheet("two"),
    ] == shown
    assert regraded.marks() == graded.marks()


def test_grading_one_student_prints_their_sheet(graded, regraded):
    ran = regraded.run("grade", samples(regraded), "--student", "two")
    assert ran.returncode == 0, ran.stderr
    assert "two: 4 of 9" in ran.stdout
    assert item(graded.results, "two").counterexample.snippet in ran.stdout
    assert "737373" not in ran.stdout and "skips" not in ran.stdout
