"""Where a comparison draws the line between right, wrong and a person's call."""

import datetime as dt
import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader import Undecided, call, close, equal, unordered
from grader.compare.base import apply

A = np.array
SAMPLE = np.random.default_rng(0).normal(size=50)
SCORES = (SAMPLE - SAMPLE.mean()) / SAMPLE.std()
SINGLE = SAMPLE.astype("float32")
YEARS = pd.DataFrame({"n": [5, 7]}, index=[2019, 2020])
ROWS = pd.DataFrame({"n": range(9)})
NOON = dt.datetime(2024, 1, 1, 12, tzinfo=dt.UTC)
DAYS = pd.Series([1, 2], pd.date_range("2024-01-01", periods=2, tz="UTC"))
BIG = math.factorial(23)
CASES = {
    "right": [
        (close(), (SINGLE - SINGLE.mean()) / SINGLE.std(), SCORES),
        (close(), float(SINGLE.std()), SAMPLE.std()),
        (
            close(),
            pd.Series(range(11), np.linspace(0, 1, 11)),
            pd.Series(range(11), np.arange(11) / 10),
        ),
        (equal(), {0.1 + 0.2: 1}, {0.3: 1}),
        (close(), 0.0, -(2**-35)),
        (close(), 0.0, -abs(1e5 + 0.1 + 0.2 - (1e5 + 0.3)) / 7),
        (close(), A([3e5, 0.0]), A([3e5, -2.9e-11])),
        (close(), A([0.0, 0.0]), A([2**-53 / 50, -(2**-52) / 50])),
        (close(), np.eye(5), np.linalg.inv(M := SAMPLE[:25].reshape(5, 5)) @ M),
        (close(), float(BIG), BIG),
        (equal(), 4.0, 4),
        (close(), -(2**-36), -(2**-35)),
        (
            close(),
            dict.fromkeys(np.arange(-1, 1.01, 0.1).tolist(), 1),
            {k / 10: 1 for k in range(-10, 11)},
        ),
        (unordered(), YEARS[::-1], YEARS),
        (unordered(), ROWS[3:5].reset_index(drop=True), ROWS[3:5]),
    ],
    "wrong": [
        (equal(), float(BIG), BIG),
        (equal(), A([2.0**53]), A([2**53 + 1])),
        (unordered(), YEARS.set_axis([2020, 2019]), YEARS),
        (close(), 6e-10, 3e-10),
        (close(), 0.52, 0.5),
        (close(), 2.5e-56, 5.1e-56),
        (close(), A([5.0] + [1e-8] * 3000), np.zeros(3001)),
        (close(), 3, 3.04),
        (close(), A([1.0001, 3.0]), A([1.0, 2.0])),
        (close(rel=1e-6), 0.33, 1 / 3),
        (close(abs=1e-9), 1.0001, 1.0),
        (close(rel=1e-9), SINGLE, SAMPLE),
    ],
    "person": [
        (close(), A([2e6, -1e-7]), A([2e6, 8e-7])),
        (close(), A([12.3, 0.0]), A([12.3, 4.1e-19])),
        (close(), [8.1, 0.0], [8.1, 1.2e-15]),
        (close(), 0.0, -2.9e-11),
        (close(), 0.0, 0.5**35),
        (close(), A([2e6, -1], "float32"), A([2e6, 0.5])),
        (close(), DAYS.tz_convert("Europe/Paris"), DAYS),
        (close(), math.log(0.02 + 1e-8), math.log(0.02)),
        (close(), -math.log(1 + 1e-8), 0.0),
        (close(), 0.33, 1 / 3),
        (close(), SCORES.round(2), SCORES),
        (close(), {"t": 5.23, "p": 0.0}, {"t": 5.2345, "p": 1.7e-5}),
        (close(), NOON.astimezone(dt.timezone(dt.timedelta(hours=1))), NOON),
        (unordered(), YEARS.set_axis([2018, 2019]), YEARS),
    ],
}


def verdict(comparison, got, expected):
    found = apply(comparison, got, expected, call())
    return "right" if found is None else "person" if isinstance(found, Undecided) else "wrong"


@pytest.mark.parametrize(("meant", "case"), [(k, one) for k, own in CASES.items() for one in own])
def test_the_verdict(meant, case):
    assert verdict(*case) == meant


NUMBERS = st.floats(1e-3, 1e6) | st.floats(-1e6, -1e-3)


@settings(derandomize=True, max_examples=200, database=None, deadline=None)
@given(NUMBERS, st.integers(2, 8))
def test_rounding_is_never_a_sure_failure(number, places):
    assert verdict(close(), round(number, places), number) != "wrong"
    assert verdict(close(), A([1.0, round(number, places)]), A([1.0, number])) != "wrong"


@settings(derandomize=True, max_examples=200, database=None, deadline=None)
@given(NUMBERS, st.floats(2e-5, 0.9))
def test_a_real_gap_is_never_right(number, gap):
    assert verdict(close(), number * (1 + gap), number) != "right"
    assert verdict(close(), A([1.0, number * (1 + gap)]), A([1.0, number])) != "right"
