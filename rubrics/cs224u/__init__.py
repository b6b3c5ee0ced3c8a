"""CS224u homework 1: vector-space models, in a notebook."""

import gzip
from pathlib import Path

from grader import Assignment, Limits, Part

from . import answers, functions
from .glove import repeatable_glove

# The reference holds about 13 matrices at its peak, and a notebook that keeps every step holds more.
MATRICES_IN_MEMORY = 32


def memory_mb():
    """Room for the largest matrices that the course holds, which may be the real ones."""
    words = 0
    for path in (Path(__file__).parents[2] / "data" / "cs224u").glob("*/vsmdata/imdb*.csv.gz"):
        with gzip.open(path) as matrix:
            words = max(words, matrix.readline().count(b","))
    return 1024 + MATRICES_IN_MEMORY * 8 * words**2 // 2**20


assignment = Assignment(
    "CS224u homework 1: vector-space models",
    Part("dice", "Dice distance", *functions.DICE, *answers.DICE),
    Part("ttest", "t-test reweighting", *functions.TTEST, *answers.TTEST),
    Part("reweighting", "How much frequency survives reweighting?", *answers.REWEIGHTING),
    Part("glove", "GloVe and PMI", *answers.GLOVE),
    Part("subword", "Words outside the vocabulary", *answers.SUBWORD),
    total=10,
    # One statement may visit every cell of a matrix through pandas, and sum the matrix at each.
    limits=Limits(seconds=60, memory_mb=memory_mb()),
    setup=repeatable_glove,
)
