"""A script or notebook as one piece of Python that parses."""

import ast
import sys
import threading
import warnings
from bisect import bisect_right
from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any

from msgspec import Struct

MAX_CODE_CHARACTERS = 2_000_000


class Unreadable(ValueError):
    """The file cannot be read as what it should be; the message says why."""


class Broken(Struct, frozen=True):
    """Lines that were blanked because they are not Python."""

    line: int
    message: str
    names: tuple[str, ...] = ()
    """The top-level names that they were to define."""
    code: str = ""


class Program(Struct, frozen=True):
    text: str
    written: str
    """The same lines as the student wrote them."""
    broken: tuple[Broken, ...] = ()
    cells: tuple[tuple[int, int], ...] = ()
    """For each code cell, its first line in the text and its number in the notebook."""
    is_notebook: bool = False
    """Whether it is one or was exported from one, with or without marks between its cells."""
    writes: tuple[tuple[str, str], ...] = ()
    """The name and text of each module that it makes with `%%writefile`."""
    counts: tuple[int, ...] = ()
    """For each cell, the number of its last run at home; 0 if it was never run."""

    def cell_index(self, line: int) -> int:
        return max(bisect_right(self.cells, line, key=lambda cell: cell[0]) - 1, 0)

    def where(self, line: int) -> str:
        if not self.cells:
            return f"line {line}"
        start, number = self.cells[self.cell_index(line)]
        return f"cell {number}, line {line - start + 1}"

    def line(self, number: int) -> str:
        lines = self.written.split("\n")
        return lines[number - 1].strip() if 0 < number <= len(lines) else ""


@lru_cache(maxsize=32)
def parse(text: str) -> ast.Module:
    """Parse, quietly. The tree is shared, so callers must not change it."""
    try:
        return ast.parse(text)
    except (ValueError, RecursionError, MemoryError) as error:
        raise SyntaxError(str(error) or "nested too deeply") from error


def syntax_error(text: str) -> SyntaxError | None:
    try:
        parse(text)
    except SyntaxError as error:
        return error
    return None


def _one_at_a_time(function: Callable[..., Any]) -> Any:
    lock = threading.RLock()

    @wraps(function)
    def locked(*args: Any, **kwargs: Any) -> Any:
        with lock:
            return function(*args, **kwargs)

    return locked


# These releases share the parser's depth counter between threads. Hypothesis and IPython parse too,
# so the lock goes on the function that they all call.
if sys.version_info < (3, 11, 8) or (3, 12) <= sys.version_info < (3, 12, 2):
    ast.parse = _one_at_a_time(ast.parse)

# The parser warns of odd escapes in students' strings. A filter, unlike a context, is thread-safe.
warnings.filterwarnings("ignore", module="<unknown>")
