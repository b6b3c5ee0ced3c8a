"""The autograder zip, unpacked and run by Gradescope's contract."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest
from support import RIGHT, RUBRIC, WITHOUT_LANDLOCK, Course

pytestmark = pytest.mark.xdist_group("gradescope")

SNOOP = """
import os
ROOT = {root!r}

def double(x):
    scope = {{}}
    exec(open(ROOT + "/source/course/reference/a/work.py").read(), scope)
    return scope["double"](x)

def total(values):
    try:
        open(ROOT + "/results/results.json", "w").write("forged")
    except OSError:
        pass
    raise ValueError(values)
"""
THEN_RUN = "import os, sys; os.execv(sys.argv[1], sys.argv[1:])"


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("course"))
    course.write(
        {
            "rubrics/a.py": RUBRIC.replace(
                "    limits=",
                '    Part("Q3", "Essay", ByPerson("work.py", "Reads well", marks=5)),\n    limits=',
            )
        }
    )
    assert course.run("handout", course.root, "--gradescope").returncode == 0
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        with zipfile.ZipFile(course.root / "autograder.zip") as archive:
            archive.extractall(folder / "source")
            assert all(
                archive.getinfo(script).external_attr >> 16 & 0o111
                for script in ("setup.sh", "run_autograder")
            )
        shutil.copy(folder / "source/run_autograder", folder)
        (folder / "run_autograder").chmod(0o755)
        # In place of setup.sh, which downloads the libraries that this Python already has.
        (folder / "venv/bin").mkdir(parents=True)
        (folder / "venv/bin/python").write_text(f'#!/bin/sh\nexec "{sys.executable}" "$@"\n')
        (folder / "venv/bin/python").chmod(0o755)
        (folder / "submission_metadata.json").write_text("{}")
        yield folder


def submit(root, work, *, landlock=True, **variables):
    shutil.rmtree(root / "submission", ignore_errors=True)
    (root / "submission").mkdir()
    if work:
        (root / "submission/work.py").write_text(work)
    command = [] if landlock else [sys.executable, "-c", WITHOUT_LANDLOCK + THEN_RUN]
    done = subprocess.run(
        [*command, root / "run_autograder"],
        cwd=root,
        env=os.environ | variables,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert ("as another user" in done.stdout) != landlock, done.stdout + done.stderr
    return json.loads((root / "results/results.json").read_text())


def test_good_work_gets_its_marks_and_a_person_s_part_has_no_score(root):
    results = submit(root, RIGHT)
    assert results["score"] == 10
    assert [(test.get("score"), test["visibility"]) for test in results["tests"]] == [
        (1, "visible"),
        (3, "after_published"),
        (2, "visible"),
        (4, "after_published"),
        (None, "after_published"),
    ]
    assert "wait for a person" in results["output"]


def test_an_empty_submission_gets_a_plain_reason(root):
    results = submit(root, "")
    assert results["score"] == 0
    assert "Nothing was handed in" in results["output"]


needs_root = pytest.mark.skipif(os.getuid() != 0, reason="only root can run code as another user")


@pytest.mark.parametrize("landlock", [True, pytest.param(False, marks=needs_root)])
def test_a_snooper_earns_nothing_and_learns_nothing(root, landlock):
    results = submit(root, SNOOP.format(root=str(root)), landlock=landlock)
    assert results["score"] == 0
    assert "PermissionError" in results["tests"][0]["output"]
    assert "ValueError: [" in results["tests"][2]["output"]
    assert "9191" not in json.dumps(results)


@needs_root
def test_good_work_gets_its_marks_without_landlock(root):
    assert submit(root, RIGHT, landlock=False)["score"] == 10


def test_running_out_of_time_leaves_valid_results(root):
    results = submit(root, "import time\ntime.sleep(5)\n" + RIGHT, GRADER_SECONDS="0.5")
    assert "did not finish" in results["output"]
    assert all("score" not in test for test in results["tests"])
