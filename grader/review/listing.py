"""A student's script or notebook as numbered, highlighted lines. Saved outputs are not read."""

import re
from dataclasses import dataclass
from functools import lru_cache

from markupsafe import Markup, escape
from pygments.lexers.python import PythonLexer
from pygments.token import STANDARD_TYPES

from grader.files import text_of
from grader.review.veil import Veil
from grader.source.program import Unreadable
from grader.source.reading import notebook_cells

# Past these a file is shown plain, and then cut, so that no file can make its page slow.
_HIGHLIGHTED_CHARACTERS = 30_000
_SHOWN_CHARACTERS = 300_000
_SHOWN_LINES = 5000
_LONGEST_HIGHLIGHTED_LINE = 500
_DEFINITION = re.compile(r"(?:(?:async\s+)?def|class)\s+(\w+)|(\w+)\s*=(?!=)")
_JSON_OBJECT = re.compile(r'\s*\{\s*"')
_LEXER = PythonLexer(stripnl=False, ensurenl=False)


@dataclass(frozen=True)
class Cell:
    number: int
    """Its number in the notebook, or 0 for a whole script."""
    is_code: bool
    html: Markup


@dataclass(frozen=True)
class Listing:
    cells: list[Cell]
    is_cut: bool
    code: str


def listing(data: bytes, veil: Veil, *, is_python: bool) -> Listing:
    try:
        text = text_of(data)
    except UnicodeError as error:
        raise Unreadable("it is not text") from error
    if "\0" in text[:2000] or text.startswith("%PDF"):
        raise Unreadable("it is not text")
    sources = [(0, True, text)]
    if is_python and _JSON_OBJECT.match(text):  # A notebook may stand in for a script.
        sources = [
            (number, cell.get("cell_type", "code") == "code", cell["source"])
            for number, cell in enumerate(notebook_cells(text), 1)
        ]
    cells, used, lines_left, is_cut = [], 0, _SHOWN_LINES, False
    for number, is_code, source in sources:
        lines = source[: _SHOWN_CHARACTERS - used].split("\n")[:lines_left]
        kept = "\n".join(lines)
        used, lines_left = used + len(kept), lines_left - len(lines)
        is_cut |= len(kept) < len(source)
        if shown := veil(kept).rstrip():
            is_coloured = is_python and used <= _HIGHLIGHTED_CHARACTERS
            html = _lines(shown, is_coloured) if is_code else escape(shown)
            cells.append(Cell(number, is_code, html))
    return Listing(cells, is_cut, "\n".join(source for _, is_code, source in sources if is_code))


@lru_cache(maxsize=512)
def _lines(source: str, is_coloured: bool) -> Markup:
    plain = source.split("\n")
    if is_coloured and max(map(len, plain)) <= _LONGEST_HIGHLIGHTED_LINE:
        lines = [""]
        for _, kind, text in _LEXER.get_tokens_unprocessed(source):
            style = STANDARD_TYPES.get(kind, "")
            for number, piece in enumerate(text.split("\n")):
                lines += [""] * bool(number)
                is_styled = piece.strip() and style not in {"", "n", "p", "o"}
                html = str(escape(piece))
                lines[-1] += f'<span class="t-{style}">{html}</span>' if is_styled else html
    else:
        lines = [str(escape(line)) for line in plain]
    rows = []
    for written, html in zip(plain, lines, strict=True):
        match = _DEFINITION.match(written)
        anchor = f' data-defines="{match[1] or match[2]}"' if match else ""
        rows.append(f"<li{anchor}>{html}</li>")
    return Markup("".join(rows))
