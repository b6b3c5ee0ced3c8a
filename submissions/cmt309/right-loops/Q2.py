# A made-up sample: the t-tests are worked out by hand, with Welch's formula.

import math

import numpy as np
from scipy.stats import t as student
from statsmodels.regression.linear_model import OLS
from statsmodels.tools import add_constant


def mean_and_error(values):
    # the mean and its squared standard error
    n = len(values)
    mean = math.fsum(values) / n
    total = 0.0
    for v in values:
        total += (v - mean) ** 2
    return mean, total / (n - 1) / n


def two_sided(difference, error, df):
    if error == 0:
        return 0.0
    return 2 * student.sf(abs(difference) / math.sqrt(error), df)


def mass_paired_ttest(X):
    rows = X.tolist()
    best = None
    for i in range(len(rows[0])):
        for j in range(i):
            differences = []
            for row in rows:
                differences.append(row[i] - row[j])
            mean, error = mean_and_error(differences)
            p = two_sided(mean, error, len(rows) - 1)
            if best is None or p <= best[2]:
                best = (i, j, p)
    return best


def mass_independent_ttest(*X):
    best = None
    for i in range(len(X)):
        for j in range(i):
            m1, e1 = mean_and_error(X[i].tolist())
            m2, e2 = mean_and_error(X[j].tolist())
            df = (e1 + e2) ** 2 / (e1**2 / (len(X[i]) - 1) + e2**2 / (len(X[j]) - 1))
            p = two_sided(m1 - m2, e1 + e2, df)
            if best is None or p <= best[2]:
                best = (i, j, p)
    return best


def fit_ridge(y, X, a):
    if type(a) == list:
        answers = []
        for value in a:
            answers.append(fit_ridge(y, X, value))
        return answers
    n, p = X.shape
    Z = np.ones((n, p + 1))
    for j in range(p):
        Z[:, j] = X[:, j]
    M = np.dot(Z.T, Z)
    for j in range(p + 1):
        M[j, j] += a
    return np.dot(np.linalg.inv(M), np.dot(Z.T, y))


def unpack(X, variable_names):
    columns = []
    names = []
    for j in range(X.shape[1]):
        columns.append(X[:, j].tolist())
        if variable_names is None:
            names.append("x" + str(j + 1))
        else:
            names.append(variable_names[j])
    return columns, names


def pvalues(y, columns):
    # the intercept goes last, so p[j] belongs to columns[j]
    design = add_constant(np.array(columns).T, prepend=False, has_constant="add")
    return list(OLS(y, design).fit().pvalues)


def remove_variables(y, X, threshold=0.05, variable_names=None):
    columns, names = unpack(X, variable_names)
    while len(columns) > 0:
        p = pvalues(y, columns)
        worst = 0
        for j in range(len(columns)):
            if p[j] > p[worst]:
                worst = j
        if p[worst] <= threshold:
            return np.array(columns).T, names
        columns.pop(worst)
        names.pop(worst)
    return None, None


def add_interaction_terms(y, X, threshold=0.05, variable_names=None):
    columns, names = unpack(X, variable_names)
    count = len(columns)
    for i in range(count):
        for j in range(i + 1, count):
            product = []
            for k in range(len(y)):
                product.append(columns[i][k] * columns[j][k])
            if pvalues(y, columns + [product])[-2] <= threshold:
                columns.append(product)
                names.append(names[i] + "*" + names[j])
    return np.array(columns).T, names
