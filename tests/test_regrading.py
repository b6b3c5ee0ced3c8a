"""Nothing is run twice, and nothing stale is used."""

import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import psutil
import pytest
from support import RIGHT, RUBRIC, run_grader

from grader.judging import running, store
from grader.sandbox.host import Sandbox

WRONG = RIGHT.replace("sum(values)", "sum(values) * 1.005")
GENERATED = RUBRIC.replace(
    'fixed("Doubles anything", call(-7), call(4242), marks=3)',
    'generated("Doubles anything", st.integers(), marks=3)',
)


@pytest.fixture
def ran(monkeypatch):
    """The functions that the real sandbox is asked to run for the students who say `# watched`."""
    seen, real = [], Sandbox.run

    def run(self, job):
        if "# watched" in job.scripts["work.py"].text:
            seen.extend(task.name for task in job.tasks)
        return real(self, job)

    monkeypatch.setattr(Sandbox, "run", run)
    return seen


@pytest.fixture
def graded(course, ran):
    course.hand_in(right=RIGHT + "# watched", wrong=WRONG)
    course.grade()
    assert ran == ["double", "total"]
    ran.clear()
    return course


def test_a_new_weight_starts_no_sandbox(graded, monkeypatch):
    monkeypatch.setattr(Sandbox, "start", lambda *args: pytest.fail("a sandbox was started"))
    graded.grade()
    graded.write({"rubrics/a.py": RUBRIC.replace("marks=3", "marks=0.5")})
    graded.grade()
    assert [row["total"] for row in graded.marks().values()] == ["7.5", "1.5"]


def test_a_late_student_and_a_new_tolerance_leave_right_work_alone(graded, ran):
    graded.hand_in(late=RIGHT)
    graded.write(
        {"rubrics/a.py": RUBRIC.replace("marks=4))", "marks=4), compare=close(rel=0.01))")}
    )
    graded.grade()
    assert ran == []
    assert [row["total"] for row in graded.marks().values()] == ["10"] * 3


def test_a_mended_reference_judges_the_stored_outcomes_again(graded, ran):
    graded.write({"reference/a/work.py": WRONG})
    graded.grade()
    assert ran == ["total"], "only the new failure is confirmed"
    assert [row["total"] for row in graded.marks().values()] == ["4", "10"]


@pytest.mark.parametrize(
    ("files", "again"),
    [
        ({"submissions/a/right/work.py": RIGHT + "# watched again"}, ["double", "total"]),
        ({"submissions/a/right/helper.py": ""}, ["double", "total"]),
        ({"rubrics/a.py": RUBRIC.replace("4242", "4243")}, ["double"]),
        ({"rubrics/a.py": RUBRIC.replace("0.5", "0.7")}, ["double", "total"]),
        ({"rubrics/a.py": RUBRIC.replace("0.5", "0.5, memory_mb=500")}, ["double", "total"]),
        ({"data/a/public/table.csv": "1"}, ["double", "total"]),
        ({"data/a/hidden/table.csv": "1"}, ["double", "total"]),
    ],
)
def test_changing_what_an_outcome_depends_on_runs_it_again(graded, ran, files, again):
    graded.write(files)
    graded.grade()
    assert ran == again


@pytest.mark.parametrize("what", ["engine", "library"])
def test_another_engine_or_library_runs_everything_again(graded, ran, monkeypatch, tmp_path, what):
    if what == "engine":
        monkeypatch.setattr(store, "engine_digest", lambda: "another")
    else:
        (tmp_path / "site-packages/numpy-9.dist-info").mkdir(parents=True)
        monkeypatch.syspath_prepend(tmp_path / "site-packages")
    monkeypatch.setattr(running, "engine_key", store.engine_key.__wrapped__)
    graded.grade()
    assert ran == ["double", "total"]


def test_fresh_and_a_damaged_store_run_everything_again(graded, ran):
    graded.grade(fresh=True)
    (graded.out / "outcomes.sqlite").write_bytes(b"not a database" * 100)
    graded.grade()
    assert ran == ["double", "total"] * 2


def test_identical_submissions_are_run_once(course, ran):
    course.hand_in(**{f"s{n}": RIGHT + "# watched" for n in range(6)})
    course.grade(jobs=3)
    assert ran == ["double", "total"]


def test_a_killed_run_leaves_no_process_and_resumes(course, ran):
    sleeper = RIGHT.replace("return 2 * x", "__import__('time').sleep(0.4); return 2 * x")
    course.hand_in(first=RIGHT + "# watched", second=sleeper, third=sleeper + "#")
    command = [sys.executable, "-m", "grader", "grade", "a", "--jobs", "1", "--course", course.root]
    with subprocess.Popen(command) as grader:
        for _ in range(3000):
            started = psutil.Process(grader.pid).children(recursive=True)
            if any(course.out.glob("work/*.msgpack")) and len(started) > 1:
                break
            time.sleep(0.02)
        grader.kill()
    assert not (course.out / "marks.csv").exists()
    alive = psutil.wait_procs(started, timeout=10)[1]
    assert [process for process in alive if process.status() != psutil.STATUS_ZOMBIE] == []
    course.grade()
    assert ran == []
    assert [row["total"] for row in course.marks().values()] == ["10"] * 3


def test_cases_are_drawn_again_only_when_their_recipe_changes(course):
    frozen = course.root / "data/a/frozen.msgpack"
    course.hand_in(one=RIGHT)
    course.write({"rubrics/a.py": GENERATED})
    course.grade()
    first = frozen.read_bytes()
    course.write(
        {
            "rubrics/a.py": "# a comment\nUNUSED = 1.5\n"
            + GENERATED.replace("marks=3", "marks=2").replace("anything", "all")
        }
    )
    course.grade(fresh=True)
    assert frozen.read_bytes() == first
    assert course.said == ["Drew 30 new cases for double: Doubles anything"]
    for limit in (5, 6):
        helper = f"LIMIT = {limit}\ndef is_large(x):\n    return x > LIMIT\n"
        course.write(
            {
                "rubrics/a.py": helper
                + GENERATED.replace("st.integers()", "st.integers().filter(is_large)")
            }
        )
        course.grade()
    assert len(course.said) == 3


def test_strategies_that_differ_only_in_what_they_captured_get_their_own_cases(course):
    upto = "def upto(n):\n    return st.integers(0, 10**6).map(lambda k: call(k % n))\n"
    criteria = 'generated("Small", upto(10), marks=1), generated("Large", upto(1000), marks=2)'
    course.write(
        {
            "rubrics/a.py": upto
            + GENERATED.replace('generated("Doubles anything", st.integers(), marks=3)', criteria)
        }
    )
    course.hand_in(small=RIGHT.replace("2 * x", "2 * min(x, 50)"))
    assert course.grade()["small"].parts["Q1"].earned == 2
    course.grade()
    assert len(course.said) == 2, "each was drawn once"


def test_adding_an_empty_string_to_a_comparison_judges_again(course):
    rubric = RUBRIC.replace("marks=3))", 'marks=3), compare=lambda a, b: a in (b, "no"))')
    course.hand_in(blank=RIGHT.replace("2 * x", "2 * x if x > 0 else ''"))
    for accepted, earned in (('"no"', 1), ('"no", ""', 4)):
        course.write({"rubrics/a.py": rubric.replace('"no"', accepted)})
        assert course.grade()["blank"].parts["Q1"].earned == earned


def test_a_probe_s_imports_do_not_make_each_process_run_it_again(course):
    probe = """
from math import ceil, floor, sqrt, trunc
def probe(work, x):
    return ceil(floor(trunc(sqrt(work.double(x) ** 2))))
"""
    course.write({"rubrics/a.py": probe + RUBRIC.replace("marks=3))", "marks=3), probe=probe)")})
    course.hand_in(one=RIGHT)
    counts = set()
    for seed in "123":
        variables = os.environ | {"PYTHONHASHSEED": seed}
        assert run_grader("grade", "a", cwd=course.root, env=variables).returncode == 0
        with closing(sqlite3.connect(course.out / "outcomes.sqlite")) as stored:
            counts.add(stored.execute("SELECT count(*) FROM kept").fetchone())
    assert len(counts) == 1
