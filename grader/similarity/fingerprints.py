"""The small facts about a submission's code that a copy of it would share."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from grader.similarity.statements import Statement, statements_of
from grader.source.program import Program, Unreadable
from grader.source.reading import read_program

CODE_ENDINGS = (".py", ".ipynb")
MAX_CHARACTERS = 300_000


@dataclass
class Code:
    programs: dict[str, Program] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)
    """What could not be compared, and why."""


def read_code(files: Mapping[str, bytes], limit: float = MAX_CHARACTERS) -> Code:
    """Read the scripts and notebooks in the order given, up to `limit` characters of code."""
    code = Code()
    for name, content in files.items():
        if not name.lower().endswith(CODE_ENDINGS):
            continue
        try:
            program = read_program(content)
        except Unreadable as error:
            code.left_out.append(f"{name}: {error}")
            continue
        if len(program.text) > limit:
            code.left_out.append(f"{name}: past the limit of {MAX_CHARACTERS:,} characters")
            continue
        limit -= len(program.text)
        code.programs[name] = program
        if program.broken:
            where = program.where(program.broken[0].line)
            code.left_out.append(f"{name}: the code around {where}, which is not Python")
    return code


class Fingerprinter:
    """Takes the fingerprints of code, without those of the code that students were given."""

    def __init__(self, given: Iterable[Program]) -> None:
        statements = [one for program in given for one in statements_of(program)]
        self._shapes = {one.shape for one in statements}
        self._pieces = {piece for one in statements for piece in one.pieces}

    def located(self, program: Program) -> Iterator[tuple[int, Statement]]:
        """Yield each fingerprint, with the statement that it comes from."""
        for statement in statements_of(program):
            is_own = statement.shape not in self._shapes
            if is_own:
                yield statement.shape, statement
            for piece in statement.pieces:
                if piece not in self._pieces:
                    yield piece, statement
            for kind, other in statement.ties:
                if is_own or other.shape not in self._shapes:
                    yield hash((kind, statement.shape, other.shape)), statement

    def of(self, code: Code) -> frozenset[int]:
        programs = code.programs.values()
        return frozenset(mark for program in programs for mark, _ in self.located(program))
