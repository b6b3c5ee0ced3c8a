"""When two numbers, or two arrays of them, agree."""

import cmath
import math
import struct
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from grader.compare.base import Difference, NearMiss, Undecided, first_difference
from grader.values.show import show

NOISE = 1e-12
"""What rounding can leave of a quantity that is really zero, relative to its neighbours."""
_MOST_NOISE = 1e-9
"""What it can leave of much larger numbers, which the result need not show."""
_LEAST_NOISE = 1e-40
"""Even the square of noise is larger, so values below this are results."""
_LAST_BITS = 1e-14
_NEAR, _NEAR_ZERO = 1e-3, 1e-6
_SINGLE_REL, _SINGLE_NOISE = 1e-5, 1e-6
_MAX_CELLS_READ = 1000

NOT_CLOSE_ENOUGH = "A value is close, but not close enough."
REORDERED = "These are the right values in another order."
_TOO_SMALL = "The values are too near zero to tell rounding from a mistake."
_NEARLY = "It is nearly right, perhaps only rounded, and the rubric sets no tolerance."


class Default(float):
    """A tolerance that the author did not choose."""


@dataclass(frozen=True)
class Tolerance:
    rel: float
    abs: float | None

    @property
    def allows_noise(self) -> bool:
        return self.abs is None and self.rel > 0

    @property
    def is_default(self) -> bool:
        return isinstance(self.rel, Default) and self.abs is None

    def scalars(self, got: Any, expected: Any) -> Difference | None:
        if got == expected:
            return None
        found = self._judge(got, expected)
        return found and type(found)(found.summary, f"expected {show(expected)}, got {show(got)}")

    def _judge(self, got: Any, expected: Any) -> Difference | None:
        wrong = Difference("A value is wrong.")
        if isinstance(got, int) and isinstance(expected, int):
            return None if abs(got - expected) <= (self.abs or 0) else wrong
        if not (self.rel or self.abs) and (isinstance(got, int) or isinstance(expected, int)):
            return wrong  # As a float, a large integer would lose its last digits.
        try:
            mine, right = complex(got), complex(expected)
        except OverflowError:
            return wrong
        if not (cmath.isfinite(mine) and cmath.isfinite(right)):
            return None if cmath.isnan(mine) and cmath.isnan(right) else wrong
        # abs() of a complex number raises where a float would overflow.
        gap, size = (math.hypot(one.real, one.imag) for one in (mine - right, right))
        is_single = self.is_default and (_is_single(mine.real) or _is_single(right.real))
        if gap <= (_SINGLE_REL if is_single else self.rel) * size + (self.abs or 0):
            return None
        is_below_noise = bool(mine) and 0 < size < _LEAST_NOISE and gap < _LEAST_NOISE
        if self.allows_noise and max(gap, size) < _MOST_NOISE and not is_below_noise:
            is_same_noise = not mine or (_has_few_bits(mine.real) and mine != -right)
            if (not right and gap < NOISE) or (is_same_noise and _is_noise(right.real, 1)):
                return None
            if mine.real * right.real <= 0 or max(gap, size) < NOISE or _has_few_bits(right.real):
                return Undecided(_TOO_SMALL)
        if self.is_default:
            is_near = gap < _NEAR * size or (
                size < NOISE and gap < _NEAR_ZERO and not is_below_noise
            )
            if is_near or (not isinstance(got, int) and _is_rounding(mine, right)):
                return NearMiss(_NEARLY)
        return Difference(NOT_CLOSE_ENOUGH) if gap < _NEAR * size else wrong

    def agree(self, got: Any, expected: Any) -> Any:
        """Return which cells of two numeric arrays of one shape agree."""
        import numpy as np

        if got.dtype.kind in "biu" and expected.dtype.kind in "biu":
            gaps = np.abs(got.astype(float) - expected) if self.abs else None
            return got == expected if gaps is None else gaps <= self.abs
        if not (self.rel or self.abs) and {got.dtype.kind, expected.dtype.kind} & set("iu"):
            return np.asarray(got.astype(object) == expected.astype(object))
        is_single = self._is_single(got, expected)
        common = np.result_type(got, expected, float)
        got, expected = got.astype(common, copy=False), expected.astype(common, copy=False)
        rel = _SINGLE_REL if is_single else self.rel
        with np.errstate(all="ignore"):
            agree = np.isclose(got, expected, rtol=rel, atol=self.abs or 0.0, equal_nan=True)
            if agree.all() or not self.allows_noise:
                return agree
            scale = _largest(expected) or 1
            # Beside huge neighbours, only the last bit or two are surely noise.
            floor = min(NOISE * scale, max(_MOST_NOISE, _LAST_BITS * scale))
            floor = min(_SINGLE_NOISE * scale, _SINGLE_REL) if is_single else min(floor, _NEAR_ZERO)
            near = np.isclose(got, expected, rtol=rel, atol=floor) & ~agree
            tiny = near & (expected != 0) & (np.abs(expected) <= floor)
            # A tiny value may be a result in its own right, such as a p-value.
            return agree | (near if _are_noise(got[tiny], expected[tiny], scale) else near & ~tiny)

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
            return Difference(REORDERED, detail)
        found = self._unequal_cells(got[~agree], expected[~agree], _largest(expected))
        if isinstance(found, Undecided | None):
            return found and type(found)(found.summary, detail)
        if Tolerance(_NEAR, self.abs).agree(got, expected).all():
            return Difference("The values are close, but not close enough.", detail)
        return Difference("Some values are wrong.", detail)

    def _unequal_cells(self, got: Any, expected: Any, scale: float) -> Difference | None:
        """Judge those that differ most one by one. If these are only in doubt, so are the rest."""
        import numpy as np

        with np.errstate(all="ignore"):
            gaps = np.abs(got.astype(complex) - expected)
            orders = (np.argsort(gaps), np.argsort(gaps / np.abs(expected)))
        worst = np.union1d(*(order[-_MAX_CELLS_READ:] for order in orders))
        noise = _SINGLE_NOISE if self._is_single(got, expected) else NOISE
        is_float = {got.dtype.kind, expected.dtype.kind} & set("fc")
        if is_float and self.allows_noise and (gaps <= noise * scale).all():
            return Undecided(_TOO_SMALL)
        found = first_difference(map(self._judge, got[worst].tolist(), expected[worst].tolist()))
        return found or (Undecided(_TOO_SMALL) if len(worst) < len(got) else None)

    def _is_single(self, *arrays: Any) -> bool:
        return self.is_default and any(array.dtype.char in "fF" for array in arrays)

    def is_transpose(self, got: Any, expected: Any) -> bool:
        return got.T.shape == expected.shape and bool(self.agree(got.T, expected).all())


def _largest(cells: Any) -> float:
    import numpy as np

    return float(np.abs(cells[np.isfinite(cells)].astype(complex)).max(initial=0))


def _are_noise(got: Any, expected: Any, scale: float) -> bool:
    """Noise comes with either sign, which probabilities and distances do not."""
    if got.dtype.kind == "c" or (got < 0).any() or (expected < 0).any():
        return True
    return any(_is_noise(number, scale) for number in expected[:20].tolist())


def _is_noise(number: float, scale: float) -> bool:
    """A positive number of few bits may also be a chance, such as that of 35 heads in a row."""
    return _has_few_bits(number) and number < _LAST_BITS * scale


def _has_few_bits(number: float) -> bool:
    """What is left of two nearly equal floats has few bits, even after a division by a count."""
    mantissa = Fraction(math.frexp(number)[0])
    return bool(number) and abs(mantissa.limit_denominator(100_000) - mantissa) < 3e-16


def _is_single(number: float) -> bool:
    """Tell a float32 from a short decimal. It reaches us as an ordinary float."""
    is_long = len(f"{number:.15g}".partition("e")[0].strip("-0.")) > 10
    return (
        is_long and abs(number) < 1e38 and struct.unpack("f", struct.pack("f", number))[0] == number
    )


def _is_rounding(got: complex, expected: complex) -> bool:
    """One decimal is too few to take a 0 for a rounded value."""
    places = range(1 if got else 2, 16)
    return got.imag == expected.imag and any(round(expected.real, n) == got.real for n in places)
