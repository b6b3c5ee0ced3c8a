"""When two numbers, or two arrays of them, agree."""

import cmath
from dataclasses import dataclass
from typing import Any

from grader.compare.base import Difference, Undecided
from grader.values.show import show

NOISE = 1e-12
"""What rounding can leave of a quantity that is really zero, relative to its neighbours."""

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
        wrong = Difference("A value is wrong.", f"expected {show(expected)}, got {show(got)}")
        if isinstance(got, int) and isinstance(expected, int):
            return None if abs(got - expected) <= (self.abs or 0) else wrong
        try:
            mine, right = complex(got), complex(expected)
        except OverflowError:
            return wrong
        if not (cmath.isfinite(mine) and cmath.isfinite(right)):
            return None if cmath.isnan(mine) and cmath.isnan(right) else wrong
        gap = abs(mine / 4 - right / 4) * 4  # abs() of a complex raises where a float overflows
        if gap <= self.rel * abs(right) + (self.abs or 0):
            return None
        if self.allows_noise and max(gap, abs(right)) < NOISE:
            return None if right == 0 else Undecided(_TOO_SMALL, wrong.detail)
        if gap < 1e-3 * abs(right):
            return Difference("A value is close, but not close enough.", wrong.detail)
        return wrong

    def agree(self, got: Any, expected: Any) -> Any:
        """Return which cells of two numeric arrays of one shape agree."""
        import numpy as np

        if got.dtype.kind in "biu" and expected.dtype.kind in "biu" and not self.abs:
            return got == expected
        common = np.result_type(got, expected, float)
        got, expected = got.astype(common, copy=False), expected.astype(common, copy=False)
        floor = self.abs or 0.0
        if self.allows_noise:
            floor = NOISE * (np.abs(expected[np.isfinite(expected)]).max(initial=0) or 1)
        with np.errstate(all="ignore"):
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
        if got.ndim == 2 and self.is_transpose(got, expected):
            return Difference("The result is transposed.", detail)
        if self.agree(np.sort(got, axis=None), np.sort(expected, axis=None)).all():
            return Difference("These are the right values in another order.", detail)
        if self.allows_noise and max(np.abs(got).max(), np.abs(expected).max()) < NOISE:
            if not (np.isnan(got).any() or np.isnan(expected).any()):
                return Undecided(_TOO_SMALL, detail)
        if Tolerance(1e-3, self.abs).agree(got, expected).all():
            return Difference("The values are close, but not close enough.", detail)
        return Difference("Some values are wrong.", detail)

    def is_transpose(self, got: Any, expected: Any) -> bool:
        return got.T.shape == expected.shape and bool(self.agree(got.T, expected).all())
