"""Values as text for people: shortened for reading, or whole for pasting."""

import math
import re
import reprlib
from fractions import Fraction
from typing import Any

from grader.values.kinds import (
    has_default_labels,
    is_a,
    is_array,
    is_extension,
    is_frame,
    is_index,
    is_series,
    is_sparse,
    kind_of,
)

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
            return self.repr_instance(x, level)

    def repr_instance(self, x: Any, level: int) -> str:
        try:
            return clip(repr(x), self.maxother)
        except Exception:  # It may hold an integer that Python refuses to write out.
            return f"<{kind_of(x)}>"


_SHORT = _Short()


def show(value: Any, length: int = 2000) -> str:
    return clip(_SHORT.repr(value), length)


def as_code(value: Any) -> str:
    """Return Python that builds this value.

    It may use `np`, `pd`, `sparse`, `datetime`, `Decimal` and `Fraction`.
    """
    if isinstance(value, float):
        return repr(float(value)) if math.isfinite(value) else f"float('{value}')"
    if isinstance(value, complex):
        return f"complex({as_code(value.real)}, {as_code(value.imag)})"
    if isinstance(value, int):
        return repr(value) if value.bit_length() < 10_000 else hex(value)
    if isinstance(value, Fraction):
        return f"Fraction({as_code(value.numerator)}, {as_code(value.denominator)})"
    if isinstance(value, list):
        return f"[{', '.join(map(as_code, value))}]"
    if isinstance(value, tuple):
        return f"({', '.join(map(as_code, value))}{',' * (len(value) == 1)})"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{as_code(k)}: {as_code(v)}" for k, v in value.items()) + "}"
    if isinstance(value, set | frozenset):
        members = "{" + ", ".join(sorted(map(as_code, value))) + "}" if value else "set()"
        return members if isinstance(value, set) else f"frozenset({members})"
    if is_array(value):
        return _array_code(value)
    if is_sparse(value):
        return f"sparse.{type(value).__name__}({as_code(value.toarray())})"
    if type(value).__module__.startswith("pandas"):
        return _pandas_code(value)
    return (
        f"np.{type(value).__name__}({as_code(value.item())})" if _is_float(value) else repr(value)
    )


def _is_float(value: Any) -> bool:
    return is_a(value, "numpy", "float32") or is_a(value, "numpy", "float16")


def _array_code(array: Any) -> str:
    name = array.dtype.name if array.dtype.kind != "U" else "str"
    if array.size == 0:
        return f"np.empty({array.shape}, dtype={name!r})"
    if array.dtype.kind == "O" and any(
        hasattr(cell, "__len__") and not isinstance(cell, str) for cell in array.flat
    ):
        # `np.array` would take the items for further axes.
        return f"np.fromiter({as_code(list(array.flat))}, object).reshape({array.shape})"
    if array.dtype.kind in "Mm":
        array = array.astype(str if array.dtype.kind == "M" else "int64")
    dtype = "" if name in {"float64", "int64", "bool", "str"} else f", dtype={name!r}"
    if array.ndim == 2 and array.shape[1] == 1 and array.dtype.kind != "O":
        return f"np.array({as_code(array.ravel().tolist())}{dtype}).reshape(-1, 1)"
    return f"np.array({as_code(array.tolist())}{dtype})"


def _pandas_code(value: Any) -> str:
    if is_index(value) and value.nlevels > 1:
        levels = [value.get_level_values(n).rename(None) for n in range(value.nlevels)]
        return f"pd.MultiIndex.from_arrays({as_code(levels)}, names={as_code(list(value.names))})"
    if is_index(value):
        return f"pd.Index({_column_code(value)}{_name(value)})"
    if is_series(value):
        return f"pd.Series({_column_code(value)}{_labels(value)}{_name(value)})"
    if is_frame(value):
        return _frame_code(value)
    if is_a(value, "pandas", "Categorical"):
        kinds = f"{as_code(value.categories)}, ordered={value.ordered}"
        return f"pd.Categorical({as_code(value.tolist())}, {kinds})"
    if is_extension(value):
        return f"pd.array({as_code(value.tolist())}, dtype={str(value.dtype)!r})"
    if is_a(value, "pandas", "Interval"):
        return f"pd.Interval({as_code(value.left)}, {as_code(value.right)}, {value.closed!r})"
    return "pd." + repr(value).strip("<>")


def _frame_code(frame: Any) -> str:
    labels = list(frame.columns)
    is_plain = (
        frame.columns.is_unique and frame.columns.name is None and frame.columns.dtype == "str"
    )
    keys = labels if is_plain else range(len(labels))
    columns = (
        f"{key!r}: {_column_code(part, _labels(frame))}"
        for key, (_, part) in zip(keys, frame.items(), strict=True)
    )
    code = f"pd.DataFrame({{{', '.join(columns)}}}{_labels(frame)})"
    return code if is_plain and labels else f"{code}.set_axis({as_code(frame.columns)}, axis=1)"


def _column_code(values: Any, labels: str | None = None) -> str:
    """Write a constructor's first argument, or with `labels` one column of a table."""
    dtype = str(values.dtype)
    if len(values) and dtype in {"float64", "int64", "bool", "str"} and not values.isna().all():
        return as_code(values.tolist())
    if not is_a(values.dtype, "numpy", "dtype"):
        return as_code(values.array)
    cells = as_code(values.to_numpy())
    if dtype != "object":
        return cells
    # pandas would otherwise find a narrower type.
    return (
        f"{cells}, dtype=object" if labels is None else f"pd.Series({cells}{labels}, dtype=object)"
    )


def _name(value: Any) -> str:
    return "" if value.name is None else f", name={as_code(value.name)}"


def _labels(table: Any) -> str:
    is_implied = has_default_labels(table.index) and (table.ndim == 1 or table.shape[1])
    return "" if is_implied else f", index={as_code(table.index)}"
