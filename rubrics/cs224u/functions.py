"""`dice` and `ttest`, called on inputs of ours."""

import numpy as np
import pandas as pd

from grader import Difference, Function, Limits, Mistake, call, close, equal, fixed, generated

from . import cases

FILE = "hw1.ipynb"
# Wide enough for float32, or a tiny guard against division by zero; too narrow for six decimals.
VALUES = close(rel=1e-5, abs=1e-7, any_container=True, flat=True)
LIMITS = Limits(seconds=3)


def same_cells(got, expected):
    """The brief asks for the shape and the order, and not for the labels."""
    return VALUES(got.to_numpy() if isinstance(got, pd.DataFrame) else got, np.asarray(expected))


def arguments_after_dice(hw1, u, v):
    hw1.dice(u, v)
    return u, v


def argument_after_ttest(hw1, df):
    hw1.ttest(df)
    return df


def unchanged(got, expected):
    difference = equal()(got, expected)
    return difference and Difference("It changed what it was given.", difference.detail)


def anything(got, expected):
    return True


def pair(u, v):
    return call(np.array(u, dtype=float), np.array(v, dtype=float))


PAIR = pair([3, 0, 5, 1], [1, 2, 9, 0])
DICE_TOTAL = "(np.sum(u) + np.sum(v))"

DICE = [
    Function(
        FILE,
        "dice",
        fixed("Is right on small examples", PAIR, pair([4, 1], [2, 6]), marks=0.2, public=True),
        generated("Is right on any two vectors", cases.vectors(), marks=0.4, count=40),
        fixed(
            "Handles equal, disjoint, empty and very short vectors",
            pair([0.1, 7.3, 2.2], [0.1, 7.3, 2.2]),
            pair([0, 4.5, 0], [1.5, 0, 8]),
            pair([0, 0, 0], [2, 0.5, 1]),
            pair([6, 1], [0, 0]),
            pair([0.3], [0.1]),
            marks=0.1,
            minor=True,
        ),
        generated("Takes two rows of a DataFrame", cases.rows(), marks=0.2, count=8, minor=True),
        compare=VALUES,
        passed_to="test_dice_implementation",
        limits=LIMITS,
        mistakes=[
            Mistake(
                "You return the Dice similarity. The distance is 1 minus that.",
                {"return 1 - 2 *": "return 2 *"},
            ),
            Mistake(
                "The sum of the minima must be doubled, or equal vectors are not at distance 0.",
                {"1 - 2 * vsm.matching": "1 - vsm.matching"},
            ),
            Mistake(
                "You return the Jaccard distance. Dice divides by the sum of both vectors.",
                {f"1 - 2 * vsm.matching(u, v) / {DICE_TOTAL}": "vsm.jaccard(u, v)"},
            ),
            Mistake(
                "On a DataFrame's row, u[0] looks for the label 0. Use whole vectors, or .iloc.",
                {"vsm.matching(u, v)": "sum(min(u[i], v[i]) for i in range(len(u)))"},
            ),
        ],
    ),
    Function(
        FILE,
        "dice",
        # The answers need every main criterion of `dice`, so the one with marks is minor.
        fixed("Runs without an error", PAIR, marks=0, compare=anything),
        fixed("Leaves its arguments unchanged", PAIR, marks=0.1, minor=True, needs="dice"),
        probe=arguments_after_dice,
        compare=unchanged,
        passed_to="test_dice_implementation",
        limits=LIMITS,
    ),
]

WORDS = ["good", "bad", "film"]
SQUARE = pd.DataFrame([[8, 1, 5], [0, 6, 2.5], [3, 9, 4]], index=WORDS, columns=WORDS, dtype=float)
SUMS_SWAPPED = Mistake(
    "You swap the row and column sums, which goes unseen only on a symmetric matrix. "
    "Cell (i, j) needs the sum of row i and the sum of column j.",
    {"sum(axis=1), observed.sum(axis=0)": "sum(axis=0), observed.sum(axis=1)"},
)
NOT_DIVIDED = Mistake(
    "You work on the counts. Divide them by their grand total first.",
    {"return (observed - expected)": "return df.to_numpy().sum() ** 0.5 * (observed - expected)"},
)
NO_ROOT = Mistake(
    "You divide by the expected value. Divide by its square root.",
    {"np.sqrt(expected)": "expected"},
)

TTEST = [
    Function(
        FILE,
        "ttest",
        fixed(
            "Is right on small examples",
            call(SQUARE),
            call(SQUARE.iloc[:2]),
            marks=0.2,
            public=True,
        ),
        generated(
            "Is right on square matrices that are not symmetric",
            cases.square(),
            marks=0.3,
            count=16,
        ),
        generated("Is right on matrices that are not square", cases.oblong(), marks=0.3, count=16),
        generated("Is exact for rare words too", cases.with_rare_words(), marks=0.1, count=4),
        compare=same_cells,
        passed_to="test_ttest_implementation",
        limits=LIMITS,
        mistakes=[SUMS_SWAPPED, NOT_DIVIDED, NO_ROOT],
    ),
    Function(
        FILE,
        "ttest",
        fixed("Leaves its argument unchanged", call(SQUARE), marks=0.1, needs="ttest"),
        probe=argument_after_ttest,
        compare=unchanged,
        passed_to="test_ttest_implementation",
        limits=LIMITS,
    ),
]
