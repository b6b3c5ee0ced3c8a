"""Inside the sandbox: the student's encoder if it works, and otherwise a stand-in."""

from contextlib import contextmanager

import numpy as np


class StandInFailed(Exception):
    """The student's code raised an error, which may be the stand-in's doing."""


def dense(matrix):
    return np.asarray(matrix.toarray() if hasattr(matrix, "toarray") else matrix)


@contextmanager
def replaced(owner, name, value):
    own = vars(owner).get(name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        delattr(owner, name) if own is None else setattr(owner, name, own)


@contextmanager
def shared_state_undone(a3):
    """Encoders that share their bigrams lose one criterion, and not every later case too."""
    kind = getattr(a3, "BigramEncoder", object)
    defaults = getattr(kind.__init__, "__defaults__", None) or ()
    named = [*vars(a3).items(), *getattr(kind, "__dict__", {}).items()]
    values = [*defaults, *(value for name, value in named if not name.startswith("__"))]
    saved = [(one, one.copy()) for one in values if type(one) in (list, dict, set)]
    try:
        yield
    finally:
        for container, content in saved:
            container.clear()
            (container.extend if isinstance(container, list) else container.update)(content)


def stand_in_class(table):
    class StandInEncoder:
        """Looks words up in a fixed table, and learns nothing."""

        is_stand_in = True
        fits = 0

        def fit(self, words, overwrite=False):
            self.fits += 1
            return self

        def transform(self, words):
            return rows_in(table, words)

        def inv_transform(self, bigram_id, one_hot=False):
            column = np.argmax(dense(bigram_id)) if one_hot else bigram_id
            return dict(enumerate(table["bigrams"])).get(column)

    return StandInEncoder


def rows_in(table, words):
    matrix = np.zeros((len(words), len(table["bigrams"])))
    for row, word in zip(matrix, words, strict=True):
        row[table["columns"][word]] = 1
    return matrix


def column_names(encoder, table):
    return [encoder.inv_transform(column) for column in range(len(table["bigrams"]))]


def agrees_with(table, encoder):
    words, names = list(table["columns"]), column_names(encoder, table)
    if sorted(names) != table["bigrams"]:
        return False
    right = rows_in(table, words)[:, np.argsort(np.argsort(names))]
    one_hot = np.arange(len(names)) == 1
    return (
        np.array_equal(dense(encoder.transform(words)), right)
        and all(
            np.array_equal(dense(encoder.transform(kind(words[:5]))), right[:5])
            for kind in (tuple, np.array)
        )
        and encoder.inv_transform(np.int64(1)) == names[1]
        and encoder.inv_transform(one_hot.astype(int), one_hot=True) == names[1]
        and encoder.inv_transform(len(names)) is None
    )


def working_encoder(a3, table):
    """Return an encoder that is fitted as the table says."""
    try:
        a3.BigramEncoder().fit(np.array(["ǆǆ", "ǉ"]))  # Shows up any sharing between encoders.
        encoder = a3.BigramEncoder()
        encoder.fit(table["fitted"])
        if agrees_with(table, encoder):
            return encoder
    except Exception:
        pass  # The part `encode` reports it.
    return stand_in_class(table)()


@contextmanager
def doubting_errors_on(encoder):
    try:
        yield
    except NotImplementedError:
        raise
    except Exception as error:
        if getattr(encoder, "is_stand_in", False):
            raise StandInFailed(f"{type(error).__name__}: {error}") from error
        raise
