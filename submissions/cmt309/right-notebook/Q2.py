# A made-up sample, written like an exported notebook: prints everywhere, demos at the top level.

# %%
import numpy as np
import statsmodels.api as sm
from scipy import stats
from sklearn.linear_model import Ridge

np.random.seed(1)
X = np.random.randn(60, 3)
y = (2 * X[:, 0] - X[:, 2] + X[:, 0] * X[:, 2] + np.random.randn(60)).reshape(-1, 1)


# %% Q2a
def mass_paired_ttest(X):
    P = np.full((X.shape[1], X.shape[1]), np.inf)
    for i in range(X.shape[1]):
        for j in range(X.shape[1]):
            if i != j:
                t, P[i, j] = stats.ttest_1samp(X[:, i] - X[:, j], 0)
    print(P)
    i, j = np.unravel_index(P.argmin(), P.shape)
    return j, i, P[i, j]


def mass_independent_ttest(*X):
    pvals = {}
    for i, first in enumerate(X):
        first.sort()  # the order doesn't matter here, and it prints better
        print("sample", i, "runs from", first[0], "to", first[-1])
        for j, second in enumerate(X[:i]):
            t, pvals[i, j] = stats.ttest_ind(first, second, equal_var=True)
    pair = sorted(pvals, key=pvals.get)[0]
    print("winner", pair)
    return pair + (pvals[pair],)


print(mass_paired_ttest(X))
print(mass_independent_ttest(np.random.randn(10), np.random.randn(20) + 1, np.random.randn(15)))


# %% Q2b
def fit_ridge(y, X, a):
    # numpy only: no sklearn Ridge, scipy.linalg.solve or sm.add_constant in here
    X = np.insert(X, X.shape[1], 1, axis=1)
    if not isinstance(a, list):
        a = [a]
    for k in range(len(a)):
        print("a =", a[k])
        a[k] = np.linalg.inv(X.T.dot(X) + np.diag([a[k]] * X.shape[1])).dot(X.T).dot(y)
    if len(a) == 1:
        return a[0]
    return a


print("mine   ", fit_ridge(y, X, 2).T)
print("sklearn", Ridge(alpha=2, fit_intercept=False).fit(sm.add_constant(X, prepend=False), y).coef_)


# %% Q2c
def remove_variables(y, X, threshold=0.05, variable_names=None):
    if variable_names is None:
        variable_names = ['x{}'.format(i + 1) for i in range(X.shape[1])]
    X = sm.add_constant(X, has_constant='add')
    while X.shape[1] > 1:
        results = sm.OLS(y, X).fit()
        print("R2", results.rsquared, "p-values", results.pvalues)
        k = results.pvalues[1:].argmax()
        if results.pvalues[k + 1] <= threshold:
            return X[:, 1:].squeeze(), variable_names
        print("dropping", ascii(variable_names.pop(k)))
        X = np.delete(X, k + 1, axis=1)
    print("nothing left!")
    return (None, None)


def add_interaction_terms(y, X, threshold=0.05, variable_names=None):
    X = X.reshape(len(y), -1)  # a lone survivor arrives flat
    p = X.shape[1]
    if variable_names is None:
        variable_names = ['x{}'.format(i + 1) for i in range(p)]
    for i in range(p - 1):
        for j in range(i + 1, p):
            X = np.append(X, X[:, [i]] * X[:, [j]], axis=1)
            pval = sm.OLS(y, sm.add_constant(X, has_constant='add')).fit().pvalues[-1]
            print(i, j, pval)
            if pval <= threshold:
                variable_names += ['*'.join([variable_names[i], variable_names[j]])]
            else:
                X = X[:, :-1]
    return X, variable_names


kept, names = remove_variables(y, X)
extended, names = add_interaction_terms(y, kept, variable_names=names)
print(extended.shape, names)
