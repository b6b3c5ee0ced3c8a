"""Values to bytes and back, as tagged MessagePack. Decoding runs nothing that the sender chose.

None, booleans, small integers, floats, strings, bytes and lists stand as themselves. Everything
else is a map with one key, its tag. Frozen cases are stored in this form, so tags only get added.
"""

import datetime as dt
import math
import re
from collections import deque
from collections.abc import Callable, Iterator, Mapping, MappingView
from decimal import Decimal
from fractions import Fraction
from itertools import islice
from typing import Any

import msgspec

from grader.values.kinds import (
    Iterated,
    Opaque,
    is_a,
    is_array,
    is_frame,
    is_index,
    is_series,
    is_sparse,
)

MAX_DEPTH = 100
MAX_ITERATED = 1_000_000
MAX_INTEGER_BYTES = 100_000
_PLAIN_DTYPE = re.compile(r"[<>|][biufc]\d{1,2}|[<>][Mm]8(\[\w{1,2}\])?")


class TooLarge(ValueError):
    """The value is nested too deeply, refers to itself, or never ends."""


class Garbled(ValueError):
    """The bytes are not a value."""


def pack(value: Any) -> bytes:
    return msgspec.msgpack.encode(_plain(value, 0))


def unpack(data: bytes) -> Any:
    try:
        return _value(msgspec.msgpack.decode(data), 0)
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
        return "sparse", [matrix.data, list(matrix.coords), list(matrix.shape), value.format]
    if is_frame(value):
        if len(dtypes := set(value.dtypes)) == 1 and is_a(dtypes.pop(), "numpy", "dtype"):
            return "block", [value.to_numpy(), value.index, value.columns]
        return "frame", [[_column(part) for _, part in value.items()], value.index, value.columns]
    if is_series(value):
        return "series", [_column(value), value.index, value.name]
    if is_index(value):
        levels = [_column(value.get_level_values(level)) for level in range(value.nlevels)]
        return "index", [levels, list(value.names)]
    if is_a(value, "pandas.api.extensions", "ExtensionArray"):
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
        return "complex", [value.real, value.imag]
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


def _value(plain: Any, depth: int) -> Any:
    kind = type(plain)
    if kind is list or kind is dict:
        if depth > 2 * MAX_DEPTH + 4:
            raise TooLarge("nested too deeply")
        if kind is list:
            return [_value(item, depth + 1) for item in plain]
        ((tag, fields),) = plain.items()
        if type(fields) is not list:
            raise TypeError("a tag takes a list")
        return _BUILDERS[tag](*_value(fields, depth + 1))
    if plain is None or kind in (bool, int, float, str, bytes):
        return plain
    raise TypeError(f"{kind.__name__} is not part of the format")


def _checked_shape(shape: list[int]) -> list[int]:
    # An empty array takes no bytes, whatever its other axes claim.
    if 0 in shape and math.prod(filter(None, shape)) > MAX_ITERATED:
        raise TooLarge("an empty array with enormous axes")
    return shape


def _array(dtype: str, shape: list[int], data: bytes) -> Any:
    import numpy as np

    if not _PLAIN_DTYPE.fullmatch(dtype):
        raise TypeError("not a plain dtype")
    return np.frombuffer(data, dtype).reshape(_checked_shape(shape)).copy()


def _objects(shape: list[int], items: list[Any]) -> Any:
    import numpy as np

    return np.fromiter(items, object, len(items)).reshape(_checked_shape(shape))


def _strings(shape: list[int], items: list[str]) -> Any:
    # Every cell of a string array is as wide as the widest.
    padded = len(items) * max(map(len, items), default=0)
    return _objects(shape, items).astype(str if padded < 10 * MAX_ITERATED else object)


def _sparse(data: Any, coords: list[Any], shape: list[int], layout: str) -> Any:
    from scipy import sparse

    matrix = sparse.coo_array((data, tuple(coords)), shape=tuple(shape))
    is_small = max(shape) <= MAX_ITERATED
    return matrix.asformat(layout) if is_small and layout in {"csr", "csc"} else matrix


def _pandas() -> Any:
    import pandas as pd

    return pd


def _sized(values: Any, index: Any) -> Any:
    # pandas would repeat a scalar along an index, which makes much of little.
    if not is_index(index) or isinstance(values, str | bytes) or len(values) != len(index):
        raise ValueError("values and labels differ in length")
    return values


def _series(values: Any, index: Any, name: Any = None) -> Any:
    return _pandas().Series(_sized(values, index), index=index, name=name, dtype=values.dtype)


def _frame(columns: list[Any], index: Any, labels: Any) -> Any:
    rows = _pandas().RangeIndex(len(index))
    frame = _pandas().DataFrame({n: _series(part, rows) for n, part in enumerate(columns)}, rows)
    frame.index, frame.columns = index, labels
    return frame


def _block(values: Any, index: Any, labels: Any) -> Any:
    return _pandas().DataFrame(_sized(values, index), index, labels, dtype=values.dtype)


def _index(levels: list[Any], names: list[Any]) -> Any:
    if len(levels) == 1:
        return _pandas().Index(levels[0], name=names[0], dtype=levels[0].dtype)
    return _pandas().MultiIndex.from_arrays(levels, names=names)


def _decimal(text: str) -> Decimal:
    number = Decimal(text)
    if number.is_snan() or abs(number.adjusted()) > MAX_INTEGER_BYTES:
        raise TooLarge("not an ordinary decimal")
    return number


_BUILDERS: dict[str, Callable[..., Any]] = {
    "tuple": lambda *items: items,
    "set": lambda *items: set(items),
    "frozenset": lambda *items: frozenset(items),
    "iterated": lambda *items: Iterated(items),
    "dict": lambda keys, values: dict(zip(keys, values, strict=True)),
    "surrogates": lambda data: data.decode(errors="surrogatepass"),
    "integer": lambda data: int.from_bytes(data[:MAX_INTEGER_BYTES], signed=True),
    "complex": complex,
    "fraction": lambda above, below: Fraction(above, below),
    "decimal": _decimal,
    "timedelta": dt.timedelta,
    "datetime": dt.datetime.fromisoformat,
    "date": dt.date.fromisoformat,
    "time": dt.time.fromisoformat,
    "opaque": lambda name: Opaque(str(name)[:80]),
    "array": _array,
    "objects": _objects,
    "strings": _strings,
    "sparse": _sparse,
    "block": _block,
    "frame": _frame,
    "series": _series,
    "index": _index,
    "absent": lambda is_time: _pandas().NaT if is_time else _pandas().NA,
    "interval": lambda left, right, closed: _pandas().Interval(left, right, closed),
    "period": lambda ordinal, freq: _pandas().Period(ordinal=ordinal, freq=freq),
    "categorical": lambda codes, kinds, ordered: _pandas().Categorical.from_codes(
        codes, kinds, ordered
    ),
    "extension": lambda dtype, items: _pandas().array(items, dtype=dtype),
}
