"""Build made-up stand-ins for the two IMDB co-occurrence matrices.

Writes OUT/public/vsmdata and OUT/hidden/vsmdata. The same options give the same bytes.
"""

import argparse
import csv
import gzip
import io
import itertools
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

# Chosen so that, at the default size, the answers and the known mistakes all lie far apart.
SEEDS = {"public": 191, "hidden": 626}
# Small enough that a correct cell-by-cell solution still finishes in seconds.
DEFAULT_SIZE = 120

IMDB5_FILE = "imdb_window5-scaled.csv.gz"
IMDB20_FILE = "imdb_window20-flat.csv.gz"

# The comma and the quotation mark need CSV quoting, as they do in the real files.
PUNCTUATION = """. , ! ? " ' ( ) - : ... :)"""
COMMON_WORDS = "the a and of to is it in i this that was movie film not but with so very it's"
TOPICS = (
    "good great superb excellent awesome amazing wonderful best love fun",
    "bad awful terrible boring worst dull poor waste hate fool",
    "plot story actor acting scene director script ending music cast",
    "cool school pool tool cook cooler teen kids action style",
    # These supply the 4-grams of "cooooool", which must itself stay out of the vocabulary.
    "coool sooooo noooo toooo goooood looooong waaaay zzzzz wow lol",
)
TOPIC_OF_WORD = {word: topic for topic, words in enumerate(TOPICS) for word in words.split()}
FREQUENT_WORDS = [*PUNCTUATION.split(), *COMMON_WORDS.split()]
MIN_SIZE = len(FREQUENT_WORDS) + len(TOPIC_OF_WORD)

SYLLABLES = [consonant + vowel for consonant in "bdfgklmprstvz" for vowel in "aeiou"]
MAX_SIZE = MIN_SIZE + len(SYLLABLES) ** 3

TOKENS_PER_WORD = 400
SAME_TOPIC_BOOST = 8.0
COLLOCATION_BOOST = 6.0
ZIPF_OFFSET = 3
DECIMALS = 4


def draw_vocabulary(size: int, rng: np.random.Generator) -> list[str]:
    """Return `size` distinct words, most frequent first, padded with nonsense words."""
    nonsense = ["".join(syllables) for syllables in itertools.product(SYLLABLES, repeat=3)]
    padding = rng.choice(nonsense, size - MIN_SIZE, replace=False)
    ranked = [rng.permutation(FREQUENT_WORDS), rng.permutation(list(TOPIC_OF_WORD)), padding]
    return np.concatenate(ranked).tolist()


def draw_pair_rates(words: list[str], rng: np.random.Generator) -> NDArray[np.float64]:
    """Return how often each column's word is expected at one position near each row's word."""
    size = len(words)
    frequency = 1 / (np.arange(size) + ZIPF_OFFSET)
    # A word weighs differently as a row and as a column, so that swapping the two shows.
    as_row = frequency * rng.uniform(0.4, 1.6, size)
    as_column = frequency * rng.uniform(0.4, 1.6, size)
    topics = np.array([TOPIC_OF_WORD.get(word, rng.integers(len(TOPICS))) for word in words])

    rates = np.outer(as_row, as_column)
    rates[topics[:, np.newaxis] == topics] *= SAME_TOPIC_BOOST
    rates *= rng.uniform(0.2, 1.8, rates.shape)
    # Makes the t-test answer large enough to be read from a rounded print.
    rates[words.index("superb"), words.index("movie")] *= COLLOCATION_BOOST
    rates *= TOKENS_PER_WORD * size / rates.sum()
    return rates


def draw_counts(
    rates: NDArray[np.float64], rng: np.random.Generator, *, window: int, scaled: bool
) -> NDArray[np.float64]:
    """Count pairs on both sides of a word; if `scaled`, a pair at distance d adds 1/d."""
    if not scaled:
        return rng.poisson(2 * window * rates).astype(np.float64)
    counts = np.zeros_like(rates)
    for distance in range(1, window + 1):
        counts += rng.poisson(2 * rates) / distance
    return counts.round(DECIMALS)


def write_matrix(path: Path, words: list[str], counts: NDArray[np.float64]) -> None:
    """Write `counts` as gzipped CSV in alphabetical order, with a decimal point in every cell."""
    order = np.argsort(words)
    path.parent.mkdir(parents=True, exist_ok=True)
    # Left to itself, gzip stores the time, and no two builds would be alike.
    archive = gzip.GzipFile(path, "wb", compresslevel=6, mtime=0)
    with io.TextIOWrapper(archive, encoding="utf-8", newline="") as text:
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(["", *(words[column] for column in order)])
        writer.writerows([words[row], *counts[row, order].tolist()] for row in order)


def build(folder: Path, *, size: int, seed: int) -> None:
    """Write both matrices, over one vocabulary, into `folder`."""
    rng = np.random.default_rng(seed)
    words = draw_vocabulary(size, rng)
    rates = draw_pair_rates(words, rng)
    write_matrix(folder / IMDB5_FILE, words, draw_counts(rates, rng, window=5, scaled=True))
    write_matrix(folder / IMDB20_FILE, words, draw_counts(rates, rng, window=20, scaled=False))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--size", type=int, default=DEFAULT_SIZE, help="number of words (default: %(default)s)"
    )
    parser.add_argument(
        "--out",
        type=Path,
        default=Path(__file__).parent,
        help="output folder (default: this script's, replacing the matrices there)",
    )
    parser.add_argument("--only", choices=SEEDS, help="build one pair (default: both)")
    options = parser.parse_args()
    if not MIN_SIZE <= options.size <= MAX_SIZE:
        parser.error(f"--size must be between {MIN_SIZE} and {MAX_SIZE}")

    for name in [options.only] if options.only else SEEDS:
        folder = options.out / name / "vsmdata"
        build(folder, size=options.size, seed=SEEDS[name])
        print(f"Wrote two {options.size} x {options.size} matrices to {folder}")


if __name__ == "__main__":
    main()
