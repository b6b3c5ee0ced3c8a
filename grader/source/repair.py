"""Keeping what parses of a file that does not, with every line where it was."""

import re
import textwrap
import unicodedata
from itertools import pairwise

from msgspec.structs import replace

from grader.source.program import Broken, syntax_error

_CONTINUES = re.compile(r"[\s#)\]}]|(else|elif|except|finally)\b|$")
_DECLARES = re.compile(r"@|(async|def)\b|class +\w+ *([(:]|$)")
_OPENS_BLOCK = re.compile(r"(class|if|for|while|with|try|match)\b")
_DEFINES = re.compile(r"^(?:(?:async +)?(?:def|class) +(\w+)|(\w+) *=(?!=))", re.MULTILINE)
_UNFINISHED = ("never closed", "unterminated triple-quoted", "unexpected EOF")
_MAX_BLOCKS_JOINED = 300
_MAX_STRAYS = 20
_MAX_CHARACTERS_PARSED = 20_000_000
_HOLDS_STATEMENTS = re.compile(r"(class +\w+.*|if +__name__ *== *.__main__. *): *(#.*)?")
_STRING_OR_ODD_CHARACTER = re.compile(
    r"""\#.*|(\"{3}|\'{3})(?:\\[\s\S]|[^\\])*?\1|(["'])(?:\\.|[^\\\n])*?\2|[^\x00-\x7f]"""
)
_INVISIBLE = {"Zs": " ", "Zl": " ", "Zp": " ", "Cf": ""}


def without_invisibles(text: str) -> str:
    """Take out the odd spaces that come with code from a web page. Strings keep theirs."""
    if text.isascii() or not syntax_error(text):
        return text

    def plain(match: re.Match[str]) -> str:
        found = match[0]
        return found if len(found) > 1 else _INVISIBLE.get(unicodedata.category(found), found)

    return _STRING_OR_ODD_CHARACTER.sub(plain, text)


def repair(text: str, first_line: int = 1) -> tuple[str, list[Broken]]:
    """Blank each top-level statement that is not Python, and list them."""
    if not syntax_error(text):
        return text, []
    if not syntax_error(dedented := textwrap.dedent(text)):
        return dedented, []
    lines = text.split("\n")
    starts = [*_block_starts(lines), len(lines)]
    broken = []
    budget = _MAX_CHARACTERS_PARSED
    block = 0
    while block < len(starts) - 1:
        start, first_fault = starts[block], None
        # A string or bracket may hold lines that only look like the start of a statement.
        for end in range(block + 1, min(block + _MAX_BLOCKS_JOINED, len(starts))):
            piece = "\n".join(lines[start : starts[end]])
            budget -= len(piece)
            fault = syntax_error(piece)
            first_fault = first_fault or fault
            if not fault or budget < 0 or not _is_unfinished(fault):
                break
        if fault:
            end = block + 1
        if budget > 0 and (not fault or "expected an indented block" in fault.msg):
            if strays := _strays_within(lines, start, starts[end : end + _MAX_STRAYS + 1]):
                for number, message in strays.items():
                    broken.append(_blank(lines, range(number, number + 1), number, message))
                block = end + len(strays)
                continue
        if fault and first_fault:
            at = min(start + (first_fault.lineno or 1) - 1, starts[end] - 1)
            blanked = _least_to_blank(lines, start, at, starts[end])
            broken += _repair_inside(lines, blanked) or [
                _blank(lines, blanked, at, first_fault.msg)
            ]
        block = end
    return "\n".join(lines), [replace(one, line=one.line + first_line) for one in broken]


def _blank(lines: list[str], numbers: range, at: int, message: str) -> Broken:
    code = "\n".join(lines[number] for number in numbers)
    for number in numbers:
        lines[number] = ""
    return Broken(at, message, tuple(a or b for a, b in _DEFINES.findall(code)), code)


def _repair_inside(lines: list[str], block: range) -> list[Broken]:
    """Blank only the faulty methods of a class, or the faulty statements under the main guard."""
    head = next((n for n in block if not lines[n].startswith("@")), block.start)
    body = lines[head + 1 : block.stop]
    first = next((line for line in body if line.strip()[:1] not in {"", "#"}), "")
    margin = first[: len(first) - len(first.lstrip())]
    if not margin or not _HOLDS_STATEMENTS.fullmatch(lines[head]):
        return []
    text, broken = repair("\n".join(line.removeprefix(margin) for line in body), head + 1)
    kept = [old if new else "" for old, new in zip(body, text.split("\n"), strict=True)]
    if syntax_error("\n".join([*lines[block.start : head + 1], *kept])):
        return []
    if broken:
        lines[head + 1 : block.stop] = kept
    is_class = lines[head].startswith("class")
    return [replace(one, names=()) if is_class else one for one in broken]


def _strays_within(lines: list[str], start: int, following: list[int]) -> dict[int, str]:
    """Find lines at the margin, such as comments without their #, that cut a statement in two."""
    strays: dict[int, str] = {}
    found: dict[int, str] = {}
    for number, stop in pairwise(following):
        fault = None if _is_header(lines[number]) else syntax_error(lines[number])
        if not fault or _is_unfinished(fault):
            break
        strays[number] = fault.msg
        if not syntax_error("\n".join(lines[n] for n in range(start, stop) if n not in strays)):
            found = dict(strays)
    return found


def _least_to_blank(lines: list[str], start: int, at: int, stop: int) -> range:
    # What is whole is not to blame for a stray line after it, unless that may be part of its body.
    is_apart = not _is_header(lines[start]) or not lines[at][:1].isspace()
    if at > start and is_apart and not syntax_error("\n".join(lines[start:at])):
        return range(at, stop)
    return range(start, stop)


def _is_header(line: str) -> bool:
    """Tell the head of a block, even a faulty one, from a sentence that starts with a keyword."""
    if not _OPENS_BLOCK.match(line):
        return bool(_DECLARES.match(line))
    return any(sign in line for sign in ":=(") or not syntax_error(f"{line}: pass")


def _is_unfinished(fault: SyntaxError) -> bool:
    return any(sign in fault.msg for sign in _UNFINISHED)


def _block_starts(lines: list[str]) -> list[int]:
    starts, after_decorator = [0], lines[0].startswith("@")
    for number, line in enumerate(lines[1:], 1):
        if not _CONTINUES.match(line):
            if not after_decorator:
                starts.append(number)
            after_decorator = line.startswith("@")
    return starts
