"""From the bytes of a script or a notebook to a program. Saved outputs are never read."""

import re
from typing import Any

from grader.files import text_of
from grader.source.program import MAX_CODE_CHARACTERS, Broken, Program, Unreadable, parse
from grader.source.repair import repair

_NOTEBOOK = re.compile(r'\s*\{\s*"(cells|metadata|nbformat\w*|worksheets)"\s*:')
# These magics only wrap their cell, which must still have its effects.
_WRAPPING_MAGIC = re.compile(r"\A(\s*)%%(time|timeit|capture|prun)\b.*")
_COMMENTS_BEFORE_MAGIC = re.compile(r"\A(?:[ \t]*(?:#.*)?\n)+(?=[ \t]*%%)")


def read_program(data: bytes) -> Program:
    """Read a script or a notebook, whichever the content is."""
    try:
        text = text_of(data)
    except UnicodeError as error:
        raise Unreadable("it is not text") from error
    if _NOTEBOOK.match(text):
        return _notebook_program(text)
    if data.startswith((b"PK\x03\x04", b"%PDF", b"{\\rtf")) or text.count("\0") > len(text) / 4:
        raise Unreadable("it is a document or archive, not plain Python")
    _check_size(len(text))
    code, broken = repair(text.replace("\0", ""))
    return _checked(Program(code, text, tuple(broken)))


def is_notebook(data: bytes) -> bool:
    return bool(_NOTEBOOK.match(data[:200].decode("ascii", "ignore")))


def notebook_cells(text: str) -> list[Any]:
    """Return the cells of a notebook of any version, without insisting that it is valid."""
    import nbformat

    try:
        content = nbformat.reader.parse_json(text)  # type: ignore[no-untyped-call]
        if "cells" not in content:
            old = nbformat.reader.reads(text)  # type: ignore[no-untyped-call]
            content = nbformat.convert(old, 4)  # type: ignore[no-untyped-call]
        return [
            {**cell, "source": "".join(cell.get("source") or cell.get("input") or "")}
            for cell in content["cells"]
        ]
    except Exception as error:  # nbformat lets the errors of a damaged file through as they come.
        raise Unreadable("the notebook is damaged or cut short") from error


def _notebook_program(text: str) -> Program:
    sources = {
        number: cell["source"].replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")
        for number, cell in enumerate(notebook_cells(text), 1)
        if cell.get("cell_type", "code") == "code"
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
