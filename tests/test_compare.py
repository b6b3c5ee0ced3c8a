"""No comparison may crash on a plain value, pass a wrong one or fail a right one."""

import datetime
import itertools
import math
import random
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from scipy import sparse
from test_codec import PLAIN, RICH, SEEDED, fuzzed

from grader import after, call, close, each, either, equal, same_type, text, unordered
from grader.compare.base import Undecided, apply
from grader.errors import RubricError
from grader.values.codec import pack, unpack

NAN, INF = math.nan, math.inf
LOOSE = close(any_container=True, flat=True)
GENERAL = [close(), equal(), LOOSE, unordered(), same_type()]
TABLE = pd.DataFrame({"a": [1.0, 2.0], "b": [3.0, 4.0]}, ["x", "y"])
SQUARE = np.array([[1.0, 2.0], [3.0, 4.0]])


def said(comparison, got, expected):
    """Compare as the grader does, after both values have crossed the wall."""
    return apply(comparison, unpack(pack(got)), unpack(pack(expected)), call())


def vast(value):
    return sparse.csr_array(([value], ([5], [7])), shape=(5000, 5000))


@pytest.mark.parametrize(
    ("comparison", "got", "expected"),
    [
        (close(), 0.1 + 0.2, 0.3),
        (close(), 3, 3.0),
        (close(), Fraction(1, 3), 1 / 3),
        (close(), Decimal("0.1"), 0.1),
        (close(), np.isclose(1, 1), True),
        (close(), np.array(2.5), 2.5),
        (close(), NAN, NAN),
        (close(), pd.NA, NAN),
        (close(), 1e-17, 0.0),
        (close(), [5.0, 0.0], [5.0, 2**-52]),
        (close(), np.array([5.0, 0.0]), np.array([5.0, 2**-52])),
        (close(), np.array([5, 0.0], object), np.array([5.0, 2**-52])),
        (close(abs=0.5), 1.4, 1),
        (close(abs=1), np.array([2], "uint8"), np.array([3], "uint8")),
        (close(abs=0), 1.00000001e-300, 1e-300),
        (close(), {"b": 1, "a": 2}, {"a": 2, "b": 1}),
        (close(), {NAN: 3, 1.0: 2}, {1.0: 2, NAN: 3}),
        (close(), {0.1 + 0.2, 1}, frozenset({1, 0.3})),
        (close(), pd.Series(["a", "b", "a"]).unique(), np.array(["a", "b"])),
        (close(), pd.Series([1, None], dtype="Int64"), pd.Series([1.0, NAN], name="n")),
        (close(), pd.Series(["a", None], dtype="category"), pd.Series(["a", NAN], dtype=object)),
        (close(), np.array(["2024-01-01"], "M8[D]"), np.array(["2024-01-01"], "M8[ns]")),
        (close(), pd.Timestamp("2024-01-01"), datetime.datetime(2024, 1, 1)),
        (close(), TABLE.astype(int), TABLE),
        (close(), sparse.coo_matrix(SQUARE), sparse.csr_array(SQUARE)),
        (close(), vast(1 + 1e-9), vast(1.0)),
        (close(flat=True), np.ones((3, 1)), np.ones(3)),
        (close(flat=True), np.ones((1, 1)), 1.0),
        (LOOSE, [[1, 2], (3, 4)], SQUARE),
        (LOOSE, TABLE.T, SQUARE),
        (LOOSE, SQUARE, sparse.csr_array(SQUARE)),
        (LOOSE, [np.ones(1), np.ones(1)], np.ones(2)),
        (LOOSE, [1, "a"], np.array([1, "a"], object)),
        (LOOSE, range(2), [0, 1]),
        (LOOSE, pd.Series([1.0, 2.0]), TABLE["a"]),
        (unordered(), {2, 1}, [1, 2]),
        (unordered(), pd.Series([2, 1]), [1, 2]),
        (unordered(), TABLE.iloc[::-1, ::-1], TABLE),
        (unordered(), pd.DataFrame({"a": [2, 1]}), pd.DataFrame({"a": [1, 2]})),
        (unordered(close(abs=0.1)), [(1.0, "a"), (0.91, "a")], [(1.0, "a"), (1.09, "a")]),
        (each(text(any_case=True), close()), ["A", 1.0], ("a", 1)),
        (either(equal(), after(abs)), -1, 1),
        (text(any_spacing=True), " a\n b", "a b"),
        (same_type(), [1], []),
    ],
)
def test_right(comparison, got, expected):
    assert said(comparison, got, expected) is None


WRONG, SOME, REORDERED = (
    "A value is wrong.",
    "Some values are wrong.",
    "These are the right values in another order.",
)
SHAPE, TRANSPOSED, ITEMS = (
    "The shape is wrong.",
    "The result is transposed.",
    "Some items are wrong.",
)


def years(*labels):
    return pd.DataFrame({"n": [1, 2]}, pd.Index(labels, name="year"))


@pytest.mark.parametrize(
    ("comparison", "got", "expected", "sentence"),
    [
        (close(), 2.0, 1.0, WRONG),
        (close(rel=1e-7), 1.0001, 1.0, "A value is close, but not close enough."),
        (close(), 10**12 + 1, 10**12, WRONG),
        (close(), 10**400, 1.0, WRONG),
        (close(), NAN, 1.0, WRONG),
        (close(), 1.0, NAN, WRONG),
        (close(), -INF, INF, WRONG),
        (close(), 1e308, INF, WRONG),
        (close(), complex(-1.7e308, 1.7e308), 1.7e308, WRONG),
        (close(rel=0.5), 1e9, 1.0, WRONG),
        (close(abs=0), 0.0, 1e-30, WRONG),
        (equal(), 0.0, 5e-324, WRONG),
        (close(), "1", 1, "The type is wrong: a string where a number belongs."),
        (close(), "None", None, "The type is wrong: a string where None belongs."),
        (close(), pd.NA, None, "The type is wrong: a missing value where None belongs."),
        (close(), {1}, [1], "The type is wrong: a set where a list belongs."),
        (
            close(),
            object(),
            1,
            "The type is wrong: an object that is not plain data where a number belongs.",
        ),
        (
            close(),
            np.array([5], "m8[ns]"),
            np.array([5]),
            "The type is wrong: a date or time where a number belongs.",
        ),
        (
            LOOSE,
            ["1", 2],
            np.array(["1", "2"]),
            "The type is wrong: a number where a string belongs.",
        ),
        (close(), [1], [1, 2], "There are too few items."),
        (close(), [1, 2], [1], "There are too many items."),
        (close(), [2, 1], [1, 2], REORDERED),
        (close(), {}, {"a": 1}, "A key is missing."),
        (close(), {"a": 1}, {}, "There is a key too many."),
        (close(), "A", "a", "The text differs in its capital letters."),
        (close(), "a ", "a", "The text differs in its white space."),
        (text(any_case=True), "b", "a", "The text is wrong."),
        (close(), datetime.date(2024, 1, 2), datetime.date(2024, 2, 1), "A date or time is wrong."),
        (close(), np.ones((3, 1)), np.ones(3), SHAPE),
        (LOOSE, [[1, 2], [3]], SQUARE, SHAPE),
        (close(), SQUARE.T, SQUARE, TRANSPOSED),
        (close(), np.ones((2, 3)), np.ones((3, 2)), TRANSPOSED),
        (close(), SQUARE[::-1], SQUARE, REORDERED),
        (close(), SQUARE + 1, SQUARE, SOME),
        (close(rel=1e-7), SQUARE * 1.0001, SQUARE, "The values are close, but not close enough."),
        (close(), np.array([1.0, NAN]), np.array([1.0, 2.0]), SOME),
        (close(), np.array([2**62 + 1]), np.array([2**62]), SOME),
        (close(), sparse.csr_array(SQUARE.T), sparse.csr_array(SQUARE), TRANSPOSED),
        (close(), vast(2.0), vast(1.0), SOME),
        (close(), vast(NAN), vast(0.0), SOME),
        (close(), TABLE.T, TABLE, TRANSPOSED),
        (close(), pd.DataFrame(SQUARE.T), pd.DataFrame(SQUARE), TRANSPOSED),
        (close(), TABLE[::-1], TABLE, "The row labels are in another order."),
        (close(), TABLE.rename(columns=str.upper), TABLE, "The column labels are wrong."),
        (
            LOOSE,
            TABLE["a"].set_axis(["y", "x"]),
            TABLE["a"],
            "The row labels are in another order.",
        ),
        (close(), pd.Series([1, None], dtype="Int64"), pd.Series([1, 2]), SOME),
        (unordered(), [1, 1, 2], [1, 2, 2], ITEMS),
        (unordered(), [1], [1, 2], "Some items are missing."),
        (unordered(), [1, 2], [1], "There are too many items."),
        (unordered(), [], list(range(9)), "Some items are missing or wrong."),
        (unordered(), years(2001, 2000), years(2000, 2001), ITEMS),
        (
            unordered(),
            pd.DataFrame(columns=["a"]),
            pd.DataFrame(columns=["b"]),
            "The column labels are wrong.",
        ),
        (
            unordered(),
            pd.DataFrame([[9, 2]], columns=["c", "c"]),
            pd.DataFrame([[1, 2]], columns=["c", "c"]),
            ITEMS,
        ),
        (after(lambda pair: 1 / pair[0]), [0], [1], "The result is not in the form asked for."),
        (lambda got, expected: np.False_, 1, 1, "The result is wrong."),
    ],
)
def test_wrong_with_its_sentence(comparison, got, expected, sentence):
    found = said(comparison, got, expected)
    assert (found.summary, isinstance(found, Undecided)) == (sentence, False)


@pytest.mark.parametrize(
    ("comparison", "got", "expected"),
    [
        (close(), 0.0, 1e-17),
        (close(), np.zeros(2), np.array([1e-17, -1e-18])),
        (close(), np.array([1e15, 900.0]), np.array([1e15, 1.0])),
        (unordered(), [0.0, "a"], ["a", 1e-17]),
    ],
)
def test_what_may_be_rounding_goes_to_a_person(comparison, got, expected):
    assert isinstance(said(comparison, got, expected), Undecided)


def test_the_detail_says_where():
    found = said(close(), {"k": [0, np.array([1.0, 5.0])]}, {"k": [0, np.array([1.0, 2.0])]})
    assert found.detail == "at ['k'][1][1]: expected 2.0, got 5.0 (1 of 2 differ)"


def test_an_expected_value_must_be_plain():
    with pytest.raises(RubricError, match="give the function a probe"):
        said(close(), 1, object())


@SEEDED
@given(PLAIN, PLAIN)
def test_plain_values_agree_with_themselves_and_otherwise_as_python_says(a, b):
    assert all(said(comparison, a, a) is None for comparison in GENERAL)
    verdicts = [said(comparison, a, b) for comparison in GENERAL]
    if "nan" not in repr((a, b)):
        assert (verdicts[1] is None) == (a == b)


def test_rich_values_agree_with_themselves_and_with_no_other():
    values = {name: unpack(pack(value)) for name, value in RICH.items()}
    for name, value in values.items():
        assert not any(said(comparison, value, value) for comparison in GENERAL), name
    alike = [{"NA", "NaT"}, {"csr_array", "csc_array", "coo_array", "csr_matrix"}]
    for a, b in itertools.permutations(values, 2):
        if not any({a, b} <= group for group in alike):
            assert close()(values[a], values[b]), (a, b)
    for a, b in random.Random(0).sample(list(itertools.permutations(values, 2)), 800):
        for comparison in (LOOSE, unordered()):
            apply(comparison, values[a], values[b], call())


@pytest.mark.filterwarnings("ignore")
def test_a_fuzzed_reply_gets_a_verdict():
    verdicts = [
        apply(comparison, value, original, call())
        for value, original in fuzzed(1000, seed=2)
        for comparison in (close(), LOOSE, unordered())
    ]
    assert sum(map(bool, verdicts)) > 300


def test_unordered_agrees_with_trying_every_order():
    chance = random.Random(3)
    for _ in range(400):
        got, expected = ([chance.randrange(6) for _ in range(5)] for _ in "ab")
        is_right = any(
            all(abs(a - b) <= 1 for a, b in zip(order, expected, strict=True))
            for order in itertools.permutations(got)
        )
        assert (said(unordered(close(abs=1)), got, expected) is None) == is_right


def test_shuffled_rounded_items_take_about_one_comparison_each():
    expected = [(n / 7, "a") for n in range(1, 1000)]
    got = random.Random(4).sample([(x * (1 + 1e-12), a) for x, a in expected], len(expected))
    made = []

    def counting(a, b):
        made.append(1)
        return close()(a, b)

    assert said(unordered(counting), got, expected) is None
    assert len(made) < 3 * len(expected)
