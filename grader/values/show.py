"""Values as text for people: shortened for reading, or whole for pasting."""

import re
import reprlib
from typing import Any

from grader.values.kinds import is_array, is_frame, is_index, is_series, is_sparse

# Controls, lone surrogates, and the marks that reverse the direction of text.
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def printable(text: str) -> str:
    """Spell out every character that a terminal, a page or XML would act on or refuse."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def clip(text: str, length: int = 2000) -> str:
    """Make text printable, and cut out its middle if it is long."""
    if len(text) > length:
        left_out = f" … {len(text) - length:,} more characters … "
        text = text[: length * 2 // 3] + left_out + text[-(length // 3) :]
    return printable(text)


class _Short(reprlib.Repr):
    def __init__(self) -> None:
        super().__init__()
        self.maxlist = self.maxtuple = self.maxset = self.maxfrozenset = self.maxdict = 30
        self.maxstring = self.maxother = 1500
        self.maxlevel = 4

    def repr_int(self, x: int, level: int) -> str:
        return str(x) if x.bit_length() < 300 else f"<an integer of {x.bit_length():,} bits>"

    def repr_Iterated(self, x: list[Any], level: int) -> str:
        return f"<an iterator over {self.repr_list(x, level)}>"

    def repr_ndarray(self, x: Any, level: int) -> str:
        import numpy as np

        with np.printoptions(threshold=60, edgeitems=3, linewidth=100):
            return repr(x)


_SHORT = _Short()


def show(value: Any, length: int = 2000) -> str:
    return clip(_SHORT.repr(value), length)


def as_code(value: Any) -> str:
    """Return Python that builds exactly this value, given `np`, `pd`, `sparse` and `datetime`."""
    if isinstance(value, float):
        text = repr(float(value))
        return text if text[-1].isdigit() else f"float({text!r})"
    if isinstance(value, list):
        return f"[{', '.join(map(as_code, value))}]"
    if isinstance(value, tuple):
        return f"({', '.join(map(as_code, value))}{',' * (len(value) == 1)})"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{as_code(k)}: {as_code(v)}" for k, v in value.items()) + "}"
    if is_array(value):
        return _array_code(value)
    if is_sparse(value):
        return f"sparse.{value.format}_array({as_code(value.toarray())})"
    if is_index(value):
        if value.nlevels > 1:
            return f"pd.MultiIndex.from_tuples({as_code(list(value))}, names={list(value.names)})"
        return f"pd.Index({_column_code(value)}, name={value.name!r})"
    if is_series(value):
        return f"pd.Series({_column_code(value)}{_labels(value)}, name={value.name!r})"
    if is_frame(value):
        columns = (f"{as_code(name)}: {_column_code(part)}" for name, part in value.items())
        return f"pd.DataFrame({{{', '.join(columns)}}}{_labels(value)})"
    is_pandas = type(value).__module__.startswith("pandas")
    return "pd." + repr(value).strip("<>") if is_pandas else repr(value)


def _array_code(array: Any) -> str:
    if array.size == 0:
        return f"np.empty({array.shape}, dtype={array.dtype.name!r})"
    is_inferred = array.dtype.name in {"float64", "int64", "bool"} or array.dtype.kind == "U"
    dtype = "" if is_inferred else f", dtype={array.dtype.name!r}"
    if array.ndim == 2 and array.shape[1] == 1:
        return f"np.array({as_code(array.ravel().tolist())}{dtype}).reshape(-1, 1)"
    return f"np.array({as_code(array.tolist())}{dtype})"


def _column_code(values: Any) -> str:
    items, dtype = as_code(values.tolist()), str(values.dtype)
    is_inferred = len(values) and dtype in {"float64", "int64", "bool", "str"}
    return items if is_inferred else f"pd.array({items}, dtype={dtype!r})"


def _labels(table: Any) -> str:
    is_default = table.index.name is None and list(table.index) == list(range(len(table)))
    return "" if is_default else f", index={as_code(table.index)}"
