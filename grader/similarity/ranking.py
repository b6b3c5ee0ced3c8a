"""From fingerprints to ranked pairs. The rarer a shared fingerprint is, the more it counts."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

NEIGHBOURS = 10
"""How many of each student's closest are listed, so that the list grows only as the class does."""
FULL_WEIGHT = 1000
"""Of a fingerprint that two have. Whole numbers add up the same in any order."""
_LEAST_SIZE = 15 * FULL_WEIGHT
_PULL_OF_LARGER = 0.1
_LEAST_SHARE_OF_LARGER = 0.25
_ROWS_AT_A_TIME = 256


@dataclass(frozen=True)
class Pair:
    first: str
    second: str
    score: float


class Ranking:
    """Students with the same fingerprints have one *version*, which is counted and compared once."""

    def __init__(self, fingerprints: Mapping[str, frozenset[int]]) -> None:
        holders = defaultdict(list)
        for student in sorted(fingerprints):
            if fingerprints[student]:
                holders[fingerprints[student]].append(student)
        self.versions = list(holders.values())
        self.version_of = {one: n for n, students in enumerate(self.versions) for one in students}
        self._marks, columns, counts = np.unique(
            np.fromiter(chain.from_iterable(holders), np.int64),
            return_inverse=True,
            return_counts=True,
        )
        self._weights = _weights(counts, len(holders))
        starts = np.cumsum([0, *map(len, holders)])
        shape = (len(holders), len(counts))
        self._weighted = sparse.csr_array((self._weights[columns], columns, starts), shape)

    def weights(self, marks: Collection[int]) -> dict[int, int]:
        """Return the weights of some of the class's fingerprints."""
        columns = np.searchsorted(self._marks, np.fromiter(marks, np.int64))
        return dict(zip(marks, self._weights[columns].tolist(), strict=True))

    def pairs(self, teams: Mapping[str, Collection[str]]) -> list[Pair]:
        """Return each student's closest outside their team, most alike first."""
        found: dict[tuple[str, str], float] = {}
        for students, scores in zip(self.versions, self._scores(), strict=True):
            order = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores)]
            for student in students:
                team = teams.get(student, ())
                others = (
                    (other, version)
                    for version in order
                    for other in self.versions[version]
                    if other != student and other not in team
                )
                for other, version in islice(others, NEIGHBOURS):
                    found[min(student, other), max(student, other)] = float(scores[version])
        ranked = sorted(found.items(), key=lambda item: (-item[1], item[0]))
        return [Pair(*students, score) for students, score in ranked]

    def _scores(self) -> Iterator[NDArray[np.float64]]:
        """Yield each version's scores against all."""
        sizes = self._weighted.sum(axis=1).astype(float)
        held = self._weighted.sign().T.tocsr()
        for start in range(0, len(sizes), _ROWS_AT_A_TIME):
            rows = slice(start, start + _ROWS_AT_A_TIME)
            shared = (self._weighted[rows] @ held).toarray()
            smaller = np.minimum.outer(sizes[rows], sizes)
            larger = np.maximum.outer(sizes[rows], sizes)
            # Mostly the smaller, so that padding hides little. But a few lines prove little.
            size = smaller * (larger / smaller) ** _PULL_OF_LARGER
            least = np.maximum(larger * _LEAST_SHARE_OF_LARGER, _LEAST_SIZE)
            yield from np.round(shared / np.maximum(size, least), 4)


def _weights(counts: NDArray[np.intp], versions: int) -> NDArray[np.int64]:
    """Fall smoothly to almost nothing for what all have. A cut-off would hide a large ring."""
    everyone = max(versions, 2) + 0.5
    rarity = np.log(everyone / np.maximum(counts, 2)) / np.log(everyone / 2)
    return np.asarray(np.ceil(FULL_WEIGHT * rarity), np.int64)
