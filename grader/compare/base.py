"""What a comparison is, and what it can say."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any

from grader.errors import RubricError
from grader.values.call import Call


@dataclass(frozen=True)
class Difference:
    """Why an answer is wrong.

    The summary says what kind of fault it is, and the detail gives the values. Staff see both, and
    a student sees them only for a public case or a counterexample.
    """

    summary: str
    detail: str = ""

    def inside(self, place: str) -> "Difference":
        """Say where in a larger value the difference lies."""
        detail = self.detail if self.detail.startswith("at ") else f"at : {self.detail}"
        return type(self)(self.summary, f"at {place}{detail[3:]}".removesuffix(": "))


class Undecided(Difference):
    """The answer may be right or wrong, so a person must look."""


class NearMiss(Undecided):
    """It is close, and the author has not said how close is enough. A known mistake settles it."""


def first_difference(differences: Iterable[Difference | None]) -> Difference | None:
    """Return the first sure difference, and failing that the first doubt."""
    doubt = None
    for difference in differences:
        if isinstance(difference, Undecided):
            doubt = doubt or difference
        elif difference:
            return difference
    return doubt


Comparison = Callable[..., Difference | str | bool | None]
"""Takes `(got, expected)` or `(got, expected, call)`."""

WRONG = "The result is wrong."


def apply(comparison: Comparison, got: Any, expected: Any, call: Call) -> Difference | None:
    """Run any comparison, and put what it says in one form."""
    said = comparison(got, expected, call) if _takes_call(comparison) else comparison(got, expected)
    if said is None or isinstance(said, Difference):
        return said
    if isinstance(said, str):
        return Difference(WRONG, said)
    if type(said).__name__ == "bool":  # numpy's too
        return None if said else Difference(WRONG)
    raise RubricError(f"a comparison returned {type(said).__name__}, not a verdict")


@cache
def _takes_call(comparison: Comparison) -> bool:
    parameters = inspect.signature(comparison).parameters.values()
    return sum(one.default is one.empty and one.kind < one.VAR_POSITIONAL for one in parameters) > 2
