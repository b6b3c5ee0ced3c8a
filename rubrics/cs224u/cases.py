"""Vectors and count matrices that keep the brief's promises."""

import numpy as np
import pandas as pd
from hypothesis import strategies as st

from grader import call
from grader.strategies import generators

# Not in alphabetical order, to catch solutions that sort.
WORDS = ["the", "movie", "!", "superb", "a", "plot", ",", "cool", "bad", "it's", "zoo", "film"]


def counts(rng, shape, scale):
    """Fractional counts, about a quarter of them zero."""
    values = (rng.exponential(scale, shape) + 0.01).round(2)
    return values * (rng.random(shape) > 0.25)


@st.composite
def vectors(draw):
    rng, length = draw(generators()), draw(st.integers(2, 20))
    u, v = counts(rng, (2, length), draw(st.sampled_from([5, 0.05, 300])))
    u[rng.integers(length)] += 0.25
    return call(u.round(2), v)


@st.composite
def rows(draw):
    """Two rows of one DataFrame, labelled as the data is."""
    u, v = (vector[: len(WORDS)] + 0.5 for vector in draw(vectors()).args)
    table = pd.DataFrame([u, v], index=["good", "bad"], columns=WORDS[: len(u)]).round(2)
    return call(table.loc["good"], table.loc["bad"])


def filled(rng, height, width):
    """No row or column is all zeros."""
    values = counts(rng, (height, width), 8)
    for step in range(max(height, width)):
        values[step % height, step % width] += 0.5
    return values.round(2)


def labels(rng, count):
    return rng.permutation(WORDS)[:count].tolist()


@st.composite
def square(draw):
    """Like the data: the same words on both axes, and not symmetric."""
    rng, size = draw(generators()), draw(st.integers(2, 8))
    words = labels(rng, size)
    return pd.DataFrame(filled(rng, size, size), index=words, columns=words)


@st.composite
def oblong(draw):
    rng = draw(generators())
    height, width = draw(st.lists(st.integers(2, 8), min_size=2, max_size=2, unique=True))
    values = filled(rng, height, width)
    if draw(st.booleans()):
        return pd.DataFrame(values)
    return pd.DataFrame(values, index=labels(rng, height), columns=labels(rng, width))


@st.composite
def with_rare_words(draw):
    """The rarest pair is expected about once in a million, as in the data."""
    rng, size = draw(generators()), draw(st.integers(4, 6))
    frequency, words = rng.permutation(np.geomspace(1, 1000, size)), labels(rng, size)
    values = np.outer(frequency, frequency) * rng.uniform(0.2, 3, (size, size))
    return pd.DataFrame(values.round(2), index=words, columns=words)
