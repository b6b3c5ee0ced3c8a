"""When an answer to Q2 is right, and when it is also in the right form."""

import numpy as np

from grader import Difference, close, each, equal, same_type, unordered

VALUES = close(rel=1e-6, any_container=True, flat=True)
RELATIVELY = close(rel=1e-6, abs=0, flat=True)
LABELS = equal(any_container=True)


def same_test(got, expected, call):
    """The pair in either order, and the p-value relatively, however small it is."""
    if isinstance(got, tuple | list) and len(got) == 2 and isinstance(got[0], tuple | list):
        got = *got[0], got[1]
    if difference := each(anything, anything, anything)(got, expected, call):
        return difference
    *pair, p_value = got
    if difference := unordered(equal(flat=True))(pair, expected[:2], call):
        return Difference("The pair is not the most significant one.", difference.detail)
    if difference := RELATIVELY(p_value, expected[2]):
        return Difference("The pair is right, but not its p-value.", difference.detail)
    return None


def triple_form(got, expected):
    if (
        isinstance(got, tuple)
        and len(got) == 3
        and all(isinstance(one, int | float) for one in got)
    ):
        return None
    return Difference("The result is not a tuple of three numbers.")


def anything(got, expected):
    return True


def same_coefficients(got, expected):
    """Several vectors may come stacked, as rows or as columns; `ridge_form` charges for that."""
    difference = VALUES(got, expected)
    is_stacked = isinstance(got, np.ndarray) and isinstance(expected, list)
    return difference if not is_stacked or VALUES(got.T, expected) else None


def ridge_form(got, expected):
    if isinstance(expected, list) and not isinstance(got, list) and len(expected) > 1:
        return same_type()(got, expected)
    for vector in got if isinstance(expected, list) and isinstance(got, list) else [got]:
        if not isinstance(vector, np.ndarray) or vector.shape[1:] not in {(), (1,)}:
            return Difference("The coefficients are not an array of shape (p + 1,) or (p + 1, 1).")
    return None


def same_selection(got, expected, call):
    if difference := each(anything, anything)(got, expected, call):
        return difference
    # A set has lost the order, which the matrix still shows.
    labels = (
        unordered(equal())(got[1], expected[1], call)
        if isinstance(got[1], set)
        else LABELS(got[1], expected[1])
    )
    if difference := labels:
        return Difference("The names that it returns are not the right ones.", difference.detail)
    if difference := VALUES(got[0], expected[0]):
        return Difference(
            f"The names are right, but not the matrix. {difference.summary}", difference.detail
        )
    return None


def selection_form(got, expected):
    if not isinstance(got, tuple) or list(map(type, got)) != list(map(type, expected)):
        return Difference("The result is not a tuple of an array and a list.")
    return None
