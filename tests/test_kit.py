"""The kit as a student and their CI meet it."""

import json
import os
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest
import yaml
from support import RIGHT, RUBRIC, Course

pytestmark = pytest.mark.xdist_group("kit")

SOLUTION = RIGHT.replace("return sum(values)", "return sum(value for value in values)")
STARTER = "def double(x):\n    raise NotImplementedError\ndef total(values):\n    raise NotImplementedError\n"
HOSTILE = """
def double(x):
    print("::error::forged\\n##[error]forged \\x1b[2J </pre><b>bold</b>")
    raise ValueError("50%\\n::stop-commands::x \\x00")

def total(values):
    return sum(values)
"""


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("course"))
    course.write({"reference/a/work.py": SOLUTION, "data/a/starter/work.py": STARTER})
    done = course.run("handout", course.root / "kit")
    assert done.returncode == 0, done.stderr
    return course.root / "kit"


@pytest.fixture
def kit(made, tmp_path):
    return shutil.copytree(made, tmp_path / "my kit [1]")


def check(kit, work=None, *args, **variables):
    if work is not None:
        (kit / "work.py").write_text(work, encoding="utf-8")
    environment = {k: v for k, v in os.environ.items() if not k.startswith("GITHUB")} | variables
    return subprocess.run(
        [sys.executable, "check.py", *args],
        cwd=kit,
        env=environment,
        capture_output=True,
        encoding="utf-8",
        timeout=120,
    )


def test_the_starter_fails_helpfully_and_right_work_passes(kit):
    starter = check(kit)
    assert starter.returncode == 1
    assert "double is not written yet" in starter.stdout
    assert "Next: write double" in starter.stdout
    right = check(kit, RIGHT)
    assert right.returncode == 0
    assert "2 of 2 public checks pass" in right.stdout
    assert "total: Adds anything" in right.stdout


def test_only_limits_the_parts(kit):
    assert check(kit, HOSTILE, "--only", "Q2").returncode == 0
    unknown = check(kit, HOSTILE, "--only", "Q9")
    assert (unknown.returncode, "No part starts with" in unknown.stderr) == (2, True)


def test_costly_slips_are_named_first(kit):
    (kit / "work.py").unlink()
    (kit / "Work (1).py").write_text(
        "import nowhere\ndef double(x, y): return x + y\ndef totall(v): return sum(v)"
    )
    said = check(kit).stdout
    assert "Work (1).py was taken for work.py" in said
    assert "You wrote double(x, y), but it is called as double(x)" in said
    assert "If totall is meant for it, rename it" in said
    assert "imports nowhere, which the real marking does not have" in said


@pytest.mark.parametrize("no_fork", ["", "1"])
def test_time_limits_hold_with_and_without_fork(kit, no_fork):
    done = check(kit, RIGHT.replace("return 2 * x", "while True: pass"), GRADER_NO_FORK=no_fork)
    assert "It ran out of time" in done.stdout
    assert "✓ total" in done.stdout


def test_a_notebook_can_check_itself_and_still_be_marked(kit):
    cells = [
        {"cell_type": "code", "source": code}
        for code in (RIGHT, "from check import check; check()")
    ]
    (kit / "work.py").unlink()
    (kit / "work.ipynb").write_text(json.dumps({"cells": cells}))
    done = subprocess.run(
        [sys.executable, "-c", "from check import check; print(check())"],
        cwd=kit,
        capture_output=True,
        encoding="utf-8",
    )
    assert done.stdout.endswith("True\n")
    assert "Skipped" not in done.stdout


def test_pytest_shows_one_test_for_each_public_criterion(kit):
    (kit / "work.py").write_text(HOSTILE)
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-v"], cwd=kit, capture_output=True, encoding="utf-8"
    )
    assert "[Q1 double: Doubles] FAILED" in done.stdout
    assert "[Q2 total: Adds] PASSED" in done.stdout


@pytest.mark.parametrize("no_fork", ["", "1"])
def test_watch_checks_again_after_a_save(kit, no_fork):
    environment = os.environ | {"GRADER_NO_FORK": no_fork}
    with subprocess.Popen(
        [sys.executable, "check.py", "--watch"],
        cwd=kit,
        env=environment,
        stdout=subprocess.PIPE,
        encoding="utf-8",
    ) as watcher:
        try:
            verdicts = (line for line in watcher.stdout if "public checks pass" in line)
            assert next(verdicts).startswith("0 of 2")
            (kit / "saved").write_text(RIGHT)
            (kit / "saved").replace(kit / "work.py")
            assert next(verdicts).startswith("2 of 2")
        finally:
            watcher.terminate()


def test_the_workflow_s_command_reports_to_github_and_keeps_text_as_text(kit, tmp_path):
    steps = yaml.safe_load((kit / ".github/workflows/check.yml").read_text())["jobs"][
        "public-cases"
    ]["steps"]
    (command,) = [step["run"] for step in steps if "check.py" in step.get("run", "")]
    summary = tmp_path / "summary.md"

    done = check(
        kit, HOSTILE, *command.split()[2:], GITHUB_ACTIONS="true", GITHUB_STEP_SUMMARY=str(summary)
    )

    (annotation,) = [line for line in done.stdout.splitlines() if line.lstrip().startswith("::")]
    assert annotation.startswith("::error file=work.py,line=4,title=Q1 double%3A Doubles::")
    assert "50%25" in annotation
    assert "##[" not in done.stdout
    assert "\x1b" not in done.stdout
    assert "2 of 3 public marks" in summary.read_text()
    assert "<b>" not in summary.read_text()
    cases = list(ElementTree.parse(kit / "junit.xml").iter("testcase"))
    assert [(case.get("classname"), len(case)) for case in cases] == [("a.Q1", 1), ("a.Q2", 0)]


def test_classroom50_gets_whole_scores_and_a_clean_exit(kit):
    assert check(kit, HOSTILE, "--classroom50", COMMIT_URL="commit").returncode == 0
    result = json.loads((kit / "result.json").read_text())
    assert (result["score"], result["max-score"], result["review"]) == (2, 3, "commit")


def test_handing_in_the_whole_kit_changes_no_mark(kit, course):
    (kit / "work.py").write_text(RIGHT)
    shutil.copytree(kit, course.root / "submissions/a/all")
    (kit / "work.py").unlink()
    shutil.copytree(kit, course.root / "submissions/a/nothing")
    course.grade()
    assert [row["total"] for row in course.marks().values()] == ["10", "0"]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"data/a/starter/work.py": SOLUTION}, "work.py holds the reference's code for total"),
        (
            {
                "data/a/public/k.txt": "only for the hidden cases",
                "data/a/hidden/x.txt": "only for the hidden cases",
            },
            "k.txt holds the hidden file x.txt",
        ),
        (
            {
                "rubrics/a.py": RUBRIC.replace(
                    "marks=1, public", "compare=lambda a, b: a == b, marks=1, public"
                )
            },
            "define it with def",
        ),
    ],
)
def test_a_kit_that_would_leak_or_fail_is_not_written(course, files, message):
    course.write({"reference/a/work.py": SOLUTION} | files)
    done = course.run("handout", course.root / "kit")
    assert message in done.stderr
    assert not (course.root / "kit").exists()


def test_a_public_comparison_travels_without_the_rest_of_the_rubric(course):
    rubric = RUBRIC.replace("marks=1, public", "compare=same, marks=1, public")
    helpers = "SECRET = 'SECRET_42'\nSLACK = 0.5\n"
    helpers += "def same(got, expected):\n    return (lambda SECRET: abs(SECRET))(got - expected) < SLACK\n"
    course.write({"rubrics/a.py": helpers + rubric})
    kit = course.root / "kit"
    assert course.run("handout", kit).returncode == 0
    assert check(kit, RIGHT.replace("2 * x", "2 * x + 0.1")).returncode == 0
    assert not [
        path for path in kit.rglob("*") if path.is_file() and b"SECRET_42" in path.read_bytes()
    ]


def test_a_kit_never_overwrites_work(course):
    course.write({"data/a/starter/work.py": STARTER})
    kit = course.root / "kit"
    assert [course.run("handout", kit).returncode for _ in range(2)] == [0, 0]
    (kit / "work.py").write_text("mine")
    assert "would be overwritten" in course.run("handout", kit).stderr
    assert (kit / "work.py").read_text() == "mine"
