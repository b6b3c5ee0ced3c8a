"""When two numbers, or two arrays of them, agree."""

import cmath
import math
from dataclasses import dataclass
from typing import Any

from grader.compare.base import Difference, Undecided
from grader.values.show import show

NOISE = 1e-12
"""What rounding can leave of a quantity that is really zero, relative to its neighbours."""

_MOST_NOISE = 1e-6
"""Beside huge neighbours, a larger gap could as well be a mistake."""

_TOO_SMALL = "The values are too near zero to tell rounding from a mistake."


@dataclass(frozen=True)
class Tolerance:
    rel: float
    abs: float | None

    @property
    def allows_noise(self) -> bool:
        return self.abs is None and self.rel > 0

    def scalars(self, got: Any, expected: Any) -> Difference | None:
        if got == expected:
            return None
        found = self._judge(got, expected)
        return found and type(found)(found.summary, f"expected {show(expected)}, got {show(got)}")

    def _judge(self, got: Any, expected: Any) -> Difference | None:
        wrong = Difference("A value is wrong.")
        if isinstance(got, int) and isinstance(expected, int):
            return None if abs(got - expected) <= (self.abs or 0) else wrong
        try:
            mine, right = complex(got), complex(expected)
        except OverflowError:
            return wrong
        if not (cmath.isfinite(mine) and cmath.isfinite(right)):
            return None if cmath.isnan(mine) and cmath.isnan(right) else wrong
        # abs() of a complex number raises where a float would overflow.
        gap, size = (math.hypot(one.real, one.imag) for one in (mine - right, right))
        if gap <= self.rel * size + (self.abs or 0):
            return None
        if self.allows_noise and max(gap, size) < NOISE:
            return None if right == 0 else Undecided(_TOO_SMALL)
        if gap < 1e-3 * size:
            return Difference("A value is close, but not close enough.")
        return wrong

    def agree(self, got: Any, expected: Any, most_noise: float = _MOST_NOISE) -> Any:
        """Return which cells of two numeric arrays of one shape agree."""
        import numpy as np

        if got.dtype.kind in "biu" and expected.dtype.kind in "biu":
            gaps = np.abs(got.astype(float) - expected) if self.abs else None
            return got == expected if gaps is None else gaps <= self.abs
        common = np.result_type(got, expected, float)
        got, expected = got.astype(common, copy=False), expected.astype(common, copy=False)
        floor = self.abs or 0.0
        with np.errstate(all="ignore"):
            if self.allows_noise:
                largest = np.abs(expected[np.isfinite(expected)]).max(initial=0)
                floor = min(NOISE * (largest or 1), most_noise)
            return np.isclose(got, expected, rtol=self.rel, atol=floor, equal_nan=True)

    def arrays(self, got: Any, expected: Any) -> Difference | None:
        import numpy as np

        agree = self.agree(got, expected)
        if agree.all():
            return None
        first = tuple(int(n) for n in np.unravel_index(np.argmin(agree), agree.shape))
        detail = (
            f"at {list(first)}: expected {show(expected[first].item())}, "
            f"got {show(got[first].item())} ({agree.size - agree.sum()} of {agree.size} differ)"
        )
        if self.agree(got, expected, math.inf).all():
            return Undecided(_TOO_SMALL, detail)
        if got.ndim == 2 and self.is_transpose(got, expected):
            return Difference("The result is transposed.", detail)
        if self.agree(np.sort(got, axis=None), np.sort(expected, axis=None)).all():
            return Difference("These are the right values in another order.", detail)
        if self.allows_noise:
            unsure = [cells[~agree].astype(complex) for cells in (got, expected)]
            if all((np.abs(cells) < NOISE).all() for cells in unsure):
                return Undecided(_TOO_SMALL, detail)
        if Tolerance(1e-3, self.abs).agree(got, expected).all():
            return Difference("The values are close, but not close enough.", detail)
        return Difference("Some values are wrong.", detail)

    def is_transpose(self, got: Any, expected: Any) -> bool:
        return got.T.shape == expected.shape and bool(self.agree(got.T, expected).all())
