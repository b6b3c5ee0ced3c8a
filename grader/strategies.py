"""Hypothesis strategies for statistics, on which all right algorithms agree.

Hypothesis draws the structure (sizes, effects, a seed) and numpy fills in the values. Hypothesis's
own float arrays are mostly so ill-conditioned that right answers differ.
"""

from typing import TYPE_CHECKING, Any

from hypothesis import assume
from hypothesis import strategies as st

from grader.values.call import Call

if TYPE_CHECKING:
    import numpy as np

Size = int | tuple[int, int]
"""A number, or the least and the most."""

MAX_CONDITION = 1e3


def calls(*args: Any, **kwargs: Any) -> st.SearchStrategy[Call]:
    """Calls with each argument drawn from its strategy. Any other argument stays as it is."""

    def drawn(value: Any) -> st.SearchStrategy[Any]:
        return value if isinstance(value, st.SearchStrategy) else st.just(value)

    by_name = st.fixed_dictionaries({name: drawn(value) for name, value in kwargs.items()})
    return st.builds(Call, st.tuples(*map(drawn, args)), by_name)


def sizes(size: Size) -> st.SearchStrategy[int]:
    return st.just(size) if isinstance(size, int) else st.integers(*size)


@st.composite
def numbers(draw: st.DrawFn, low: float = -100, high: float = 100, decimals: int = 2) -> float:
    """Floats as a person would type them."""
    scale = int(10**decimals)
    return draw(st.integers(round(low * scale), round(high * scale))) / scale


@st.composite
def generators(draw: st.DrawFn) -> "np.random.Generator":
    """Seeded numpy generators, for filling in values."""
    import numpy as np

    return np.random.default_rng(draw(st.integers(0, 2**32 - 1)))


@st.composite
def samples(draw: st.DrawFn, size: Size = (5, 40), *, spread: float = 2, decimals: int = 2) -> Any:
    """Normal 1-D samples that are not constant, with means within `spread` of zero."""
    rng = draw(generators())
    values = rng.normal(rng.uniform(-spread, spread), rng.uniform(0.5, 3), draw(sizes(size)))
    values = values.round(decimals) + 0.0
    assume(len(values) < 2 or values.std() > 0)
    return values


@st.composite
def matrices(
    draw: st.DrawFn,
    rows: Size = (10, 60),
    columns: Size = (1, 5),
    *,
    correlation: float = 0.3,
    decimals: int = 2,
) -> Any:
    """Float matrices whose columns differ in mean and spread, well conditioned with an intercept."""
    import numpy as np

    width = draw(sizes(columns))
    height = max(draw(sizes(rows)), width + 2)
    rng = draw(generators())
    shared, own = rng.normal(size=(height, 1)), rng.normal(size=(height, width))
    mixed = np.sqrt(correlation) * shared + np.sqrt(1 - correlation) * own
    matrix = (mixed * rng.uniform(0.5, 3, width) + rng.uniform(-2, 2, width)).round(decimals) + 0.0
    assume(np.linalg.cond(np.column_stack([matrix, np.ones(height)])) < MAX_CONDITION)
    return matrix


@st.composite
def regressions(
    draw: st.DrawFn,
    rows: Size = (10, 60),
    columns: Size = (1, 5),
    *,
    noise: float = 1,
    decimals: int = 2,
) -> tuple[Any, Any]:
    """Pairs `(y, X)` from a linear model with an intercept. `y` has the shape `(n, 1)`."""
    matrix = draw(matrices(rows, columns, decimals=decimals))
    rng = draw(generators())
    signal = matrix @ rng.uniform(-3, 3, matrix.shape[1]) + rng.uniform(1, 5)
    return (signal + rng.normal(0, noise, len(matrix))).round(decimals).reshape(-1, 1), matrix
