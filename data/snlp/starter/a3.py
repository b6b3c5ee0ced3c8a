"""Guess the language of a single word from its character bigrams.

Fill in the functions below, keeping their names and parameters. brief.md has the full rules.
"""

from collections.abc import Sequence
from typing import Any


def read_data(filename: str, shuffle: bool = True) -> tuple[Sequence[str], Sequence[str]]:
    """Return (words, languages) from a gzipped, tab-separated UTF-8 file with no header.

    With `shuffle`, the rows come in random order, each word still with its language.
    Otherwise they come in the file's order.
    """
    raise NotImplementedError


def get_bigrams(word: str, bow: str = "<", eow: str = ">") -> Sequence[str]:
    """Return the bigrams of `word`, in order and with repeats.

    `bow` marks the beginning of the word and `eow` its end.
    """
    raise NotImplementedError


class BigramEncoder:
    """Turns words into binary vectors, with a column for each bigram seen in `fit`."""

    def fit(self, words: Sequence[str], overwrite: bool = False) -> None:
        """Learn the bigrams of `words`, on top of those already known.

        With `overwrite`, forget the known ones first.
        """
        raise NotImplementedError

    def transform(self, words: Sequence[str]) -> Any:
        """Return a dense or sparse array with a row per word and a column per fitted bigram.

        A cell is 1 if the word has the bigram, and 0 if not. Unknown bigrams are ignored.
        """
        raise NotImplementedError

    def inv_transform(self, bigram_id: Any, one_hot: bool = False) -> str | None:
        """Return the bigram of column `bigram_id`, or None if there is no such column.

        With `one_hot`, `bigram_id` is a vector whose only 1 marks the column.
        """
        raise NotImplementedError


def cross_validate(
    model_type: str,
    words: Sequence[str],
    languages: Sequence[str],
    encoder: BigramEncoder | None = None,
    k: int = 3,
    verbose: bool = False,
) -> tuple[Any, BigramEncoder]:
    """Tune naive Bayes ("nb") or logistic regression ("lr") by macro F1 over `k` folds.

    Return (classifier, encoder). The classifier has the best setting and is fitted on all the
    words. The encoder is the fitted one that was given, or else a new one fitted on `words`.
    With `verbose`, you may print progress.
    """
    raise NotImplementedError


def evaluate(
    models: Sequence[Any],
    encoder: BigramEncoder,
    words: Sequence[str],
    languages: Sequence[str],
) -> None:
    """Print each model's macro precision, recall and F1, and its ten most confused pairs.

    Then print the score of a random baseline.
    """
    raise NotImplementedError


def print_predictors(
    model: Any, encoder: BigramEncoder, language: str, model_type: str, n: int = 10
) -> None:
    """Print the `n` bigrams most useful to `model` ("nb" or "lr") for recognising `language`."""
    raise NotImplementedError


if __name__ == "__main__":
    # Your experiment goes here, so that importing this file does not run it.
    pass
