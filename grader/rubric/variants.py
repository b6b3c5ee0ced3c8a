"""Other versions of the reference solution: right in another way, or wrong in a known one."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any

from grader.rubric.criteria import Marks, exact, require

Change = Mapping[str, str] | Callable[..., Any]
"""Pieces of the reference's text with their replacements, or a function to stand in its place."""


def _check(change: Change) -> None:
    require(
        callable(change) or (isinstance(change, Mapping) and change),
        'a change to the reference is {"old text": "new text"} or a function',
    )


@dataclass(frozen=True)
class Reading:
    """Another accepted reading of the question. A student is held to one reading throughout."""

    name: str
    change: Change

    def __post_init__(self) -> None:
        _check(self.change)


@dataclass(frozen=True)
class Mistake:
    """A student whose results match gets the advice, and this share of the lost marks back."""

    advice: str
    change: Change
    _: KW_ONLY
    credit: Marks = 0

    def __post_init__(self) -> None:
        _check(self.change)
        require(exact(self.credit, "credit") < 1, "credit is a share of the lost marks, below 1")


@dataclass(frozen=True)
class Equivalent:
    """Why a mutant is no fault. `changed` is a piece of its new line, as `verify` shows it."""

    changed: str
    why: str

    def __post_init__(self) -> None:
        require(self.changed.strip() and self.why.strip(), "Equivalent takes a line and a reason")
