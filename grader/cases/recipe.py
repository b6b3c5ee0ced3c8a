"""Naming what generated cases are drawn from, so that they are drawn again just when it changes."""

import gc
import re
from collections.abc import Iterator
from contextlib import suppress
from types import FunctionType
from typing import Any

from grader.files import digest
from grader.rubric.criteria import Cases
from grader.rubric.slicing import Sources
from grader.values.codec import pack
from grader.values.kinds import is_array, is_frame, is_series

_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")


def recipe_of(sources: Sources, check: Cases, *, public: bool) -> str:
    """Name the strategy, the values that it has captured, and the rubric's code behind it."""
    description = _spelled(check.strategy) + "".join(
        sorted(set(_unspelled(sources, check.strategy)))
    )
    code = sources.fingerprint(re.findall(r"[^\W\d]\w*", description))
    # Public cases get a seed of their own, or they would give the hidden ones away.
    return digest(description, code, str(check.count), str(public))


def _spelled(value: Any) -> str:
    with suppress(ValueError):
        if b"opaque" not in (packed := pack(value) if _is_data(value) else b"opaque"):
            return digest(packed)
    return _ADDRESS.sub("", repr(value))


def _is_data(value: Any) -> bool:
    """Packing anything else could use up an iterator."""
    return (
        is_array(value) or is_frame(value) or is_series(value) or isinstance(value, set | frozenset)
    )


def _unspelled(sources: Sources, strategy: Any) -> Iterator[str]:
    """Yield what a strategy's `repr` leaves out: closures, inner functions, and large data."""
    seen, pending = set(), [strategy]
    while pending:
        thing = pending.pop()
        if id(thing) in seen:
            continue
        seen.add(id(thing))
        if isinstance(thing, FunctionType):
            captured = [cell for one in thing.__closure__ or () for cell in gc.get_referents(one)]
            captured += [*(thing.__defaults__ or ()), *(thing.__kwdefaults__ or {}).values()]
            if sources.owns(thing) and (captured or "<locals>" in thing.__qualname__):
                if thing.__qualname__ != thing.__name__ or thing.__name__ == "<lambda>":
                    yield f" {thing.__qualname__}{list(map(_spelled, captured))}"
            pending += captured
        elif _is_data(thing) and not isinstance(thing, set | frozenset):
            yield f" {_spelled(thing)}"
        elif isinstance(thing, list | tuple | dict) or type(thing).__module__.startswith(
            ("hypothesis", "functools")
        ):
            pending += gc.get_referents(thing)
