"""What cannot be run as at home goes to a person with its cause, and what is proven wrong does not."""

import json
import re
import sys
from itertools import zip_longest

import pytest
from support import RIGHT, ROOT, RUBRIC, Course

from grader.judging.doubts import DOUBTS

TOTAL = "\ndef total(values):\n    return sum(values)\n"
NUMPY, PANDAS = "import numpy as np\n", "import pandas as pd\n"
TABLE = "t = pd.DataFrame({'a': [x, None], 'b': ['p', 'q']})"


def doubling(*lines, top="", name="double"):
    return f"{top}\ndef {name}(x):\n" + "".join(f"    {line}\n" for line in lines) + TOTAL


def notebook(*sources, counts=()):
    pairs = zip_longest(sources, counts)
    cells = [{"cell_type": "code", "source": one, "execution_count": n} for one, n in pairs]
    return json.dumps({"cells": cells})


VERSION = "another version of Python or of a library"
IN_DOUBT = {
    "removed_name": (doubling("np.NaN", "return 2 * x", top=NUMPY), "np.NaN"),
    "removed_without_a_word": (doubling("np.trapz([1, 2])", "return 2 * x", top=NUMPY), "trapz"),
    "removed_method": (doubling(TABLE, "t.applymap(str)", "return 2 * x", top=PANDAS), "applymap"),
    "removed_keyword": (
        doubling(TABLE, "t.fillna(method='ffill')", "return 2 * x", top=PANDAS),
        VERSION,
    ),
    "removed_import": (
        doubling("return 2 * x * bool(simps)", top="from scipy.integrate import simps"),
        VERSION,
    ),
    "removed_in_a_constant": (
        doubling("return min(2 * x, BIG)", top=NUMPY + "BIG = np.Inf"),
        "np.Inf",
    ),
    "swallowed": (
        doubling(
            "try:", "    return np.float_(2 * x)", "except Exception:", "    return -x", top=NUMPY
        ),
        "np.float_",
    ),
    "chained": (
        doubling(TABLE, "t['a'].fillna(x, inplace=True)", "return t.a.sum()", top=PANDAS),
        "chained assignment",
    ),
    "chained_and_silenced": (
        doubling(
            TABLE,
            "t['a'][1] = x",
            "return t.a.sum()",
            top=PANDAS + "import warnings\nwarnings.filterwarnings('ignore')",
        ),
        "chained assignment",
    ),
    "column_as_a_view": (
        doubling(TABLE, "a = t['a']", "a.fillna(x, inplace=True)", "return t.a.sum()", top=PANDAS),
        "In pandas 3",
    ),
    "text_as_objects": (
        doubling(TABLE, "return x * (1 + (t.b.dtype == object))", top=PANDAS),
        "In pandas 3",
    ),
    "newest_syntax": (doubling("t'{x}'", "return 2 * x"), "newer Python"),
    "program": (
        doubling("return x * (2 + os.system('true'))", top="import os"),
        "running a program",
    ),
    "network": (
        doubling(
            "try:",
            "    socket.socket()",
            "except Exception:",
            "    return x",
            "return 2 * x",
            top="import socket",
        ),
        "using the network",
    ),
    "own_file": (doubling("return x * int(open('C:/me/two.txt').read())"), "two.txt"),
    "own_file_checked": (
        doubling("return x * (1 + os.path.exists('/Users/me/flag.txt'))", top="import os"),
        "flag.txt",
    ),
    "own_variable": (doubling("return x * int(os.environ['TWO'])", top="import os"), "TWO"),
    "own_locale": (
        doubling(
            "return x * locale.atof('2,0')",
            top="import locale\nlocale.setlocale(locale.LC_ALL, 'German')",
        ),
        "locale",
    ),
    "demo_in_its_name": (
        doubling("return 2 * x", name="demographic_summary"),
        "Is it demographic_summary? It passes",
    ),
    "test_in_its_name": (
        doubling("return 2 * x", name="test_statistic"),
        "Is it test_statistic? It passes",
    ),
    "called_elsewhere": (
        "def other(x):\n    return twice(x) + 1\n" + doubling("return x + x", name="twice"),
        "Is it twice? It passes",
    ),
    "unlike_and_right_beside_alike_and_wrong": (
        "def doubles(x):\n    return 3 * x\n" + doubling("return x + x", name="f"),
        "Is it f? It passes",
    ),
    "ignores_a_parameter": ("def f(x=0):\n    return 2 * X\n" + TOTAL, "Is it f?"),
    "among_many_helpers": (
        "def double(x):\n    pass\n"
        + "".join(f"def doodle{n}(x):\n    return x + {n} % 3\n" for n in range(30))
        + doubling("return x + x", name="z"),
        "Is it z? It passes",
    ),
    "beside_its_stub": (
        "def double(x):\n    pass\n" + doubling("return x + x", name="f"),
        "Is it f?",
    ),
    "above_its_stub": (RIGHT + "def double(x):\n    pass\n", "not where it can be imported"),
    "newer_notebook": (
        {"work.py": RIGHT.replace("2 *", "3 *"), "work.ipynb": notebook(RIGHT)},
        "It does better in work.ipynb",
    ),
    "changed_later": ("BY = 2" + doubling("return BY * x") + "BY = 3", "before later lines"),
    "one_letter_from_a_new_name": (doubling("return np.int0(2 * x)", top=NUMPY), "int0"),
    "pattern_by_default": (
        doubling("return x * len(pd.Series(['a b']).str.replace(r'\\s', '')[0])", top=PANDAS),
        "str.replace",
    ),
    "grouping_column": (
        doubling(TABLE, "return x * len(t.groupby('b').apply(lambda g: g['b'].size))", top=PANDAS),
        "grouping columns",
    ),
    "misnamed_and_old": (
        "def double(x):\n    pass\n" + doubling("return np.float_(2 * x)", top=NUMPY, name="f"),
        "Is it f?",
    ),
    "order_unknown": (
        {
            "work.ipynb": notebook(
                "BY = len(ROWS)", doubling("return BY * x"), "ROWS = []", "ROWS += [1, 2]"
            )
        },
        "order at home",
    ),
    "nearly_right": (doubling("return 2 * x + 1e-3"), "nearly right"),
}
if sys.version_info < (3, 12):
    IN_DOUBT["nested_quotes"] = (
        doubling('d = {"k": x}', 'f"{d["k"]}"', "return 2 * x"),
        "newer Python",
    )
PROVEN = {
    "slip_of_the_finger": doubling("return np.meen([x]) * 2", top=NUMPY),
    "list_for_an_array": doubling("return np.array([x]).append(x)", top=NUMPY),
    "own_keyword": doubling("return total([x], times=2)"),
    "beside_an_old_name": doubling("return 3 * x", top=NUMPY + "GAP = np.NaN"),
    "beside_a_missing_package": doubling("return 3 * x", top="import made_up\nmade_up.start()"),
    "beside_a_program": doubling("return 3 * x", top="import os\nos.system('true')"),
    "beside_newer_syntax": doubling("return 3 * x", top="def other():\n    t''"),
    "old_name_on_one_branch": doubling("return np.NaN if x in (2, -7) else 3 * x", top=NUMPY),
    "found_its_file": doubling("return x * len(open('C:/me/Three.txt').read())"),
    "wrong_under_another_name": doubling("return 3 * x", name="f"),
    "wrong_beside_a_right_one": doubling("return 3 * x", top="def f(x):\n    return 2 * x"),
    "replaced_by_a_wrong_one": RIGHT + "double = lambda x: 3 * x\n",
    "wrapped_wrongly": RIGHT
    + "def logged(f):\n    return lambda x: -f(x)\ndouble = logged(double)",
    "fails_its_own_test": "seen = {}"
    + doubling("seen[x] = 3 * x", "return seen[x]")
    + "assert double(2) == 4",
    "no_such_column": doubling(TABLE, "return t.amount.sum()", top=PANDAS),
    "right_in_an_old_folder": {"work.py": doubling("return 3 * x"), "old/notes.py": RIGHT},
    "right_in_a_written_file": {
        "work.ipynb": notebook(doubling("return 3 * x"), f"%%writefile old.py\n{RIGHT}")
    },
    "found_its_file_in_an_export": "# %%\n# %matplotlib inline\n"
    + doubling("return x * len(open('C:/me/Three.txt').read())"),
    "stub_beside_a_helper": "def double(x):\n    pass\n" + doubling("return x + 2", name="helper"),
}
RIGHT_WORK = {
    "accepted_name": doubling("return 2 * x", name="twofold"),
    "constant_under_the_guard": doubling("return BY * x")
    + "if __name__ == '__main__':\n    input()\n    BY = 2",
    "bad_line_in_a_package": {
        "work.py": "from own import *",
        "own/__init__.py": "from .tools import double, total",
        "own/tools.py": "open('C:/me/demo.txt')\n" + RIGHT,
    },
    "faulty_unused_method": doubling(
        "return Two().times(x)",
        top="class Two:\n    def bad(self:\n        pass\n    def times(self, x):\n        return 2 * x",
    ),
    "spoiled_before": doubling("return np.sum([x, x])", top=NUMPY + "np.sum = np.sum([1])"),
    "spoiled_after": doubling("return np.nansum([x, x, np.log(-1.0)])", top=NUMPY)
    + "np.seterr(all='raise')",
    "past_the_exit": RIGHT + "raise SystemExit\ndef double(x):\n    return 0\n",
    "helper_reused_later": {
        "work.ipynb": notebook(
            "def by(): return len('ab')", doubling("return by() * x"), "def by(): return len('abc')"
        )
    },
    "set_up_by_a_method": doubling(
        "return Two.by * x",
        top="class Two:\n    by = 0\n    @classmethod\n    def load(cls):\n        cls.by = 2",
    )
    + "if __name__ == '__main__':\n    done = Two.load()",
    "import_reused_later": {
        "work.ipynb": notebook(
            "import datetime",
            doubling("return x * datetime.timedelta(2).days"),
            "from datetime import datetime",
        )
    },
    "abandoned_attempt_below": {
        "work.ipynb": notebook(RIGHT, "def double(x): return x + 2", counts=[9, 4])
    },
    "any_case_pattern": doubling(
        "return x * (len(open(glob.glob('Thr*.txt')[0]).read()) - 1)", top="import glob"
    ),
    "looks_for_many_files": doubling(
        "[os.path.exists(f'{n}.png') for n in range(1500)]", "return 2 * x", top="import os"
    ),
    "built_in_hidden_later": {
        "work.ipynb": notebook(doubling("return max(2 * x, -99)"), "from numpy import max")
    },
    "late_import_beside_timeit": {
        "work.ipynb": notebook(
            "BY = math.floor(2.5)", "%%timeit\nBY = 9", doubling("return BY * x"), "import math"
        )
    },
    "invisible": RIGHT.replace("    ", "\u00a0" * 4).replace(
        "2 * x", "len('\u200b\u00a0') *\u200b x"
    ),
    "unfinished_export": {
        "work.py": "def double(x):\n    pass\n" + TOTAL,
        "work.ipynb": notebook(RIGHT),
    },
    "writes_itself": {"work.ipynb": notebook(f"%%writefile work.py\n{RIGHT}", "import work")},
    "annotation": doubling("return 2 * x").replace("(x)", "(x: Absent)"),
    "lazy_import": doubling(
        "pd.Series([1, 2, 3]).corr(pd.Series([1, 2, 4]), method='spearman')",
        "__import__('statsmodels.' + 'api')",
        "return 2 * x",
        top=PANDAS,
    ),
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("doubts"))
    rubric = RUBRIC.replace("marks=3))", "marks=3), other_names='twofold')")
    course.write({"rubrics/a.py": rubric, "data/a/public/three.txt": "abc"})
    course.hand_in(**{name: work for name, (work, _) in IN_DOUBT.items()}, **PROVEN, **RIGHT_WORK)
    return course.grade()


@pytest.mark.parametrize("student", IN_DOUBT)
def test_a_doubt_goes_to_a_person_with_its_cause(graded, student):
    parts = graded[student].parts
    assert [one.state for one in parts["Q1"].criteria] == ["person"] * 2, parts["Q1"]
    assert IN_DOUBT[student][1] in parts["Q1"].criteria[0].reason
    assert parts["Q2"].earned == 6


@pytest.mark.parametrize("student", PROVEN)
def test_doubt_is_no_hiding_place(graded, student):
    assert [part.earned for part in graded[student].parts.values()] == [0, 6], graded[student].parts


@pytest.mark.parametrize("student", RIGHT_WORK)
def test_code_outside_a_function_costs_it_nothing(graded, student):
    assert [part.earned for part in graded[student].parts.values()] == [4, 6], graded[student].parts


def test_the_docs_list_the_doubts_in_their_order():
    section = (ROOT / "docs/loading.md").read_text("utf-8").partition("## What goes to a person")[2]
    assert re.findall(r"^\| \d+ \| (.+?) \|", section, re.M) == [doubt.name for doubt in DOUBTS]


SEEDED = """
import random
import numpy as np
{}
def draw(n):
    return random.randint(0, 999) + n

def apart(n):
    random.seed(1)
    np.random.RandomState(1), np.random.default_rng()
    return random.randint(0, 999) + n
"""
DRAWING = """
from grader import *
assignment = Assignment("Draws",
    Part("Q1", "Seeded above", Function("work.py", "draw", fixed("Draws", call(0), call(1), marks=1))),
    Part("Q2", "Seeded inside", Function("work.py", "apart", fixed("Draws", call(0).returns(137), marks=1))))
"""


@pytest.mark.parametrize("reference_seed", ["", "random.seed(1)"])
def test_nobody_loses_by_having_a_seed_or_by_having_none(course, reference_seed):
    course.write({"rubrics/a.py": DRAWING, "reference/a/work.py": SEEDED.format(reference_seed)})
    seeds = {"none": "", "same": "random.seed(1)", "own": "random.seed(7)\nprint(random.random())"}
    seeds |= {"named": "seed = 42", "inside": "def start():\n    random.seed(1)\nstart()"}
    course.hand_in(**{name: SEEDED.format(seed) for name, seed in seeds.items()})
    course.grade()
    assert [row["total"] for row in course.marks().values()] == ["2"] * 5


def test_an_answer_may_take_its_functions_name(course):
    rubric = RUBRIC.replace(
        'Part("Q2"', 'Part("A", "A", Answer("work.py", "double", "Is", marks=1)), Part("Q2"'
    )
    course.write({"rubrics/a.py": rubric, "reference/a/work.py": RIGHT + "double = double(0.37)"})
    course.hand_in(same=RIGHT + "double = double(0.37)", wrong=RIGHT + "double = double(3)")
    course.grade()
    assert [row["total"] for row in course.marks().values()] == ["11", "10"]


def test_there_is_no_help_with_a_path_that_the_rubric_gives(course):
    cases = "fixed('Saves', call('out/a.txt'), call('to/bcd.txt'), marks=1)"
    rubric = f"from grader import *\nassignment = Assignment('A', Part('Q', 'Q', Function('work.py', 'save', {cases})))"
    saving = "import os\ndef save(path):\n    {}\n    return open(path, 'w').write(path[3:] * 2)"
    right = saving.format("os.makedirs(os.path.dirname(path))")
    course.write({"rubrics/a.py": rubric, "reference/a/work.py": right})
    course.hand_in(careless=saving.format("pass"), right=right)
    course.grade()
    assert [row["total"] for row in course.marks().values()] == ["0", "1"]
