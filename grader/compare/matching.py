"""Pairing the items of two collections when their order does not matter."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from grader.compare.base import Difference
from grader.values.codec import pack
from grader.values.show import show


def match_up(
    got: list[Any], expected: list[Any], differ: Callable[[Any, Any], Difference | None]
) -> Difference | None:
    """Say what is left over when each expected item is paired with an agreeing one."""
    mine, right = _without(got, expected), _without(expected, got)
    if len(mine) > len(right) + 100:
        return Difference("There are too many items.", f"expected {len(expected)}, got {len(got)}")
    if all(type(item) is float for item in mine + right):
        mine.sort()
        right.sort()
    missing = []
    for wanted in right:
        partner = next((n for n, item in enumerate(mine) if not differ(item, wanted)), None)
        if partner is not None:
            del mine[partner]
            continue
        missing.append(wanted)
        if len(missing) == 5:  # The answer is known to be wrong; searching on is quadratic.
            return Difference(
                "Some items are missing or wrong.", f"missing {show(missing, 300)}, …"
            )
    if missing and mine:
        detail = f"missing {show(missing, 300)}; unexpected {show(mine, 300)}"
        return Difference("Some items are wrong.", detail)
    if missing:
        return Difference("Some items are missing.", f"missing {show(missing, 300)}")
    return (
        Difference("There are too many items.", f"unexpected {show(mine, 300)}") if mine else None
    )


def _without(items: list[Any], others: list[Any]) -> list[Any]:
    """Take out the items that have an identical partner, which is nearly all of them."""
    partners = Counter(map(pack, others))
    kept = []
    for item in items:
        key = pack(item)
        partners[key] -= 1
        if partners[key] < 0:
            kept.append(item)
    return kept
