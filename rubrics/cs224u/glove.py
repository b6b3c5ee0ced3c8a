"""GloVe's answer varies from run to run by as much as a mistake changes it, so every fit starts alike."""

import sys

import numpy as np


def repeatable_glove():
    import mittens
    from mittens import np_mittens
    from mittens.mittens_base import MittensBase

    original_fit = MittensBase.fit

    def fit(model, X, *args, **kwargs):
        rng = np.random.default_rng(0)

        def randmatrix(m, n):
            bound = np.sqrt(6 / (m + n))
            return rng.uniform(-bound, bound, (m, n))

        np_mittens.randmatrix = randmatrix
        # A model that was fitted before would go on with that fit's step sizes.
        vars(model).pop("optimizers", None)
        # The TensorFlow class takes a DataFrame, so students who have it may pass one.
        return original_fit(model, np.asarray(X), *args, **kwargs)

    MittensBase.fit = fit
    # Where TensorFlow is installed mittens prefers it, and it cannot be made to repeat itself.
    mittens.GloVe, mittens.Mittens = np_mittens.GloVe, np_mittens.Mittens
    mittens.tf_mittens = sys.modules["mittens.tf_mittens"] = np_mittens
