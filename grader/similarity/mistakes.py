"""Wrong answers that few students give. They are shown beside a pair, and are no part of its score."""

from dataclasses import dataclass

from grader.marking.results import Results
from grader.reports.statistics import Group, groups_of
from grader.similarity.fingerprints import Code
from grader.source.names import definitions, is_stub

_ALWAYS_RARE, _NEVER_RARE_ABOVE, _RARE_SHARE = 3, 10, 0.2


@dataclass(frozen=True)
class RareMistake:
    group: Group
    students: frozenset[str]
    is_of_function: bool

    def was_attempted(self, code: Code) -> bool:
        """Two who skipped a question are wrong alike, and that says nothing."""
        item = self.group.example
        program = code.programs.get(item.file)
        written = program and definitions(program).get(item.name)
        return not self.is_of_function or bool(written and not is_stub(written))


def rare_mistakes(results: Results) -> list[RareMistake]:
    """Return them, rarest first. A team counts once."""
    teams = {
        one.student: min(one.team or [one.student])
        for one in results.students
        if not one.is_missing
    }
    size = len(set(teams.values()))
    most = min(max(_ALWAYS_RARE, size * _RARE_SHARE), _NEVER_RARE_ABOVE, size - 1)
    return [
        RareMistake(
            group,
            frozenset(one.student for one in group.students),
            group.example.name in results.assignment.files.get(group.example.file, []),
        )
        for group in reversed(groups_of(results))
        if 2 <= len({teams[one.student] for one in group.students}) <= most
    ]
