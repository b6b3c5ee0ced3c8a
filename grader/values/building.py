"""Building values from decoded MessagePack, none of which is trusted."""

import datetime as dt
import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

from grader.values.kinds import Iterated, Opaque, is_array, is_extension, is_index

MAX_DEPTH = 100
MAX_ITERATED = 1_000_000
MAX_INTEGER_BYTES = 100_000
_MAX_FRACTION_BITS = 32_000
_SPARE_CELLS = 20_000_000
_PLAIN_DTYPE = re.compile(r"[<>|][biufc]\d{1,2}|[<>][Mm]8(\[\d{0,3}[A-Za-z]{1,2}\])?")
# pandas takes some other names as sizes to allocate, or as the paths of time zones' files.
EXTENSION_DTYPE = re.compile(
    r"(U?Int|Float)\d\d?|boolean|str|string|period\[[\w-]{1,12}\]"
    r"|(datetime|timedelta)64\[\w{1,2}(, (?!dateutil)\w[\w+:/-]{0,40})?\]"
    r"|interval\[(u?int|float)\d\d?, \w+\]"
)


class Builder:
    """Builds one value, and refuses to make much more of it than was sent."""

    def __init__(self, sent_bytes: int) -> None:
        self._spare_cells = _SPARE_CELLS + 10 * sent_bytes
        self._builders: dict[str, Callable[..., Any]] = {
            "array": self._array,
            "objects": self._objects,
            "strings": self._strings,
            "sparse": self._sparse,
        }

    def value(self, plain: Any, depth: int = 0) -> Any:
        kind = type(plain)
        if kind is list or kind is dict:
            if depth > 2 * MAX_DEPTH + 4:
                raise ValueError("nested too deeply")
            if kind is list:
                return [self.value(item, depth + 1) for item in plain]
            ((tag, fields),) = plain.items()
            build = _BUILDERS.get(tag) or self._builders[tag]
            return build(*self.value(_only(list, fields), depth + 1))
        if plain is None or kind in (bool, int, float, str, bytes):
            return plain
        raise TypeError(f"{kind.__name__} is not part of the format")

    def _can_afford(self, cells: int) -> bool:
        if cells > self._spare_cells:
            return False
        self._spare_cells -= cells
        return True

    def _shape(self, shape: list[int]) -> list[int]:
        if any(_only(int, size) < 0 for size in _only(list, shape)) or len(shape) > 64:
            raise ValueError("not a shape")
        # An empty array takes no bytes, whatever its other axes claim, but its rows do in a list.
        if 0 in shape and not self._can_afford(10 * math.prod(filter(None, shape))):
            raise ValueError("an empty array with enormous axes")
        return shape

    def _array(self, dtype: str, shape: list[int], data: bytes) -> Any:
        import numpy as np

        if not _PLAIN_DTYPE.fullmatch(dtype):
            raise TypeError("not a plain dtype")
        array = np.frombuffer(_only(bytes, data), dtype).reshape(self._shape(shape))
        # A copy, in the only byte order that pandas can work with.
        return array.astype(array.dtype.newbyteorder("="))

    def _objects(self, shape: list[int], items: list[Any]) -> Any:
        import numpy as np

        return np.fromiter(_only(list, items), object, len(items)).reshape(self._shape(shape))

    def _strings(self, shape: list[int], items: list[str]) -> Any:
        # Every cell of a string array is as wide as the widest.
        padded = len(items) * max((len(_only(str, item)) for item in items), default=0)
        return self._objects(shape, items).astype(str if self._can_afford(padded) else object)

    def _sparse(
        self, data: Any, coords: list[Any], shape: list[int], layout: str, is_matrix: bool = False
    ) -> Any:
        from scipy import sparse

        if not all(map(is_array, [data, *coords])):
            raise TypeError("a sparse matrix is made of arrays")
        kind = sparse.coo_matrix if is_matrix else sparse.coo_array
        matrix = kind((data, tuple(coords)), shape=tuple(shape))
        # These layouts keep a number for each row or column, even an empty one.
        if layout in {"csr", "csc"} and self._can_afford(matrix.shape[layout == "csc"]):
            return matrix.asformat(layout)
        return matrix


def _only(kind: type, value: Any) -> Any:
    if type(value) is not kind:
        raise TypeError(f"{type(value).__name__} where {kind.__name__} belongs")
    return value


def _hashed(keys: Sequence[Any]) -> Sequence[Any]:
    """Refuse keys that were chosen to collide, since a table of them takes quadratic time."""
    if len(keys) > 100:
        if sum(n * n for n in Counter(map(hash, keys)).values()) > 100 * len(keys):
            raise ValueError("keys that collide")
    return keys


def _dict(keys: list[Any], values: list[Any]) -> dict[Any, Any]:
    return dict(zip(_hashed(_only(list, keys)), _only(list, values), strict=True))


def _pandas() -> Any:
    import pandas as pd

    return pd


def _cells(values: Any, dimensions: int = 1) -> Any:
    if not (is_array(values) or is_extension(values)) or values.ndim != dimensions:
        raise TypeError("not an array of cells")
    return values


def _labels(index: Any) -> Any:
    if not is_index(index):
        raise TypeError("not an index")
    return index


def _series(values: Any, index: Any, name: Any = None) -> Any:
    # pandas would repeat a single value along an index, which makes much of little.
    if len(_cells(values)) != len(_labels(index)):
        raise ValueError("values and labels differ in length")
    return _pandas().Series(values, index=index, name=name, dtype=values.dtype)


def _frame(columns: list[Any], index: Any, labels: Any) -> Any:
    rows = _pandas().RangeIndex(len(_labels(index)))
    frame = _pandas().DataFrame({n: _series(part, rows) for n, part in enumerate(columns)}, rows)
    frame.index, frame.columns = index, _labels(labels)
    return frame


def _block(values: Any, index: Any, labels: Any) -> Any:
    if _cells(values, 2).shape != (len(_labels(index)), len(_labels(labels))):
        raise ValueError("values and labels differ in length")
    return _pandas().DataFrame(values, index, labels, dtype=values.dtype)


def _index(levels: list[Any], names: list[Any]) -> Any:
    levels = [_cells(level) for level in _only(list, levels)]
    if len(levels) == 1:
        return _pandas().Index(levels[0], name=names[0], dtype=levels[0].dtype)
    return _pandas().MultiIndex.from_arrays(levels, names=names)


def _categorical(codes: Any, kinds: Any, ordered: bool) -> Any:
    return _pandas().Categorical.from_codes(_cells(codes), _labels(kinds), _only(bool, ordered))


def _extension(dtype: str, items: list[Any]) -> Any:
    if not EXTENSION_DTYPE.fullmatch(dtype):
        raise TypeError("not a known dtype")
    return _cells(_pandas().array(_only(list, items), dtype=dtype))


def _period(ordinal: int, freq: str) -> Any:
    period = _pandas().Period(ordinal=_only(int, ordinal), freq=_only(str, freq))
    repr(period)  # pandas makes periods that it cannot write out.
    return period


def _fraction(above: int, below: int) -> Fraction:
    # Cancelling takes quadratic time.
    if min(_only(int, above).bit_length(), _only(int, below).bit_length()) > _MAX_FRACTION_BITS:
        raise ValueError("not an ordinary fraction")
    return Fraction(above, below)


def _decimal(text: str) -> Decimal:
    number = Decimal(_only(str, text))
    if number.is_snan() or max(len(text), abs(number.adjusted())) > MAX_INTEGER_BYTES:
        raise ValueError("not an ordinary decimal")
    return number


_BUILDERS: dict[str, Callable[..., Any]] = {
    "tuple": lambda *items: items,
    "set": lambda *items: set(_hashed(items)),
    "frozenset": lambda *items: frozenset(_hashed(items)),
    "iterated": lambda *items: Iterated(items),
    "dict": _dict,
    "surrogates": lambda data: data.decode(errors="surrogatepass"),
    "integer": lambda data: int.from_bytes(_only(bytes, data)[:MAX_INTEGER_BYTES], signed=True),
    "complex": lambda real, imag: complex(_only(float, real), _only(float, imag)),
    "fraction": _fraction,
    "decimal": _decimal,
    "timedelta": dt.timedelta,
    "datetime": dt.datetime.fromisoformat,
    "date": dt.date.fromisoformat,
    "time": dt.time.fromisoformat,
    "opaque": lambda name: Opaque(_only(str, name)[:80]),
    "block": _block,
    "frame": _frame,
    "series": _series,
    "index": _index,
    "absent": lambda is_time: _pandas().NaT if is_time else _pandas().NA,
    "interval": lambda left, right, closed: _pandas().Interval(left, right, closed),
    "period": _period,
    "categorical": _categorical,
    "extension": _extension,
}
