"""A made-up sample submission, written by a model from the brief alone.

An engineer's style: type hints, a dataclass, a registry with an extra model type, and JSON output.
"""

from __future__ import annotations

import gzip
import json
import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import scipy.sparse as sp
from scipy.special import logsumexp
from sklearn import model_selection
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_recall_fscore_support
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC

REGISTRY = {
    "nb": (MultinomialNB(), {"alpha": [2.0, 0.5, 0.1, 0.02]}),
    "lr": (LogisticRegression(max_iter=2000), {"C": [20.0, 4.0, 1.0, 0.2]}),
    "svm": (LinearSVC(), {"C": [1.0, 0.1]}),
}


def read_data(filename: str, shuffle: bool = True) -> tuple[list[str], list[str]]:
    text = gzip.decompress(Path(filename).read_bytes()).decode()
    records = [line.partition("\t") for line in text.splitlines() if line]
    if shuffle:
        records.sort(key=lambda _: random.random())
    return [record[0] for record in records], [record[2] for record in records]


def get_bigrams(word: str, bow: str = "<", eow: str = ">") -> list[str]:
    padded = (bow, *word, eow)
    return [padded[i - 1] + padded[i] for i in range(1, len(padded))]


@dataclass
class BigramEncoder:
    counts: Counter = field(default_factory=Counter)
    ranked: list[str] = field(default_factory=list)

    def fit(self, words: Sequence[str], overwrite: bool = False) -> None:
        """Number the columns from the commonest bigram to the rarest."""
        if overwrite:
            self.counts = Counter()
        self.counts.update(bigram for word in words for bigram in get_bigrams(word))
        self.ranked = [bigram for bigram, _ in self.counts.most_common()]

    def transform(self, words: Sequence[str]) -> sp.csr_array:
        lookup = {bigram: i for i, bigram in enumerate(self.ranked)}
        indices, indptr = [], [0]
        for word in words:
            indices += sorted({lookup[b] for b in get_bigrams(word) if b in lookup})
            indptr.append(len(indices))
        parts = np.ones(len(indices)), np.array(indices, np.int32), np.array(indptr, np.int32)
        return sp.csr_array(parts, shape=(len(words), len(lookup)))

    def inv_transform(self, bigram_id: Any, one_hot: bool = False) -> str | None:
        if one_hot:
            bigram_id = next((i for i, bit in enumerate(bigram_id) if bit), -1)
        try:
            return None if bigram_id < 0 else self.ranked[bigram_id]
        except IndexError:
            return None


def emit(record: dict[str, Any], indent: int | None = None) -> None:
    print(json.dumps(record, ensure_ascii=False, indent=indent))


def cross_validate(
    model_type: str,
    words: Sequence[str],
    languages: Sequence[str],
    encoder: BigramEncoder | None = None,
    k: int = 3,
    verbose: bool = False,
) -> tuple[Any, BigramEncoder]:
    prototype, grid = REGISTRY[model_type]
    if encoder is None:
        encoder = BigramEncoder()
        encoder.fit(words)
    X, y = encoder.transform(words), [str(code) for code in languages]
    splits = list(model_selection.StratifiedKFold(k, shuffle=True, random_state=7).split(X, y))

    def quality(params: dict[str, float]) -> float:
        candidate = clone(prototype).set_params(**params)
        result = model_selection.cross_validate(candidate, X, y, cv=splits, scoring=["f1_macro"])
        score = fmean(result["test_f1_macro"])
        if verbose:
            emit({"params": params, "f1": score})
        return score

    best = max(model_selection.ParameterGrid(grid), key=quality)
    return clone(prototype).set_params(**best).fit(X, y), encoder


def macro_scores(gold: list[str], predicted: list[str]) -> dict[str, float]:
    per_language = precision_recall_fscore_support(gold, predicted, zero_division=0)
    return {name: round(fmean(xs), 4) for name, xs in zip(("prec", "rec", "f1"), per_language)}


def evaluate(
    models: Sequence[Any], encoder: BigramEncoder, words: Sequence[str], languages: Sequence[str]
) -> None:
    X, gold = encoder.transform(words), [str(code) for code in languages]
    for model in models:
        predicted = [str(code) for code in model.predict(X)]
        errors = Counter("/".join(sorted(p)) for p in zip(gold, predicted) if p[0] != p[1])
        record = {
            "model": type(model).__name__,
            "most_confused": dict(sorted(errors.most_common(10))),
            "macro": macro_scores(gold, predicted),
        }
        emit(record, indent=2)
    runs = [macro_scores(gold, random.choices(gold, k=len(gold)))["f1"] for _ in range(5)]
    emit({"model": "random_baseline", "runs": len(runs), "mean_f1": round(fmean(runs), 4)})


def print_predictors(
    model: Any, encoder: BigramEncoder, language: str, model_type: str, n: int = 10
) -> None:
    own = np.asarray(model.classes_) == language
    if model_type == "nb":
        log_p = model.feature_log_prob_
        scores = log_p[own][0] - logsumexp(log_p[~own], axis=0, b=1 / (len(own) - 1))
    elif len(own) == 2:
        scores = model.coef_[0] * (1 if own[1] else -1)
    else:
        scores = model.coef_[own][0]
    columns = np.argsort(-scores, kind="stable")[:n].tolist()
    emit({"language": str(language), "predictors": [encoder.inv_transform(j) for j in columns]})


def main() -> None:
    words, languages = read_data("a3-train.tsv.gz")
    encoder = BigramEncoder()
    encoder.fit(words)
    models = {kind: cross_validate(kind, words, languages, encoder)[0] for kind in REGISTRY}
    evaluate(list(models.values()), encoder, *read_data("a3-test.tsv.gz"))
    print_predictors(models["nb"], encoder, "heb", "nb")


if __name__ == "__main__":
    main()
