"""A made-up sample submission, written by a model.

A right solution that prints YAML, with each language's own scores too.
"""

import gzip
import random
from collections import Counter

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_recall_fscore_support
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.naive_bayes import MultinomialNB

GRID = [0.01, 0.1, 0.5, 1.0, 10.0]


def read_data(filename, shuffle=True):
    """Return the words of a gzipped TSV file, and their languages."""
    with gzip.open(filename, "rt", encoding="utf-8") as file:
        rows = [line.rstrip("\n").split("\t") for line in file if line.strip()]
    if shuffle:
        random.shuffle(rows)
    words = [word for word, _ in rows]
    languages = [language for _, language in rows]
    return words, languages


def get_bigrams(word, bow="<", eow=">"):
    """Return the bigrams of a word, in order and with repeats."""
    symbols = [bow, *word, eow]
    return [first + second for first, second in zip(symbols, symbols[1:])]


class BigramEncoder:
    """Turns words into binary vectors with a column per known bigram."""

    def __init__(self):
        self.columns = {}
        self.bigrams = []

    def fit(self, words, overwrite=False):
        if overwrite:
            self.columns.clear()
            self.bigrams.clear()
        for word in words:
            for bigram in get_bigrams(word):
                if bigram not in self.columns:
                    self.columns[bigram] = len(self.columns)
                    self.bigrams.append(bigram)

    def transform(self, words):
        matrix = np.zeros((len(words), len(self.columns)), dtype=np.float32)
        for row, word in enumerate(words):
            for bigram in get_bigrams(word):
                if bigram in self.columns:
                    matrix[row, self.columns[bigram]] = 1
        return matrix

    def inv_transform(self, bigram_id, one_hot=False):
        if one_hot:
            bigram_id = int(np.argmax(bigram_id))
        if 0 <= bigram_id < len(self.bigrams):
            return self.bigrams[bigram_id]
        return None


def make_model(model_type, value):
    if model_type == "nb":
        return MultinomialNB(alpha=value)
    if model_type == "lr":
        return LogisticRegression(C=value, max_iter=500)
    raise ValueError(f"unknown model type: {model_type}")


def cross_validate(model_type, words, languages, encoder=None, k=3, verbose=False):
    """Choose alpha or C by macro F1, and return the final model with its encoder."""
    if encoder is None:
        encoder = BigramEncoder()
        encoder.fit(words)
    features = encoder.transform(words)
    labels = np.asarray(languages)
    folds = StratifiedKFold(n_splits=k, shuffle=True, random_state=0)

    best_value, best_score = None, -1.0
    for value in GRID:
        model = make_model(model_type, value)
        score = cross_val_score(model, features, labels, cv=folds, scoring="f1_macro").mean()
        if verbose:
            print(f"{model_type} with {value}: macro F1 {score:.3f}")
        if score > best_score:
            best_value, best_score = value, score

    classifier = make_model(model_type, best_value)
    classifier.fit(features, labels)
    return classifier, encoder


def macro(gold, predicted):
    return precision_recall_fscore_support(gold, predicted, average="macro", zero_division=0)[:3]


def confused(gold, predicted):
    errors = Counter(tuple(sorted(map(str, p))) for p in zip(gold, predicted) if p[0] != p[1])
    return errors.most_common(10)


def evaluate(models, encoder, words, languages):
    gold, features = list(languages), encoder.transform(words)
    chance = macro(gold, random.sample(gold, len(gold)))
    for model in models:
        predicted = model.predict(features)
        print(f"- model: {type(model).__name__}\n  by_language:")
        each = precision_recall_fscore_support(gold, predicted, zero_division=0)
        for code, p, r, f, size in zip(sorted(set(gold)), *each):
            print(f"    {code}:\n      p: {p:.2f}\n      r: {r:.2f}\n      words: {size}")
        print("  macro:\n    p: {:.2f}\n    r: {:.2f}\n    f: {:.2f}".format(*macro(gold, predicted)))
        print("  mix_ups:")
        for (a, b), count in confused(gold, predicted):
            print(f"    - one: {a}\n      other: {b}\n      times: {count}")
    print(f"- model: random\n  f: {chance[2]:.2f}")


def print_predictors(model, encoder, language, model_type, n=10):
    """Print the n bigrams with the highest log probability or weight for a language."""
    row = list(model.classes_).index(language)
    if model_type == "nb":
        weights = model.feature_log_prob_[row]
    elif len(model.classes_) == 2:
        # With two languages there is one row of weights, and it favours the second.
        weights = model.coef_[0] if row == 1 else -model.coef_[0]
    else:
        weights = model.coef_[row]
    print(f"{language}:")
    for column in np.argsort(weights)[::-1][:n]:
        print(f'  - {{column: {column}, bigram: "{encoder.inv_transform(int(column))}"}}')


if __name__ == "__main__":
    train_words, train_languages = read_data("a3-train.tsv.gz")
    test_words, test_languages = read_data("a3-test.tsv.gz", shuffle=False)
    nb, shared = cross_validate("nb", train_words, train_languages, verbose=True)
    lr, _ = cross_validate("lr", train_words, train_languages, shared, verbose=True)
    evaluate([nb, lr], shared, test_words, test_languages)
    print_predictors(nb, shared, "deu", "nb")
    print_predictors(lr, shared, "deu", "lr")
