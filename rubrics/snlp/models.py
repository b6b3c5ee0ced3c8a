"""Inside the sandbox: models whose weights are given, for `evaluate` and `print_predictors`."""

import sys
from contextlib import contextmanager

import numpy as np

from .encoders import (
    StandInFailed,
    column_names,
    doubting_errors_on,
    replaced,
    shared_state_undone,
    working_encoder,
)

ON_STAND_IN = "[grader] An error on the stand-in encoder:"
ON_MODEL = "[grader] An attribute that only some classifiers have:"


def model_with(model_type, codes, weights, bigrams):
    """`weights` gives a bigram's count ("nb") or weight ("lr") in each language."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.naive_bayes import MultinomialNB

    table = np.array([weights.get(bigram, [0] * len(codes)) for bigram in bigrams], float).T
    if model_type == "nb":
        return MultinomialNB().fit(table, codes)
    model = LogisticRegression()
    model.classes_, model.n_features_in_ = np.array(codes), len(bigrams)
    model.coef_, model.intercept_, model.n_iter_ = table, np.zeros(len(codes)), np.array([1])
    return model


@contextmanager
def logging_shown():
    """Work that reports only to standard error, as `logging` does, has still printed."""
    printed, logged, write = [], [], sys.stdout.write

    def keep(into, then):
        return lambda text: (into.append(text), then(text))[1]

    with (
        replaced(sys.stdout, "write", keep(printed, write)),
        replaced(sys.stderr, "write", keep(logged, len)),
    ):
        yield
    if not "".join(printed).strip():
        write("".join(logged))


@contextmanager
def encoder_for(a3, table):
    with shared_state_undone(a3):
        encoder = working_encoder(a3, table)
        try:
            with doubting_errors_on(encoder), logging_shown():
                yield encoder
        except StandInFailed as error:
            print(ON_STAND_IN, error)


def run_evaluate(a3, words, languages, weights, table, kind="list"):
    """`weights` has a type and a table for each model, and `kind` is the sequence to pass."""
    codes = sorted(set(languages))
    with encoder_for(a3, table) as encoder:
        bigrams = column_names(encoder, table)
        models = [model_with(model_type, codes, own, bigrams) for model_type, own in weights]
        sequence = {"list": list, "tuple": tuple, "array": np.array}[kind]
        try:
            a3.evaluate(sequence(models), encoder, sequence(words), sequence(languages))
        except AttributeError as error:
            # Such as best_params_, which the student's own classifiers may well have.
            if not any(error.obj is model for model in models):
                raise
            print(ON_MODEL, error)


def run_print_predictors(a3, model_type, language, codes, weights, table, **options):
    with encoder_for(a3, table) as encoder:
        model = model_with(model_type, codes, weights, column_names(encoder, table))
        a3.print_predictors(model, encoder, language, model_type, **options)
