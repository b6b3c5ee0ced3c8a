"""Questions that only change a value's form, and functions that print."""

import pytest
from support import Course

RUBRIC = """
import datetime as dt
import pandas as pd
from grader import *

NOON = dt.datetime(2024, 1, 1, 12, tzinfo=dt.UTC)
TIMES = pd.Series(pd.to_datetime(["2024-01-01 12:00"], utc=True))
TABLE = pd.DataFrame({"n": [1.0, 2.0], "kind": ["a", "b"]})

def part(name, *given, **options):
    criteria = [fixed(f"Is right {n}", call(one), marks=1) for n, one in enumerate(given)]
    return Part(name, name, Function("work.py", name, *criteria, **options))

assignment = Assignment("Forms",
    part("moment", NOON), part("times", TIMES), part("typed", TABLE),
    part("ranked", {"b": 2, "d": 1, "a": 2, "c": 0}),
    part("ordered", {"b": 2, "a": 1}, None),
    part("filled", pd.Series([1, 2]), pd.Series([1, None])),
    part("shout", "a", "B", prints=True))
"""
RIGHT = {
    "moment": "x.astimezone(dt.timezone(dt.timedelta(hours=9)))",
    "times": "x.dt.tz_convert('Asia/Tokyo')",
    "typed": "x.astype({'n': int, 'kind': 'category'})",
    "ranked": "dict(sorted(x.items(), key=lambda pair: pair[1]))",
    "ordered": "dict(sorted((x or {}).items()))",
    "filled": "x.fillna(0).astype(float)",
    "shout": "print(x.upper())",
}
STUDENTS = {
    "identity": (dict.fromkeys(RIGHT, "x"), dict.fromkeys(RIGHT, 0)),
    "otherwise": (
        {
            "times": "x.dt.tz_convert('Etc/GMT-9')",
            "ranked": "dict(sorted(x.items(), key=lambda pair: pair[::-1]))",
            "filled": "x.fillna(0)",
            "shout": "print(x.upper()) or x",
        },
        {"times": 1, "ranked": 1, "filled": 2, "shout": 2},
    ),
    "half": (
        {
            "moment": "x.astimezone(dt.timezone(dt.timedelta(hours=-9)))",
            "typed": "x.astype({'n': int})",
            "ranked": "dict(sorted(x.items()))",
            "shout": "print(x) or x",
        },
        {"moment": 0, "typed": 0, "ranked": 0, "shout": 1},
    ),
    "only_the_edge": ({"ordered": "x or {}"}, {"ordered": 1}),
    "narrower": ({"typed": "x.astype({'n': 'int8', 'kind': 'category'})"}, {"typed": None}),
}


def work(bodies):
    return "import datetime as dt\n" + "".join(
        f"def {n}(x): return {b}\n" for n, b in bodies.items()
    )


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("forms"))
    course.write({"rubrics/a.py": RUBRIC, "reference/a/work.py": work(RIGHT)})
    course.hand_in(**{name: work(RIGHT | bodies) for name, (bodies, _) in STUDENTS.items()})
    course.hand_in(only_prints=work(RIGHT).replace("def shout(x): return", "def loud(x):"))
    return course.grade()


@pytest.mark.parametrize("student", STUDENTS)
def test_the_form_counts_just_where_it_is_the_question(graded, student):
    marks = STUDENTS[student][1]
    assert {name: graded[student].parts[name].earned for name in marks} == marks


def test_a_function_that_only_prints_is_no_stub(graded):
    assert "Is it loud? It passes" in graded["only_prints"].parts["shout"].criteria[0].reason
