"""A made-up sample submission, written by a model from the brief alone.

As short as it gets: tuples, boolean arrays, and raw Python values printed with no labels.
"""

import gzip
import random
from collections import Counter

import numpy as np
from sklearn.linear_model import LogisticRegression as LR
from sklearn.metrics import precision_recall_fscore_support as prf
from sklearn.model_selection import validation_curve
from sklearn.naive_bayes import MultinomialNB as NB


def read_data(filename, shuffle=True):
    with gzip.open(filename, "rt", encoding="utf8") as f:
        r = [x.split() for x in f if x.strip()]
    r = random.sample(r, len(r)) if shuffle else r
    return tuple(x[0] for x in r), tuple(x[1] for x in r)


def get_bigrams(word, bow="<", eow=">"):
    return tuple(map("".join, zip((bow, *word), (*word, eow))))


class BigramEncoder:
    v = ()  # immutable, so nothing is shared

    def fit(self, words, overwrite=False):
        new = {b for w in words for b in get_bigrams(w)}
        self.v = tuple(sorted(new.union(() if overwrite else self.v)))

    def transform(self, words):
        rows = [[b in s for b in self.v] for s in (set(get_bigrams(w)) for w in words)]
        return np.array(rows, bool).reshape(len(words), len(self.v))

    def inv_transform(self, bigram_id, one_hot=False):
        return dict(enumerate(self.v)).get(np.argmax(bigram_id) if one_hot else bigram_id)


def cross_validate(model_type, words, languages, encoder=None, k=3, verbose=False):
    if encoder is None:
        (encoder := BigramEncoder()).fit(words)
    X, y, g = encoder.transform(words), np.array(languages), [0.05, 0.3, 1, 5]
    m, p = (NB(), "alpha") if model_type == "nb" else (LR(max_iter=400), "C")
    s = validation_curve(m, X, y, param_name=p, param_range=g, cv=k, scoring="f1_macro")[1]
    return m.set_params(**{p: g[s.mean(1).argmax()]}).fit(X, y), encoder


def evaluate(models, encoder, words, languages):
    y = list(languages)
    for m in models:
        p = m.predict(encoder.transform(words))
        print(prf(y, p, average="macro", zero_division=0))
        print(Counter(tuple(sorted(x)) for x in zip(y, p) if x[0] != x[1]).most_common(10))
    print(prf(y, random.sample(y, len(y)), average="macro", zero_division=0)[2])


def print_predictors(model, encoder, language, model_type, n=10):
    w = model.feature_log_prob_ if model_type == "nb" else abs(model.coef_)
    i = list(model.classes_).index(language) % len(w)
    print([encoder.inv_transform(j) for j in (-w[i]).argsort()[:n][::-1]])


if __name__ == "__main__":
    c, e = cross_validate("nb", *read_data("a3-train.tsv.gz"))
    evaluate([c], e, *read_data("a3-test.tsv.gz"))
    print_predictors(c, e, "rus", "nb")
