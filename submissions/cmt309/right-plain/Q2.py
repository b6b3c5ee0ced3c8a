"""A made-up sample for Question 2: t-tests, ridge regression and the choice of predictors."""

from itertools import combinations

import numpy as np
import statsmodels.api as sm
from scipy import stats


def mass_paired_ttest(X: np.ndarray) -> tuple[int, int, float]:
    """Return (i, j, p) for the two columns of `X` whose paired t-test has the smallest p-value."""
    results = []
    for i, j in combinations(range(X.shape[1]), 2):
        paired = stats.ttest_rel(X[:, i], X[:, j])
        results.append((i, j, float(paired.pvalue)))
    return min(results, key=lambda result: result[2])


def mass_independent_ttest(*X: np.ndarray) -> tuple[int, int, float]:
    """Return (i, j, p) for the two samples whose independent t-test has the smallest p-value."""
    outcomes = []
    for i, j in combinations(range(len(X)), 2):
        pooled = stats.ttest_ind(X[i], X[j])
        outcomes.append((i, j, float(pooled.pvalue)))
    return min(outcomes, key=lambda outcome: outcome[2])


def fit_ridge(
    y: np.ndarray, X: np.ndarray, a: float | list[float]
) -> np.ndarray | list[np.ndarray]:
    """Return the ridge coefficients, intercept last; for a list `a`, one vector per value."""
    design = np.hstack([X, np.ones((X.shape[0], 1))])
    gram = design.T @ design
    identity = np.eye(design.shape[1])

    def coefficients(penalty: float) -> np.ndarray:
        """Return the coefficients for one strength of penalty."""
        return np.linalg.solve(gram + penalty * identity, design.T @ y)

    if isinstance(a, list):
        return [coefficients(penalty) for penalty in a]
    return coefficients(a)


def column_names(X: np.ndarray, variable_names: list[str] | None) -> list[str]:
    """Return a copy of `variable_names`, or x1, x2 and so on if it is None."""
    if variable_names is None:
        return [f"x{column + 1}" for column in range(X.shape[1])]
    return list(variable_names)


def slope_pvalues(y: np.ndarray, X: np.ndarray) -> np.ndarray:
    """Fit least squares with an intercept, and return the p-value of each column of `X`."""
    fit = sm.OLS(y, sm.add_constant(X, has_constant="add")).fit()
    return fit.pvalues[1:]


def remove_variables(
    y: np.ndarray,
    X: np.ndarray,
    threshold: float = 0.05,
    variable_names: list[str] | None = None,
) -> tuple[np.ndarray, list[str]] | tuple[None, None]:
    """Drop insignificant predictors one at a time; return the remaining columns and their names."""
    names = column_names(X, variable_names)
    kept = list(range(X.shape[1]))
    while kept:
        pvalues = slope_pvalues(y, X[:, kept])
        worst = int(np.argmax(pvalues))
        if pvalues[worst] <= threshold:
            return X[:, kept], [names[column] for column in kept]
        del kept[worst]
    return None, None


def add_interaction_terms(
    y: np.ndarray,
    X: np.ndarray,
    threshold: float = 0.05,
    variable_names: list[str] | None = None,
) -> tuple[np.ndarray, list[str]]:
    """Append the significant products of two predictors; return all columns and their names."""
    new_names = column_names(X, variable_names)
    extended = X
    for left, right in combinations(range(X.shape[1]), 2):
        product = X[:, left] * X[:, right]
        candidate = np.column_stack([extended, product])
        if slope_pvalues(y, candidate)[-1] <= threshold:
            extended = candidate
            new_names.append(f"{new_names[left]}*{new_names[right]}")
    return extended, new_names
