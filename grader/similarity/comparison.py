"""A whole class compared: the ranked pairs, and the evidence for the closest."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, takewhile

from scipy.cluster.hierarchy import DisjointSet

from grader.files import digest
from grader.similarity.fingerprints import CODE_ENDINGS, Fingerprinter, read_code
from grader.similarity.mistakes import RareMistake
from grader.similarity.passages import Excerpt, passages
from grader.similarity.ranking import Pair, Ranking
from grader.similarity.works import Work

_MAX_PASSAGES = 8


@dataclass(frozen=True)
class Evidence:
    pair: Pair
    alike: list[list[str]]
    """Each set of students, beyond one team, whose code is the same in all that is compared."""
    passages: list[tuple[Excerpt, Excerpt]]
    more_passages: int
    mistakes: list[RareMistake]

    @property
    def others(self) -> int:
        """How many more students this pair stands for."""
        return len(set().union(*self.alike) - {self.pair.first, self.pair.second})


class Comparison:
    def __init__(self, works: Iterable[Work], given: dict[str, bytes]) -> None:
        self._given = set(given.values())
        starter = read_code(given, limit=float("inf"))
        self._fingerprinter = Fingerprinter(starter.programs.values())
        self.works: dict[str, Work] = {}
        self.left_out = {"The course": starter.left_out} if starter.left_out else {}
        fingerprints = {}
        seen: dict[str, tuple[frozenset[int], list[str]]] = {}
        for work in works:
            files = self._own_files(work)
            key = digest(*(piece for file in files.items() for piece in file))
            if key not in seen:
                code = read_code(files)
                marks = self._fingerprinter.of(code)
                seen[key] = marks, code.left_out or ([] if marks else ["no code of their own"])
            self.works[work.student] = work
            fingerprints[work.student], notes = seen[key]
            if notes:
                self.left_out[work.student] = notes
        self._ranking = Ranking(fingerprints)
        self.compared = len(self._ranking.version_of)
        self.pairs = self._ranking.pairs({id: work.team for id, work in self.works.items()})

    def _own_files(self, work: Work) -> dict[str, bytes]:
        return {
            name: content
            for name, content in work.files().items()
            if name.lower().endswith(CODE_ENDINGS) and content not in self._given
        }

    def evidence(self, mistakes: list[RareMistake], least: float) -> Iterator[Evidence]:
        """Yield it for each pair that makes a new link, so that one crowd cannot fill a page."""
        done, linked = set(), DisjointSet(range(len(self._ranking.versions)))
        for pair in takewhile(lambda pair: pair.score >= least, self.pairs):
            students = (pair.first, pair.second)
            versions = tuple(sorted({self._ranking.version_of[one] for one in students}))
            if versions in done or (len(versions) == 2 and not linked.merge(*versions)):
                continue
            done.add(versions)
            first, second = (read_code(self._own_files(self.works[one])) for one in students)
            found = passages(first, second, self._fingerprinter, self._ranking)
            shown = list(islice(found, _MAX_PASSAGES))
            holders = [self._ranking.versions[version] for version in versions]
            alike = [
                same for same in holders if not {*same} <= {same[0], *self.works[same[0]].team}
            ]
            shared = [
                one
                for one in mistakes
                if one.students.issuperset(students)
                and one.was_attempted(first)
                and one.was_attempted(second)
            ]
            yield Evidence(pair, alike, shown, sum(1 for _ in found), shared)
