"""The general comparison: type, then shape, then values, through any nesting."""

import datetime as dt
import math
from dataclasses import dataclass
from typing import Any, ClassVar

from grader.compare.base import Difference, Undecided, first_difference
from grader.compare.matching import match_up
from grader.compare.numbers import REORDERED, Default, Tolerance
from grader.errors import RubricError
from grader.values.kinds import (
    Opaque,
    has_default_labels,
    is_a,
    is_absent,
    is_array,
    is_extension,
    is_frame,
    is_index,
    is_number,
    is_series,
    is_sparse,
    kind_of,
)
from grader.values.show import show

_MAX_REORDER_SEARCH = 200
_MAX_DENSE_CELLS = 1_000_000
_DEFAULT_REL = Default(1e-7)
_LABEL_DIGITS = 13
"""A label that was computed, such as 0.1 + 0.2, may differ in the digits after these."""
_SIMPLE = {float, int, str, bool}


class OtherZone(Undecided):
    """Whether the zone matters depends on the question."""


def wrong_type(got: Any, expected: Any) -> Difference:
    return Difference(f"The type is wrong: {kind_of(got)} where {kind_of(expected)} belongs.")


def wrong_length(got: Any, expected: Any) -> Difference:
    summary = f"There are too {'many' if len(got) > len(expected) else 'few'} items."
    return Difference(summary, f"expected {len(expected)}, got {len(got)}")


def items_of(value: Any) -> list[Any] | None:
    """Return the items of anything that has an order, or None."""
    if isinstance(value, list | tuple):
        return list(value)
    if is_frame(value):
        value = value.to_numpy()
    elif is_series(value) or is_index(value) or is_extension(value):
        value = cells_of(value)
    if is_array(value) and value.ndim:
        return list(value.tolist() if value.ndim == 1 and value.dtype.kind not in "Mm" else value)
    return None


def _is_numeric(array: Any) -> bool:
    return bool(array.dtype.kind in "biufc")


@dataclass(frozen=True, kw_only=True)
class close:
    """Agree within `rel` of the expected value, plus `abs`. NaN agrees with NaN.

    With neither, a near miss goes to a person, and float32 is right to its own precision.
    Without `abs`, rounding noise about zero is allowed; `abs=0` is strictly relative.
    `any_container` takes a list, tuple, array or table for one another, ignoring labels.
    `flat` ignores axes of length one.
    """

    rel: float = _DEFAULT_REL
    abs: float | None = None
    any_container: bool = False
    flat: bool = False
    _explains: ClassVar[bool] = True

    def __post_init__(self) -> None:
        if not 0 <= self.rel < 1 or (self.abs or 0) < 0:
            raise RubricError("close() needs 0 <= rel < 1 and abs >= 0")

    @property
    def _tolerance(self) -> Tolerance:
        return Tolerance(self.rel, self.abs)

    def __call__(self, got: Any, expected: Any) -> Difference | None:
        got, expected = self._bare(got), self._bare(expected)
        if isinstance(expected, Opaque):
            raise RubricError(
                f"the expected value is a {expected.type_name}, which is not plain data; "
                "give the function a probe that returns what should be compared"
            )
        if is_absent(got) and is_absent(expected):
            return None
        if is_number(expected):
            is_comparable = is_number(got)
            return (
                self._tolerance.scalars(got, expected)
                if is_comparable
                else wrong_type(got, expected)
            )
        if is_sparse(got) or is_sparse(expected):
            return self._sparse(got, expected)
        if kind_of(got) != kind_of(expected):
            return self._across_kinds(got, expected)
        if is_array(expected):
            return self._arrays(got, expected)
        if is_frame(expected) or is_series(expected):
            return self._tables(got, expected)
        if isinstance(expected, list | tuple) or is_index(expected):
            return self._sequences(list(got), list(expected))
        if isinstance(expected, dict):
            return self._dicts(got, expected)
        if isinstance(expected, set | frozenset):
            return self.unordered(list(got), list(expected))
        return _plain_difference(got, expected)

    def _bare(self, value: Any) -> Any:
        if type(value) in _SIMPLE:
            return value
        if is_extension(value):
            value = cells_of(value)
        is_wrapped = is_array(value) and (value.ndim == 0 or (self.flat and value.size == 1))
        if is_wrapped and value.dtype == object:
            return self._bare(value.item())
        if is_wrapped or is_a(value, "numpy", "generic"):
            return _item(value)
        if self.flat and self.any_container and (items := items_of(value)) and len(items) == 1:
            return self._bare(items[0])
        return value

    def _across_kinds(self, got: Any, expected: Any) -> Difference | None:
        mine, right = items_of(got), items_of(expected)
        if self.any_container and isinstance(got, set | frozenset) and right is not None:
            return self.unordered(list(got), right) if len(right) < 2 else wrong_type(got, expected)
        if not self.any_container or mine is None or right is None:
            return wrong_type(got, expected)
        if isinstance(expected, list | tuple):
            return self._sequences(mine, right)
        return self._arrays(_as_array(got), _as_array(expected))

    def _sequences(self, got: list[Any], expected: list[Any]) -> Difference | None:
        if len(got) != len(expected):
            return wrong_length(got, expected)
        difference = first_difference(
            found.inside(f"[{n}]")
            for n, pair in enumerate(zip(got, expected, strict=True))
            if (found := self(*pair))
        )
        if isinstance(difference, Undecided):
            # Numbers in a list have neighbours to judge noise by, as those in an array do.
            if all(
                type(item) is float or (type(item) is int and not item) for item in got + expected
            ):
                if self._tolerance.agree(_as_array(got), _as_array(expected)).all():
                    return None
        elif difference and self._explains and 1 < len(got) <= _MAX_REORDER_SEARCH:
            if not self.unordered(got, expected):
                return Difference(REORDERED, difference.detail)
        return difference

    def unordered(self, got: list[Any], expected: list[Any]) -> Difference | None:
        return match_up(got, expected, _unexplained(**vars(self)))

    def _dicts(self, got: dict[Any, Any], expected: dict[Any, Any]) -> Difference | None:
        got, expected = _by_key(got), _by_key(expected)
        if missing := [key for key in expected if key not in got]:
            return Difference("A key is missing.", f"missing {show(missing, 300)}")
        if extra := [key for key in got if key not in expected]:
            return Difference("There is a key too many.", f"unexpected {show(extra, 300)}")
        return first_difference(
            found.inside(f"[{show(key, 80)}]")
            for key, value in expected.items()
            if (found := self(got[key], value))
        )

    def _arrays(self, got: Any, expected: Any) -> Difference | None:
        shapes = f"expected shape {expected.shape}, got {got.shape}"
        if self.flat:
            got, expected = got.squeeze(), expected.squeeze()
        got, expected = _narrowed(got), _narrowed(expected)
        is_numeric = _is_numeric(got) and _is_numeric(expected)
        if got.shape != expected.shape:
            if is_numeric and self._tolerance.is_transpose(got, expected):
                return Difference("The result is transposed.", shapes)
            return Difference("The shape is wrong.", shapes)
        if is_numeric:
            return self._tolerance.arrays(got, expected)
        if got.dtype.kind == expected.dtype.kind == "U" and (got == expected).all():
            return None
        return self._sequences(list(got.ravel()), list(expected.ravel()))

    def _sparse(self, got: Any, expected: Any) -> Difference | None:
        import numpy as np
        from scipy import sparse

        both = (got, expected)
        if not all(is_sparse(v) or (self.any_container and is_array(v)) for v in both):
            return wrong_type(got, expected)
        if got.shape != expected.shape and got.shape[::-1] != expected.shape:
            return Difference("The shape is wrong.", f"expected {expected.shape}, got {got.shape}")
        if np.prod(expected.shape, dtype=float) <= _MAX_DENSE_CELLS or any(map(is_array, both)):
            return self._arrays(*(v.toarray() if is_sparse(v) else v for v in both))
        if got.shape != expected.shape:
            return Difference("The shape is wrong.", f"expected {expected.shape}, got {got.shape}")
        mine, right = (sparse.csr_array(v.reshape(v.shape[0], -1)) for v in both)
        stored = ((mine != 0) + (right != 0)).nonzero()
        found = self._arrays(mine[stored], right[stored]) if len(stored[0]) else None
        return found and type(found)(found.summary, f"among the non-zero cells, {found.detail}")

    def _tables(self, got: Any, expected: Any) -> Difference | None:
        found = self._labels(got, expected)
        if isinstance(found, Undecided | None):
            found = (
                first_difference([found, self._columns(got, expected)])
                if got.shape == expected.shape
                else found
            )
        if found and self._explains and is_frame(got) and got.shape[::-1] == expected.shape:
            if not (self._labels(got.T, expected) or self._columns(got.T, expected)):
                return Difference("The result is transposed.", found.detail)
        return found

    def _labels(self, got: Any, expected: Any) -> Difference | None:
        exact = close(rel=10**-_LABEL_DIGITS, any_container=True)
        for name, mine, right in zip(("row", "column"), got.axes, expected.axes, strict=False):
            # Where a bare array would do, so does a table that is only numbered.
            if self.any_container and len(mine) == len(right) and has_default_labels(mine):
                continue
            if found := exact._sequences(list(mine), list(right)):
                problem = "in another order" if found.summary == REORDERED else "wrong"
                labels = f"expected {show(list(right), 300)}, got {show(list(mine), 300)}"
                if isinstance(found, Undecided):
                    return type(found)(found.summary, labels)
                return Difference(f"The {name} labels are {problem}.", labels)
        return None

    def _columns(self, got: Any, expected: Any) -> Difference | None:
        if is_series(expected):
            return self._arrays(cells_of(got), cells_of(expected))
        if all(_is_plain_float(table) for table in (got, expected)) and expected.shape[1] > 50:
            return self._arrays(got.to_numpy(), expected.to_numpy())
        return first_difference(
            found.inside(f"[{show(label, 80)}]")
            for n, label in enumerate(expected.columns)
            if (found := self._arrays(cells_of(got.iloc[:, n]), cells_of(expected.iloc[:, n])))
        )


class _unexplained(close):
    """Only says whether. A search for another order inside such a search would be exponential."""

    _explains = False


def _item(value: Any) -> Any:
    """Return the one cell of an array, or a numpy scalar, as a plain value."""
    if value.dtype.kind not in "Mm":
        return value.item()
    moment = value.astype(f"{value.dtype.kind}8[us]").item()
    return math.nan if moment is None else moment


def _as_array(value: Any) -> Any:
    import numpy as np

    if isinstance(value, list | tuple):
        # Row by row: `np.array` would make text of the numbers in `[1, "a"]`, and fail on ragged rows.
        cells, shape = list(value), [len(value)]
        while cells and len(shape) < 32:
            rows = [items_of(cell) for cell in cells]
            if any(row is None or len(row) != len(rows[0] or ()) for row in rows):
                break
            shape.append(len(rows[0] or ()))
            cells = [cell for row in rows for cell in row or ()]
        return _narrowed(np.fromiter(cells, object, len(cells)).reshape(shape))
    return value if is_array(value) else value.to_numpy() if is_frame(value) else cells_of(value)


def _narrowed(array: Any) -> Any:
    """Make an array of objects that are all numbers into an array of numbers, if none changes."""
    import numpy as np

    if array.dtype == object and all(
        isinstance(cell, float) or (isinstance(cell, int) and abs(cell) <= 2**53)
        for cell in array.flat
    ):
        return np.array(array.ravel().tolist()).reshape(array.shape)
    return array


def _by_key(mapping: dict[Any, Any]) -> dict[Any, Any]:
    """NaN is found in a dict only as the very same object, and a float only to its last bit."""
    if any(isinstance(key, float) for key in mapping):
        largest = max(abs(key) for key in mapping if isinstance(key, float))
        rounded = {_as_label(key, largest): value for key, value in mapping.items()}
        mapping = rounded if len(rounded) == len(mapping) else mapping
    absent = [key for key in mapping if is_absent(key)]
    if len(absent) == 1:
        return {math.nan if is_absent(key) else key: value for key, value in mapping.items()}
    renamed = {id(key): (math.nan, n) for n, key in enumerate(absent)}
    return {renamed.get(id(k), k): v for k, v in mapping.items()} if absent else mapping


def _as_label(key: Any, largest: float) -> Any:
    is_fraction = isinstance(key, float) and math.isfinite(key) and not key.is_integer()
    if is_fraction and abs(key) < 1e-15 * largest < math.inf:
        return 0.0
    return float(f"{key:.{_LABEL_DIGITS}g}") if is_fraction else key


def _is_plain_float(table: Any) -> bool:
    return all(dtype == "float64" for dtype in table.dtypes)


def cells_of(column: Any) -> Any:
    """Return a column's values, with every way of saying "absent" made the same."""
    import numpy as np

    if is_a(column.dtype, "numpy", "dtype") and _is_numeric(column):
        return column.to_numpy()
    cells = [math.nan if cell is None or is_absent(cell) else cell for cell in column.tolist()]
    return _narrowed(np.fromiter(cells, object, len(cells)))


def _plain_difference(got: Any, expected: Any) -> Difference | None:
    if got == expected:
        is_zoned = isinstance(expected, dt.datetime | dt.time)
        if is_zoned and got.utcoffset() != expected.utcoffset():
            detail = f"expected {expected.isoformat()}, got {got.isoformat()}"
            return OtherZone("It is the right moment, in another time zone.", detail)
        return None
    if isinstance(expected, str):
        return text_difference(got, expected)
    is_moment = isinstance(expected, dt.date | dt.time | dt.timedelta)
    summary = "A date or time is wrong." if is_moment else "A value is wrong."
    return Difference(summary, f"expected {show(expected, 200)}, got {show(got, 200)}")


def text_difference(got: str, expected: str) -> Difference:
    at = next(
        (n for n, (a, b) in enumerate(zip(got, expected, strict=False)) if a != b),
        min(len(got), len(expected)),
    )
    window = slice(max(0, at - 30), at + 50)
    detail = f"expected {show(expected[window])}, got {show(got[window])}"
    if window.start:
        detail = f"near character {at}: {detail}"
    if got.casefold() == expected.casefold():
        return Difference("The text differs in its capital letters.", detail)
    if got.split() == expected.split():
        return Difference("The text differs in its white space.", detail)
    return Difference("The text is wrong.", detail)


def equal(*, any_container: bool = False, flat: bool = False) -> close:
    """Agree exactly."""
    return close(rel=0, any_container=any_container, flat=flat)
