"""Importing libraries ahead of the students."""

import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module

_tried: set[str] = set()


def _import_quietly(name: str) -> None:
    """Import a module if there is one. The name may instead be that of a module's member."""
    parent, _, member = name.rpartition(".")
    if name in sys.modules or member in getattr(sys.modules.get(parent), "__dict__", ()):
        return
    with suppress(Exception, SystemExit):
        import_module(name)


def preload(names: list[str]) -> None:
    """Import libraries and use them once, so that their lazy imports are not paid per student."""
    new = [name for name in names if name not in _tried]
    if not new:
        return
    _tried.update(new)
    for name in new:
        _import_quietly(name)
    for name in [name for name in _WARM_UPS if name in sys.modules]:
        _WARM_UPS.pop(name)()


def _numpy() -> None:
    import numpy as np

    sample = np.random.default_rng(0).normal(size=(8, 2))
    np.linalg.solve(sample.T @ sample, np.median(sample, axis=0))
    np.linalg.pinv(sample)
    np.unique(sample)
    repr(sample)


def _scipy_stats() -> None:
    from scipy import stats

    for test in (stats.ttest_rel, stats.ttest_ind, stats.pearsonr):
        test([1.0, 2.0, 4.0], [2.0, 5.0, 3.0])


def _pandas() -> None:
    import io

    import pandas as pd

    table = pd.read_csv(io.StringIO("a,b\nx,1\ny,2\n"))
    repr(table.groupby("a").sum().apply(abs))


def _statsmodels() -> None:
    import numpy as np
    import statsmodels.api as sm

    sample = np.random.default_rng(0).normal(size=(8, 3))
    repr(sm.OLS(sample[:, :1], sm.add_constant(sample[:, 1:])).fit().pvalues)


def _sklearn() -> None:
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import cross_val_score

    cross_val_score(LogisticRegression(), [[0], [1], [2], [3]], [0, 0, 1, 1], cv=2)


def _pyplot() -> None:
    from matplotlib import pyplot

    pyplot.plot([0, 1])
    pyplot.close()


_WARM_UPS: dict[str, Callable[[], None]] = {
    "numpy": _numpy,
    "scipy.stats": _scipy_stats,
    "pandas": _pandas,
    "statsmodels.api": _statsmodels,
    "sklearn.model_selection": _sklearn,
    "matplotlib.pyplot": _pyplot,
}
