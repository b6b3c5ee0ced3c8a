"""The places where two submissions match, to be shown side by side."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from grader.similarity.fingerprints import Code, Fingerprinter
from grader.similarity.ranking import FULL_WEIGHT, Ranking
from grader.source.program import Program

_LEAST_WEIGHT = 3 * FULL_WEIGHT
_MARKED_FROM = 0.3
"""The share of a statement's weight that must match for its lines to be marked."""
_MAX_PLACES = 8
_MAX_LINES = 60
_MAX_LINE_LENGTH = 300
_CONTEXT = 2


@dataclass(frozen=True)
class Line:
    number: int
    text: str
    matches: bool
    follows_gap: bool


@dataclass(frozen=True)
class Excerpt:
    place: str
    lines: list[Line]
    more: int
    """How many lines did not fit."""


@dataclass(eq=False)
class _Section:
    """A function, or a stretch of code between functions."""

    file: str
    program: Program
    start: int
    marks: defaultdict[range, set[int]] = field(default_factory=lambda: defaultdict(set))
    """The fingerprints of each statement, by its lines."""

    @property
    def all_marks(self) -> set[int]:
        return set().union(*self.marks.values())


def passages(
    first: Code, second: Code, fingerprinter: Fingerprinter, ranking: Ranking
) -> Iterator[tuple[Excerpt, Excerpt]]:
    """Yield pairs of sections, those that share most first. No section comes twice."""
    left, right = _sections(first, fingerprinter), _sections(second, fingerprinter)
    weights = ranking.weights({mark for one in left + right for mark in one.all_marks})
    places = defaultdict(list)
    for number, section in enumerate(right):
        for mark in section.all_marks:
            places[mark].append(number)
    shared: Counter[tuple[int, int]] = Counter()
    for number, section in enumerate(left):
        for mark in section.all_marks:
            for other in places[mark][:_MAX_PLACES]:
                shared[number, other] += weights[mark]
    shown: set[_Section] = set()
    for (a, b), weight in sorted(shared.items(), key=lambda item: (-item[1], item[0])):
        if shown and weight < _LEAST_WEIGHT:
            return
        if shown.isdisjoint([left[a], right[b]]):
            shown |= {left[a], right[b]}
            yield _excerpt(left[a], right[b], weights), _excerpt(right[b], left[a], weights)


def _sections(code: Code, fingerprinter: Fingerprinter) -> list[_Section]:
    sections: dict[tuple[str, int], _Section] = {}
    for file, program in code.programs.items():
        for mark, statement in fingerprinter.located(program):
            key = file, statement.section
            if key not in sections:
                sections[key] = _Section(file, program, statement.section)
            sections[key].marks[statement.lines].add(mark)
    return list(sections.values())


def _excerpt(section: _Section, other: _Section, weights: dict[int, int]) -> Excerpt:
    theirs = other.all_marks
    shares = {
        lines: sum(weights[mark] for mark in marks & theirs) / sum(weights[mark] for mark in marks)
        for lines, marks in section.marks.items()
    }
    least = min(_MARKED_FROM, max(shares.values()))
    matching = {number for lines, share in shares.items() if share >= least for number in lines}
    written = section.program.written.split("\n")
    last = min(max(lines[-1] for lines in shares), len(written))
    near = {number + step for number in matching for step in range(-_CONTEXT, _CONTEXT + 1)}
    numbers = sorted(n for n in {section.start, *near} if section.start <= n <= last)
    lines = [
        Line(n, _shortened(written[n - 1]), n in matching, n > section.start and n - 1 != before)
        for before, n in zip([0, *numbers], numbers[:_MAX_LINES], strict=False)
    ]
    place = f"{section.file}, {section.program.where(section.start)}"
    return Excerpt(place, lines, len(numbers) - len(lines))


def _shortened(line: str) -> str:
    return line if len(line) <= _MAX_LINE_LENGTH else line[:_MAX_LINE_LENGTH] + "…"
