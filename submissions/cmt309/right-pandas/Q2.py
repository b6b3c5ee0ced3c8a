"""A made-up sample built on data frames and statsmodels formulas."""

import itertools

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
from statsmodels.stats.weightstats import DescrStatsW, ttest_ind


def top_row(records):
    """Pick the record with the smallest p-value."""
    table = pd.DataFrame(records, columns=["i", "j", "p"])
    row = table["p"].idxmin()
    return table.at[row, "i"], table.at[row, "j"], table.at[row, "p"]


def mass_paired_ttest(X):
    """A paired test is a one-sample test of the differences."""
    frame = pd.DataFrame(X)
    return top_row([
        (i, j, DescrStatsW((frame[i] - frame[j]).to_numpy()).ttest_mean(0)[1])
        for i, j in itertools.combinations(frame.columns, 2)
    ])


def mass_independent_ttest(*X):
    """Welch's test on every pair."""
    return top_row([
        (i, j, ttest_ind(first, second, usevar="unequal")[1])
        for (i, first), (j, second) in itertools.combinations(enumerate(X), 2)
    ])


def fit_ridge(y, X, a):
    """Ridge by the pseudo-inverse; NumPy only, so no pandas here."""
    Z = np.c_[X, np.ones(len(X))]
    fits = [
        (np.linalg.pinv(Z.T @ Z + value * np.identity(Z.shape[1])) @ (Z.T @ y)).ravel()
        for value in np.atleast_1d(a)
    ]
    return fits[0] if np.isscalar(a) else fits


def as_frame(X, variable_names):
    """Give the columns labels that are safe in a formula, and map those to the real names."""
    frame = pd.DataFrame(X)
    frame.columns = [f"x{k}" for k in range(1, frame.shape[1] + 1)]
    real = frame.columns if variable_names is None else variable_names
    return frame, dict(zip(frame.columns, real))


def term_pvalues(y, frame):
    """Regress y on the frame; the formula supplies the intercept."""
    formula = "target ~ 1 + " + " + ".join(frame.columns)
    return smf.ols(formula, data=frame.assign(target=y[:, 0])).fit().pvalues.drop("Intercept")


def remove_variables(y, X, threshold=0.05, variable_names=None):
    """Backward elimination."""
    frame, labels = as_frame(X, variable_names)
    while not frame.empty:
        pvalues = term_pvalues(y, frame)
        if (pvalues <= threshold).all():
            return frame.to_numpy(), [labels[column] for column in frame]
        frame = frame.drop(columns=pvalues.idxmax())
    return None, None


def add_interaction_terms(y, X, threshold=0.05, variable_names=None):
    """Forward selection of products."""
    frame, labels = as_frame(X, variable_names)
    for left, right in itertools.combinations(list(frame), 2):
        term = f"{left}_{right}"
        labels[term] = f"{labels[left]}*{labels[right]}"
        trial = frame.assign(**{term: frame[left] * frame[right]})
        if term_pvalues(y, trial)[term] <= threshold:
            frame = trial
    return frame.to_numpy(), [labels[column] for column in frame]
