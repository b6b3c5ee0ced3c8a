"""Pairing the items of two collections when their order does not matter."""

from collections import deque
from collections.abc import Callable
from typing import Any

from grader.compare.base import Difference, Undecided
from grader.values.codec import pack
from grader.values.kinds import is_array
from grader.values.show import show

_MOST_NAMED = 5


def match_up(
    got: list[Any], expected: list[Any], differ: Callable[[Any, Any], Difference | None]
) -> Difference | None:
    """Say what is left over when each expected item is paired with an agreeing one."""
    if len(got) > len(expected) + 100:
        return Difference("There are too many items.", f"expected {len(expected)}, got {len(got)}")
    doubts: list[Difference] = []

    def agree(mine: Any, right: Any) -> bool:
        found = differ(mine, right)
        if isinstance(found, Undecided):
            doubts.append(found)
        return not found

    pairing = _Pairing(got, expected)
    missing = pairing.complete(agree)
    if missing and doubts and len(got) == len(expected):
        if not pairing.complete(lambda a, b: isinstance(differ(a, b), Undecided | None)):
            return doubts[0]
    extra = [got[n] for n in pairing.free]
    if len(missing) == _MOST_NAMED:
        return Difference("Some items are missing or wrong.", f"missing {show(missing, 300)}, …")
    if missing and extra:
        detail = f"missing {show(missing, 300)}; unexpected {show(extra, 300)}"
        return Difference("Some items are wrong.", detail)
    if missing:
        return Difference("Some items are missing.", f"missing {show(missing, 300)}")
    if extra:
        return Difference("There are too many items.", f"unexpected {show(extra, 300)}")
    return None


class _Pairing:
    """Items are known by their positions. Identical ones, nearly all, are paired from the start."""

    def __init__(self, got: list[Any], expected: list[Any]) -> None:
        self._got, self._expected = got, expected
        self._keys = [_identity(item) for item in expected]
        places: dict[object, list[int]] = {}
        for n, item in enumerate(got):
            places.setdefault(_identity(item), []).append(n)
        self._owner: dict[int, int] = {}
        unpaired = []
        for wanted, key in enumerate(self._keys):
            if places.get(key):
                self._owner[places[key].pop()] = wanted
            else:
                unpaired.append(wanted)
        # In the same rough order, an item's partner is usually the first that is tried.
        self._unpaired = sorted(unpaired, key=lambda n: _rough(expected[n]))
        free = (n for left in places.values() for n in left)
        self.free = sorted(free, key=lambda n: _rough(got[n]))

    def complete(self, agree: Callable[[Any, Any], bool]) -> list[Any]:
        """Pair what can be paired, and return the first few expected items that cannot."""
        left: list[int] = []
        for wanted in self._unpaired:
            # Once the answer is known to be wrong, searching on is only quadratic.
            if len(left) >= _MOST_NAMED or not self._place(wanted, agree):
                left.append(wanted)
        self._unpaired = left
        return [self._expected[n] for n in left[:_MOST_NAMED]]

    def _place(self, first: int, agree: Callable[[Any, Any], bool]) -> bool:
        """Find a partner, moving others on if need be: within a tolerance, several may fit."""
        queue, tried = deque([first]), {self._keys[first]}
        asked_by: dict[int, int] = {}
        held: dict[int, int] = {}
        while queue and self.free:
            wanted = queue.popleft()
            right = self._expected[wanted]
            partner = next((n for n in self.free if agree(self._got[n], right)), None)
            if partner is not None:
                self.free.remove(partner)
                while wanted != first:
                    self._owner[partner], partner = wanted, held[wanted]
                    wanted = asked_by[wanted]
                self._owner[partner] = first
                return True
            for n, owner in self._owner.items():
                if self._keys[owner] not in tried and agree(self._got[n], right):
                    tried.add(self._keys[owner])
                    asked_by[owner], held[owner] = wanted, n
                    queue.append(owner)
        return False


def _identity(item: Any) -> object:
    try:
        return pack(item)
    except Exception:  # What a student's process sent need not be fit to send again.
        return object()


def _rough(item: Any, depth: int = 3) -> str:
    if isinstance(item, float) or (isinstance(item, int) and abs(item) < 2**63):
        return f"{item:.5g}"
    if is_array(item):
        item = item.ravel()[:10].tolist()
    elif isinstance(item, dict):
        item = list(item.values())
    if isinstance(item, list | tuple) and depth:
        return " ".join(_rough(one, depth - 1) for one in item[:10])
    return item if isinstance(item, str) else ""
