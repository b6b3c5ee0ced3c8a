"""A made-up sample submission, written by a model from the brief alone.

Boxed tables with the unit in the heading, CSC matrices, ComplementNB and LogisticRegressionCV.
"""

import csv
import gzip
from itertools import combinations, pairwise

import numpy as np
from scipy.sparse import coo_matrix
from sklearn.linear_model import LogisticRegressionCV
from sklearn.metrics import f1_score, make_scorer, precision_score, recall_score
from sklearn.model_selection import KFold, RandomizedSearchCV
from sklearn.naive_bayes import ComplementNB


def read_data(filename, shuffle=True):
    with gzip.open(filename, "rt", encoding="utf-8", newline="") as handle:
        rows = [row for row in csv.reader(handle, delimiter="\t") if row]
    order = np.random.default_rng().permutation(len(rows)) if shuffle else range(len(rows))
    return [rows[i][0] for i in order], [rows[i][1] for i in order]


def get_bigrams(word, bow="<", eow=">"):
    return [left + right for left, right in pairwise([bow, *word, eow])]


class BigramEncoder:
    def __init__(self):
        self._names = []

    def __len__(self):
        return len(self._names)

    def fit(self, words, overwrite=False):
        kept = [] if overwrite else self._names
        fresh = [bigram for word in words for bigram in get_bigrams(word)]
        self._names = list(dict.fromkeys(fresh + kept))

    def transform(self, words):
        ids = {name: j for j, name in enumerate(self._names)}
        cells = {(i, ids[b]) for i, word in enumerate(words) for b in get_bigrams(word) if b in ids}
        rows, cols = np.array(sorted(cells), dtype=np.int32).reshape(-1, 2).T
        return coo_matrix((np.ones(len(rows)), (rows, cols)), shape=(len(words), len(self))).tocsc()

    def inv_transform(self, bigram_id, one_hot=False):
        column = int(np.dot(bigram_id, np.arange(len(bigram_id))) if one_hot else bigram_id)
        return self._names[column] if column in range(len(self)) else None


def box(header, rows):
    rows = [[str(cell) for cell in row] for row in [header, *rows]]
    widths = [max(map(len, column)) for column in zip(*rows)]
    bars = ["─" * (width + 2) for width in widths]
    lines = ["│ " + " │ ".join(map(str.ljust, row, widths)) + " │" for row in rows]
    print("┌" + "┬".join(bars) + "┐", lines[0], "├" + "┼".join(bars) + "┤", sep="\n")
    print(*lines[1:], "└" + "┴".join(bars) + "┘", sep="\n")


def cross_validate(model_type, words, languages, encoder=None, k=3, verbose=False):
    if encoder is None:
        encoder = BigramEncoder()
        encoder.fit(words)
    X, y = encoder.transform(words), np.array(languages)
    scorer = make_scorer(f1_score, average="macro", zero_division=0)
    folds = KFold(k, shuffle=True, random_state=2020)
    if model_type == "nb":
        space = {"alpha": np.geomspace(0.05, 5, 12).tolist()}
        search = RandomizedSearchCV(ComplementNB(), space, n_iter=6, scoring=scorer, cv=folds)
        classifier = search.fit(X, y).best_estimator_
    else:
        classifier = LogisticRegressionCV(
            Cs=[0.1, 1.0, 3.0, 10.0],
            l1_ratios=(0.0,),
            cv=folds,
            scoring=scorer,
            max_iter=500,
            use_legacy_attributes=False,
        ).fit(X, y)
    if verbose:
        box(["Chosen"], [[classifier.alpha if model_type == "nb" else classifier.C_]])
    return classifier, encoder


def score_box(title, truth, guesses):
    print(f"\n### {title}")
    measures = {"R": recall_score, "P": precision_score, "F1": f1_score}
    rows = [
        [name, f"{100 * measure(truth, guesses, average='macro', zero_division=0):.2f}"]
        for name, measure in measures.items()
    ]
    box(["Measure", "Macro (%)"], rows)


def evaluate(models, encoder, words, languages):
    X, truth = encoder.transform(words), np.array(languages)
    for position, model in enumerate(models, 1):
        guesses = model.predict(X)
        score_box(f"{position}/{len(models)} {type(model).__name__}", truth, guesses)
        pairs = []
        for a, b in combinations(sorted({*truth, *guesses}), 2):
            count = np.sum((truth == a) & (guesses == b) | (truth == b) & (guesses == a))
            if count:
                pairs.append((count, b, a))
        box(["Errors", "Language 1", "Language 2"], sorted(pairs, reverse=True)[:10])
    score_box("Uniform guessing", truth, np.random.choice(np.unique(truth), len(truth)))


def print_predictors(model, encoder, language, model_type, n=10):
    table = model.feature_log_prob_ if model_type == "nb" else model.coef_
    if isinstance(model, ComplementNB):
        # Its feature_log_prob_ describes the other languages, so start from the counts.
        counts = model.feature_count_ + model.alpha
        table = np.log(counts / counts.sum(axis=1, keepdims=True))
    if len(table) == 1:
        table = [-table[0], table[0]]
    values = dict(zip(model.classes_, table))[language]
    top = sorted(enumerate(values), key=lambda item: (item[1], item[0]), reverse=True)[:n]
    rows = [[i, encoder.inv_transform(j), f"{value:.2f}"] for i, (j, value) in enumerate(top, 1)]
    box(["#", f"Bigram ({language})", "Value"], rows)


if __name__ == "__main__":
    data = read_data("a3-train.tsv.gz")
    bayes, coder = cross_validate("nb", *data, verbose=True)
    linear, _ = cross_validate("lr", *data, encoder=coder, verbose=True)
    evaluate((bayes, linear), coder, *read_data("a3-test.tsv.gz"))
    print_predictors(linear, coder, "ell", "lr")
