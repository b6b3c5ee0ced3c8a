"""What a comparison is, and what it can say."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

from grader.errors import RubricError
from grader.values.call import Call


@dataclass(frozen=True)
class Difference:
    """Why an answer is wrong.

    The summary is shown for hidden cases too, so it must hold nothing of the input or of either
    value. The detail is shown to the student only for public cases, and to staff always.
    """

    summary: str
    detail: str = ""

    def inside(self, place: str) -> "Difference":
        """Say where in a larger value the difference lies."""
        detail = self.detail if self.detail.startswith("at ") else f"at : {self.detail}"
        return type(self)(self.summary, f"at {place}{detail[3:]}".removesuffix(": "))


class Undecided(Difference):
    """The answer may be right or wrong, so a person must look."""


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
