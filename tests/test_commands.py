"""What a user is told when something is wrong, and how the package installs."""

import subprocess
import sys
import zipfile

import pytest
from support import RIGHT, ROOT, RUBRIC, run_grader


@pytest.mark.parametrize(
    ("files", "arguments", "message"),
    [
        ({}, ["a", "nowhere"], "There is no folder or file"),
        ({}, ["b"], "There is no assignment 'b'. This course has: a."),
        ({}, ["a", "--only", "Q7"], "No part starts with 'Q7'"),
        ({}, ["a", "--student", "nobody"], "There is no student 'nobody'"),
        (
            {"rubrics/a.py": RUBRIC.replace("marks=3", "marks=-3")},
            ["a"],
            "a.py, line 9: marks must be a number from 0 up",
        ),
        ({"rubrics/a.py": RUBRIC.replace("marks=3", "mark=3")}, ["a"], "line 9: TypeError"),
        (
            {"rubrics/a.py": RUBRIC.replace("limits=", "total=12, limits=")},
            ["a"],
            "add up to 10, not 12",
        ),
        ({"rubrics/a.py": "assignment = ("}, ["a"], "line 1: SyntaxError"),
        ({"rubrics/a.py": RUBRIC.replace("call(-7)", "call(object())")}, ["a"], "not plain data"),
        (
            {"rubrics/a.py": RUBRIC.replace("call(-7)", "call(-7).returns(1)")},
            ["a"],
            "expected 1, got -14",
        ),
        (
            {"reference/a/work.py": RIGHT.replace("sum(values)", "values[0]")},
            ["a"],
            "work.py, line 6: return values[0]\nIndexError",
        ),
        ({"reference/a/work.py": "import absent\n" + RIGHT}, ["a"], "No module named 'absent'"),
        ({"reference/a/work.py": "def double(x): return 2 * x"}, ["a"], "does not define total"),
    ],
)
def test_a_fault_gives_one_message_and_no_marks(course, files, arguments, message):
    course.hand_in(one=RIGHT)
    course.write(files)
    done = run_grader("grade", *arguments, cwd=course.root)
    assert message in done.stderr
    assert "Traceback" not in done.stderr
    assert done.returncode == 2
    assert not (course.out / "marks.csv").exists()


def test_a_comparison_that_breaks_leaves_the_mark_empty(course):
    brittle = "def brittle(got, expected):\n    return got.bit_length() == expected.bit_length()\n"
    course.write(
        {"rubrics/a.py": brittle + RUBRIC.replace("marks=3))", "marks=3), compare=brittle)")}
    )
    course.hand_in(floats=RIGHT.replace("2 * x", "2.0 * x"), right=RIGHT)
    done = course.run("grade")
    assert done.returncode == 1
    assert "bit_length" in done.stdout
    assert [(row["Q1"], row["Q2"], row["status"]) for row in course.marks().values()] == [
        ("", "6", "error"),
        ("4", "6", "final"),
    ]


def test_only_and_student_leave_the_other_marks(course):
    course.hand_in(one=RIGHT, two=RIGHT)
    course.grade()
    course.hand_in(one="", two="")
    course.grade(only=["q1"], students=["one"])
    assert [(row["Q1"], row["Q2"]) for row in course.marks().values()] == [("0", "6"), ("4", "6")]


def test_a_hard_coded_answer_earns_nothing(course):
    course.write(
        {
            "rubrics/a.py": RUBRIC.replace("call(2), call(5)", "call(2)").replace(
                "call(-7), call(4242)", "call(-7), call(3)"
            )
        }
    )
    course.hand_in(constant=RIGHT.replace("2 * x", "4"))
    assert course.grade()["constant"].parts["Q1"].earned == 0


def test_init_never_overwrites(tmp_path):
    assert run_grader("init", tmp_path).returncode == 0
    (tmp_path / "rubrics/example.py").write_text("mine")
    assert "is there already" in run_grader("init", tmp_path).stderr
    assert (tmp_path / "rubrics/example.py").read_text() == "mine"


def test_the_wheel_holds_the_whole_engine_and_no_assignment(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=ROOT,
        check=True,
        capture_output=True,
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        contents = {
            name: wheel.read(name) for name in wheel.namelist() if name.startswith("grader/")
        }
        others = {name.partition("/")[0] for name in wheel.namelist()} - {"grader"}
    source = {
        path.relative_to(ROOT).as_posix()
        for path in (ROOT / "grader").rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    assert contents.keys() == source
    assert all(name.endswith(".dist-info") for name in others)
    assert [
        name
        for name, text in contents.items()
        if any(a in text.lower() for a in (b"cmt309", b"cs224u", b"snlp"))
    ] == []
