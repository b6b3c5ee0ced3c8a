"""Question 2: statistics. Keep the names of this file and of its five functions."""

import numpy as np
import statsmodels.api as sm
from scipy import stats


def mass_paired_ttest(X: np.ndarray) -> tuple[int, int, float]:
    """Return (i, j, p) for the two columns of `X` whose paired t-test has the smallest p-value."""
    raise NotImplementedError


def mass_independent_ttest(*X: np.ndarray) -> tuple[int, int, float]:
    """Return (i, j, p) for the two samples whose independent t-test has the smallest p-value."""
    raise NotImplementedError


def fit_ridge(
    y: np.ndarray, X: np.ndarray, a: float | list[float]
) -> np.ndarray | list[np.ndarray]:
    """Return the ridge coefficients, intercept last; for a list `a`, one vector per value.

    Use NumPy alone here and in any helper that this function calls.
    """
    raise NotImplementedError


def remove_variables(
    y: np.ndarray,
    X: np.ndarray,
    threshold: float = 0.05,
    variable_names: list[str] | None = None,
) -> tuple[np.ndarray, list[str]] | tuple[None, None]:
    """Drop insignificant predictors one at a time; return the remaining columns and their names."""
    raise NotImplementedError


def add_interaction_terms(
    y: np.ndarray,
    X: np.ndarray,
    threshold: float = 0.05,
    variable_names: list[str] | None = None,
) -> tuple[np.ndarray, list[str]]:
    """Append the significant products of two predictors; return all columns and their names."""
    raise NotImplementedError
