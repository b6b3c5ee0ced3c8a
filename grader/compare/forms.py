"""The form of a value, which counts where changing it is all that the question asks."""

import datetime as dt
import re
from collections.abc import Iterator
from typing import Any

from grader.compare.base import Difference, Undecided, first_difference
from grader.values.codec import pack
from grader.values.kinds import is_array, is_extension, is_frame, is_index, is_series
from grader.values.show import show

ZONE, DTYPE, ORDER, TYPE = "time zone", "dtype", "order of the keys", "type"

Form = dict[tuple[str, str], Any]
"""For a place in a value, and an aspect of it, what stands there."""


def form_of(value: Any) -> Form:
    return {(place, aspect): found for place, aspect, found in _aspects(value, "")}


def _aspects(value: Any, place: str) -> Iterator[tuple[str, str, Any]]:
    if isinstance(value, dt.datetime | dt.time):
        yield place, ZONE, value.strftime("%z")
    elif isinstance(value, dict):
        yield place, ORDER, {key: pack(one) for key, one in value.items()}
        for key, one in value.items():
            yield from _aspects(one, f"{place}[{show(key, 40)}]")
    elif isinstance(value, list | tuple):
        for number, one in enumerate(value):
            yield from _aspects(one, f"{place}[{number}]")
    elif is_frame(value):
        yield from _aspects(value.index, f"{place}.index")
        for label, column in value.items():
            yield from _aspects(column.array, f"{place}[{show(label, 40)}]")
    elif is_series(value):
        yield from _aspects(value.index, f"{place}.index")
        yield from _aspects(value.array, place)
    elif is_array(value) or is_extension(value) or is_index(value):
        if getattr(value.dtype, "tz", None):
            yield place, ZONE, [one.strftime("%z") for one in value.dropna()]
        else:
            yield place, DTYPE, str(value.dtype)
    elif isinstance(value, int | float):
        yield place, TYPE, type(value).__name__


def _family(dtype: str) -> str:
    return "str" if dtype in {"object", "string"} else re.sub(r"^u|\d+|\[.*", "", dtype.casefold())


def changes(given: Form, expected: Form) -> list[tuple[str, str]]:
    return [key for key in expected if key in given and not _same(given[key], expected[key])]


def _same(a: Any, b: Any) -> bool:
    return list(a) == list(b) if isinstance(a, dict) and isinstance(b, dict) else bool(a == b)


def form_difference(got: Any, expected: Any, given: Any) -> Difference | None:
    """Compare those aspects in which the expected value differs from the function's argument."""
    mine, right, before = form_of(got), form_of(expected), form_of(given)

    def difference(key: tuple[str, str]) -> Difference | None:
        place, aspect = key
        if key not in mine or _same(mine[key], right[key]):
            return None
        shown = [list(one[key]) if aspect == ORDER else one[key] for one in (right, mine)]
        detail = (
            f"at {place or 'the top'}: expected {show(shown[0], 200)}, got {show(shown[1], 200)}"
        )
        if aspect == ORDER and list(mine[key].values()) == list(right[key].values()):
            # Keys with equal values may be in any order, unless the keys are what is sorted.
            keys = list(map(str, right[key]))
            if keys not in (sorted(keys), sorted(keys, reverse=True)):
                return None
            return Undecided("Keys with equal values are in another order.", detail)
        if (
            aspect == DTYPE
            and mine[key] != before[key]
            and _family(mine[key]) == _family(right[key])
        ):
            return Undecided("The dtype is changed, but not to the reference's.", detail)
        return Difference(f"The {aspect} is wrong.", detail)

    return first_difference(map(difference, changes(before, right)))
