"""What a path of the student's own machine means in the working folder."""

import os
import re
import sys
from itertools import takewhile
from operator import eq
from pathlib import Path, PurePosixPath
from typing import Literal

Purpose = Literal["read", "write", "look", "enter", "remove"]

ELSEWHERE = ".elsewhere"
"""Takes what is written outside the working folder."""
_SYSTEM = ("/proc", "/sys", "/dev", "/etc", "/usr", "/lib", "/bin", "/sbin", "/opt", "/var")
_DRIVE = re.compile(r"[A-Za-z]:(?=[\\/])")
_COPY_MARK = re.compile(r" ?\(\d+\)(?=\.)")
MAX_PATH = 400
_MAX_LISTINGS = 8


def parts_of(path: str) -> list[str]:
    return [
        part for part in re.split(r"[\\/]+", _DRIVE.sub("/", path)) if part not in {"", ".", ".."}
    ]


def is_foreign(path: str, scratch: str) -> bool:
    """Tell a path that leads out of the working folder, or is written for Windows."""
    if path.startswith(scratch):
        return False
    return path.startswith(("/", "..", "~")) or "\\" in path or bool(_DRIVE.match(path))


def is_of_the_system(path: str, scratch: str) -> bool:
    """Libraries look for many files of their own that need not exist."""
    roots = (*(f"{root}/" for root in _SYSTEM), "<", sys.prefix, sys.base_prefix)
    is_outside = not path.startswith(scratch) and path.startswith(roots)
    return is_outside or len(path) > MAX_PATH or "\n" in path or not path


class Paths:
    def __init__(self, scratch: str) -> None:
        self.scratch = scratch
        self._by_name: dict[tuple[str, bool], list[PurePosixPath]] = {}
        self._listings = 0

    def meant(self, path: str, purpose: Purpose) -> Path | None:
        parts = parts_of(path.removeprefix(self.scratch))
        if purpose == "write":
            here = Path(os.path.abspath(path))  # noqa: PTH100 (links are not to be followed)
            is_inside = here.is_relative_to(self.scratch)
            meant = here if is_inside else Path(self.scratch, ELSEWHERE, *parts)
            self._add(PurePosixPath(meant.relative_to(self.scratch).as_posix()), is_folder=False)
            return meant
        # Code may look for thousands of files that are not there, so the folder is seldom read again.
        if self._listings < _MAX_LISTINGS:
            self._list()
        file = self._best(parts, is_folder=False)
        if purpose == "remove":  # Never the course's file of the same name.
            return file if file and ELSEWHERE in file.parts else None
        if purpose == "read" or (purpose == "look" and file):
            return file
        is_folder = purpose == "enter" or (
            is_foreign(path, self.scratch) and "." not in "".join(parts[-1:])
        )
        # A folder that is not here is taken for the one that held their work.
        return self._best(parts, is_folder=True) or (Path(self.scratch) if is_folder else None)

    def folders_with_code(self) -> list[str]:
        found = Path(self.scratch).glob("[!.]*/**/*.py")
        return sorted({str(file.parent) for file in found})

    def _list(self) -> None:
        self._listings += 1
        for folder, below, names in os.walk(self.scratch):
            here = PurePosixPath(Path(folder).relative_to(self.scratch).as_posix())
            below[:] = [name for name in below if name == ELSEWHERE or name[0] != "."]
            for name in [*below, *(name for name in names if not name.endswith(".py"))]:
                self._add(here / name, is_folder=name in below)

    def _add(self, path: PurePosixPath, *, is_folder: bool) -> None:
        known = self._by_name.setdefault((_plain(path.name), is_folder), [])
        known += [path] * (path not in known)

    def _best(self, parts: list[str], *, is_folder: bool) -> Path | None:
        """Return the one path that ends most like this one, whatever its letter case."""
        wanted = list(map(_plain, reversed(parts)))
        named = self._by_name.get(("".join(wanted[:1]), is_folder), [])
        fits: dict[Path, tuple[int, bool]] = {}
        for path in named:
            if os.access(whole := Path(self.scratch, path), os.F_OK):
                shared = sum(takewhile(bool, map(eq, map(_plain, reversed(path.parts)), wanted)))
                fits[whole] = shared, shared == len(path.parts)
        best = max(fits.values(), default=None)
        found = [path for path, fit in fits.items() if fit == best]
        return found[0] if len(found) == 1 else None


def _plain(name: str) -> str:
    return _COPY_MARK.sub("", name).casefold()
