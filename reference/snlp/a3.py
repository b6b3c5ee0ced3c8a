"""Guess the language of a single word from its character bigrams.

Run the whole experiment with:

    python a3.py a3-train.tsv.gz a3-test.tsv.gz
"""

import argparse
import gzip
import os
import random
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.special import logsumexp
from sklearn.base import ClassifierMixin
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_recall_fscore_support
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import MultinomialNB

MODEL_TYPES = ("nb", "lr")
CONFUSED_PAIRS_SHOWN = 10
# Both alpha and C act by their order of magnitude, so one grid serves both.
GRID = (0.1, 1.0, 10.0)


def read_data(
    filename: str | os.PathLike[str], shuffle: bool = True
) -> tuple[list[str], list[str]]:
    """Return the words of a gzipped, tab-separated file, and the language of each.

    The rows come in random order with `shuffle`, and otherwise in the file's order.
    """
    # Split by hand: pandas' defaults would read the language code "nan" as a missing value.
    with gzip.open(filename, "rt", encoding="utf-8") as lines:
        rows = [line.rstrip("\n").split("\t") for line in lines if line.strip()]
    if shuffle:
        random.shuffle(rows)
    return [word for word, _ in rows], [language for _, language in rows]


def get_bigrams(word: str, bow: str = "<", eow: str = ">") -> list[str]:
    """Return the bigrams of `word` between its boundary symbols, in order and with repeats.

    >>> get_bigrams("papa")
    ['<p', 'pa', 'ap', 'pa', 'a>']
    """
    return [first + second for first, second in pairwise([bow, *word, eow])]


class BigramEncoder:
    """Turns words into binary vectors, with a column for each bigram seen in `fit`."""

    def __init__(self) -> None:
        self._column_of: dict[str, int] = {}
        self._bigram_at: dict[int, str] = {}

    def fit(self, words: Iterable[str], overwrite: bool = False) -> None:
        """Give each new bigram of `words` a column. With `overwrite`, forget the old ones."""
        if overwrite:
            self._column_of.clear()
        for word in words:
            for bigram in get_bigrams(word):
                self._column_of.setdefault(bigram, len(self._column_of))
        self._bigram_at = {column: bigram for bigram, column in self._column_of.items()}

    def transform(self, words: Iterable[str]) -> sparse.csr_array:
        """Return a row for each word, with 1 in the columns of its known bigrams.

        The result is sparse, because a word has only a handful of the many thousand bigrams.
        """
        columns: list[int] = []
        row_starts = [0]
        for word in words:
            known_bigrams = self._column_of.keys() & get_bigrams(word)
            columns.extend(sorted(self._column_of[bigram] for bigram in known_bigrams))
            row_starts.append(len(columns))
        # Some of scikit-learn's solvers take only 32-bit indices.
        return sparse.csr_array(
            (np.ones(len(columns)), np.array(columns, np.int32), np.array(row_starts, np.int32)),
            shape=(len(row_starts) - 1, len(self._column_of)),
        )

    def inv_transform(self, bigram_id: int | ArrayLike, one_hot: bool = False) -> str | None:
        """Return the bigram of a column, or None if there is no such column.

        With `one_hot`, `bigram_id` is a vector whose only 1 marks the column.
        """
        return self._bigram_at.get(np.argmax(bigram_id) if one_hot else bigram_id)


def _model_and_grid(model_type: str) -> tuple[ClassifierMixin, dict[str, Sequence[float]]]:
    """Return an unfitted model of the given type, and the settings worth trying on it."""
    if model_type == "nb":
        return MultinomialNB(), {"alpha": GRID}
    if model_type == "lr":
        # Many languages and bigrams make millions of weights. The default solver, L-BFGS, keeps
        # over twenty vectors of that size; SAGA keeps a few, and updates them sparsely.
        return LogisticRegression(solver="saga", tol=0.01), {"C": GRID}
    raise ValueError(f"model_type must be one of {MODEL_TYPES}, not {model_type!r}")


def cross_validate(
    model_type: str,
    words: Sequence[str],
    languages: Sequence[str],
    encoder: BigramEncoder | None = None,
    k: int = 3,
    verbose: bool = False,
) -> tuple[ClassifierMixin, BigramEncoder]:
    """Tune naive Bayes ("nb") or logistic regression ("lr") by macro F1 over `k` folds.

    Return the model with the best setting, refitted on all the words, and its encoder: the
    fitted one that was given, or else a new one. With `verbose`, print that setting's score.
    """
    model, grid = _model_and_grid(model_type)
    if encoder is None:
        encoder = BigramEncoder()
        encoder.fit(words)

    # Given a number, the search makes stratified folds: each has its share of every language.
    search = GridSearchCV(model, grid, scoring="f1_macro", cv=k, error_score="raise")
    search.fit(encoder.transform(words), np.asarray(languages))

    if verbose:
        print(f"{model_type}: {search.best_params_} is best, at macro F1 {search.best_score_:.4f}")
    return search.best_estimator_, encoder


def _print_macro_scores(languages: Sequence[str], predictions: Sequence[str]) -> None:
    """Print precision, recall and F1, each averaged with equal weight for every language."""
    precision, recall, f1, _ = precision_recall_fscore_support(
        languages, predictions, average="macro"
    )
    print(f"  macro precision: {precision:.4f}")
    print(f"  macro recall:    {recall:.4f}")
    print(f"  macro F1:        {f1:.4f}")


def _print_confused_pairs(languages: Sequence[str], predictions: Sequence[str]) -> None:
    """Print the pairs of languages most often taken for each other, in either direction."""
    confusions = Counter(
        tuple(sorted((language, prediction)))
        for language, prediction in zip(languages, predictions, strict=True)
        if language != prediction
    )
    print("  most confused pairs:")
    for (first, second), count in confusions.most_common(CONFUSED_PAIRS_SHOWN):
        print(f"    {first} - {second}: {count}")


def evaluate(
    models: Sequence[ClassifierMixin],
    encoder: BigramEncoder,
    words: Sequence[str],
    languages: Sequence[str],
) -> None:
    """Print each model's macro scores and most confused pairs, then a random baseline.

    The baseline guesses uniformly among the languages that occur in `languages`.
    """
    features = encoder.transform(words)
    for model in models:
        predictions = model.predict(features)
        print(type(model).__name__)
        _print_macro_scores(languages, predictions)
        _print_confused_pairs(languages, predictions)

    guesses = np.random.default_rng().choice(np.unique(languages), size=len(languages))
    print("Random baseline")
    _print_macro_scores(languages, guesses)


def _bigram_evidence(model: ClassifierMixin, language: str, model_type: str) -> NDArray[np.float64]:
    """Return how strongly each bigram speaks for `language`, one of three or more."""
    row = list(model.classes_).index(language)
    if model_type == "nb":
        # A bigram that is frequent everywhere tells nothing, so compare with the other languages.
        others = np.delete(model.feature_log_prob_, row, axis=0)
        return model.feature_log_prob_[row] - logsumexp(others, axis=0)
    if model_type == "lr":
        return model.coef_[row]
    raise ValueError(f"model_type must be one of {MODEL_TYPES}, not {model_type!r}")


def print_predictors(
    model: ClassifierMixin, encoder: BigramEncoder, language: str, model_type: str, n: int = 10
) -> None:
    """Print the `n` bigrams that speak most strongly for `language`, strongest first.

    Naive Bayes ranks them by the log ratio of their probability in this language to their total
    probability in the others; logistic regression ranks them by signed weight.
    """
    evidence = _bigram_evidence(model, language, model_type)
    print(f"Best predictors for {language}:")
    for column in np.argsort(-evidence, kind="stable")[:n]:
        print(f"  {encoder.inv_transform(int(column))}")


def main() -> None:
    """Tune the models on one file, evaluate them on another, and show their predictors."""
    parser = argparse.ArgumentParser(description="Guess the language of a single word.")
    parser.add_argument("train", help="gzipped file to tune and fit on")
    parser.add_argument("test", help="gzipped file to evaluate on")
    parser.add_argument("--models", nargs="+", choices=MODEL_TYPES, default=MODEL_TYPES)
    parser.add_argument("--language", help="whose predictors to show (default: the commonest)")
    arguments = parser.parse_args()

    # In the file's order, the folds are the same on every run.
    words, languages = read_data(arguments.train, shuffle=False)
    test_words, test_languages = read_data(arguments.test, shuffle=False)
    language = arguments.language or Counter(languages).most_common(1)[0][0]
    if language not in languages:
        parser.error(f"{arguments.train} has no words of the language {language!r}")

    encoder = BigramEncoder()
    encoder.fit(words)
    models = {
        model_type: cross_validate(model_type, words, languages, encoder, verbose=True)[0]
        for model_type in arguments.models
    }
    evaluate(list(models.values()), encoder, test_words, test_languages)
    for model_type, model in models.items():
        print(type(model).__name__)
        print_predictors(model, encoder, language, model_type)


if __name__ == "__main__":
    main()
