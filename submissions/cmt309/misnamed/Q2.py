# A made-up sample with a misnamed function.
import numpy as np


def mass_paired_ttest(X):
    pass


def mass_independent_ttest(*X):
    pass


def ridge(y, X, a):
    if type(a) == list:
        return [ridge(y, X, one) for one in a]
    Z = np.c_[X, np.ones(len(X))]
    return np.linalg.inv(Z.T @ Z + a * np.eye(Z.shape[1])) @ Z.T @ y


def remove_variables(y, X, threshold=0.05, variable_names=None):
    pass


def add_interaction_terms(y, X, threshold=0.05, variable_names=None):
    pass
