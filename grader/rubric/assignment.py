"""An assignment and its parts."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal, get_args

from grader.rubric.criteria import Cases, Marks, exact, require
from grader.rubric.items import Answer, Function, Item
from grader.rubric.variants import Equivalent
from grader.sandbox.limits import Limits

Feedback = Literal["marks", "reasons", "counterexamples"]
_COLUMNS = {"student", "name", "so_far", "total", "band", "status", "penalty", "late"}
_LIMITS = Limits()


@dataclass(frozen=True, kw_only=True)
class Late:
    """What lateness costs. The deadline itself belongs to a class, not to the rubric."""

    cap: Marks | None = None
    per_day: Marks = 0
    grace_minutes: float = 0
    zero_after_hours: float | None = None

    def __post_init__(self) -> None:
        for name, number in vars(self).items():
            if number is not None:
                exact(number, name)


class Part:
    """One column of the mark sheet."""

    def __init__(self, id: str, title: str, *items: Item) -> None:
        require(
            isinstance(id, str) and re.fullmatch(r"\w[\w.-]*", id) and id.lower() not in _COLUMNS,
            f"{id!r} cannot be a part's id: use letters and digits, and no other column's name",
        )
        require(isinstance(title, str), f"part {id} needs a title after its id")
        require(
            items and all(isinstance(item, Item) for item in items),
            f"part {id} takes one or more of Function, Answer, Quality and ByPerson",
        )
        self.id, self.title, self.items = id, title, items

    @property
    def marks(self) -> Decimal:
        return sum((one.marks for item in self.items for one in item.criteria), Decimal(0))


class Assignment:
    def __init__(
        self,
        title: str,
        *parts: Part,
        total: Marks | None = None,
        bands: Mapping[str, Marks] | None = None,
        late: Late | None = None,
        limits: Limits = _LIMITS,
        setup: Callable[[], None] | None = None,
        feedback: Feedback = "counterexamples",
        equivalent: Iterable[Equivalent] = (),
    ) -> None:
        require(isinstance(title, str), "an Assignment starts with its title")
        require(parts and all(isinstance(p, Part) for p in parts), "an Assignment takes Part(...)s")
        require(feedback in get_args(Feedback), f"feedback is one of {get_args(Feedback)}")
        ids = [part.id.casefold() for part in parts]
        for part in parts:
            require(ids.count(part.id.casefold()) == 1, f"two parts have the id {part.id}")
        self.title, self.parts, self.late, self.limits = title, parts, late, limits
        self.setup, self.feedback, self.equivalent = setup, feedback, tuple(equivalent)
        self.bands = {name: exact(least, "a band") for name, least in (bands or {}).items()}
        self.total = sum((part.marks for part in parts), Decimal(0))
        self.states_total = total is not None
        if total is not None:
            sums = ", ".join(f"{part.id} {part.marks}" for part in parts)
            require(
                exact(total) == self.total,
                f"the marks add up to {self.total}, not {total} ({sums})",
            )
        self._check_needs()

    @property
    def items(self) -> list[Item]:
        return [item for part in self.parts for item in part.items]

    def functions(self) -> dict[str, list[str]]:
        """Return every mandated file, with the functions that it must define."""
        wanted: dict[str, dict[str, None]] = {item.file: {} for item in self.items}
        for item in self.items:
            if isinstance(item, Function):
                wanted[item.file] |= dict.fromkeys([item.name, *item.also])
        return {file: list(functions) for file, functions in wanted.items()}

    def names(self) -> dict[str, list[str]]:
        """Return every mandated file, with its functions and then its answers."""
        answers = [item for item in self.items if isinstance(item, Answer)]
        return {
            file: [*functions, *dict.fromkeys(one.name for one in answers if one.file == file)]
            for file, functions in self.functions().items()
        }

    def providers(self, name: str) -> list[Item]:
        """Return the items that decide whether the function or answer of this name is right."""
        return [
            item
            for item in self.items
            if item.name == name and (item.has(Cases) or isinstance(item, Answer))
        ]

    def _check_needs(self) -> None:
        for item in self.items:
            for name in (name for criterion in item.criteria for name in criterion.needs):
                others = [other for other in self.providers(name) if other is not item]
                require(
                    others, f"{item.name} needs {name!r}, which nothing else in the rubric tests"
                )
