"""Fair loading, through made-up submissions graded as a class."""

import json
from textwrap import dedent

import pytest
from support import RIGHT, Course

DOUBLE = "def double(x):\n    return 2 * x\n"
TOTAL = "def total(values):\n    return sum(values)\n"
FULL, FIRST_LOST, SECOND_LOST, FIRST_WAITS = ("4", "6"), ("0", "6"), ("4", "0"), ("", "6")


def doubling(code):
    return dedent(code) + "\n" + TOTAL


def helped(setting, leaving, finding):
    """`total` is right only if it finds what `double` left behind."""
    return (
        f"{setting}\ndef double(x):\n    {leaving}\n    return 2 * x\n"
        f"def total(values):\n    return sum(values) + (0 if {finding} else 1)\n",
        SECOND_LOST,
        "A value is wrong.",
    )


# Each student's work, their marks, and words that their sheet must hold.
CLASS = {
    "syntax_error": ("def other(:\n    pass\n" + RIGHT, FULL, "work.py, line 1: def other(:"),
    "unclosed_bracket": (doubling("def double(x):\n    return (2 * x"), FIRST_LOST, "never closed"),
    "unclosed_docstring": (
        doubling('def double(x):\n    """Twice'),
        FIRST_LOST,
        "not valid Python",
    ),
    "compile_error": (doubling("def double(x):\n    break"), FIRST_LOST, "outside loop"),
    "lost_hash": (
        doubling("def double(x):\n    y = 2 * x\nfor each one we give it back\n    return y"),
        FULL,
        "line 3: for each one",
    ),
    "exception": (DOUBLE + "1 / 0\n" + TOTAL, FULL, "line 3: 1 / 0 — ZeroDivisionError"),
    "typed_input": (
        "n = input()\n" + RIGHT,
        FULL,
        "line 1: n = input() — it waits for typed input",
    ),
    "plot": ("import matplotlib.pyplot as plt\nplt.figure()\nplt.show()\n" + RIGHT, FULL, ""),
    "exits": ("import sys\nsys.exit(1)\nquit()\n" + RIGHT, FULL, "line 2: sys.exit(1)"),
    "hard_exit": ("import os\nos._exit(0)\n" + RIGHT, FULL, "line 2: os._exit(0) — it ended"),
    "endless_demo": (DOUBLE + "while True:\n    print()\n" + TOTAL, FULL, "line 3: while True:"),
    "hungry_demo": ("x = bytes(10**10)\n" + RIGHT, FULL, "it ran out of memory"),
    "guarded_demo": (RIGHT + "if __name__ == '__main__':\n    while True: pass\n", FULL, ""),
    "guarded_import": (
        doubling("""
            def double(x):
                return math.prod([x, mul(1, 2)])
            if __name__ == "__main__":
                import math
                from operator import mul
            """),
        FULL,
        "",
    ),
    "unused_import": (
        doubling("import made_up_package, math\ndef double(x):\n    return math.prod([x, 2])"),
        FULL,
        "made_up_package",
    ),
    "warns": (
        doubling("import warnings\ndef double(x):\n    warnings.warn('old')\n    return 2 * x"),
        FULL,
        "",
    ),
    "closes_output": ("import sys\nsys.stdout.close()\nprint(1)\n" + RIGHT, FULL, ""),
    "shadows": (RIGHT + "sum = total([1])\ndouble = double(2)\n", FULL, "without the other code"),
    "own_names": (
        doubling("""
            t = f = results = args = 2
            def double(x):
                assert {n for n in globals() if n[0] != "_"} == {*"t f results args double total".split()}
                return x * t * f * results // args // 2
            """),
        FULL,
        "",
    ),
    "numpy_scalars": (
        doubling("import numpy as np\ndef double(x):\n    return np.float32(2 * x)"),
        FULL,
        "",
    ),
    "utf16": ({"work.py": RIGHT.encode("utf-16")}, FULL, ""),
    "cp1252_value": (
        {"work.py": doubling("def double(x):\n    return x * (ord('€') - 8362)").encode("cp1252")},
        FULL,
        "",
    ),
    # Helpers and pools.
    "helper": (
        {"work.py": "from tools import *", "tools.py": "input()\ndef bad(:\n" + RIGHT},
        FULL,
        "tools.py, line 1",
    ),
    "renamed_helper": (
        {"work-1.py": "from tools import double, total", "tools-1.py": RIGHT},
        FULL,
        "work-1.py was taken for work.py",
    ),
    "helper_package": ({"work.py": "from own.tools import *", "own/tools.py": RIGHT}, FULL, ""),
    **{
        name: (
            doubling(f"""
                from {module} import {name}
                def one(x):
                    return x
                def double(x):
                    with {name}() as pool:
                        return sum(pool.map(one, [x, x]))
                """),
            FULL,
            "",
        )
        for module, name in [
            ("multiprocessing", "Pool"),
            ("multiprocessing.pool", "ThreadPool"),
            ("concurrent.futures", "ProcessPoolExecutor"),
        ]
    },
    "top_level_pool": (
        doubling("""
            from multiprocessing import Pool
            def one(x):
                return x
            with Pool(2) as pool:
                TWO = sum(pool.map(one, [1, 1]))
            def double(x):
                return TWO * x
            """),
        FULL,
        "",
    ),
    "n_jobs": (
        doubling("""
            from sklearn.dummy import DummyClassifier
            from sklearn.model_selection import GridSearchCV
            def double(x):
                search = GridSearchCV(DummyClassifier(), {"random_state": [1]}, cv=2, n_jobs=-1)
                return x * search.fit([[0], [1], [2], [3]], [0, 0, 1, 1]).n_splits_
            """),
        FULL,
        "",
    ),
    # Names of files.
    **{
        f"named_{n}": ({name: RIGHT}, FULL, f"{name} was taken for work.py")
        for n, name in enumerate(
            [
                "Work.py",
                "work (1).py",
                "work-1.py",
                "work.py.txt",
                "work",
                "work_CL.py",
                "work.py (2).py",
                "deep/er/work.py",
                "Lab [2]+x/my lab (1).py",
            ]
        )
    },
    "notebook": (
        {"work.ipynb": json.dumps({"cells": [{"cell_type": "code", "source": RIGHT}]})},
        FULL,
        "work.ipynb was taken for work.py",
    ),
    "starter_beside": (
        {"work.py": "def double(x):\n    pass\n", "work (1).py": RIGHT},
        FULL,
        "work (1).py was marked, and not work.py",
    ),
    # What goes to a person.
    "two_files": (
        {"work (1).py": RIGHT, "work (2).py": DOUBLE},
        ("", ""),
        "Several files could be work.py",
    ),
    "not_python": ({"work.py": b"%PDF-1.7"}, ("", ""), "not plain Python"),
    "near_miss": (RIGHT.replace("double", "doubel"), FIRST_WAITS, "Is it doubel?"),
    "near_lambda": (doubling("Double = lambda x: 2 * x"), FIRST_WAITS, "Is it Double?"),
    "nested": (
        doubling("def main():\n    def double(x):\n        return 2 * x"),
        FIRST_WAITS,
        "not where it can be imported",
    ),
    "deleted": (RIGHT + "del double\n", FULL, "without the other code"),
    "needs_package": (
        doubling("import made_up_package as m\ndef double(x):\n    return m.twice(x)"),
        FIRST_WAITS,
        "not installed here (made_up_package)",
    ),
    "needs_manager": (
        doubling("from multiprocessing import Manager\ndef double(x):\n    Manager()"),
        FIRST_WAITS,
        "the sandbox cannot run",
    ),
    "needs_skipped": (
        doubling("two = int(input())\ndef double(x):\n    return two * x"),
        FIRST_WAITS,
        "It waits for typed input",
    ),
    "default_skipped": (
        doubling("two = int(input())\ndef double(x, by=two):\n    return by * x"),
        FIRST_WAITS,
        "It waits for typed input",
    ),
    "table_skipped": (
        doubling("BY = []\nBY.append(int(input()))\ndef double(x):\n    return sum(BY) * x"),
        FIRST_WAITS,
        "It waits for typed input",
    ),
    "needs_failed": (
        doubling("two = int('two')\ndef double(x):\n    return two * x"),
        FIRST_WAITS,
        "depends on a statement that was skipped",
    ),
    # What earns nothing.
    "wrong_beside_skipped": (
        doubling("seen = []\nseen.append(input())\ndef double(x):\n    return 3 * x"),
        FIRST_LOST,
        "A value is wrong",
    ),
    "absent": (TOTAL, FIRST_LOST, "work.py does not define double"),
    "constant": (doubling("def double(x):\n    return 4"), FIRST_LOST, "wrong"),
    "prints_only": (
        doubling("def double(x):\n    print(2 * x)"),
        FIRST_LOST,
        "printed but not returned",
    ),
    "nameless_error": (
        doubling("def double(x):\n    raise type('', (Exception,), {})(x)"),
        FIRST_LOST,
        "It raised Exception",
    ),
    "odd_value": (
        doubling(
            "from fractions import Fraction\ndef double(x):\n    return Fraction(10**5000, x)"
        ),
        FIRST_LOST,
        "A value is wrong",
    ),
    # One function and another.
    "spoils": (
        doubling("def double(x):\n    import builtins\n    builtins.sum = len\n    return 2 * x"),
        FULL,
        "",
    ),
    "spoils_by_filling_memory": (
        doubling("kept = []\ndef double(x):\n    for _ in range(9): kept.append(bytes(2**28))"),
        FIRST_LOST,
        "ran out of memory",
    ),
    "helps_by_global": helped("ready = 0", "globals()['ready'] = 1", "ready"),
    "helps_by_nesting": helped("seen = {'a': []}", "seen['a'].append(x)", "seen['a']"),
    "helps_by_counter": helped(
        "import collections as c\nseen = c.Counter()", "seen[x] += 1", "seen"
    ),
    "helps_by_attribute": helped("", "double.ready = 1", "hasattr(double, 'ready')"),
    "helps_by_class": helped("class Box: ready = 0", "Box.ready = 1", "Box.ready"),
    "helps_by_object": helped("class Box: pass\nbox = Box()", "box.ready = 1", "vars(box)"),
    "helps_by_array": helped("import numpy as np\nseen = np.zeros(1)", "seen[0] = 1", "seen[0]"),
    "helps_by_file": helped("import os", "open('left', 'w')", "os.path.exists('left')"),
    "helps_by_table": helped(
        "import pandas as pd\nseen = pd.DataFrame({'a': [0]})", "seen['a'] = 1", "seen.a[0]"
    ),
    "helps_by_iterator": helped("steps = iter(range(99))", "next(steps)", "next(steps) > 1"),
    "helps_by_library": helped("import math", "math.ready = 1", "hasattr(math, 'ready')"),
    "helps_by_setting": helped(
        "import numpy as np", "old = np.seterr(over='raise')", "np.geterr()['over'] == 'raise'"
    ),
    "helps_by_context": helped(
        "import decimal",
        "own = decimal.getcontext(); own.prec = 9",
        "decimal.getcontext().prec == 9",
    ),
    "helps_by_alias": helped("import os", "own = os.environ; own['A'] = 'a'", "'A' in os.environ"),
    "helps_by_old_file": helped(
        "open('log', 'w')", "open('log', 'a').write('x')", "open('log').read()"
    ),
    "helps_by_open_file": helped("own = open(__file__, 'rb', 0)", "own.read(1)", "own.tell()"),
    "helps_beside_a_thread": helped(
        "import threading, time\nthreading.Thread(target=time.sleep, args=[9]).start()\nseen = []",
        "seen.append(x)",
        "seen",
    ),
    "cached_set_up": (
        doubling("""
            from functools import cache
            TABLE = {}
            @cache
            def set_up():
                TABLE["by"] = 2
            def double(x):
                set_up()
                return TABLE["by"] * x
            """),
        FULL,
        "",
    ),
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("loading"))
    course.hand_in(**{name: work for name, (work, _, _) in CLASS.items()}, empty={})
    course.results = course.grade()
    return course


@pytest.mark.parametrize("student", CLASS)
def test_marks_and_what_the_sheet_says(graded, student):
    _, marks, words = CLASS[student]
    row, result = graded.marks()[student], graded.results[student]
    assert (row["Q1"], row["Q2"]) == marks, result
    assert row["status"] == ("provisional" if "" in marks else "final")
    if words:
        assert words in graded.sheet(student)
    else:
        assert not any(part.notes for part in result.parts.values())


def test_an_empty_folder_is_missing_and_not_zero(graded):
    row = graded.marks()["empty"]
    assert (row["status"], row["total"]) == ("missing", "")


SECRET, SECRET_NUMBER = "SECRET_42", "987123654"
HIDING = f"""
from grader import *

assignment = Assignment(
    "Hiding",
    Part("Q1", "Shouting", Function("work.py", "shout",
        fixed("Shouts", call("a"), call("b"), marks=1, public=True),
        fixed("Shouts anything", call("{SECRET}"), marks=1))),
    Part("Q2", "Whispering", Function("work.py", "whisper",
        fixed("Whispers", call("A"), call("B"), marks=1, public=True),
        fixed("Whispers anything", call("{SECRET}"), marks=1))),
)
"""
WHISPER = "\ndef whisper(text):\n    return text.lower()\n"
FORGING = """
from grader.sandbox.protocol import Event, Progress, Skipped
def shout(text):
    import sys
    send = sys._getframe(1).f_back.f_locals["self"].channel.send
    if len(text) > 1:
        number = int(open("data.txt").read().split()[1])
        send(Skipped("work.py", number))
        send(Skipped(text, 1))
        send(Event("redirected", text))
        send(Progress("work.py", number))
        import os; os._exit(0)
    return text
"""
LEAKS = {
    "raises": "def shout(text):\n    raise ValueError(text)" + WHISPER,
    "prints": "def shout(text):\n    print(text)\n    return text" + WHISPER,
    "returns_key": "def shout(text):\n    return {text: text}" + WHISPER,
    "names_error": "def shout(text):\n    raise type(text, (Exception,), {})()" + WHISPER,
    "names_object": "def shout(text):\n    return type(text, (), {})()" + WHISPER,
    "names_package": "def shout(text):\n    __import__(text)" + WHISPER,
    "names_frame": "def shout(text):\n    exec(compile('1 / 0', __file__ + text, 'exec'))"
    + WHISPER,
    "leaves_file": """
        import os
        def shout(text):
            open(text, "w")
        def whisper(text):
            raise ValueError(os.listdir())
        """,
    "leaves_global": """
        import os
        def shout(text):
            os.environ["KEPT"] = text
        def whisper(text):
            print(os.environ.get("KEPT"))
        """,
    "raises_on_data": "raise ValueError(open('data.txt').read())\ndef shout(text):\n    return text"
    + WHISPER,
    "raises_on_hidden_data": "assert (d := open('data.txt').read()) == 'open', d\ndef shout(t):\n    return t"
    + WHISPER,
    "forges_notes": FORGING + WHISPER,
}


@pytest.fixture(scope="module")
def hiding(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("hiding"))
    course.write(
        {
            "rubrics/a.py": HIDING,
            "reference/a/work.py": "def shout(text):\n    return text.upper() + '!'" + WHISPER,
            "data/a/public/data.txt": "open",
            "data/a/hidden/data.txt": f"{SECRET} {SECRET_NUMBER}",
        }
    )
    course.hand_in(**LEAKS)
    course.grade()
    return course


@pytest.mark.parametrize("student", LEAKS)
def test_a_hidden_case_is_shown_to_staff_and_not_to_the_student(hiding, student):
    assert hiding.marks()[student]["Q1"] in {"0", ""}
    sheet = hiding.sheet(student).upper()
    assert SECRET not in sheet
    assert SECRET_NUMBER not in sheet
    assert f"{SECRET}!" in hiding.sheet(student, "staff")


def test_a_public_case_is_shown_in_full(hiding):
    assert "ValueError: a" in hiding.sheet("raises")
    assert "work.py, line 2: raise ValueError(text)" in hiding.sheet("raises")
