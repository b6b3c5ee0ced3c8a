"""From the bytes of a script or a notebook to a program. Saved outputs are never read."""

import ast
import re
from bisect import bisect_right
from typing import Any

from msgspec.structs import replace

from grader.files import text_of
from grader.source.program import MAX_CODE_CHARACTERS, Broken, Program, Unreadable, parse
from grader.source.repair import repair

_NOTEBOOK = re.compile(r'\s*\{\s*"(cells|metadata|nbformat\w*|worksheets)"\s*:')
_NOTEBOOK_AFTER_TEXT = re.compile(r'^\{\s*"cells"\s*:\s*\[\s*\{', re.MULTILINE)
_PROSE = ("markdown", "raw", "heading", "html", "plaintext")
# These magics only wrap their cell, which must still have its effects.
_WRAPPING_MAGIC = re.compile(r"\A(\s*)%%(time|timeit|capture|prun)\b.*")
_TIMED_LINE = re.compile(r"^([ \t]*)%time[ \t]+", re.MULTILINE)
# How Jupyter, and then VS Code and Jupytext, mark the start of a code cell in an exported script.
_CELL_MARK = re.compile(r"# In\[[ \d*]*\]:|# ?%%(?!\w)")
_SURROGATE = re.compile("[\ud800-\udfff]")
_COMMENTS_BEFORE_MAGIC = re.compile(r"\A(?:[ \t]*(?:#.*)?\n)+(?=[ \t]*%%)")


def read_program(data: bytes) -> Program:
    """Read a script or a notebook, whichever the content is."""
    try:
        text = text_of(data)
    except UnicodeError as error:
        raise Unreadable("it is not text") from error
    if _NOTEBOOK.match(text) or _NOTEBOOK_AFTER_TEXT.search(text):
        return _notebook_program(text)
    if data.startswith((b"PK\x03\x04", b"%PDF", b"{\\rtf")) or text.count("\0") > len(text) / 4:
        raise Unreadable("it is a document or archive, not plain Python")
    _check_size(len(text))
    code, broken = repair(text.replace("\0", ""))
    program = _checked(Program(code, text, tuple(broken)))
    return replace(program, cells=_exported_cells(code))


def _exported_cells(code: str) -> tuple[tuple[int, int], ...]:
    """Return the cells of a script that was a notebook, if it relies on them to show a result."""
    marks = [number for number, line in enumerate(code.split("\n"), 1) if _CELL_MARK.match(line)]
    endings = {bisect_right(marks, one.lineno): one for one in parse(code).body} if marks else {}
    if not any(map(_has_result, endings.values())):
        return ()
    # What comes before the first mark is a cell only if it holds code.
    starts = [1] * (0 in endings) + [mark + 1 for mark in marks]
    return tuple((start, number) for number, start in enumerate(starts, 1))


def _has_result(statement: ast.stmt) -> bool:
    if not isinstance(statement, ast.Expr) or isinstance(statement.value, ast.Constant):
        return False
    value = statement.value
    return not (isinstance(value, ast.Call) and getattr(value.func, "id", "") == "print")


def notebook_cells(text: str) -> list[Any]:
    """Return the cells of a notebook of any version, without insisting that it is valid."""
    import nbformat

    try:
        content = nbformat.reader.parse_json(text, strict=False)  # type: ignore[no-untyped-call]
        # Before version 4, cells lay in worksheets. Converting would insist on valid outputs too.
        sheets = [content] if "cells" in content else content["worksheets"]
        return [
            {**cell, "source": _joined(cell.get("source") or cell.get("input") or "", content)}
            for sheet in sheets
            for cell in sheet["cells"]
        ]
    except Exception as error:  # nbformat lets the errors of a damaged file through as they come.
        raise Unreadable("the notebook is damaged or cut short") from error


def _joined(lines: str | list[str], notebook: dict[str, Any]) -> str:
    has_line_ends = isinstance(lines, str) or notebook.get("nbformat") != 2
    source = ("" if has_line_ends else "\n").join(lines)
    source = source.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")
    # JSON can spell half a character, which Python cannot read.
    return _SURROGATE.sub("\ufffd", source)


def _notebook_program(text: str) -> Program:
    sources = {
        number: cell["source"]
        for number, cell in enumerate(notebook_cells(text), 1)
        if cell.get("cell_type") not in _PROSE
    }
    _check_size(sum(map(len, sources.values())))
    code, written, cells = [], [], []
    broken: list[Broken] = []
    line = 1
    for number, source in sources.items():
        python, faults = repair(_without_magics(source), line)
        length = max(python.count("\n"), source.count("\n")) + 1
        code.append(python + "\n" * (length - python.count("\n")))
        written.append(source + "\n" * (length - source.count("\n")))
        cells.append((line, number))
        broken += faults
        line += length
    return _checked(Program("".join(code), "".join(written), tuple(broken), tuple(cells)))


def _without_magics(source: str) -> str:
    source = _COMMENTS_BEFORE_MAGIC.sub(lambda match: "\n" * match[0].count("\n"), source)
    source = _WRAPPING_MAGIC.sub(r"\1", source)
    try:
        parse(source)
    except SyntaxError:
        from IPython.core.inputtransformer2 import TransformerManager

        # In plain sight, a timed statement's names and imports are known like any other's.
        source = _TIMED_LINE.sub(r"\1", source)
        blank_lines = source[: len(source) - len(source.lstrip())].count("\n")
        try:
            python = TransformerManager().transform_cell(source)  # type: ignore[no-untyped-call]
        except (SyntaxError, RuntimeError, ValueError, IndexError):
            return source
        return "\n" * blank_lines + str(python).rstrip("\n")
    return source


def _check_size(characters: int) -> None:
    if characters > MAX_CODE_CHARACTERS:
        raise Unreadable(f"it holds more than {MAX_CODE_CHARACTERS:,} characters of code")


def _checked(program: Program) -> Program:
    try:
        parse(program.text)
    except SyntaxError as error:
        raise Unreadable(f"it is not Python ({error.msg})") from error
    return program
