"""Inside the sandbox: a record of what `cross_validate` fits, and what it asks each fit."""

import os
import threading
from contextlib import ExitStack, contextmanager
from functools import wraps

import numpy as np

from .encoders import (
    StandInFailed,
    dense,
    doubting_errors_on,
    replaced,
    shared_state_undone,
    working_encoder,
)

ASKING = (
    *("predict", "predict_proba", "predict_log_proba"),
    *("predict_joint_log_proba", "decision_function"),
)


def patterns_of(matrix):
    """Which cells are filled tells the word, even after a pipeline has scaled them."""
    if hasattr(matrix, "toarray"):
        matrix = matrix.astype(bool)
    return tuple(map(bytes, np.packbits(np.atleast_2d(dense(matrix) != 0), axis=1)))


def setting_of(model):
    model = model.estimator if type(model).__name__ == "OneVsRestClassifier" else model
    setting = {
        name: float(value) if isinstance(value, int | float | np.number) else repr(value)
        for name, value in model.get_params(deep=False).items()
        if name not in {"random_state", "cv", "scoring"}
    }
    family = next(one for one in type(model).__mro__ if one.__module__.startswith("sklearn."))
    return setting | {"family": family.__name__}


class Watch:
    """`fits` has, for each fit, its setting, the words that it saw and what it guessed for whom."""

    def __init__(self, words):
        self.numbers = {word: number for number, word in enumerate(words)}
        self.by_row, self.by_matrix = {}, {}
        self.fits = []
        self.last_asked = None
        self.has_gaps = False
        self.local = threading.local()

    def words_in(self, matrix):
        """Return each row's place in the words, with None for a row that is not recognised."""
        patterns = patterns_of(matrix)
        return self.by_matrix.get(patterns) or [self.by_row.get(one) for one in patterns]

    @contextmanager
    def on(self, encoder_class):
        from sklearn import linear_model, multiclass, naive_bayes

        kinds = [
            *(naive_bayes.MultinomialNB, naive_bayes.BernoulliNB, naive_bayes.ComplementNB),
            *(naive_bayes.CategoricalNB, multiclass.OneVsRestClassifier),
            *(linear_model.LogisticRegression, linear_model.LogisticRegressionCV),
        ]
        changes = [(encoder_class, "transform", self.transforming(encoder_class.transform))]
        for kind in kinds:
            changes.append((kind, "fit", self.fitting(kind.fit)))
            for name in ASKING:
                # The one-against-the-rest wrapper has its other methods only now and then.
                is_wrapper = kind is multiclass.OneVsRestClassifier
                if hasattr(kind, name) and (name == "predict" or not is_wrapper):
                    changes.append((kind, name, self.asking(getattr(kind, name), kind.predict)))
        changes += [
            (kind, "partial_fit", self.losing_sight(kind.partial_fit)) for kind in kinds[:4]
        ]
        if hasattr(os, "fork"):
            changes.append((os, "fork", self.losing_sight(os.fork)))
        with ExitStack() as stack:
            for change in changes:
                stack.enter_context(replaced(*change))
            yield

    @contextmanager
    def inside(self, activity):
        """Estimators call one another, and only the outermost call is the student's."""
        outer = getattr(self.local, "activity", None)
        self.local.activity = activity
        try:
            yield outer
        finally:
            self.local.activity = outer

    def losing_sight(self, function):
        @wraps(function)
        def noted(*args, **kwargs):
            self.has_gaps = True
            return function(*args, **kwargs)

        return noted

    def transforming(self, transform):
        @wraps(transform)
        def watched(encoder, words, *args, **kwargs):
            words = words if hasattr(words, "__len__") else list(words)
            matrix = transform(encoder, words, *args, **kwargs)
            numbers, patterns = [self.numbers.get(word) for word in words], patterns_of(matrix)
            self.by_matrix[patterns] = numbers
            self.by_row.update(zip(patterns, numbers, strict=False))
            return matrix

        return watched

    def fitting(self, fit):
        @wraps(fit)
        def watched(model, X, y, *args, **kwargs):
            asked_within = []
            with self.inside(asked_within) as outer:
                result = fit(model, X, y, *args, **kwargs)
            if outer is None:
                record = {"setting": setting_of(model), "saw": self.words_in(X), "guessed": []}
                if hasattr(model, "Cs_"):
                    self.note_own_search(model, record, asked_within)
                elif "Cs" in record["setting"]:
                    self.has_gaps = True
                # On the model, so that a copy of it is recognised too.
                model._watched_fit = len(self.fits)
                self.fits.append(record)
            return result

        return watched

    def note_own_search(self, model, final, asked):
        """LogisticRegressionCV scores every C for every l1_ratio, a fold at a time."""
        grid = [(ratio, C) for ratio in model.l1_ratios_ for C in model.Cs_]
        self.has_gaps |= not asked

        def setting(ratio, C):
            return final["setting"] | {"C": float(C), "l1_ratio": float(ratio or 0)}

        for number, (rows, guesses) in enumerate(asked):
            names = guesses if guesses.dtype.kind in "UO" else model.classes_[guesses.astype(int)]
            held = set(rows)
            self.fits.append(
                {
                    "setting": setting(*grid[number % len(grid)]),
                    "saw": [row for row in final["saw"] if row not in held],
                    "guessed": list(zip(rows, names.tolist(), strict=True)),
                }
            )
        final["setting"] = setting(np.ravel(model.l1_ratio_)[0], np.ravel(model.C_)[0])

    def asking(self, method, predict):
        @wraps(method)
        def watched(model, X, *args, **kwargs):
            with self.inside("asking") as outer:
                result = method(model, X, *args, **kwargs)
                if outer == "asking":
                    return result
                guesses = result if method is predict else predict(model, X)
            if outer is not None:
                outer.append((self.words_in(X), guesses))
            elif hasattr(model, "_watched_fit"):
                self.last_asked = model._watched_fit
                guessed = zip(self.words_in(X), guesses.tolist(), strict=True)
                self.fits[self.last_asked]["guessed"] += guessed
            return result

        return watched


def ordinary_guesses(family, features, languages, new_features):
    """What scikit-learn's model of this family guesses, with its default settings."""
    from sklearn import linear_model, naive_bayes

    if family == "CategoricalNB":
        family = "BernoulliNB"  # The same model, on binary features.
    model = getattr(naive_bayes, family, linear_model.LogisticRegression)()
    return model.fit(features, languages).predict(new_features).tolist()


def watch_tuning(a3, model_type, words, languages, table, new=(), give_encoder=False, **options):
    """Run `cross_validate`, and try its classifier on `new`, rows of a word and its language."""
    watch, new_words = Watch(words), [word for word, _ in new]
    with shared_state_undone(a3), ExitStack() as stack:
        given = working_encoder(a3, table)
        if give_encoder:
            options["encoder"] = given
        if getattr(given, "is_stand_in", False):
            stack.enter_context(replaced(a3, "BigramEncoder", type(given)))
        before = dense(given.transform(words))
        try:
            with doubting_errors_on(given), watch.on(type(given)):
                result = a3.cross_validate(model_type, words, languages, **options)
                if not is_model_and_encoder(result):
                    return {"returned": type(result).__name__}
                fits = [fit | {"guessed": list(fit["guessed"])} for fit in watch.fits]
                classifier, encoder = result
                # Whichever fit answers is the one returned, whatever it is wrapped in.
                watch.last_asked = None
                guesses = list(classifier.predict(encoder.transform(new_words or words[:2])))
        except StandInFailed as error:
            return {"error on the stand-in": str(error)}
        seen = {"guesses": guesses, "has gaps": watch.has_gaps, "final": watch.last_asked}
        if give_encoder:
            is_kept = all(
                np.array_equal(dense(one.transform(words)), before) for one in (given, encoder)
            )
            is_refitted = getattr(given, "is_stand_in", False) and (given.fits or encoder.fits)
            seen["encoder is kept"] = is_kept and not is_refitted
        if new and watch.last_asked is not None:
            family = fits[watch.last_asked]["setting"]["family"]
            features = dense(given.transform(new_words))
            seen["ordinary guesses"] = ordinary_guesses(family, before, languages, features)
        return seen | {"fits": fits}


def is_model_and_encoder(result):
    is_pair = isinstance(result, tuple | list) and len(result) == 2
    return is_pair and hasattr(result[0], "predict") and hasattr(result[1], "transform")
