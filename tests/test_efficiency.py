"""Efficiency marks. Each student is many times inside or outside a band, so load changes nothing."""

import pytest
from support import Course

RUBRIC = """
from grader import *

def make(size, seed):
    return call(size + seed)

assignment = Assignment(
    "Sums",
    Part("right", "Right", Function("work.py", "triangle",
        fixed("Adds the numbers below n", call(0), call(4), call(7), marks=1))),
    Part("fast", "Fast", Function("work.py", "triangle",
        fast("Is fast", make, size=100_000, marks=1, within=10, needs="triangle"))),
    Part("scales", "Scales", Function("work.py", "triangle",
        scales("Scales", make, sizes=(13_000, 104_000), marks=1, power=1.3, needs="triangle"))),
)
"""
RIGHT = "def triangle(n):\n    return sum(range(n))\n"
# `burn` spends CPU time by the real clock, so that a faster machine changes nothing either.
SLOW = """
import resource, time
from time import process_time as real_clock

def burn(seconds):
    end = real_clock() + seconds
    while real_clock() < end:
        pass

def triangle(n):
    burn(0.15 * (n / 100_000) ** 3)
    return n * (n - 1) // 2
"""
FORGER = """
import sys

for name in ("time", "process_time", "perf_counter", "monotonic", "thread_time"):
    for module in list(sys.modules.values()):
        if module is time or getattr(module, "__name__", "").startswith("grader"):
            if callable(vars(module).get(name)):
                setattr(module, name, lambda: 0.0)
usage = resource.getrusage(resource.RUSAGE_SELF)
resource.getrusage = lambda who: usage
"""
# The student's own globals are reset between calls, so this one keeps its answers elsewhere.
MEMOISER = """
slow = triangle

def triangle(n):
    answers = vars(time).setdefault("answers", {})
    if n not in answers:
        answers[n] = slow(n)
    return answers[n]
"""
IN_A_THREAD = """
import threading
slow = triangle

def triangle(n):
    worker = threading.Thread(target=slow, args=[n])
    worker.start()
    worker.join()
    return n * (n - 1) // 2
"""
STUDENTS = {
    "like-the-reference": (RIGHT, [1, 1, 1]),
    "sleeper": ("import time\n" + RIGHT.replace("return", "time.sleep(0.1); return"), [1, 1, 1]),
    "slow-to-load": (SLOW + "burn(0.15)\n" + RIGHT, [1, 1, 1]),
    "steadily-slow": (SLOW.replace(" * (n / 100_000) ** 3", " * (n > 99)"), [1, 0, 1]),
    "cubic": (SLOW, [1, 0, 0]),
    "forger": (SLOW + FORGER, [1, 0, 0]),
    "memoiser": (SLOW + MEMOISER, [1, 0, 0]),
    "threaded": (SLOW + IN_A_THREAD, [1, 0, 0]),
    "wrong-when-small": (RIGHT.replace("n))", "n)) + (n == 4)"), [0, 0, 0]),
    "wrong-when-large": (RIGHT.replace("range(n)", "range(n % 100)"), [1, 0, 0]),
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("efficiency"))
    course.write({"rubrics/a.py": RUBRIC, "reference/a/work.py": RIGHT})
    course.hand_in(**{student: work for student, (work, _) in STUDENTS.items()})
    return course.grade()


def test_only_cpu_time_on_right_answers_counts(graded):
    marks = {
        student: [result.parts[part].earned for part in ("right", "fast", "scales")]
        for student, result in graded.items()
    }
    assert marks == {student: expected for student, (_, expected) in STUDENTS.items()}


@pytest.mark.parametrize("student", ["cubic", "forger", "memoiser", "threaded"])
def test_slow_work_is_told_why(graded, student):
    (speed,), (growth,) = (graded[student].parts[part].criteria for part in ("fast", "scales"))
    assert speed.reason == "It takes more than 10 times as long as the reference."
    assert growth.reason == "An input 8 times as large takes over 15 times as long."
