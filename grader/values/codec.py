"""Values to bytes and back, as tagged MessagePack. Decoding runs nothing that the sender chose.

None, booleans, small integers, floats, strings, bytes and lists stand as themselves. Everything
else is a map with one key, its tag. Frozen cases are stored in this form, so tags only get added.
"""

import datetime as dt
from collections import deque
from collections.abc import Iterator, Mapping, MappingView
from decimal import Decimal
from fractions import Fraction
from itertools import islice
from typing import Any

import msgspec

from grader.values.building import (
    EXTENSION_DTYPE,
    MAX_DEPTH,
    MAX_INTEGER_BYTES,
    MAX_ITERATED,
    Builder,
)
from grader.values.kinds import (
    Iterated,
    Opaque,
    is_a,
    is_array,
    is_extension,
    is_frame,
    is_index,
    is_series,
    is_sparse,
)


class TooLarge(ValueError):
    """The value is nested too deeply, refers to itself, or never ends."""


class Garbled(ValueError):
    """The bytes are not a value."""


def pack(value: Any) -> bytes:
    return msgspec.msgpack.encode(_plain(value, 0))


def unpack(data: bytes) -> Any:
    try:
        return Builder(len(data)).value(msgspec.msgpack.decode(data))
    except Exception as error:  # Any constructor may refuse what a student's process sent.
        raise Garbled(str(error)) from error


def _plain(value: Any, depth: int) -> Any:
    kind = type(value)
    if value is None or kind is bool or kind is float:
        return value
    if depth > MAX_DEPTH:
        raise TooLarge(f"nested more than {MAX_DEPTH} deep")

    def each(items: Any) -> list[Any]:
        return [_plain(item, depth + 1) for item in items]

    # The base class's own method strips a subclass of whatever it overrides.
    if issubclass(kind, str):
        return _plain_text(str.__str__(value))
    if issubclass(kind, int):
        return _plain_integer(int.__int__(value))
    if issubclass(kind, float):
        return float.__float__(value)
    if issubclass(kind, bytes | bytearray):
        return bytes(value)
    if kind is Iterated:
        return {"iterated": each(value)}
    if issubclass(kind, list):
        return each(value)
    if issubclass(kind, tuple):
        return {"tuple": each(value)}
    if issubclass(kind, Mapping):
        return {"dict": [each(value.keys()), each(value.values())]}
    if issubclass(kind, set | frozenset):
        # Sorted, so that equal sets give equal bytes in every process.
        members = sorted(each(value), key=msgspec.msgpack.encode)
        return {"set" if issubclass(kind, set) else "frozenset": members}
    if issubclass(kind, Iterator | MappingView | range | deque):
        items = list(islice(value, MAX_ITERATED + 1))
        if len(items) > MAX_ITERATED:
            raise TooLarge(f"yields more than {MAX_ITERATED:,} items")
        return {"iterated": each(items)}
    if is_a(value, "numpy", "generic"):
        return _plain_numpy_scalar(value, depth)
    tag, fields = _fields(value)
    return {tag: each(fields)}


def _plain_text(text: str) -> Any:
    try:
        text.encode()
    except UnicodeEncodeError:
        return {"surrogates": [text.encode(errors="surrogatepass")]}
    return text


def _plain_integer(number: int) -> Any:
    if -(2**63) <= number < 2**63:
        return number
    size = number.bit_length() // 8 + 1
    if size > MAX_INTEGER_BYTES:
        raise TooLarge(f"is an integer of more than {MAX_INTEGER_BYTES:,} bytes")
    return {"integer": [number.to_bytes(size, signed=True)]}


def _plain_numpy_scalar(value: Any, depth: int) -> Any:
    if value.dtype.kind in "Mm":
        import pandas as pd

        return _plain((pd.Timestamp if value.dtype.kind == "M" else pd.Timedelta)(value), depth)
    convert = {"f": float, "c": complex}.get(value.dtype.kind)
    return _plain(convert(value) if convert else value.item(), depth + 1)


def _fields(value: Any) -> tuple[str, list[Any]]:
    """Take a value apart into its tag and the arguments of that tag's builder."""
    if is_array(value):
        return _array_fields(value)
    if is_sparse(value):
        matrix = value.tocoo(copy=True)
        matrix.sum_duplicates()
        fields = [matrix.data, list(matrix.coords), list(matrix.shape), value.format]
        # For the older matrices `*` is the matrix product, so an argument must stay one.
        return "sparse", [*fields, True] if is_a(value, "scipy.sparse", "spmatrix") else fields
    if is_frame(value):
        if len(dtypes := set(value.dtypes)) == 1 and is_a(dtypes.pop(), "numpy", "dtype"):
            return "block", [value.to_numpy(), value.index, value.columns]
        return "frame", [[_column(part) for _, part in value.items()], value.index, value.columns]
    if is_series(value):
        return "series", [_column(value), value.index, value.name]
    if is_index(value):
        levels = [_column(value.get_level_values(level)) for level in range(value.nlevels)]
        return "index", [levels, list(value.names)]
    if is_extension(value):
        return _extension_fields(value)
    return _scalar_fields(value)


def _array_fields(array: Any) -> tuple[str, list[Any]]:
    import numpy as np

    if is_a(array, "numpy.ma", "MaskedArray") and array.mask.any():
        array = np.where(array.mask, np.nan, array.data)
    array = np.asarray(array)
    if array.dtype.kind in "biufcMm":
        return "array", [array.dtype.str, list(array.shape), array.tobytes()]
    tag = "strings" if array.dtype.kind in "UT" else "objects"
    return tag, [list(array.shape), array.ravel().tolist()]


def _column(values: Any) -> Any:
    return values.to_numpy() if is_a(values.dtype, "numpy", "dtype") else values.array


def _extension_fields(values: Any) -> tuple[str, list[Any]]:
    if is_a(values, "pandas", "Categorical"):
        return "categorical", [values.codes, values.categories, values.ordered]
    if not EXTENSION_DTYPE.fullmatch(str(values.dtype)):
        return _array_fields(values.to_numpy())
    return "extension", [str(values.dtype), values.to_numpy(dtype=object, na_value=None).tolist()]


def _scalar_fields(value: Any) -> tuple[str, list[Any]]:
    kind = type(value)
    if kind.__name__ in {"NAType", "NaTType"}:
        return "absent", [kind.__name__ == "NaTType"]
    if is_a(value, "pandas", "Interval"):
        return "interval", [value.left, value.right, value.closed]
    if is_a(value, "pandas", "Period"):
        return "period", [value.ordinal, value.freqstr]
    if issubclass(kind, complex):
        return "complex", [float(value.real), float(value.imag)]
    if issubclass(kind, Fraction):
        return "fraction", [value.numerator, value.denominator]
    if issubclass(kind, Decimal):
        return "decimal", [str(value)]
    if issubclass(kind, dt.timedelta):
        return "timedelta", [value.days, value.seconds, value.microseconds]
    for moment in (dt.datetime, dt.date, dt.time):
        if issubclass(kind, moment):
            return moment.__name__, [value.isoformat()]
    return "opaque", [value.type_name if kind is Opaque else kind.__name__[:80]]
