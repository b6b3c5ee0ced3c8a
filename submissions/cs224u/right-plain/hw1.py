"""Homework 1: vector-space models.

This is a made-up sample submission, written by a model to test the grader.
"""

import os
from collections.abc import Callable

import numpy as np
import pandas as pd
import vsm
from mittens import GloVe
from scipy.stats import pearsonr

DATA_HOME = "vsmdata"

imdb5 = pd.read_csv(os.path.join(DATA_HOME, "imdb_window5-scaled.csv.gz"), index_col=0)
imdb20 = pd.read_csv(os.path.join(DATA_HOME, "imdb_window20-flat.csv.gz"), index_col=0)


# 1. Dice distance


def dice(u: np.ndarray | pd.Series, v: np.ndarray | pd.Series) -> float:
    """Return the Dice distance between two non-negative vectors of equal length."""
    overlap = np.minimum(u, v).sum()
    mass = np.sum(u) + np.sum(v)
    return 1 - 2 * overlap / mass


def test_dice_implementation(func: Callable) -> None:
    """Raise AssertionError if `func` gets one of three small examples wrong."""
    examples = [
        ([3.0, 0.0, 5.0], [1.0, 2.0, 9.0], 0.4),
        ([1.5, 2.5], [1.5, 2.5], 0.0),
        ([7.0, 0.0], [0.0, 2.0], 1.0),
    ]
    for u, v, expected in examples:
        actual = func(np.array(u), np.array(v))
        assert np.isclose(actual, expected), f"{u} and {v}: expected {expected}, got {actual}"


test_dice_implementation(dice)

ABC = pd.DataFrame({"x": [2.0, 10.0, 14.0], "y": [4.0, 15.0, 10.0]}, index=["A", "B", "C"])

dice_ab = dice(ABC.loc["A"], ABC.loc["B"])
dice_bc = dice(ABC.loc["B"], ABC.loc["C"])


# 2. t-test reweighting


def ttest(df: pd.DataFrame) -> pd.DataFrame:
    """Return the t-test reweighting of a count matrix, leaving `df` unchanged."""
    p = df / df.to_numpy().sum()
    row_sums = p.sum(axis=1)
    column_sums = p.sum(axis=0)
    chance = np.outer(row_sums, column_sums)
    return (p - chance) / np.sqrt(chance)


def test_ttest_implementation(func: Callable) -> None:
    """Raise AssertionError if `func` reweights a small matrix wrongly."""
    counts = pd.DataFrame(
        [
            [9.0, 1.0, 0.0, 2.5],
            [3.0, 12.0, 4.0, 0.0],
            [6.0, 0.5, 7.0, 5.0],
        ]
    )
    expected = np.array(
        [
            [0.300000, -0.182828, -0.234521, 0.064550],
            [-0.207643, 0.428956, -0.012451, -0.238747],
            [-0.036168, -0.284431, 0.205393, 0.188892],
        ]
    )
    np.testing.assert_allclose(np.asarray(func(counts), dtype=float), expected, atol=1e-6)


test_ttest_implementation(ttest)

imdb5_ttest = ttest(imdb5)
ttest_superb_movie = imdb5_ttest.loc["superb", "movie"]


# 3. How much frequency survives reweighting?


def correlate(a: np.ndarray | pd.DataFrame, b: np.ndarray | pd.DataFrame) -> float:
    """Return Pearson's r between the cells of two matrices."""
    r, _ = pearsonr(np.ravel(a), np.ravel(b))
    return r


imdb5_pmi = vsm.pmi(imdb5, positive=False)
imdb5_ppmi = vsm.pmi(imdb5, positive=True)
imdb5_normed = imdb5.apply(vsm.length_norm, axis=1)

r_pmi = correlate(imdb5, imdb5_pmi)
r_ppmi = correlate(imdb5, imdb5_ppmi)
r_length_norm = correlate(imdb5, imdb5_normed)


# 4. GloVe and PMI

glove = GloVe(n=20, max_iter=10)
vectors = glove.fit(imdb5.to_numpy())
dot_products = vectors @ vectors.T
r_glove = correlate(dot_products, vsm.pmi(imdb5))


# 5. Words outside the vocabulary

ngrams = vsm.ngram_vsm(imdb20, n=4)
cool = vsm.character_level_rep("cool", ngrams, n=4)
stretched = vsm.character_level_rep("cooooool", ngrams, n=4)
cosine_cool = vsm.cosine(cool, stretched)
