# A made-up sample that breaks the ban in Q2b.
from itertools import combinations

import numpy as np
from scipy import linalg as la
from scipy import stats


def mass_paired_ttest(X):
    pairs = combinations(range(X.shape[1]), 2)
    p, i, j = min((stats.ttest_rel(X[:, i], X[:, j])[1], i, j) for i, j in pairs)
    return i, j, p


def mass_independent_ttest(*X):
    pairs = combinations(range(len(X)), 2)
    p, i, j = min((stats.ttest_ind(X[i], X[j], equal_var=False)[1], i, j) for i, j in pairs)
    return i, j, p


def coefficients(Z, y, strength):
    return la.solve(Z.T @ Z + strength * np.identity(Z.shape[1]), Z.T @ y)


def fit_ridge(y, X, a):
    Z = np.append(X, np.ones((len(X), 1)), axis=1)
    return [coefficients(Z, y, one) for one in a] if isinstance(a, list) else coefficients(Z, y, a)
