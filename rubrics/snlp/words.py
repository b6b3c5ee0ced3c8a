"""Words for the cases, and the tables that stand-in encoders are built on."""

import gzip
import random
from functools import cache
from pathlib import Path

from grader.files import text_of

DATA = Path(__file__).parents[2] / "data" / "snlp"


def bigrams_of(word):
    marked = f"<{word}>"
    return frozenset(marked[start : start + 2] for start in range(len(word) + 1))


@cache
def words_by_language(folder):
    """No two words have the same bigrams, so a row of features tells which word it is."""
    text = text_of(gzip.decompress((DATA / folder / "a3-train.tsv.gz").read_bytes()))
    rows = {bigrams_of(row[0]): row for row in map(str.split, text.splitlines())}
    found = {}
    for word, language in rows.values():
        if word not in {"nan", "null"}:
            found.setdefault(language, []).append(word)
    return found


def sample(folder, sizes, seed):
    """Return shuffled rows of a word and its language, with so many of each language."""
    rng, words = random.Random(seed), words_by_language(folder)
    rows = [(word, code) for code, size in sizes.items() for word in rng.sample(words[code], size)]
    rng.shuffle(rows)
    return rows


def table_for(fitted, others=()):
    """Describe an encoder that was fitted on some words, and will also meet the others."""
    bigrams = sorted(frozenset().union(*map(bigrams_of, fitted)))
    number = {bigram: column for column, bigram in enumerate(bigrams)}
    columns = {
        word: sorted(number[bigram] for bigram in bigrams_of(word) if bigram in number)
        for word in [*fitted, *others]
    }
    return {"fitted": list(fitted), "bigrams": bigrams, "columns": columns}
