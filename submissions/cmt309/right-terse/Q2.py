# A made-up sample: vectorised NumPy and as few lines as possible.
import numpy as np, statsmodels.api as sm
from scipy.stats import *
def _best(i, j, p): return i[k := np.argmin(p)], j[k], p[k]
def mass_paired_ttest(X):
    i, j = np.tril_indices(X.shape[1], -1); return _best(i, j, ttest_rel(X[:, i], X[:, j]).pvalue)
def mass_independent_ttest(*X):
    i, j = np.triu_indices(len(X), 1); S = np.array([(x.mean(), x.std(ddof=1), x.size) for x in X])
    return _best(i, j, ttest_ind_from_stats(*S[i].T, *S[j].T, equal_var=False).pvalue)
def fit_ridge(y, X, a):
    U, s, V = np.linalg.svd(np.c_[X, np.ones(len(X))], full_matrices=False)
    B = [V.T @ (s / (s * s + k) * (U.T @ y[:, 0])) for k in np.ravel(a)]
    return B[0] if len(B) == 1 else B
_p = lambda y, X: sm.OLS(y, np.c_[X, np.ones(len(X))]).fit().pvalues[:-1]
_v = lambda X, v: v or ["x%d" % (i + 1) for i in range(X.shape[1])]
def remove_variables(y, X, threshold=0.05, variable_names=None):
    if not X.size: return None, None
    v, k = _v(X, variable_names), (p := _p(y, X)).argmax()
    return (X, v) if p[k] <= threshold else remove_variables(y, np.delete(X, k, 1), threshold, v[:k] + v[k + 1:])
def add_interaction_terms(y, X, threshold=0.05, variable_names=None):
    v = _v(X, variable_names)
    for i, j in zip(*np.triu_indices(len(v), 1)):
        if _p(y, Z := np.c_[X, X[:, i] * X[:, j]])[-1] <= threshold: X, v = Z, v + [v[i] + "*" + v[j]]
    return X, v
