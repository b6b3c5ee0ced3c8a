"""Forms of answer to cmt309's Q2 that are right, or wrong only once."""

from decimal import Decimal

import pytest
from support import ROOT

from grader.cases.plan import make_plan
from grader.intake.submission import Submission
from grader.judging.store import Store
from grader.pipeline.engine import Engine, mark
from grader.rubric.course import load_rubric

pytestmark = pytest.mark.xdist_group("q2")

PAIR = "return i, j, float(p_values[i, j])"
FIRST = {"[X, np.ones(len(X))]": "[np.ones(len(X)), X]"}
LISTED = "[fit_ridge(y, X, strength) for strength in a]"
SOLVE = "np.linalg.solve(design.T @ design + penalty, design.T @ y)"
BY_CDF = "lambda a, b: type('R', (), {'pvalue': 2 - 2 * stats.t.cdf(abs(stats.ttest_rel(a, b)[0]), len(a) - 1)})"
CASES = {
    "indices as arrays": ("Q2a", 9, {PAIR: "return np.array([i]), np.array([j]), p_values[i, j]"}),
    "a nested pair": ("Q2a", 9, {PAIR: "return (i, j), p_values[i, j]"}),
    "only tiny p-values lost": ("Q2a", 9.5, {"stats.ttest_rel": BY_CDF}),
    "intercept first": ("Q2b", 6.6, FIRST),
    "intercept first, stacked": ("Q2b", 6.1, FIRST | {LISTED: f"np.array({LISTED})"}),
    "a banned convenience": (
        "Q2b",
        9,
        {"np.column_stack([X, np.ones(len(X))])": "sm.add_constant(X, prepend=False)"},
    ),
    "an exception's name is no solver": (
        "Q2b",
        9,
        {
            "    penalty =": "    from scipy.linalg import LinAlgError\n    LinAlgError\n    penalty ="
        },
    ),
    "a solver": (
        "Q2b",
        0,
        {SOLVE: "sm.tools.tools.pinv_extended(design.T @ design + penalty)[0] @ design.T @ y"},
    ),
    "names as a set, which the chain cannot use": (
        "Q2c",
        12.75,
        {"[names[column] for column in kept]": "{names[column] for column in kept}"},
    ),
    "defaults left out": ("Q2c", None, {"float = 0.05": "float", "| None = None": "| None"}),
}


@pytest.fixture(scope="module")
def engine(sandbox):
    rubric = load_rubric(ROOT, "cmt309")
    with Store() as store:
        yield Engine(rubric, make_plan(rubric, pytest.fail), sandbox, store)


@pytest.mark.parametrize("name", CASES)
def test_the_mark_is_the_ruling_s(engine, name):
    part, marks, edits = CASES[name]
    text = (ROOT / "reference/cmt309/Q2.py").read_text(encoding="utf-8")
    for old, new in edits.items():
        assert old in text
        text = text.replace(old, new)
    result = mark(engine.examiner, Submission({"Q2.py": text.encode()}), [part])[part]
    assert result.earned == (None if marks is None else Decimal(str(marks)))
