"""A made-up sample submission, written by a model from the brief alone.

pandas throughout, BernoulliNB, a parallel grid search, and DataFrames as output.
"""

import csv

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn import metrics
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import BernoulliNB


def read_data(filename, shuffle=True):
    df = pd.read_csv(
        filename,
        sep="\t",
        names=["word", "lang"],
        dtype=str,
        na_filter=False,
        quoting=csv.QUOTE_NONE,
        compression="gzip",
    )
    if shuffle:
        df = df.sample(frac=1)
    return df["word"].to_numpy(dtype=object), df["lang"].to_numpy(dtype=object)


def get_bigrams(word, bow="<", eow=">"):
    return [a + b for a, b in zip([bow] + list(word), list(word) + [eow])]


class BigramEncoder:
    def __init__(self):
        self.index = pd.Index([], dtype=object)

    @staticmethod
    def _explode(words):
        return pd.Series([sorted(set(get_bigrams(w))) for w in words], dtype=object).explode()

    def fit(self, words, overwrite=False):
        old = [] if overwrite else self.index.tolist()
        self.index = pd.Index(sorted({*old, *self._explode(words)}), dtype=object)
        return self

    def transform(self, words):
        long = self._explode(words)
        cols = self.index.get_indexer(long)
        known = cols >= 0
        rows = long.index.to_numpy(dtype=int)[known]
        return sparse.csr_matrix(
            (np.ones(len(rows)), (rows, cols[known])), shape=(len(words), len(self.index))
        )

    def inv_transform(self, bigram_id, one_hot=False):
        if one_hot:
            bigram_id = pd.Series(list(bigram_id)).idxmax()
        return self.index[bigram_id] if 0 <= bigram_id < len(self.index) else None


def cross_validate(model_type, words, languages, encoder=None, k=3, verbose=False):
    if encoder is None:
        encoder = BigramEncoder().fit(words)
    estimator, grid = {
        "nb": (BernoulliNB(), {"alpha": [0.001, 0.01, 0.1, 1.0]}),
        "lr": (LogisticRegression(max_iter=1000), {"C": [0.1, 1, 10, 100]}),
    }[model_type]
    search = GridSearchCV(estimator, grid, scoring="f1_macro", cv=k, n_jobs=-1)
    search.fit(encoder.transform(words), np.array(languages))
    if verbose:
        print(pd.DataFrame(search.cv_results_)[["params", "mean_test_score", "std_test_score"]])
    return search.best_estimator_, encoder


def score_frame(name, y, pred):
    options = {"average": "macro", "zero_division": 0}
    return pd.DataFrame(
        {
            "accuracy": metrics.accuracy_score(y, pred),
            "f1_macro": metrics.f1_score(y, pred, **options),
            "precision_macro": metrics.precision_score(y, pred, **options),
            "recall_macro": metrics.recall_score(y, pred, **options),
        },
        index=[name],
    )


def evaluate(models, encoder, words, languages):
    X, y = encoder.transform(words), np.array(languages)
    for model in models:
        pred = model.predict(X)
        print(score_frame(type(model).__name__, y, pred).to_string())
        errors = pd.DataFrame(
            [sorted(pair) for pair in zip(y, pred) if pair[0] != pair[1]],
            columns=["lang_a", "lang_b"],
        )
        sizes = errors.groupby(["lang_a", "lang_b"]).size().reset_index(name="n")
        print(sizes.nlargest(10, "n"))
        print()
    dummy = DummyClassifier(strategy="stratified").fit(X, y)
    print(score_frame("random", y, dummy.predict(X)).to_string())


def print_predictors(model, encoder, language, model_type, n=10):
    if model_type == "nb":
        log_p = pd.DataFrame(model.feature_log_prob_, index=model.classes_)
        score = log_p.loc[language] - np.log(np.exp(log_p.drop(index=language)).mean())
    else:
        coef = model.coef_
        if len(coef) == 1:
            coef = np.vstack([-coef, coef])
        score = pd.DataFrame(coef, index=model.classes_).loc[language]
    top = score.nlargest(n)
    bigrams = [encoder.inv_transform(int(i)) for i in top.index]
    print(pd.DataFrame({"bigram": bigrams, "score": top.to_numpy()}).to_string())


if __name__ == "__main__":
    train, test = read_data("a3-train.tsv.gz"), read_data("a3-test.tsv.gz")
    bayes, enc = cross_validate("nb", *train, verbose=True)
    logreg, enc = cross_validate("lr", *train, encoder=enc, verbose=True)
    evaluate([bayes, logreg], enc, *test)
    print_predictors(bayes, enc, "nld", "nb")
