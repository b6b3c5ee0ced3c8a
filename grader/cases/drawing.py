"""Drawing calls from a Hypothesis strategy."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from grader.files import cache_folder
from grader.values.call import Call, call

_TRIES_PER_CASE = 10


class Enough(BaseException):
    """Ends a Hypothesis run early. It would catch, and shrink, an ordinary exception."""


def explore(
    strategy: Any, visit: Callable[[Call], None], seed: int, tries: int, *, shrink: bool = False
) -> None:
    """Give `visit` drawn calls until it raises `Enough`. With `shrink`, other errors steer."""
    import hypothesis
    from hypothesis.configuration import set_hypothesis_home_dir

    # It keeps tables there, which do not belong in whatever folder the user is in.
    set_hypothesis_home_dir(cache_folder("hypothesis"))
    phases = [hypothesis.Phase.generate, *[hypothesis.Phase.shrink] * shrink]

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=tries,
        phases=phases,
        database=None,
        deadline=None,
        derandomize=False,
        report_multiple_bugs=False,
        suppress_health_check=list(hypothesis.HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )
    @hypothesis.given(strategy)
    def each(drawn: Any) -> None:
        visit(drawn if isinstance(drawn, Call) else call(drawn))

    with suppress(Enough):
        each()


def draw(strategy: Any, count: int, seed: int) -> list[bytes]:
    """Return up to `count` different calls, packed."""
    drawn: dict[bytes, None] = {}

    def keep(one: Call) -> None:
        drawn[one.packed()] = None
        if len(drawn) == count * 3:
            raise Enough

    explore(strategy, keep, seed, count * _TRIES_PER_CASE)
    # Hypothesis starts simple and then varies each example a few times, so neighbours are alike.
    found = list(drawn)
    return found if len(found) <= count else [found[n * len(found) // count] for n in range(count)]
