"""A script or notebook as one piece of Python that parses."""

import ast
import threading
import warnings
from bisect import bisect_right
from functools import lru_cache

from msgspec import Struct

MAX_CODE_CHARACTERS = 2_000_000
# Early releases of Python 3.11 and 3.12 share the parser's depth counter between threads.
_PARSING = threading.Lock()


class Unreadable(ValueError):
    """The file cannot be read as what it should be; the message says why."""


class Broken(Struct, frozen=True):
    """Lines that were blanked because they are not Python."""

    line: int
    message: str
    names: tuple[str, ...] = ()


class Program(Struct, frozen=True):
    text: str
    written: str
    """The same lines as the student wrote them."""
    broken: tuple[Broken, ...] = ()
    cells: tuple[tuple[int, int], ...] = ()
    """For each code cell, its first line in the text and its number in the notebook."""

    def where(self, line: int) -> str:
        if not self.cells:
            return f"line {line}"
        start, number = self.cells[max(bisect_right(self.cells, line, key=lambda c: c[0]) - 1, 0)]
        return f"cell {number}, line {line - start + 1}"

    def line(self, number: int) -> str:
        lines = self.written.split("\n")
        return lines[number - 1].strip() if 0 < number <= len(lines) else ""


@lru_cache(maxsize=32)
def parse(text: str) -> ast.Module:
    """Parse, quietly. The tree is shared, so callers must not change it."""
    try:
        with _PARSING:
            return ast.parse(text)
    except (ValueError, RecursionError, MemoryError) as error:
        raise SyntaxError(str(error) or "nested too deeply") from error


# The parser warns of odd escapes in students' strings. A filter, unlike a context, is thread-safe.
warnings.filterwarnings("ignore", module="<unknown>")
