"""What kind of value this is, asked without importing a library that is not in use."""

import sys
from dataclasses import dataclass
from decimal import Decimal
from numbers import Number
from typing import Any


@dataclass(frozen=True)
class Opaque:
    """Stands for an object that is not plain data, and so stayed in the sandbox."""

    type_name: str

    def __repr__(self) -> str:
        return f"<{self.type_name} object>"


class Iterated(list[Any]):
    """The items of a generator, range, view or other iterable that is no list."""


def is_a(value: Any, module: str, name: str) -> bool:
    # The real type is asked, because `isinstance` believes a rigged `__class__`.
    kind = getattr(sys.modules.get(module), name, None)
    return kind is not None and issubclass(type(value), kind)


def is_array(value: Any) -> bool:
    return is_a(value, "numpy", "ndarray")


def is_sparse(value: Any) -> bool:
    return is_a(value, "scipy.sparse", "sparray") or is_a(value, "scipy.sparse", "spmatrix")


def is_frame(value: Any) -> bool:
    return is_a(value, "pandas", "DataFrame")


def is_series(value: Any) -> bool:
    return is_a(value, "pandas", "Series")


def is_index(value: Any) -> bool:
    return is_a(value, "pandas", "Index")


def has_default_labels(index: Any) -> bool:
    """Tell whether an axis of a table is only numbered from 0."""
    return index.name is None and index.dtype == "int64" and list(index) == list(range(len(index)))


def is_extension(value: Any) -> bool:
    """Tell pandas' own arrays, which `.values` and `.unique()` give for text and categories."""
    return is_a(value, "pandas.api.extensions", "ExtensionArray")


def is_absent(value: Any) -> bool:
    """Tell NaN, and pandas' NA and NaT."""
    if isinstance(value, float):
        return value != value
    return type(value).__name__ in {"NAType", "NaTType"}


def is_number(value: Any) -> bool:
    return isinstance(value, Number | Decimal) or is_a(value, "numpy", "bool_")


_BUILT_IN: list[tuple[Any, str]] = [
    (type(None), "None"),
    (str, "a string"),
    (bytes, "bytes"),
    (Iterated, "an iterator"),
    (list, "a list"),
    (tuple, "a tuple"),
    (dict, "a dict"),
    (set | frozenset, "a set"),
    (Opaque, "an object that is not plain data"),
]
_OTHERS = [
    (is_number, "a number"),
    (is_array, "an array"),
    (is_extension, "an array"),
    (is_absent, "a missing value"),
    (lambda value: is_a(value, "pandas", "Interval"), "an interval"),
    (is_sparse, "a sparse matrix"),
    (is_frame, "a DataFrame"),
    (is_series, "a Series"),
    (is_index, "an Index"),
]


def kind_of(value: Any) -> str:
    """Name the kind from a fixed vocabulary, so that it can carry no text of a student's."""
    for kind, name in _BUILT_IN:
        if isinstance(value, kind):
            return name
    return next((name for test, name in _OTHERS if test(value)), "a date or time")
