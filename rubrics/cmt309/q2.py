"""Q2: t-tests, ridge regression and the choice of predictors."""

import numpy as np
from hypothesis import strategies as st

from grader import (
    Equivalent,
    Function,
    Mistake,
    Part,
    Reading,
    avoids,
    call,
    fixed,
    generated,
    uses,
)
from grader.strategies import numbers

from . import q2_cases as cases
from .q2_compare import (
    ridge_form,
    same_coefficients,
    same_selection,
    same_test,
    selection_form,
    triple_form,
)
from .q2_mistakes import FROM_ZERO, NO_INTERCEPT, PAIR_MISTAKES


def both_stages(Q2, y, X):
    kept, names = Q2.remove_variables(y.copy(), X)
    return Q2.add_interaction_terms(y, kept, variable_names=names)


def example(seed):
    """Public data, where y depends on x1, x3 and their product."""
    rng = np.random.default_rng(seed)
    X = rng.normal(1, 2, (14, 3)).round(1)
    y = 2 + 3 * X[:, 0] - 2 * X[:, 2] + 0.5 * X[:, 0] * X[:, 2] + rng.normal(size=14)
    return y.round(1).reshape(-1, 1), X


def from_real(load, *names):
    return st.sampled_from(names).map(load)


SCORES = np.array(
    [[5.1, 4.8, 6.0], [4.9, 5.2, 5.7], [6.2, 5.9, 7.1], [5.5, 5.6, 6.1], [5.8, 5.1, 6.9]]
)
GROUPS = (
    np.array([5.1, 4.9, 6.2, 5.5]),
    np.array([7.0, 6.4, 7.9]),
    np.array([6.1, 5.2, 6.6, 5.9, 7.2]),
)
SMALL = (
    np.array([[3.0], [5.0], [4.0], [9.0]]),
    np.array([[1.0, 2.0], [2.0, 0.5], [3.0, 4.0], [5.0, 1.0]]),
)

Q2A = Part(
    "Q2a",
    "Many t-tests",
    Function(
        "Q2.py",
        "mass_paired_ttest",
        fixed("Is right on a small example", call(SCORES), marks=1, public=True),
        generated("Finds the most significant pair of columns", cases.paired(), marks=2),
        generated("Handles more columns than rows", cases.wide_paired(), marks=0.5, count=4),
        generated(
            "Is right on real data",
            from_real(cases.real_paired, "wine", "linnerud", "iris"),
            marks=0.5,
        ),
        generated(
            "Keeps the digits of very small p-values",
            cases.paired((30, 60), (3, 4), shift=8, least=1e-250, most=1e-20),
            marks=0.5,
            count=6,
            minor=True,
        ),
        fixed(
            "Returns a tuple", call(SCORES), marks=0.5, public=True, compare=triple_form, minor=True
        ),
        compare=same_test,
        mistakes=[
            *PAIR_MISTAKES,
            Mistake(
                "You use the independent t-test. The columns are paired.",
                {"stats.ttest_rel": "stats.ttest_ind"},
            ),
        ],
    ),
    Function(
        "Q2.py",
        "mass_independent_ttest",
        fixed("Is right on a small example", call(*GROUPS), marks=1, public=True),
        generated("Finds the most significant pair of samples", cases.independent(), marks=2),
        generated("Handles many samples", cases.independent((7, 11), (3, 8)), marks=0.5, count=4),
        generated("Is right on real data", from_real(cases.real_independent, 1, 2, 4), marks=0.5),
        generated(
            "Keeps the digits of very small p-values",
            cases.independent((3, 4), (30, 60), spread=15, least=1e-250, most=1e-20),
            marks=0.5,
            count=6,
            minor=True,
        ),
        fixed(
            "Returns a tuple",
            call(*GROUPS),
            marks=0.5,
            public=True,
            compare=triple_form,
            minor=True,
        ),
        compare=same_test,
        readings=[
            Reading(
                "Welch's test",
                {
                    "(X, stats.ttest_ind)": "(X, lambda a, b: stats.ttest_ind(a, b, equal_var=False))"
                },
            )
        ],
        mistakes=PAIR_MISTAKES,
    ),
)

STRENGTHS = st.one_of(st.integers(1, 100), numbers(0.01, 50))
Q2B = Part(
    "Q2b",
    "Ridge regression",
    Function(
        "Q2.py",
        "fit_ridge",
        fixed("Is right on a small example", call(*SMALL, 1), marks=1, public=True),
        generated(
            "Is right for a whole number a", cases.ridge(st.integers(1, 100)), marks=1.5, count=15
        ),
        generated(
            "Is right for a fractional a", cases.ridge(numbers(0.01, 5)), marks=1.5, count=15
        ),
        generated(
            "Gives one vector for each value in a list, in order",
            cases.ridge(st.lists(STRENGTHS, min_size=1, max_size=5)),
            marks=2.5,
        ),
        generated(
            "Copes with fewer rows than coefficients", cases.singular_ridge(), marks=1, count=8
        ),
        generated(
            "Is right on real data",
            from_real(cases.real_ridge, "stackloss", "diabetes", "iris"),
            marks=1,
        ),
        fixed(
            "Returns an array for a number, and a list of arrays for a list",
            call(*SMALL, 1),
            call(*SMALL, [0.5, 10]),
            marks=0.5,
            public=True,
            compare=ridge_form,
            minor=True,
        ),
        avoids("Uses NumPy alone", "scipy", "statsmodels", "sklearn", marks=1),
        avoids(
            "Uses no solver from SciPy, statsmodels or scikit-learn",
            *("scipy.linalg", "scipy.optimize", "scipy.sparse.linalg", "scipy.stats.linregress"),
            *("sklearn.linear_model", "sklearn.kernel_ridge", "statsmodels.regression"),
            *(
                "statsmodels.formula",
                "statsmodels.api.formula",
                "statsmodels.tools.tools.pinv_extended",
                "statsmodels.api.tools.tools.pinv_extended",
                "OLS",
                "WLS",
                "GLS",
                "GLM",
                "RLM",
            ),
            allow=[
                f"scipy.linalg.{name}"
                for name in (
                    "LinAlgError",
                    "LinAlgWarning",
                    "block_diag",
                    "norm",
                    "circulant",
                    "toeplitz",
                )
            ],
            forfeits="part",
        ),
        compare=same_coefficients,
        mistakes=[
            Mistake(
                "Your intercept comes first; it belongs last.",
                {"[X, np.ones(len(X))]": "[np.ones(len(X)), X]"},
                credit=0.6,
            ),
            Mistake(
                "You leave the intercept unpenalised. Here it is penalised like the slopes.",
                {"np.eye(design.shape[1])": "np.diag([1] * X.shape[1] + [0])"},
                credit=0.5,
            ),
            Mistake(
                "You standardise the predictors. Use them as they are.",
                {"[X, np.ones(len(X))]": "[stats.zscore(X), np.ones(len(X))]"},
                credit=0.4,
            ),
            Mistake(
                "You standardise the predictors. Use them as they are.",
                {"[X, np.ones(len(X))]": "[stats.zscore(X, ddof=1), np.ones(len(X))]"},
                credit=0.4,
            ),
            Mistake(
                "Your model has no intercept. Add a last column of ones to X.",
                {"[X, np.ones(len(X))]": "[X]"},
                credit=0.3,
            ),
        ],
    ),
)

REAL = "stackloss", "diabetes", "iris", "statecrime"


def form_and_library(public_call):
    return [
        fixed(
            "Returns a tuple of an array and a list",
            public_call,
            marks=0.25,
            public=True,
            compare=selection_form,
            minor=True,
        ),
        uses("Fits its models with statsmodels", "statsmodels", marks=0.25),
    ]


Q2C = Part(
    "Q2c",
    "Choosing predictors",
    Function(
        "Q2.py",
        "remove_variables",
        fixed("Is right on a small example", call(*example(3)), marks=0.5, public=True),
        generated(
            "Keeps the significant predictors, under their first names", cases.removal(), marks=1.5
        ),
        generated("Refits after each removal", cases.masked_removal(), marks=1, count=12),
        generated(
            "Handles one survivor, or none",
            cases.removal((1, 4), fewest=0, most=1, effect=0.6),
            marks=1,
            count=24,
        ),
        generated(
            "Follows the threshold", cases.with_threshold(products=False), marks=0.75, count=10
        ),
        generated("Uses the names given", cases.with_names(cases.removal()), marks=0.75, count=10),
        generated("Handles ten or more predictors", cases.removal((11, 13)), marks=0.25, count=3),
        generated("Is right on real data", from_real(cases.real_removal, *REAL), marks=0.25),
        *form_and_library(call(*example(3))),
        compare=same_selection,
        mistakes=[
            Mistake(
                "You drop every weak predictor at once. Drop only the weakest, then fit again.",
                {
                    "del kept[weakest]": "kept = [c for c, p in zip(kept, p_values) if p <= threshold]"
                },
            ),
            Mistake(
                "You drop every weak predictor after one fit. Drop only the weakest, then fit again.",
                {
                    "del kept[weakest]": "kept = [c for c, p in zip(kept, p_values) if p <= threshold]"
                    "; threshold = 1"
                },
            ),
            Mistake(
                "You number the survivors afresh. Each keeps the name that it started with.",
                {
                    "[names[column] for column in kept]": "[names[c] for c in kept] if variable_names "
                    "else names[: len(kept)]"
                },
                credit=0.5,
            ),
            FROM_ZERO,
            NO_INTERCEPT,
        ],
    ),
    Function(
        "Q2.py",
        "add_interaction_terms",
        fixed("Is right on a small example", call(*example(3)), marks=0.5, public=True),
        generated("Adds the significant products, in order", cases.interaction(), marks=2),
        generated(
            "Keeps accepted terms in later fits",
            cases.cumulative_interaction(),
            marks=1.25,
            count=12,
        ),
        generated(
            "Handles one or two columns", cases.interaction((1, 2), effect=0.8), marks=0.5, count=16
        ),
        generated(
            "Follows the threshold", cases.with_threshold(products=True), marks=0.75, count=10
        ),
        generated(
            "Uses the names given",
            cases.with_names(cases.interaction((3, 4))),
            marks=0.75,
            count=10,
        ),
        generated("Is right on real data", from_real(cases.real_interaction, *REAL), marks=0.25),
        *form_and_library(call(*example(3))),
        compare=same_selection,
        mistakes=[
            Mistake(
                "You test each product alone. Keep the accepted ones in every later fit.",
                {
                    "slope_p_values(y, candidate)": "slope_p_values(y, np.column_stack([X, candidate[:, -1]]))"
                },
            ),
            Mistake(
                "You ask all terms to be significant. Only the new term's own p-value counts.",
                {"candidate)[-1] <=": "candidate).max() <="},
            ),
            FROM_ZERO,
            NO_INTERCEPT,
        ],
    ),
    Function(
        "Q2.py",
        "remove_variables",
        generated("Feeds add_interaction_terms, even with one survivor", cases.chain(), marks=2),
        probe=both_stages,
        also="add_interaction_terms",
        compare=same_selection,
        mistakes=[FROM_ZERO],
    ),
)

PARTS = [Q2A, Q2B, Q2C]
EQUIVALENT = [
    Equivalent("< threshold", "No p-value lies on the threshold: rounding would decide that case."),
]
