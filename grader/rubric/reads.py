"""Which files a rubric's code reads, since a mark may depend on any of them."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.util import source_from_cache
from pathlib import Path
from types import FrameType
from typing import Any

from grader.files import cache_folder, digest
from grader.sandbox import places

_READ_SOURCE = {"hypothesis", "linecache", "zipimport"}
"""These read the text of whatever code is running, the rubric's weights and all."""
_reads_by_code_file: dict[str, set[str]] = {}


@contextmanager
def noting_reads(code_files: list[Path]) -> Iterator[set[str]]:
    """Load a rubric within this. The set goes on growing, since a comparison may read a file too."""
    reads: set[str] = set()
    _listen()
    # A module that an earlier rubric shared may have been edited since.
    earlier = set().union(*_reads_by_code_file.values())
    for name in [name for name in list(sys.modules) if earlier and _file_of(name) in earlier]:
        del sys.modules[name]
    _reads_by_code_file.update(dict.fromkeys(map(str, code_files), reads))
    # A `.pyc` would hide an edit that is made within the same second.
    before, setting, sys.dont_write_bytecode = set(sys.modules), sys.dont_write_bytecode, True
    try:
        yield reads
    finally:
        sys.dont_write_bytecode = setting
        for name in sys.modules.keys() - before:
            file = _file_of(name)
            if file and file not in map(str, code_files) and _is_the_courses(file):
                _reads_by_code_file[file] = reads
                reads.add(file)


def _file_of(module: str) -> str:
    file = getattr(sys.modules.get(module), "__dict__", {}).get("__file__")
    return file if isinstance(file, str) else ""


def contents_key(paths: Iterable[str]) -> str:
    return digest(*(piece for path in sorted(paths) for piece in (path, _content(path))))


def _content(path: str) -> bytes:
    with suppress(OSError):
        return digest(Path(path).read_bytes()).encode()
    return b""


@cache
def _listen() -> None:
    def heard(event: str, args: tuple[Any, ...]) -> None:
        if event == "open" and isinstance(args[0], str | os.PathLike) and not args[2] & os.O_CREAT:
            path = os.path.abspath(args[0])  # noqa: PTH100 (it must open nothing itself)
            with suppress(ValueError):
                path = source_from_cache(path)
            frame: FrameType | None = sys._getframe(1)
            while frame and frame.f_code.co_filename not in _reads_by_code_file:
                if str(frame.f_globals.get("__name__")).partition(".")[0] in _READ_SOURCE:
                    return
                frame = frame.f_back
            if frame and _is_the_courses(path):
                _reads_by_code_file[frame.f_code.co_filename].add(path)

    _not_the_courses()
    sys.addaudithook(heard)


def _is_the_courses(path: str) -> bool:
    return not path.startswith(_not_the_courses())


@cache
def _not_the_courses() -> tuple[str, ...]:
    """A course never lies among what students' code may read: the libraries and the system."""
    folders = [*places.readable(), cache_folder("").parent, "/proc", "/sys", "/dev"]
    return tuple(f"{folder}{os.sep}" for folder in folders)
