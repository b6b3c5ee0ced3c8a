"""A made-up sample in an object-oriented style."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import combinations
from numbers import Real
from typing import NamedTuple

import numpy as np
import scipy.stats
import statsmodels.api as sm


class Comparison(NamedTuple):
    """Two samples' indices and their p-value."""

    i: int
    j: int
    p: float


class PairSearch:
    """Runs one kind of test on every pair of samples."""

    def __init__(self, test):
        self.test = test

    def __call__(self, samples) -> Comparison:
        comparisons = (
            Comparison(i, j, self.test(samples[i], samples[j]).pvalue)
            for i, j in combinations(range(len(samples)), 2)
        )
        return min(comparisons, key=lambda comparison: comparison.p)


class Ridge:
    """Ridge regression as ordinary least squares with extra rows for the penalty."""

    def __init__(self, y, X):
        self.design = np.pad(X, ((0, 0), (0, 1)), constant_values=1.0)
        self.size = self.design.shape[1]
        self.target = np.concatenate([y.ravel(), np.zeros(self.size)])

    def fit(self, strength) -> np.ndarray:
        """Return the coefficients, intercept last."""
        stacked = np.vstack([self.design, np.sqrt(float(strength)) * np.eye(self.size)])
        return np.linalg.lstsq(stacked, self.target, rcond=None)[0]


@dataclass(eq=False)
class Term:
    """A named predictor."""

    name: str
    values: np.ndarray

    def __mul__(self, other: Term) -> Term:
        return Term(f"{self.name}*{other.name}", self.values * other.values)


@dataclass
class LinearModel:
    """A response and the terms that explain it."""

    response: np.ndarray
    terms: list[Term]

    @classmethod
    def from_matrix(cls, y, X, names) -> LinearModel:
        """Make one term of each column."""
        names = names or [f"x{number}" for number, _ in enumerate(X.T, start=1)]
        return cls(y, [Term(name, values) for name, values in zip(names, X.T)])

    def export(self):
        """Return the terms as a matrix and a list of names."""
        if not self.terms:
            return None, None
        return np.stack([term.values for term in self.terms], axis=1), [t.name for t in self.terms]

    def pvalues(self) -> dict[Term, float]:
        """Fit the model with an intercept, and return each term's p-value."""
        design = sm.add_constant(self.export()[0], prepend=False, has_constant="add")
        return dict(zip(self.terms, sm.OLS(endog=self.response, exog=design).fit().pvalues))

    def prune(self, threshold) -> LinearModel:
        """Drop the weakest term until all are significant."""
        if not self.terms:
            return self
        weakest, pvalue = max(self.pvalues().items(), key=lambda item: item[1])
        if pvalue <= threshold:
            return self
        self.terms.remove(weakest)
        return self.prune(threshold)

    def offer(self, term, threshold) -> None:
        """Take `term` in if it is significant."""
        if LinearModel(self.response, [*self.terms, term]).pvalues()[term] <= threshold:
            self.terms.append(term)


def mass_paired_ttest(X):
    """Return the most different pair of columns."""
    return PairSearch(scipy.stats.ttest_rel)(X.T)


def mass_independent_ttest(*X):
    """Return the most different pair of samples, by the pooled test."""
    return PairSearch(scipy.stats.ttest_ind)(X)


def fit_ridge(y, X, a):
    """Return the ridge coefficients for one strength, or for each of a list."""
    model = Ridge(y, X)
    return model.fit(a) if isinstance(a, Real) else list(map(model.fit, a))


def remove_variables(y, X, threshold=0.05, variable_names=None):
    """Return the predictors that survive backward elimination."""
    return LinearModel.from_matrix(y, X, variable_names).prune(threshold).export()


def add_interaction_terms(y, X, threshold=0.05, variable_names=None):
    """Return the predictors and their significant products."""
    model = LinearModel.from_matrix(y, X, variable_names)
    for left, right in combinations(tuple(model.terms), 2):
        model.offer(left * right, threshold)
    return model.export()
