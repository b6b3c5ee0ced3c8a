# A made-up sample under another name.
from itertools import combinations

import numpy as np
import statsmodels.api as sm
from scipy import stats


def mass_paired_ttest(X):
    pairs = combinations(range(X.shape[1]), 2)
    p, i, j = min((stats.ttest_rel(X[:, i], X[:, j])[1], i, j) for i, j in pairs)
    return [i, j, p]


def mass_independent_ttest(*X):
    pairs = combinations(range(len(X)), 2)
    p, i, j = min((stats.ttest_ind(X[i], X[j])[1], i, j) for i, j in pairs)
    return [i, j, p]


def fit_ridge(y, X, a):
    y.shape = (len(y),)
    Z = sm.add_constant(X, prepend=False, has_constant="add")
    fit = lambda k: np.linalg.solve(Z.T @ Z + k * np.eye(Z.shape[1]), Z.T @ y)
    return list(map(fit, a)) if isinstance(a, list) else fit(a)


def remove_variables(y, X, threshold=0.05, variable_names=None):
    names = variable_names or ["x" + str(i) for i in range(X.shape[1])]
    while names:
        p = sm.OLS(y, sm.add_constant(X)).fit().pvalues[1:]
        if p.max() <= threshold:
            return X, names
        X = np.delete(X, p.argmax(), axis=1)
        names.pop(p.argmax())
    return None, None


def add_interaction_terms(y, X, threshold=0.05, variable_names=None):
    names = variable_names or ["x" + str(i) for i in range(X.shape[1])]
    for i, j in combinations(range(len(names)), 2):
        wider = np.c_[X, X[:, i] * X[:, j]]
        if sm.OLS(y, sm.add_constant(wider)).fit().pvalues[-1] <= threshold:
            X, names = wider, names + [names[i] + "*" + names[j]]
    return X, names
