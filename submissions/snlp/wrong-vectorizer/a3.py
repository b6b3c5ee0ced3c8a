"""A made-up sample submission, written by a model.

Encodes with the banned CountVectorizer.
"""

import gzip
import random
from collections import Counter

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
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
        bag = CountVectorizer(analyzer=get_bigrams, vocabulary=self.columns, binary=True)
        return bag.transform(words)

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


def print_scores(gold, predicted):
    precision, recall, f1, _ = precision_recall_fscore_support(
        gold, predicted, average="macro", zero_division=0
    )
    print(f"  Macro precision: {precision:.3f}")
    print(f"  Macro recall: {recall:.3f}")
    print(f"  Macro F1: {f1:.3f}")


def evaluate(models, encoder, words, languages):
    """Print each model's scores and most confused pairs, and then a random baseline."""
    features = encoder.transform(words)
    gold = list(languages)
    for number, model in enumerate(models, start=1):
        predicted = model.predict(features)
        print(f"Model {number}: {type(model).__name__}")
        print_scores(gold, predicted)

        confusions = Counter()
        for truth, guess in zip(gold, predicted):
            if truth != guess:
                confusions[tuple(sorted((truth, guess)))] += 1
        print("  Most confused pairs:")
        for (first, second), count in confusions.most_common(10):
            print(f"    {first} - {second}: {count}")

    guesses = random.choices(sorted(set(gold)), k=len(gold))
    print("Random baseline")
    print_scores(gold, guesses)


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
    print(f"Best predictors for {language}:")
    for column in np.argsort(weights)[::-1][:n]:
        print(f"  {encoder.inv_transform(int(column))}")


if __name__ == "__main__":
    train_words, train_languages = read_data("a3-train.tsv.gz")
    test_words, test_languages = read_data("a3-test.tsv.gz", shuffle=False)
    nb, shared = cross_validate("nb", train_words, train_languages, verbose=True)
    lr, _ = cross_validate("lr", train_words, train_languages, shared, verbose=True)
    evaluate([nb, lr], shared, test_words, test_languages)
    print_predictors(nb, shared, "deu", "nb")
    print_predictors(lr, shared, "deu", "lr")
