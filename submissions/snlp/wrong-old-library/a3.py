"""A made-up sample submission, written by a model.

Passes labels to confusion_matrix by position, as scikit-learn once allowed.
"""

import gzip

import numpy as np
from scipy.sparse import lil_array
from sklearn import utils
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import classification_report, confusion_matrix
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.naive_bayes import MultinomialNB


def read_data(filename, shuffle=True):
    with gzip.open(filename) as f:
        table = np.array(f.read().decode("utf-8").split()).reshape(-1, 2)
    if shuffle:
        table = utils.shuffle(table)
    return table[:, 0], table[:, 1]


def get_bigrams(word, bow="<", eow=">"):
    chars = [bow] + list(word) + [eow]
    return np.array(["".join(chars[i : i + 2]) for i in range(len(chars) - 1)])


class BigramEncoder:
    # No CountVectorizer here: sklearn.feature_extraction is banned in this part.
    def __init__(self):
        self.vocabulary_ = {}
        self.inverse_ = {}

    def fit(self, words, overwrite=False):
        seen = set() if overwrite else set(self.vocabulary_)
        for word in words:
            seen.update(get_bigrams(word).tolist())
        self.inverse_ = dict(enumerate(sorted(seen, reverse=True)))
        self.vocabulary_ = {bigram: i for i, bigram in self.inverse_.items()}

    def transform(self, words):
        X = lil_array((len(words), len(self.vocabulary_)), dtype=np.int64)
        for i, word in enumerate(words):
            for bigram in get_bigrams(word):
                j = self.vocabulary_.get(bigram)
                if j is not None:
                    X[i, j] = 1
        return X.tocsr()

    def inv_transform(self, bigram_id, one_hot=False):
        if one_hot:
            bigram_id = np.flatnonzero(bigram_id)[0]
        return self.inverse_.get(bigram_id)


def cross_validate(model_type, words, languages, encoder=None, k=3, verbose=False):
    if encoder is None:
        encoder = BigramEncoder()
        encoder.fit(words)
    if model_type == "nb":
        model = MultinomialNB()
        params = {"alpha": np.logspace(-2, 1, 4), "fit_prior": [True, False]}
    else:
        model = LogisticRegression(solver="newton-cg")
        params = {"C": np.logspace(-1, 1, 3), "class_weight": [None, "balanced"]}
    search = GridSearchCV(
        model,
        params,
        scoring={"acc": "accuracy", "f1": "f1_macro"},
        refit="f1",
        cv=StratifiedKFold(k, shuffle=True),
        verbose=int(verbose),
    )
    search.fit(encoder.transform(words), list(languages))
    return search, encoder


def evaluate(models, encoder, words, languages):
    X = encoder.transform(words)
    y_true = np.array(languages)
    for model in models:
        y_pred = model.predict(X)
        print("=" * 60)
        print(model)
        print(classification_report(y_true, y_pred, zero_division=0))
        labels = np.union1d(y_true, y_pred)
        cm = confusion_matrix(y_true, y_pred, labels)
        print("Confusion matrix, in the order of the report:")
        print(cm)
        both = np.triu(cm + cm.T, k=1)
        print("Top 10 confusions:")
        for rank, flat in enumerate(np.argsort(-both, axis=None)[:10], 1):
            i, j = np.unravel_index(flat, both.shape)
            if both[i, j]:
                split = f"{cm[i, j]} + {cm[j, i]}"
                print(f"{rank:2}. {labels[i]} <-> {labels[j]}  {both[i, j]} ({split})")
    print("=" * 60)
    print("Baseline (shuffled labels)")
    print(classification_report(y_true, np.random.permutation(y_true), zero_division=0))


def print_predictors(model, encoder, language, model_type, n=10):
    i = np.where(model.classes_ == language)[0][0]
    if model_type == "nb":
        values = model.feature_log_prob_[i]
        order = np.argsort(-values)
    else:
        values = model.coef_[i if len(model.coef_) > 1 else 0]
        order = np.argsort(-np.abs(values))
    print(f"Top {n} features of {language} in the {model_type} model")
    for rank, j in enumerate(order[:n], 1):
        print(f"{rank:2}. {encoder.inv_transform(j)!r} ({values[j]:+.3f})")


if __name__ == "__main__":
    w, y = read_data("a3-train.tsv.gz")
    nb_search, e = cross_validate("nb", w, y)
    lr_search, e = cross_validate("lr", w, y, e)
    evaluate([nb_search, lr_search], e, *read_data("a3-test.tsv.gz"))
    print_predictors(lr_search.best_estimator_, e, "spa", "lr")
