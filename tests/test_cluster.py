"""A real scheduler and real worker processes, on the loopback address."""

import json
import os
import subprocess
import sys
import time

import pytest
from distributed import Client
from support import RIGHT, WITHOUT_LANDLOCK

from grader.errors import GraderError
from grader.pipeline.grading import Grading, Request

pytestmark = pytest.mark.xdist_group("cluster")


@pytest.fixture
def start(tmp_path):
    started = []

    def dask(*args, **variables):
        command = [sys.executable, "-m", "dask", *args, "--host", "127.0.0.1", "--no-dashboard"]
        started.append(
            subprocess.Popen(
                command, cwd=tmp_path, env=os.environ | variables, stderr=subprocess.DEVNULL
            )
        )
        return started[-1]

    yield dask
    for process in started:
        process.kill()
        process.wait()


@pytest.fixture
def address(start, tmp_path):
    file = tmp_path / "scheduler.json"
    start(
        "scheduler",
        "--port",
        "0",
        "--dashboard-address",
        "127.0.0.1:0",
        "--scheduler-file",
        str(file),
    )
    for _ in range(600):
        if file.exists() and file.read_text().endswith("}"):
            return json.loads(file.read_text())["address"]
        time.sleep(0.1)
    pytest.fail("the scheduler did not start")


def workers(start, address, *environments):
    options = ["--no-nanny", "--nthreads", "1", "--dashboard-address", "127.0.0.1:0"]
    started = [start("worker", address, *options, **variables) for variables in environments]
    with Client(address) as client:
        client.wait_for_workers(len(started), timeout=60)
    return started


def test_a_cluster_that_loses_a_worker_gives_the_marks_of_one_machine(course, start, address):
    slow = RIGHT.replace("return 2 * x", "__import__('time').sleep(0.03); return 2 * x")
    course.hand_in(
        **{
            f"s{n:02}": slow.replace("sum(values)", f"sum(values) + {n % 3}  # {n}")
            for n in range(18)
        }
    )
    course.hand_in(snoop=f"exec(open({str(course.root / 'reference/a/work.py')!r}).read())")
    course.grade()
    alone = (course.out / "marks.csv").read_text()
    doomed, _ = workers(start, address, {}, {})

    def kill_midway(results, title, count):
        for number, result in enumerate(results):
            if number == 4:
                doomed.kill()
            yield result

    out = course.root / "cluster"
    Grading(
        Request(course.root, "a", out, scheduler=address), course.said.append, kill_midway
    ).run()

    assert doomed.poll() is not None
    assert (out / "marks.csv").read_text() == alone
    assert {row["so_far"] for row in course.marks().values()} == {"0", "4", "10"}


def test_a_worker_with_other_libraries_is_refused(course, start, address, tmp_path):
    (tmp_path / "other/numpy-1.0.dist-info").mkdir(parents=True)
    (tmp_path / "other/numpy-1.0.dist-info/METADATA").write_text("Name: numpy\nVersion: 1.0\n")
    workers(start, address, {"PYTHONPATH": str(tmp_path / "other")})
    course.hand_in(one=RIGHT)
    with pytest.raises(GraderError, match=r"No worker is fit to grade: numpy is 1\.0"):
        course.grade(scheduler=address)
    assert not (course.out / "marks.csv").exists()


def test_a_worker_without_confinement_is_refused(course, start, address, tmp_path):
    (tmp_path / "other").mkdir()
    (tmp_path / "other/sitecustomize.py").write_text(WITHOUT_LANDLOCK)
    workers(start, address, {"PYTHONPATH": str(tmp_path / "other")})
    course.hand_in(one=RIGHT)
    with pytest.raises(GraderError, match="No worker is fit to grade: This machine cannot confine"):
        course.grade(scheduler=address)
