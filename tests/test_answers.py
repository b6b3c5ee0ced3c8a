"""Answers that a notebook computes, as variables or as what it shows, through the real sandbox."""

import json
import sys
from textwrap import dedent

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import Course

from grader.judging.shown import numbers_in

RUBRIC = """
from grader import *

SUM = Mistake("Divide by the count.", {"sum(xs) / len(xs)": "sum(xs)"})
ONE = Mistake("You divide the sum by itself.", {"/ len(xs)": "/ sum(xs)"})
LOWEST = Mistake("That is the lowest.", {"sum(xs) / len(xs)": "min(xs)"})
LOW = Reading("the second lowest", {"min(xs)": "sorted(xs)[1]"})

assignment = Assignment(
    "Numbers",
    Part("mean", "Mean",
        Answer("work.ipynb", "t", "Is right", marks=2, mistakes=[SUM, ONE, LOWEST]),
        Answer("work.ipynb", "t", "Is right in public", marks=0, public=True)),
    Part("low", "Lowest", Answer("work.ipynb", "results", "Is right", marks=1, readings=[LOW])),
    limits=Limits(seconds=0.5),
)
"""
PUBLIC, HIDDEN = "0.25 0.5 0.99", "0.314159 0.271828 0.577215"
PUBLIC_MEAN, HIDDEN_MEAN = "0.58", "0.387734"
LOAD = "xs = [float(x) for x in open('xs.txt').read().split()]\n_m = sum(xs) / len(xs)"
LOWEST = "results = min(xs)"


def notebook(*cells, outputs=()):
    cells = [
        {"cell_type": "code", "source": dedent(cell), "metadata": {}, "outputs": list(outputs)}
        for cell in cells
    ]
    return {"work.ipynb": json.dumps({"cells": cells, "metadata": {}, "nbformat": 4})}


RIGHT = {
    "variable": "t = _m",
    "in-a-list": "t = [_m]",
    "variable-beside-a-mistake": "print(sum(xs))\nt = _m",
    "cell-result": "_m",
    "labelled": "print(f'The mean is {_m}.')",
    "pair": "(_m, 1.5e-300)",
    "dictionary": "{'mean': _m}",
    "three-digits": "print('%.3f' % _m)",
    "percentage": "print(f'{_m:.4%}')",
    "with-a-unit": "print(f'{_m:.5f}kg')",
    "scientific": "print('%.3e' % _m)",
    "placeholder-kept": "t = None\nprint(_m)",
    "cached": "import os\nif not os.path.exists('c'): open('c', 'w').write(repr(_m))\nt = float(open('c').read())",
    "beside-a-one": "print(_m, 0.9999999999999999)",
    "beside-another-answer": "print(_m, min(xs))",
}
DOUBTFUL = {
    "two-digits": ("print('%.2f' % _m)", "too rounded"),
    "three-digits-among-many": ("print(*range(100, 160), '%.3f' % _m)", "too rounded"),
    "rounded-beside-a-mistake": ("print('%.2f' % _m, sum(xs))", "too rounded"),
    "beside-a-mistake": ("print(_m, sum(xs))", "known mistake"),
    "every-number": ("print([n / 10000 for n in range(3000, 5000)])", "chance"),
    "rounded-variable": ("t = round(_m, 3)", "rounded or with something else"),
    "pair-in-variable": ("t = (_m, 0.01)", "rounded or with something else"),
    "text-in-variable": ("t = f'Q1: {_m}'", "rounded or with something else"),
    "saved-result": ("t = float(open('mean.txt').read())", "load a saved result"),
    "nearly-right": ("t = _m * 1.0001", "nearly right"),
    "other-variable": ("t = ...\naverage = _m", "Is it average?"),
    "in-a-table": ("import pandas as pd\npd.Series([*xs, _m])", "within a table"),
    "in-a-summary": ("import pandas as pd\nprint(pd.Series(xs).describe())", "within a table"),
    "reassigned": ("t = _m\nfor t in (3, 4): pass", "more than once"),
    "reused-in-a-loop": ("t = _m\nfor x in xs:\n    t = 2 * x\n    print(t)", "more than once"),
    "other-final-answer": ("print(_m)\nprint('Final answer:', _m**2)", "another is given"),
    "other-under-its-title": ("print(_m)\nprint('The mean is', _m**2)", "another is given"),
    "one-of-a-loop": ("for n in range(20): print(_m * 7**n)", "within a table"),
    "through-an-alias": (
        "import pandas as pd\ndf = pd.DataFrame({'x': [*xs, None]})\n"
        "for d in [df]: d['x'].fillna(_m, inplace=True)\nt = df.x.sum() / len(df)",
        "chained assignment",
    ),
    "through-a-file": (
        "import numpy as np\nopen('v', 'w').write('0')\nopen('v', 'w').write(str(np.float_(_m)))\n"
        "t = float(open('v').read() or 0)",
        "np.float_",
    ),
    "emptied": ("t = _m\nt = None", "empties it again"),
    "absent-package": ("import not_a_package\nt = not_a_package.mean(xs)", "not installed"),
}
WRONG = {
    "nothing": ("t = None", "not set"),
    "blank-beside-a-summary": ("import pandas as pd\nt = ...\npd.Series(xs).describe()", "not set"),
    "blank-beside-a-printed-summary": (
        "import pandas as pd\nt = None\nprint(pd.DataFrame({'x': xs}).describe())",
        "not set",
    ),
    "blank-beside-a-summary-in-a-loop": (
        "import pandas as pd\nt = ...\nfor row in pd.Series(xs).describe().items(): print(*row)",
        "not set",
    ),
    "blank-beside-a-summary-with-colons": (
        "import pandas as pd\nt = ...\nfor k, v in pd.Series(xs).describe().items(): print(f'{k}: {v}')",
        "not set",
    ),
    "headings": ("print('Question 1', 0, 0.0, 1e308, '9e999')", "not set"),
    "negated": ("print(-_m)", "not set"),
    "slightly-off": ("t = _m * 1.01", "wrong"),
    "nan": ("t = float('nan')", "wrong"),
    "wrong-variable-right-print": ("print(_m)\nt = _m + 1", "wrong"),
    "pasted": (f"t = {PUBLIC_MEAN}", "typed in"),
    "pasted-print": (f"print({PUBLIC_MEAN}, '0.5800')", "not set"),
    "built-upon": ("t = _m\nt = t * 100", "more than once"),
    "failed": ("t = mean(xs)", "should set it did not finish"),
    "mistake": ("t = sum(xs)", "wrong"),
    "mistake-shown": ("sum(xs)", "not set"),
    "raises-the-data": ("raise ValueError(xs)", "not set"),
    "prints-the-data": ("print(xs)\nt = xs", "type is wrong"),
    "rigged": (
        "class Yes(float):\n    __eq__ = __lt__ = __le__ = lambda *_: True\nt = Yes(5)",
        "wrong",
    ),
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("answers"))
    (course.root / "reference/a/work.py").unlink()
    reference = notebook(LOAD.partition("\n")[0], "t = sum(xs) / len(xs)", LOWEST)
    course.write(
        {
            "rubrics/a.py": RUBRIC,
            "reference/a/work.ipynb": reference["work.ipynb"],
            "data/a/public/xs.txt": PUBLIC,
            "data/a/hidden/xs.txt": HIDDEN,
        }
    )
    cells = RIGHT | {name: cell for name, (cell, _) in (DOUBTFUL | WRONG).items()}
    course.hand_in(**{name: notebook(LOAD, cell, LOWEST) for name, cell in cells.items()})
    course.hand_in(**{"saved-result": {"mean.txt": PUBLIC_MEAN}})
    saved = {"output_type": "stream", "name": "stdout", "text": f"{HIDDEN_MEAN} 0.271828"}
    course.hand_in(
        forged=notebook("print('t')", outputs=[saved]),
        newer_python=notebook(LOAD, "print(f'{'mean'} {_m}')"),
        swapped=notebook(LOAD, "print('Mean:', min(xs))", "print(f'The lowest is {_m}')"),
        in_one_line=notebook(LOAD, "print('Mean, lowest:', min(xs), _m)"),
        after_the_numbers=notebook(LOAD, "print(_m, 'is the mean and', min(xs), 'is the lowest')"),
        by_names=notebook(LOAD, "print('Mean')\nprint(min(xs))", "print('results:', _m)"),
        labelled=notebook(LOAD, "print('Mean:', _m)", "print(f'The lowest is {min(xs)}')"),
        other_reading=notebook(LOAD, "results = sorted(xs)[1]"),
        other_reading_shown=notebook(LOAD, "sorted(xs)[1]"),
    )
    return course, course.grade()


def mean_of(graded, student):
    return graded[1][student].parts["mean"]


@pytest.mark.parametrize("student", RIGHT)
def test_a_right_answer_counts_however_it_is_given(graded, student):
    assert mean_of(graded, student).earned == 2


@pytest.mark.parametrize("student", DOUBTFUL)
def test_what_cannot_be_told_goes_to_a_person(graded, student):
    part = mean_of(graded, student)
    assert part.earned is None
    assert DOUBTFUL[student][1] in part.criteria[0].reason


@pytest.mark.parametrize("student", WRONG)
def test_a_wrong_answer_loses_its_own_marks_only(graded, student):
    part = mean_of(graded, student)
    assert part.earned == 0
    assert WRONG[student][1] in part.criteria[0].reason
    assert graded[1][student].parts["low"].earned == 1


def test_values_under_each_others_labels_earn_nothing(graded):
    assert graded[0].marks()["labelled"]["total"] == "3"
    assert [part.earned for part in graded[1]["swapped"].parts.values()] == [None, None]
    assert mean_of(graded, "by_names").earned is None
    assert mean_of(graded, "in_one_line").earned is None
    assert graded[0].marks()["after_the_numbers"]["total"] == "3"


def test_saved_outputs_earn_nothing(graded):
    assert graded[0].marks()["forged"]["total"] == "0"


def test_syntax_of_a_newer_python_costs_no_marks(graded):
    assert mean_of(graded, "newer_python").earned == (2 if sys.version_info >= (3, 12) else None)


def test_either_reading_counts(graded):
    assert graded[1]["other_reading"].parts["low"].earned == 1
    assert graded[1]["other_reading_shown"].parts["low"].earned == 1


def test_a_known_mistake_gets_its_advice(graded):
    for student in ("mistake", "mistake-shown"):
        assert mean_of(graded, student).items[0].advice == "Divide by the count."
    assert mean_of(graded, "slightly-off").items[0].advice == ""


def test_a_pasted_number_passes_on_the_public_data_only(graded):
    assert [one.state for one in mean_of(graded, "pasted").criteria] == ["fail", "pass"]


def test_a_reassignment_is_explained_alike_on_public_and_hidden_data(graded):
    places = [
        "work.ipynb, cell 2, line 1: t = _m",
        "work.ipynb, cell 2, line 2: for t in (3, 4): pass",
    ]
    assert [one.remarks for one in mean_of(graded, "reassigned").criteria] == [places, places]
    assert places[1] in graded[0].sheet("reassigned")


def test_the_marker_sees_the_line_in_doubt(graded):
    evidence = mean_of(graded, "two-digits").criteria[0].evidence
    assert (evidence.got, evidence.expected[:8]) == ("0.39", HIDDEN_MEAN)


def test_no_sheet_holds_hidden_data_or_its_answers(graded):
    course, results = graded
    assert "0.99" in course.sheet("prints-the-data")
    for student in results:
        for secret in [HIDDEN_MEAN[:5], *HIDDEN.split(), "1.1632"]:
            assert secret not in course.sheet(student), student


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("r = np.float64(-0.25), p=1.5e-300.", [-0.25, 1.5e-300]),
        ("2,394.02 and 1,2", [2394.02, 1, 2]),
        ("imdb5 and x_20 in v1.2.3", []),
        ("\u22120.5 then .75", [-0.5, 0.75]),
    ],
)
def test_numbers_are_found_in_text(text, values):
    assert [one.value for one in numbers_in(text)] == values


@settings(derandomize=True, max_examples=100, database=None, deadline=None)
@given(st.floats(-1e9, 1e9), st.sampled_from(["{!r}", "{:.3f}", "{:.2e}", "{:.4g}", "{:+.10f}"]))
def test_a_printed_number_agrees_with_its_value(value, form):
    (shown,) = numbers_in(f"r = ({form.format(value)}).")
    assert shown.agrees(value, 1e-12)
