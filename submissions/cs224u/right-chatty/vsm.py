# Part of a made-up sample submission: the course's vsm.py with two functions added at the end.
"""Helpers for vector-space models: distances, reweighting and character n-grams.

A vector is a NumPy array, a pandas Series or a list. A count matrix is a DataFrame with one row
per word and one column per context. No function changes its arguments.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

WORD_START = "<w>"
WORD_END = "</w>"


def vector_length(u: ArrayLike) -> np.float64:
    """Return the L2 norm of `u`."""
    return np.linalg.norm(_floats(u))


def length_norm(u: ArrayLike) -> NDArray[np.float64] | pd.Series:
    """Return the one vector `u` scaled to length 1. A Series keeps its labels."""
    return u / vector_length(u)


def euclidean(u: ArrayLike, v: ArrayLike) -> np.float64:
    """Return the L2 distance between `u` and `v`."""
    return vector_length(_floats(u) - _floats(v))


def cosine(u: ArrayLike, v: ArrayLike) -> np.float64:
    """Return the cosine distance, 1 minus the similarity; NaN if either vector is all zeros."""
    lengths = vector_length(u) * vector_length(v)
    if lengths == 0:
        return np.float64(np.nan)
    # Rounding can carry the similarity of parallel vectors just past 1.
    return np.clip(1 - _floats(u) @ _floats(v) / lengths, 0, 2)


def matching(u: ArrayLike, v: ArrayLike) -> np.float64:
    """Return the sum of the element-wise minima of `u` and `v`."""
    return np.minimum(_floats(u), _floats(v)).sum()


def jaccard(u: ArrayLike, v: ArrayLike) -> np.float64:
    """Return the Jaccard distance: 1 minus `matching` over the sum of the element-wise maxima."""
    return 1 - matching(u, v) / np.maximum(_floats(u), _floats(v)).sum()


def neighbors(
    word: str, df: pd.DataFrame, distfunc: Callable[[ArrayLike, ArrayLike], float] = cosine
) -> pd.Series:
    """Return the distance from `word` to every row of `df`, nearest first."""
    if word not in df.index:
        raise ValueError(f"{word!r} is not a row of this matrix")
    target = df.loc[word]
    return df.apply(lambda row: distfunc(target, row), axis=1).sort_values(kind="stable")


def observed_over_expected(df: pd.DataFrame) -> pd.DataFrame:
    """Divide each count by its expected value: row total * column total / grand total."""
    counts = _floats(df)
    expected = np.outer(counts.sum(axis=1) / counts.sum(), counts.sum(axis=0))
    with np.errstate(invalid="ignore"):  # An empty row or column gives 0 / 0.
        return _labelled_like(df, counts / expected)


def pmi(df: pd.DataFrame, positive: bool = True) -> pd.DataFrame:
    """Return the natural log of `observed_over_expected`, with 0 wherever the count is 0.

    By default this is *positive* PMI, in which negative values become 0 too.
    Pass `positive=False` to keep them.
    """
    ratios = _floats(observed_over_expected(df))
    kept = ratios > (1 if positive else 0)
    return _labelled_like(df, np.log(ratios, out=np.zeros_like(ratios), where=kept))


def get_character_ngrams(w: str, n: int) -> list[str]:
    """Return the character n-grams of `w` in order, repeats included.

    For n > 1 the word is framed by two boundary marks, which count as one character each.

    >>> get_character_ngrams("cool", 4)
    ['<w>coo', 'cool', 'ool</w>']
    """
    symbols = [WORD_START, *w, WORD_END] if n > 1 else list(w)
    return ["".join(symbols[start : start + n]) for start in range(len(symbols) - n + 1)]


def ngram_vsm(df: pd.DataFrame, n: int = 2) -> pd.DataFrame:
    """Return a matrix with one row per character n-gram and the columns of `df`.

    An n-gram's row is the sum of the rows of the words that hold it, once per occurrence.
    """
    row_of_ngram: dict[str, int] = {}
    ngram_rows, word_rows = [], []
    for word_row, word in enumerate(df.index):
        # pandas reads words such as "null" as NaN, which is not a string.
        for ngram in get_character_ngrams(str(word), n):
            ngram_rows.append(row_of_ngram.setdefault(ngram, len(row_of_ngram)))
            word_rows.append(word_row)
    occurrences = sparse.csr_array(
        (np.ones(len(word_rows)), (ngram_rows, word_rows)), shape=(len(row_of_ngram), len(df))
    )
    sums = occurrences @ _floats(df)
    return pd.DataFrame(sums, index=list(row_of_ngram), columns=df.columns, copy=False)


def character_level_rep(word: str, cf: pd.DataFrame, n: int = 4) -> NDArray[np.float64]:
    """Return the sum of the rows of `cf` for the n-grams of `word`, repeats counted.

    `cf` is the result of `ngram_vsm` with the same `n`. N-grams that it lacks are left out.
    """
    known = [ngram for ngram in get_character_ngrams(word, n) if ngram in cf.index]
    return _floats(cf.loc[known]).sum(axis=0)


def _floats(values: ArrayLike) -> NDArray[np.float64]:
    return np.asarray(values, dtype=np.float64)


def _labelled_like(original: ArrayLike, values: NDArray[np.float64]) -> pd.DataFrame | NDArray:
    """Give `values` the labels of `original`, if it has any."""
    if not isinstance(original, pd.DataFrame):
        return values
    return pd.DataFrame(values, index=original.index, columns=original.columns, copy=False)


def dice(u, v):
    """Dice distance, from Jaccard: D = J / (2 - J)."""
    j = jaccard(u, v)
    return j / (2 - j)


def ttest(df):
    """t-test reweighting: (observed / expected - 1) * sqrt(r * c)."""
    total = df.sum().sum()
    rows = np.sqrt(df.sum(axis=1) / total)
    columns = np.sqrt(df.sum(axis=0) / total)
    return (observed_over_expected(df) - 1).mul(rows, axis=0).mul(columns, axis=1)
