"""Which of a student's files is the mandated one."""

import re
from collections.abc import Callable
from pathlib import PurePosixPath

from grader.source.names import bound_names, written_names
from grader.source.program import Unreadable, parse
from grader.source.project import CODE_SUFFIXES
from grader.source.reading import read_program

_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
# What browsers, file managers and Canvas add to a second file of the same name.
_COPY_MARK = rf"(?: ?\(\d+\)|-\d+|-{_UUID}| \d+|[ _-]+copy(?: ?\(?\d+\)?)?)"
_COPY_MARKS = re.compile(rf"{_COPY_MARK}+(?=(?:\.[a-z]\w*)*$)", re.IGNORECASE)
_CODE = set(CODE_SUFFIXES)
_CODE_IN_DISGUISE = {"", ".txt", ".json"}

EXACT, NESTED, VARIANT, OTHER_FORM, OTHER_FORMS_COPY, MENTIONED, BY_CONTENT = range(7)


def without_copy_mark(name: str) -> str:
    return _COPY_MARKS.sub("", name)


def _likeness(path: str, wanted: str) -> int | None:
    name = PurePosixPath(path).name
    if name == wanted:
        return EXACT if path == wanted else NESTED
    stem, suffix = PurePosixPath(wanted.casefold()).stem, PurePosixPath(wanted.casefold()).suffix
    plain = without_copy_mark(name).casefold().strip()
    suffixes = set()
    while (ending := PurePosixPath(plain).suffix) in {suffix, ".txt", ".json", *_CODE}:
        suffixes.add(ending)
        plain = plain.removesuffix(ending).strip()
    is_same_form = suffix in suffixes or (
        suffix in _CODE and suffixes <= {".txt"} and "." not in plain
    )
    if not is_same_form and not (suffix in _CODE and suffixes & _CODE):
        return None
    if plain == stem:
        is_copy = without_copy_mark(name) != name
        return VARIANT if is_same_form else OTHER_FORMS_COPY if is_copy else OTHER_FORM
    is_mentioned = re.search(rf"(?<![^\W_]){re.escape(stem)}(?![^\W_])", plain)
    is_test = re.search(r"(?<![a-z])tests?(?![a-z])", plain) and "test" not in stem
    return MENTIONED if is_mentioned and suffixes - {".txt"} and not is_test else None


def candidates(
    paths: list[str], wanted: dict[str, list[str]], read: Callable[[str], bytes]
) -> dict[str, list[str]]:
    """Return the best candidates for each mandated file. More than one is a doubt for a person."""
    ranks = {
        file: {path: rank for path in paths if (rank := _likeness(path, file)) is not None}
        for file in wanted
    }
    claimed = {path for ranked in ranks.values() for path in ranked if ranked[path] < MENTIONED}
    found = {}
    for file, functions in wanted.items():
        ranked = {
            p: rank for p, rank in ranks[file].items() if rank < MENTIONED or p not in claimed
        }
        others = [p for p in paths if p not in ranked and p not in claimed and _could_be(p, file)]
        if functions and (len(ranked) != 1 or others):
            # A starter file, or an old export, must not hide the work that lies beside it.
            done = {path: _work_in(read(path), functions) for path in ranked}
            working = {p: rank for p, rank in ranked.items() if not _is_outdone(p, done, ranked)}
            working = working or {p: BY_CONTENT for p in others if _work_in(read(p), functions)}
            ranked = working or ranked
        if not ranked and sum(_could_be(other, file) for other in wanted) == 1:
            ranked = {
                path: BY_CONTENT
                for path in others
                if PurePosixPath(path).suffix not in _CODE_IN_DISGUISE
            }
        best = [path for path, rank in ranked.items() if rank == min(ranked.values())]
        distinct = {read(path): path for path in reversed(best)} if len(best) > 1 else None
        found[file] = sorted(distinct.values()) if distinct else best
    return found


def _could_be(path: str, file: str) -> bool:
    suffix, wanted = (PurePosixPath(name.casefold()).suffix for name in (path, file))
    return suffix in _CODE if wanted in _CODE else suffix == wanted


def _work_in(data: bytes, names: list[str]) -> set[str] | None:
    """Return the mandated names that are more than stubs. None if none of them is there at all."""
    try:
        program = read_program(data)
    except Unreadable:
        return None
    written = written_names(program).intersection(names)
    is_there = any(not bound_names(one).isdisjoint(names) for one in parse(program.text).body)
    return written if written or is_there else None


def _is_outdone(path: str, done: dict[str, set[str] | None], ranks: dict[str, int]) -> bool:
    """Tell a file with no work, or a script with only some of its notebook's work, or the reverse."""
    own = done[path]
    others = (done[other] for other in ranks if ranks[other] == OTHER_FORM != ranks[path])
    if own is None:
        return any(others)
    return not own or any(theirs and theirs > own for theirs in others)


def holders(paths: list[str], functions: list[str], read: Callable[[str], bytes]) -> list[str]:
    """Return the files, whatever their names, in which some of these functions are written."""
    return [path for path in paths if _could_be(path, "a.py") and _work_in(read(path), functions)]


def rivals(paths: list[str], file: str, chosen: str) -> list[str]:
    """Return the files that were passed over although their names fit."""
    return [p for p in paths if p != chosen and _likeness(p, file) not in {None, MENTIONED}]
