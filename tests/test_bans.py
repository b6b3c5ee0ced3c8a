"""Bans and requirements: what a function reaches, and what that costs."""

import re

import pytest
from support import Course

from grader import avoids
from grader.errors import RubricError
from grader.source.reading import read_program
from grader.source.usage import is_within, uses_of

BAN = ("scipy.linalg", "Ridge")
SOLVE = ["scipy.linalg.solve"]
CLASS = """
import scipy.linalg
class Tools:
    def plain(self): return 1
    def outer(self): return self.inner()
    def inner(self): return scipy.linalg.solve()
"""
REACHED = {
    "an alias": ("import scipy.linalg as la\ndef f(): la.solve()", SOLVE),
    "a renamed member": ("from scipy.linalg import solve as s\ndef f(): s()", SOLVE),
    "a star": ("from scipy.linalg import *\ndef f(): solve()", SOLVE),
    "an import inside": ("def f():\n from scipy import linalg\n linalg.solve()", SOLVE),
    "a global alias": ("import scipy\nla = scipy.linalg\ndef f(): la.solve()", SOLVE),
    "a local alias": ("import scipy\ndef f():\n sp = scipy\n sp.linalg.solve()", SOLVE),
    "helpers": ("import scipy\ndef f(): g()\ndef g(): h(f)\ndef h(_): scipy.linalg.solve()", SOLVE),
    "a default": ("import scipy\ndef f(how=scipy.linalg.solve): how()", SOLVE),
    "a table": ("import scipy\nHOW = {1: scipy.linalg.solve}\ndef f(): HOW[1]()", SOLVE),
    "a module of one's own": ("import mine\ndef f(): mine.fit()", SOLVE),
    "a star from one's own": ("from mine import *\ndef f(): fit()", SOLVE),
    "the function itself": ("from scipy.linalg import solve as f", SOLVE),
    "a method": (CLASS + "def f(): Tools().outer()", SOLVE),
    "a method by its name": (CLASS + "def f(): getattr(Tools(), 'outer')()", SOLVE),
    "an inherited method": (CLASS + "class f(Tools): pass", SOLVE),
    "import_module": (
        "import importlib\ndef f(): importlib.import_module('scipy.linalg')",
        BAN[:1],
    ),
    "a class from anywhere": ("from a.b import Ridge as R\ndef f(): R()", ["a.b.Ridge"]),
}
NOT_REACHED = {
    "another function's": "import scipy.linalg\ndef f(): pass\ndef g(): scipy.linalg.solve()",
    "another method's": CLASS + "def f(): Tools().plain()",
    "another of one's own module": "import mine\ndef f(): mine.plain()",
    "words": "def f():\n 'No scipy.linalg.solve here.'\n # scipy.linalg.solve()",
    "an annotation": "import scipy\ndef f(x: scipy.linalg.LinAlgError): pass",
    "a parameter": "from scipy.linalg import solve\ndef f(solve): solve()",
    "one's own solve": "from scipy.linalg import *\ndef solve(): pass\ndef f(): solve()",
    "one's own class": "class Ridge: pass\ndef f(): Ridge()",
    "a later star": "from scipy.linalg import *\nfrom numpy.linalg import *\ndef f(): solve()",
    "a later assignment": "from scipy.linalg import solve\nsolve = print\ndef f(): solve()",
    "a replaced draft": "import scipy\ndef f(): scipy.linalg.solve()\ndef f(): pass",
    "a check in the main guard": "from numpy.linalg import solve\nA = 1\ndef f(): solve(A)\n"
    "if __name__ == '__main__':\n from scipy.linalg import solve\n A = solve()",
    "a comprehension's variable": "import scipy\nT = [a for a in 'x']\ndef f(): T\n"
    "for a in T: scipy.linalg.solve(a)",
}
MINE = "import scipy.linalg\ndef fit(): scipy.linalg.solve()\ndef plain(): pass"


def banned(text):
    programs = {"work.py": read_program(text.encode()), "mine.py": read_program(MINE.encode())}
    assert not programs["work.py"].broken
    found = [use for use in uses_of(programs, "work.py", "f", BAN) if is_within(use.name, BAN)]
    assert all(programs[use.file].line(use.line) for use in found)
    return [use.name for use in found]


@pytest.mark.parametrize(("text", "names"), REACHED.values(), ids=REACHED)
def test_a_ban_follows(text, names):
    assert banned(text) == list(names)


@pytest.mark.parametrize("text", NOT_REACHED.values(), ids=NOT_REACHED)
def test_a_ban_does_not_punish(text):
    assert banned(text) == []


RUBRIC = """
from grader import *

assignment = Assignment("Means", Part("Q1", "Means",
    Function("work.py", "mean",
        fixed("Is right", call([1, 3]), call([2, 8]), marks=8),
        avoids("Does without statistics", "statistics", marks=1),
        avoids("Uses no ready-made mean", "statistics", allow="statistics.StatisticsError",
               forfeits="part"),
        uses("Adds with fsum", "math.fsum", marks=2)),
    Function("work.py", "middle", fixed("Is right", call([1, 2, 9]), call([4]), marks=4))))
"""
WORK = """
import math, statistics

def middle(values):
    return statistics.median(values)

def mean(values):
    {}
"""
RIGHT = "return math.fsum(values) / len(values)"
STUDENTS = {
    "right": (RIGHT, 15),
    "without": ("return sum(values) / len(values)", 13),
    "convenience": (f"if not values: raise statistics.StatisticsError\n    {RIGHT}", 14),
    "banned": ("return statistics.mean(values)", 0),
    "wrong": ("return math.fsum(values)", 4),
}


def test_what_bans_and_requirements_cost(tmp_path):
    course = Course(tmp_path)
    course.write({"rubrics/a.py": RUBRIC, "reference/a/work.py": WORK.format(RIGHT)})
    course.hand_in(**{student: WORK.format(body) for student, (body, _) in STUDENTS.items()})

    parts = {student: result.parts["Q1"] for student, result in course.grade().items()}

    assert {student: part.earned for student, part in parts.items()} == {
        student: marks for student, (_, marks) in STUDENTS.items()
    }
    assert parts["banned"].criteria[2].remarks == [
        "work.py, line 8: return statistics.mean(values)"
    ]


SORTING = """
from grader import *
assignment = Assignment("Order", Part("Q1", "Order", Function("work.py", "ordered",
    fixed("Is right", call([3, 1, 2]), call([5, 4]), marks=8),
    avoids("Sorts by hand", "sorted", "list.sort", "pandas.Series.sort_values", "numpy.sort", marks=1),
    uses("Counts with a string's method", "str.count", marks=2))))
"""
BY_HAND = "return [xs.pop(xs.index(min(xs))) for _ in xs[:]]"
SORTERS = {
    "by_hand": (f"''.count(''); {BY_HAND}", 11),
    "another_types_count": (f"xs.count(1); {BY_HAND}", 9),
    "method": ("ys = xs[:]; ys.sort(); return ys", 8),
    "through_its_class": ("list.sort(xs); return xs", 8),
    "library_method": ("import pandas; return pandas.Series(xs).sort_values().tolist()", 8),
    "another_types_method": (f"import numpy; numpy.array(xs).sort(); {BY_HAND}", 9),
    "own_method": (f"Own().sort(); {BY_HAND}", 9),
    "through_pylab": ("return list(sort(xs))", 8),
    "through_a_package": ("from own import tidy; return tidy(xs)", 8),
    "named_like_an_import": ("array = xs; array.sort(); return array", 8),
    "never_reached": (f"xs is None and xs.sort(); {BY_HAND}", None),
    "merely_wrong": ("return [0]", 0),
}


@pytest.fixture(scope="module")
def sorting(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("sorting"))
    top = "from pylab import *\nfrom builtins import min\nclass Own(list):\n    def sort(self): pass\n"
    package = {
        "own/__init__.py": "from .tools import tidy",
        "own/tools.py": "def tidy(xs):\n    return sorted(xs)",
    }
    works = {name: f"{top}def ordered(xs):\n    {body}\n" for name, (body, _) in SORTERS.items()}
    course.write({"rubrics/a.py": SORTING, "reference/a/work.py": works["by_hand"]})
    course.hand_in(**{name: {"work.py": work} | package for name, work in works.items()})
    return course.grade()


@pytest.mark.parametrize("student", SORTERS)
def test_a_rule_on_a_method_goes_by_the_objects_type(sorting, student):
    assert sorting[student].parts["Q1"].earned == SORTERS[student][1], sorting[student].parts


def test_a_function_that_merely_fails_has_kept_the_ban(sorting):
    ban = sorting["merely_wrong"].parts["Q1"].criteria[1]
    assert (ban.state, ban.earned) == ("pass", 0)
    assert ban.reason.startswith("The rule is kept.")


@pytest.mark.parametrize(
    "name",
    [
        "np.sort",
        "df.apply",
        "list.srot",
        "for",
        "sort()",
        "numpy.linalg.invert",
        "sklern.svm",
        "json.lods",
        "DataFrame.aply",
        "pyplot.plot",
    ],
)
def test_a_name_that_could_never_fire_is_refused(name):
    with pytest.raises(RubricError, match=re.escape(name.rpartition(".")[2])):
        avoids("Does without", name, marks=1)


def test_a_member_of_another_version_may_be_banned():
    names = (
        "numpy.trapz",
        "scipy.integrate.simps",
        "sklearn.impute.IterativeImputer",
        "tensorflow.keras",
    )
    assert avoids("Does without", *names, marks=1).check.names == names
