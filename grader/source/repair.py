"""Keeping what parses of a file that does not, with every line where it was."""

import re
import textwrap

from grader.source.program import Broken, parse

_CONTINUES = re.compile(r"[\s#)\]}]|(else|elif|except|finally)\b|$")
_OPENS_BLOCK = re.compile(r"@|(async|def|class|if|for|while|with|try)\b")
_DEFINES = re.compile(r"^(?:(?:async +)?(?:def|class) +(\w+)|(\w+) *=(?!=))", re.MULTILINE)
_UNFINISHED = ("never closed", "unterminated triple-quoted", "unexpected EOF")
_MAX_BLOCKS_JOINED = 300
_MAX_CHARACTERS_PARSED = 20_000_000


def repair(text: str, first_line: int = 1) -> tuple[str, list[Broken]]:
    """Blank each top-level statement that is not Python, and list them."""
    if not _fault(text):
        return text, []
    if not _fault(dedented := textwrap.dedent(text)):
        return dedented, []
    lines = text.split("\n")
    starts = [*_block_starts(lines), len(lines)]
    broken = []
    budget = _MAX_CHARACTERS_PARSED
    block, last_good = 0, None
    while block < len(starts) - 1:
        start, first_fault = starts[block], None
        # A string or bracket may hold lines that only look like the start of a statement.
        for end in range(block + 1, min(block + _MAX_BLOCKS_JOINED, len(starts))):
            piece = "\n".join(lines[start : starts[end]])
            budget -= len(piece)
            fault = _fault(piece)
            first_fault = first_fault or fault
            if not fault or budget < 0 or not any(sign in fault.msg for sign in _UNFINISHED):
                break
        if not fault or not first_fault:
            block, last_good = end, start
            continue
        stop = starts[block + 1]
        at = min(start + (first_fault.lineno or 1) - 1, stop - 1)
        blanked = _least_to_blank(lines, last_good if budget > 0 else None, start, at, stop)
        names = [a or b for a, b in _DEFINES.findall("\n".join(lines[n] for n in blanked))]
        broken.append(Broken(first_line + at, first_fault.msg, tuple(names)))
        for number in blanked:
            lines[number] = ""
        block += 1
    return "\n".join(lines), broken


def _least_to_blank(
    lines: list[str], last_good: int | None, start: int, at: int, stop: int
) -> range:
    if not _OPENS_BLOCK.match(lines[start]) and last_good is not None:
        # A stray line at the margin, such as a comment without its #, may cut a function in two.
        if not _fault("\n".join(lines[last_good:start] + lines[start + 1 : stop])):
            return range(start, start + 1)
    if not _OPENS_BLOCK.match(lines[start]) and at > start:
        # An import or assignment is not to blame for an indented stray line after it.
        if not _fault("\n".join(lines[start:at])):
            return range(at, stop)
    return range(start, stop)


def _block_starts(lines: list[str]) -> list[int]:
    starts, after_decorator = [0], lines[0].startswith("@")
    for number, line in enumerate(lines[1:], 1):
        if not _CONTINUES.match(line):
            if not after_decorator:
                starts.append(number)
            after_decorator = line.startswith("@")
    return starts


def _fault(text: str) -> SyntaxError | None:
    try:
        parse(text)
    except SyntaxError as error:
        return error
    return None
