"""A criterion is a sentence, its marks, and the check that decides it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from typing import Any, Literal, get_args

from grader.compare.base import Comparison
from grader.errors import RubricError
from grader.rubric.banning import Method, method_named
from grader.values.call import Call

Marks = int | float | Decimal
Aspect = Literal["docstrings", "names", "dead code", "complexity", "lint"]
MAX_GENERATED = 10_000


def require(condition: object, message: str) -> None:
    if not condition:
        raise RubricError(message)


def exact(marks: Marks, what: str = "marks") -> Decimal:
    """Return the number as it was written, so that 0.1 + 0.2 is 0.3."""
    try:
        number = Decimal(str(marks))
    except InvalidOperation:
        number = Decimal("NaN")
    require(
        not isinstance(marks, str) and number.is_finite() and number >= 0,
        f"{what} must be a number from 0 up, not {marks!r}",
    )
    require(number == round(number, 4), f"{what} can have four decimals at most, not {marks!r}")
    return number


@dataclass(frozen=True)
class Cases:
    calls: tuple[Call, ...] = ()
    strategy: Any = None
    count: int = 0
    compare: Comparison | None = None
    large: bool = False


@dataclass(frozen=True)
class Speed:
    make: Callable[[int, int], Call]
    sizes: tuple[int, ...]
    within: float | None = None
    power: float | None = None


@dataclass(frozen=True)
class Usage:
    names: tuple[str, ...]
    is_banned: bool
    allowed: tuple[str, ...] = ()
    methods: tuple[Method, ...] = ()


@dataclass(frozen=True)
class Style:
    aspect: Aspect


@dataclass(frozen=True)
class Value:
    rel: float


@dataclass(frozen=True)
class Judgement:
    """A person's."""


@dataclass(frozen=True)
class Criterion:
    sentence: str
    marks: Decimal
    check: Cases | Speed | Usage | Style | Value | Judgement
    public: bool = False
    minor: bool = False
    needs: tuple[str, ...] = ()
    forfeits: Literal["", "function", "part"] = ""

    @property
    def is_of_form(self) -> bool:
        """Whether it looks at how a result is given, apart from whether it is right."""
        return self.minor and getattr(self.check, "compare", None) is not None

    def __post_init__(self) -> None:
        require(
            isinstance(self.sentence, str) and self.sentence.strip(),
            "a criterion starts with the sentence that students will read",
        )


def names(given: str | Iterable[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)


def fixed(
    sentence: str,
    *calls: Call,
    marks: Marks,
    public: bool = False,
    compare: Comparison | None = None,
    minor: bool = False,
    large: bool = False,
    needs: str | Iterable[str] = (),
) -> Criterion:
    """Met if every one of these calls gives the right result."""
    require(calls, f"{sentence!r} has no calls")
    require(
        all(isinstance(one, Call) for one in calls), f"write each case of {sentence!r} as call(...)"
    )
    check = Cases(calls, compare=compare, large=large)
    return Criterion(sentence, exact(marks), check, public, minor, names(needs))


def generated(
    sentence: str,
    strategy: Any,
    *,
    marks: Marks,
    count: int = 30,
    public: bool = False,
    compare: Comparison | None = None,
    minor: bool = False,
    large: bool = False,
    needs: str | Iterable[str] = (),
) -> Criterion:
    """Met if `count` drawn cases do. The strategy gives calls, or the function's only argument."""
    require(hasattr(strategy, "flatmap"), f"{sentence!r} needs a Hypothesis strategy")
    require(0 < count <= MAX_GENERATED, f"count must be from 1 to {MAX_GENERATED:,}")
    check = Cases((), strategy, count, compare, large)
    return Criterion(sentence, exact(marks), check, public, minor, names(needs))


def fast(
    sentence: str,
    make: Callable[[int, int], Call],
    *,
    size: int,
    marks: Marks,
    within: float = 20,
    needs: str | Iterable[str] = (),
) -> Criterion:
    """Met if `make(size, seed)` is answered rightly in `within` times the reference's CPU time."""
    require(within >= 3, "within must be 3 or more, or noise would decide the mark")
    return Criterion(sentence, exact(marks), Speed(make, (size,), within), needs=names(needs))


def scales(
    sentence: str,
    make: Callable[[int, int], Call],
    *,
    sizes: tuple[int, int],
    marks: Marks,
    power: float = 1.5,
    needs: str | Iterable[str] = (),
) -> Criterion:
    """Met if the answers are right and CPU time grows no faster than size to this `power`."""
    require(
        len(sizes) == 2 and 0 < 8 * sizes[0] <= sizes[1],
        "sizes must be two, at least 8 times apart, or noise would decide the mark",
    )
    return Criterion(sentence, exact(marks), Speed(make, sizes, power=power), needs=names(needs))


def _usage(listed: tuple[str, ...], is_banned: bool, allowed: tuple[str, ...] = ()) -> Usage:
    require(all(isinstance(name, str) for name in listed), "write each name as a string")
    listed = tuple(name.removeprefix("builtins.") for name in listed)
    return Usage(listed, is_banned, allowed, tuple(filter(None, map(method_named, listed))))


def avoids(
    sentence: str,
    *banned: str,
    marks: Marks = 0,
    allow: str | Iterable[str] = (),
    forfeits: Literal["", "function", "part"] = "",
) -> Criterion:
    """Met unless the function, or anything that it calls, uses one of these names or packages."""
    require(banned and all(banned), f"{sentence!r} names nothing to avoid")
    require(forfeits in {"", "function", "part"}, 'forfeits is "function" or "part"')
    require(marks or forfeits, f"{sentence!r} needs marks, or something that it forfeits")
    check = _usage(banned, True, names(allow))
    return Criterion(sentence, exact(marks), check, True, True, forfeits=forfeits)


def uses(sentence: str, *required: str, marks: Marks) -> Criterion:
    """Met if the function, or anything that it calls, uses one of these names or packages."""
    require(required and all(required), f"{sentence!r} names nothing to use")
    return Criterion(sentence, exact(marks), _usage(required, False), True, True)


_STYLE_SENTENCES = {
    "docstrings": "Every function says what it does",
    "names": "Names are conventional and tell the reader something",
    "dead code": "Nothing is unused, unreachable or commented out",
    "complexity": "No function is too branched or too deeply nested",
    "lint": "There are no risky or unidiomatic constructs",
}


def style(aspect: Aspect, *, marks: Marks) -> Criterion:
    """One aspect of `Quality`. Each fault costs a quarter of the marks."""
    require(aspect in get_args(Aspect), f"the aspects of style are {', '.join(get_args(Aspect))}")
    return Criterion(_STYLE_SENTENCES[aspect], exact(marks), Style(aspect), public=True)
