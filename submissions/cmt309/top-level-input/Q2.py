# A made-up sample that draws a plot when it is imported.
from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
from scipy import stats


def mass_paired_ttest(X):
    pairs = combinations(range(X.shape[1]), 2)
    p, i, j = min((stats.ttest_rel(X[:, i], X[:, j])[1], i, j) for i, j in pairs)
    return j, i, p


def mass_independent_ttest(*X):
    pairs = combinations(range(len(X)), 2)
    p, i, j = min((stats.ttest_ind(X[i], X[j])[1], i, j) for i, j in pairs)
    return j, i, p


data = np.loadtxt("C:/Users/me/Desktop/scores.csv", delimiter=",")
print(mass_paired_ttest(data))
plt.boxplot([[1, 2, 3], [2, 3, 5]])
plt.show()
