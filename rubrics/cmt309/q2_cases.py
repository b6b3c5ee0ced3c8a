"""Data for Q2, on which no decision is close enough for rounding to change it."""

from itertools import combinations

import numpy as np
from hypothesis import assume
from hypothesis import strategies as st

from grader import call
from grader.strategies import generators, matrices, numbers, regressions, samples

# Not in alphabetical order, and some inside others, to catch sorting and searching by name.
NAMES = ["wind", "rain", "sun", "rainfall", "age", "x1", "tv", "air temp", "b", "a", "z", "m"]
MARGIN = 1.05


def t_p_value(t, freedom):
    from scipy.special import stdtr

    return 2 * stdtr(freedom, -np.abs(t))


def paired_p_values(X):
    gaps = [a - b for a, b in combinations(X.T, 2)]
    assume(all(gap.std() > 0.01 for gap in gaps))
    return [t_p_value(g.mean() / g.std(ddof=1) * len(g) ** 0.5, len(g) - 1) for g in gaps]


def independent_p_values(groups, *, pooled):
    from scipy.stats import ttest_ind

    return [ttest_ind(a, b, equal_var=pooled).pvalue for a, b in combinations(groups, 2)]


def has_clear_winner(p_values, low, high):
    best, *others = sorted(p_values)
    return low < best < high and all(other > best * MARGIN for other in others)


@st.composite
def paired(draw, rows=(4, 25), columns=(2, 6), *, shift=0.4, least=1e-7, most=0.99):
    """By default the p-value is large enough for `1 - cdf` to keep six digits of it."""
    X = draw(matrices(rows, columns, correlation=0.6))
    X = (X - X.mean(axis=0) + draw(generators()).normal(5, shift, X.shape[1])).round(2)
    assume(has_clear_winner(paired_p_values(X), least, most))
    return call(X)


@st.composite
def wide_paired(draw):
    X = draw(generators()).normal(size=(draw(st.integers(3, 6)), draw(st.integers(7, 12)))).round(2)
    assume(has_clear_winner(paired_p_values(X), 1e-7, 1))
    return call(X)


@st.composite
def independent(draw, count=(2, 5), size=(3, 25), *, spread=1.5, least=1e-7, most=0.99):
    groups = draw(st.lists(samples(size, spread=spread), min_size=count[0], max_size=count[1]))
    for pooled in (True, False):
        assume(has_clear_winner(independent_p_values(groups, pooled=pooled), least, most))
    return call(*groups)


@st.composite
def ridge(draw, strengths, rows=(4, 40), columns=(1, 6)):
    y, X = draw(regressions(rows, columns))
    return call(y, X, draw(strengths))


@st.composite
def singular_ridge(draw):
    """More predictors than rows, or as many, which only the penalty makes solvable."""
    rng, rows = draw(generators()), draw(st.integers(2, 6))
    X = rng.normal(1, 2, (rows, rows + draw(st.integers(0, 4)))).round(2)
    return call(rng.normal(3, 2, (rows, 1)).round(2), X, draw(numbers(0.5, 20, 1)))


def slope_p_values(y, X):
    design = np.column_stack([X, np.ones(len(X))])
    assume(np.linalg.cond(design) < 1e5)
    inverse = np.linalg.inv(design.T @ design)
    slopes = inverse @ design.T @ y.ravel()
    freedom = len(y) - design.shape[1]
    variance = ((y.ravel() - design @ slopes) ** 2).sum() / freedom
    return t_p_value(slopes / np.sqrt(variance * np.diag(inverse)), freedom)[:-1]


def is_significant(p_value, threshold):
    assume(not threshold / MARGIN < p_value < threshold * MARGIN)
    return p_value <= threshold


def survivors(y, X, threshold):
    kept = list(range(X.shape[1]))
    while kept:
        p_values = slope_p_values(y, X[:, kept])
        if is_significant(p_values.max(), threshold):
            break
        assume(np.sum(p_values * 1.001 > p_values.max()) == 1)
        del kept[p_values.argmax()]
    return kept


def accepted_pairs(y, X, threshold, *, cumulative=True):
    pairs = []
    for pair in combinations(range(X.shape[1]), 2):
        terms = [X[:, a] * X[:, b] for a, b in [*pairs * cumulative, pair]]
        if is_significant(slope_p_values(y, np.column_stack([X, *terms]))[-1], threshold):
            pairs.append(pair)
    return pairs


@st.composite
def models(draw, columns, *, products, correlation=0.3, effect=1.0):
    """Effects of every strength, from none to plain, and an intercept that may be insignificant."""
    width = draw(st.integers(*columns))
    pairs = list(combinations(range(width), 2)) if products else []
    fewest = width + len(pairs) + 5
    X = draw(matrices((fewest, fewest + 30), width, correlation=correlation, decimals=1))
    rng = draw(generators())
    terms = np.column_stack([X, *(X[:, a] * X[:, b] for a, b in pairs)])
    slopes = rng.choice([0, 0, -0.3, 0.3, 0.6, -1.2, 1.5], terms.shape[1]) / terms.std(axis=0)
    y = effect * terms @ slopes + rng.choice([0, 4]) + rng.normal(size=len(X))
    return y.round(2).reshape(-1, 1), X


@st.composite
def removal(draw, columns=(2, 7), *, fewest=2, most=99, correlation=0.3, effect=1.0):
    y, X = draw(models(columns, products=False, correlation=correlation, effect=effect))
    assume(fewest <= len(survivors(y, X, 0.05)) <= most)
    return call(y, X)


@st.composite
def masked_removal(draw):
    """Predictors so alike that each looks useless until another has gone."""
    y, X = draw(models((3, 6), products=False, correlation=0.93))
    at_once = list(np.flatnonzero(slope_p_values(y, X) <= 0.05))
    kept = survivors(y, X, 0.05)
    assume(kept != at_once and len(kept) > 1)
    return call(y, X)


@st.composite
def interaction(draw, columns=(2, 5), *, effect=1.0):
    y, X = draw(models(columns, products=True, effect=effect))
    accepted_pairs(y, X, 0.05)
    return call(y, X)


@st.composite
def cumulative_interaction(draw):
    y, X = draw(models((3, 5), products=True, correlation=0.5))
    assume(accepted_pairs(y, X, 0.05) != accepted_pairs(y, X, 0.05, cumulative=False))
    return call(y, X)


@st.composite
def with_threshold(draw, *, products):
    y, X = draw(models((3, 5), products=products))
    threshold = draw(st.sampled_from([0.3, 0.001, 0.15, 0.01]))
    choose = accepted_pairs if products else survivors
    chosen = choose(y, X, threshold)
    assume(chosen != choose(y, X, 0.05) and len(chosen) > 1)
    return call(y, X, threshold) if draw(st.booleans()) else call(y, X, threshold=threshold)


@st.composite
def with_names(draw, cases):
    y, X = draw(cases).args
    names = draw(st.permutations(NAMES))[: X.shape[1]]
    return call(y, X, variable_names=names) if draw(st.booleans()) else call(y, X, 0.05, names)


@st.composite
def chain(draw):
    """Clear-cut data, so that a subtle fault in either stage is not paid for again here."""
    rng, width = draw(generators()), draw(st.integers(3, 4))
    X = rng.normal(size=(draw(st.integers(25, 50)), width)).round(1)
    real = sorted(draw(st.sets(st.integers(0, width - 1), min_size=1, max_size=2)))
    y = 5 + 3 * X[:, real].sum(axis=1) + X[:, real].prod(axis=1) + rng.normal(0, 0.5, len(X))
    y = y.round(2).reshape(-1, 1)
    p_values = slope_p_values(y, X)
    assume(p_values[real].max() < 1e-4 and np.delete(p_values, real).min() > 0.25)
    assume(
        survivors(y, X, 0.05) == real and len(accepted_pairs(y, X[:, real], 1e-4)) == len(real) - 1
    )
    return call(y, X)


def real_regression(name):
    """Data sets that statsmodels and scikit-learn ship. docs/assignments/cmt309.md credits them."""
    import statsmodels.api as sm
    from sklearn import datasets

    if name == "diabetes":
        X, y = datasets.load_diabetes(return_X_y=True)
        return y[:150].reshape(-1, 1), X[:150, :6].round(4)
    if name == "iris":
        X = datasets.load_iris().data
        return X[:, :1].copy(), X[:, 1:].copy()
    data = getattr(sm.datasets, name).load_pandas()
    return data.endog.to_numpy(float).reshape(-1, 1), data.exog.to_numpy(float)


def real_paired(name):
    from sklearn import datasets

    if name == "wine":
        X = datasets.load_wine().data[:12, [2, 5, 6, 11]]
    elif name == "linnerud":
        X = datasets.load_linnerud().data[:, [1, 2]]
    else:
        X = datasets.load_iris().data[100:108, [0, 2]]
    assert has_clear_winner(paired_p_values(X), 1e-7, 1), name
    return call(X)


def real_independent(column):
    from sklearn import datasets

    X, kinds = datasets.load_wine(return_X_y=True)
    groups = [X[kinds == kind, column][: 10 + 3 * kind] for kind in range(3)]
    for pooled in (True, False):
        assert has_clear_winner(independent_p_values(groups, pooled=pooled), 1e-7, 1), column
    return call(*groups)


def real_ridge(name):
    return call(*real_regression(name), 2.5)


def real_removal(name):
    y, X = real_regression(name)
    survivors(y, X, 0.05)
    return call(y, X)


def real_interaction(name):
    y, X = real_regression(name)
    accepted_pairs(y, X[:, :4], 0.05)
    return call(y, X[:, :4])
