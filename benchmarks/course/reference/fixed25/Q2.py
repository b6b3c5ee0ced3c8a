"""Many t-tests, ridge regression, and choosing the predictors of a linear model."""

from collections.abc import Callable, Sequence
from itertools import combinations

import numpy as np
import statsmodels.api as sm
from scipy import stats


def most_significant_pair(samples: Sequence[np.ndarray], test: Callable) -> tuple[int, int, float]:
    """Return (i, j, p) for the two samples on which `test` gives the smallest p-value."""
    p_values = {
        (i, j): test(samples[i], samples[j]).pvalue for i, j in combinations(range(len(samples)), 2)
    }
    i, j = min(p_values, key=p_values.get)
    return i, j, float(p_values[i, j])


def mass_paired_ttest(X: np.ndarray) -> tuple[int, int, float]:
    """Return (i, j, p) for the two columns of `X` whose paired t-test has the smallest p-value."""
    return most_significant_pair(X.T, stats.ttest_rel)


def mass_independent_ttest(*X: np.ndarray) -> tuple[int, int, float]:
    """Return (i, j, p) for the two samples whose pooled t-test has the smallest p-value."""
    return most_significant_pair(X, stats.ttest_ind)


def fit_ridge(
    y: np.ndarray, X: np.ndarray, a: float | list[float]
) -> np.ndarray | list[np.ndarray]:
    """Return the ridge coefficients, intercept last; for a list `a`, one vector per value."""
    if isinstance(a, list):
        return [fit_ridge(y, X, strength) for strength in a]
    design = np.column_stack([X, np.ones(len(X))])
    penalty = a * np.eye(design.shape[1])
    # Solving the system is more accurate than inverting its matrix.
    return np.linalg.solve(design.T @ design + penalty, design.T @ y)


def slope_p_values(y: np.ndarray, X: np.ndarray) -> np.ndarray:
    """Fit least squares with an intercept, and return the p-value of each column of `X`."""
    return sm.OLS(y, sm.add_constant(X)).fit().pvalues[1:]


def column_names(X: np.ndarray, variable_names: list[str] | None) -> list[str]:
    """Return a new list of the columns' names, which are x1, x2, ... unless given."""
    if variable_names is None:
        return [f"x{column + 1}" for column in range(X.shape[1])]
    return list(variable_names)


def remove_variables(
    y: np.ndarray,
    X: np.ndarray,
    threshold: float = 0.05,
    variable_names: list[str] | None = None,
) -> tuple[np.ndarray, list[str]] | tuple[None, None]:
    """Drop insignificant predictors one at a time; return the remaining columns and their names."""
    names = column_names(X, variable_names)
    kept = list(range(len(names)))
    while kept:
        p_values = slope_p_values(y, X[:, kept])
        weakest = np.argmax(p_values)
        if p_values[weakest] <= threshold:
            return X[:, kept], [names[column] for column in kept]
        del kept[weakest]
    return None, None


def add_interaction_terms(
    y: np.ndarray,
    X: np.ndarray,
    threshold: float = 0.05,
    variable_names: list[str] | None = None,
) -> tuple[np.ndarray, list[str]]:
    """Append the significant products of two predictors; return all columns and their names."""
    names = column_names(X, variable_names)
    extended = X
    for left, right in combinations(range(X.shape[1]), 2):
        candidate = np.column_stack([extended, X[:, left] * X[:, right]])
        if slope_p_values(y, candidate)[-1] <= threshold:
            extended = candidate
            names.append(f"{names[left]}*{names[right]}")
    return extended, names
