"""Style faults, and the marks that they cost."""

from decimal import Decimal
from textwrap import dedent

import pytest
from support import Course

from grader.source.style import faults_in

LONG_BODY = "".join(f"    total = total * {n} + abs(total - {n})\n" for n in range(10))
FAIR = {
    "prose that parses": "# gives (first, last)\n# Output: ['a', 'b']\n# In[3]:\n",
    "a notebook's shown value": "answer = 3\nanswer\ndisplay(answer)\n",
    "a tiny private helper": "def _half(x):\n    return x / 2\nprint(_half(1))\n",
    "the assignment's own names": 'def doIt(s):\n    """Do it."""\n    s = total = s\n' + LONG_BODY,
    "statistical notation": 'def doIt(total):\n    """Do it."""\n    X = y = r2 = var = total\n'
    + LONG_BODY
    + "    return X, y, r2, var\n",
    "a letter in a short function": 'def doIt(s):\n    """Do it.' + "\n" * 12 + '"""\n'
    "    w = s.split()\n    return w\n",
    "a chain of elif": "if input():\n    pass\n" + "elif input():\n    pass\n" * 6,
    "layout": "import sys,os\nprint( sys,os," + " 'long'," * 40 + ")\n",
}
FAULTY = [
    ("def doIt():\n    return 1\n", 1, "docstrings"),
    ("doIt = lambda: 1\n", 1, "docstrings"),
    (f'class doIt:\n  """A thing."""\n  def run(self, total):\n{LONG_BODY}', 3, "docstrings"),
    ('def doIt():\n    """Do it."""\n    temp = 1\n    return temp\n', 3, "names"),
    ('def doIt():\n    """Do it."""\n    list = 1\n    return list\n', 3, "names"),
    (f'def doIt():\n    """Do it."""\n    q, total = 1, 2\n{LONG_BODY}    q = q + 1\n', 3, "names"),
    ('def _g():\n    return 1\ndef doIt():\n    """Do it."""\n    return _g()\n', 1, "names"),
    ("import os, sys  # noqa\n", 1, "dead code"),
    ("# x = 1\n# print(x)\n\n# y = x + 1\n", 1, "dead code"),
    ('def again(n):\n    """Call itself."""\n    return again(n)\n', 1, "dead code"),
    ('def doIt():\n    """Do it."""\n    return 1\n    print(2)\n', 4, "dead code"),
    ("print([[a if a else b for a in b] if b else 0 for b in 'x' for _ in b])\n", 1, "complexity"),
    (
        dedent('''\
        def doIt(s):
            """Do it."""
            try:
                print(s)
            except OSError:
                for line in s:
                    for word in line:
                        while word:
                            if word.pop():
                                print(word)
        '''),
        1,
        "complexity",
    ),
    ("print(input() == None)\n", 1, "lint"),
    ("try:\n    print(1)\nexcept:\n    print(2)\n", 3, "lint"),
]


def found(text):
    return [(one.line, one.aspect) for one in faults_in(text, ("doIt",), frozenset({"doIt", "s"}))]


@pytest.mark.parametrize("text", FAIR.values(), ids=FAIR)
def test_what_a_teacher_would_let_pass_is_no_fault(text):
    assert found(text) == []


@pytest.mark.parametrize(("text", "line", "aspect"), FAULTY)
def test_a_fault_is_listed_once_with_its_line(text, line, aspect):
    assert found(text) == [(line, aspect)]


RUBRIC = """
from grader import *

assignment = Assignment(
    "Sums",
    Part("Q1", "Sums",
        Function("work.py", "double", fixed("Doubles", call(2), call(5), marks=1)),
        Function("work.py", "total", fixed("Adds", call([1]), call([4, 4]), marks=1))),
    Part("style", "Style", Quality("work.py",
        style("docstrings", marks=4), style("dead code", marks=4), style("lint", marks=4))),
)
"""
DOUBLE = 'def double(x):\n    """Return twice x."""\n    return 2 * x\n'
TOTAL = 'def total(values):\n    """Add them up."""\n    return sum(values)\n'
STUB = "def total(values):\n    pass\n"
STUDENTS = {
    "clean": (DOUBLE + TOTAL, 12),
    "one-fault": (DOUBLE + TOTAL + "import os\n", 11),
    "many-faults": (
        "import os\nimport re\nimport io\nimport abc\nimport sys\n" + DOUBLE + TOTAL,
        8,
    ),
    "one-stub": (DOUBLE + STUB, 6),
    "all-stubs": ('def double(x):\n    """Return twice x."""\n    return x\n' + STUB, 0),
    "stray-line": (DOUBLE + "Now the second part\n" + TOTAL, 11),
    "broken": ("import math\n" + DOUBLE + "def total(values)\n    return math.fsum(values)\n", 6),
    "misnamed": (DOUBLE + TOTAL.replace("total", "totals"), None),
    "elsewhere": ({"work.py": "from mine import *\n", "mine.py": DOUBLE + TOTAL}, None),
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("style"))
    course.write({"rubrics/a.py": RUBRIC, "reference/a/work.py": DOUBLE + TOTAL})
    course.hand_in(**{student: work for student, (work, _) in STUDENTS.items()})
    return {student: result.parts["style"] for student, result in course.grade().items()}


def test_marks_follow_the_faults_and_the_share_attempted(graded):
    assert {student: part.earned for student, part in graded.items()} == {
        student: marks and Decimal(marks) for student, (_, marks) in STUDENTS.items()
    }
    assert not any(part.has_error for part in graded.values())


def test_a_deduction_names_its_line(graded):
    remarks = [remark for one in graded["one-fault"].criteria for remark in one.remarks]
    assert remarks == ["work.py, line 7: `os` imported but unused"]
