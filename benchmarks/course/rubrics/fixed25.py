"""Five functions with five fixed cases each, of about 100 x 5: work that every peer can do too."""

import numpy as np

from grader import Assignment, Function, Part, call, close, fixed


def regression(seed):
    """Data in which y depends on x1, x3 and their product."""
    rng = np.random.default_rng(seed)
    X = rng.normal(1, 2, (100, 5)).round(3)
    y = 2 + 3 * X[:, 0] - 2 * X[:, 2] + 0.5 * X[:, 0] * X[:, 2] + rng.normal(size=100)
    return y.round(3).reshape(-1, 1), X


def five_cases(name, make):
    criteria = [
        fixed(f"Case {seed}", make(*regression(seed)), marks=1, public=seed == 1)
        for seed in range(1, 6)
    ]
    return Function("Q2.py", name, *criteria, compare=close(rel=1e-6))


assignment = Assignment(
    "Twenty-five fixed cases",
    Part(
        "Q2a",
        "Many t-tests",
        five_cases("mass_paired_ttest", lambda y, X: call(X)),
        five_cases("mass_independent_ttest", lambda y, X: call(*X.T)),
    ),
    Part("Q2b", "Ridge regression", five_cases("fit_ridge", lambda y, X: call(y, X, 2.5))),
    Part(
        "Q2c",
        "Choosing predictors",
        five_cases("remove_variables", call),
        five_cases("add_interaction_terms", call),
    ),
    total=25,
)
