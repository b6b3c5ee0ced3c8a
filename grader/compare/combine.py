"""Comparisons that loosen, narrow or join other comparisons."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from grader.compare.base import Comparison, Difference, Undecided, apply, first_difference
from grader.compare.matching import match_up
from grader.compare.values import (
    cells_of,
    close,
    items_of,
    text_difference,
    wrong_length,
    wrong_type,
)
from grader.values.call import Call
from grader.values.kinds import has_default_labels, is_frame, is_series, kind_of
from grader.values.show import show

_CLOSE = close()
_OTHER_LABELS = "The rows are right, but under other labels."


@dataclass(frozen=True)
class unordered:
    """The same items, as often each, in any order and any container. A table's are its rows."""

    item: Comparison = _CLOSE

    def __call__(self, got: Any, expected: Any, call: Call) -> Difference | None:
        if not is_frame(expected) and not is_series(expected):
            mine, right = _members(got), _members(expected)
            if mine is None or right is None:
                return wrong_type(got, expected) if mine is not right else _CLOSE(got, expected)
            return self._matched(mine, right, call)
        if kind_of(got) != kind_of(expected):
            return wrong_type(got, expected)
        if is_series(expected):
            mine, right = (
                list(zip(one.index, cells_of(one).tolist(), strict=True)) for one in (got, expected)
            )
            found = self._matched(mine, right, call)
            is_renumbered = has_default_labels(got.index) and set(expected.index) != set(got.index)
            if found and is_renumbered and _is_numbered(expected):
                values = (cells_of(one).tolist() for one in (got, expected))
                return self._matched(next(values), next(values), call) or Undecided(
                    _OTHER_LABELS, found.detail
                )
            return found
        if not _is_numbered(expected):
            return self._tables(got, expected, call, is_labelled=True)
        found = self._tables(got, expected, call, is_labelled=False)
        return found or self._numbered(got, expected, call)

    def _matched(self, mine: list[Any], right: list[Any], call: Call) -> Difference | None:
        return match_up(mine, right, lambda a, b: apply(self.item, a, b, call))

    def _tables(
        self, got: Any, expected: Any, call: Call, *, is_labelled: bool
    ) -> Difference | None:
        names, wanted = (_names(one, is_labelled) for one in (got, expected))
        if _CLOSE.unordered(names, wanted):
            detail = f"expected {show(wanted, 300)}, got {show(names, 300)}"
            return Difference("The column labels are wrong.", detail)
        return self._matched(_rows(got, is_labelled), _rows(expected, is_labelled), call)

    def _numbered(self, got: Any, expected: Any, call: Call) -> Difference | None:
        """Whole numbers may be labels, such as years, or row numbers, which mean nothing here."""
        mine, right = set(got.index), set(expected.index)
        numbers = set(range(len(expected)))
        given = [*call.args, *call.kwargs.values()]
        rows = range(max((len(one) for one in given if items_of(one) is not None), default=0))
        are_row_numbers = all(label in rows for label in right) or (not rows and mine == numbers)
        if right == numbers or (mine != right and are_row_numbers):
            return None
        found = self._tables(got, expected, call, is_labelled=True)
        # Rows may also be numbered from 1, by rank.
        is_sure = mine == right != set(range(1, len(right) + 1))
        kind = Difference if is_sure else Undecided
        return found and kind(_OTHER_LABELS, found.detail)


def _is_numbered(table: Any) -> bool:
    return table.index.dtype.kind in "iu" and table.index.name is None


def _members(value: Any) -> list[Any] | None:
    return list(value) if isinstance(value, set | frozenset) else items_of(value)


def _names(frame: Any, is_labelled: bool) -> list[Any]:
    """Return a key for each column, with the rows' labels first. A repeated name is numbered."""
    seen: Counter[Any] = Counter()
    names = []
    for name in [*(["index"] if is_labelled else []), *frame.columns]:
        key = name if isinstance(name, str | int) else show(name)
        seen[key] += 1
        names.append(key if seen[key] == 1 else (key, seen[key]))
    return names


def _rows(frame: Any, is_labelled: bool) -> list[Any]:
    columns = [*([frame.index] if is_labelled else []), *(part for _, part in frame.items())]
    names, cells = _names(frame, is_labelled), [cells_of(part).tolist() for part in columns]
    return [
        {name: own[n] for name, own in zip(names, cells, strict=True)} for n in range(len(frame))
    ]


@dataclass(frozen=True, init=False)
class each:
    """A sequence in any container, with a comparison for each of its items."""

    items: tuple[Comparison, ...]

    def __init__(self, *items: Comparison) -> None:
        object.__setattr__(self, "items", items)

    def __call__(self, got: Any, expected: Any, call: Call) -> Difference | None:
        mine = items_of(got)
        if mine is None:
            return wrong_type(got, expected)
        if len(mine) != len(expected):
            return wrong_length(mine, expected)
        return first_difference(
            found.inside(f"[{n}]")
            for n, (item, a, b) in enumerate(zip(self.items, mine, expected, strict=True))
            if (found := apply(item, a, b, call))
        )


@dataclass(frozen=True, init=False)
class either:
    """Right if any of the comparisons says so. The first one explains a wrong answer."""

    options: tuple[Comparison, ...]

    def __init__(self, first: Comparison, *others: Comparison) -> None:
        object.__setattr__(self, "options", (first, *others))

    def __call__(self, got: Any, expected: Any, call: Call) -> Difference | None:
        found = []
        for option in self.options:
            if not (difference := apply(option, got, expected, call)):
                return None
            found.append(difference)
        return next((one for one in found if isinstance(one, Undecided)), found[0])


@dataclass(frozen=True)
class after:
    """Compare what `transform` makes of each value. A value that it cannot take is wrong."""

    transform: Callable[[Any], Any]
    then: Comparison = _CLOSE

    def __call__(self, got: Any, expected: Any, call: Call) -> Difference | None:
        right = self.transform(expected)
        try:
            mine = self.transform(got)
        except Exception as error:  # It took the expected value, so the fault is in this one.
            if kind_of(got) != kind_of(expected):
                return wrong_type(got, expected)
            return Difference("The result is not in the form asked for.", str(error))
        return apply(self.then, mine, right, call)


@dataclass(frozen=True, kw_only=True)
class text:
    """A string, if wanted without regard to letter case or to the amount of white space."""

    any_case: bool = False
    any_spacing: bool = False

    def __call__(self, got: Any, expected: str) -> Difference | None:
        if not isinstance(got, str):
            return wrong_type(got, expected)
        mine, right = self._normal(got), self._normal(expected)
        return None if mine == right else text_difference(mine, right)

    def _normal(self, value: str) -> str:
        value = value.casefold() if self.any_case else value
        return " ".join(value.split()) if self.any_spacing else value


@dataclass(frozen=True)
class same_type:
    """The same kind of container, whatever it holds."""

    def __call__(self, got: Any, expected: Any) -> Difference | None:
        return None if kind_of(got) == kind_of(expected) else wrong_type(got, expected)
