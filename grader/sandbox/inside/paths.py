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
_SYSTEM = ("/proc", "/sys", "/dev", "/etc", "/usr", "/lib", "/bin", "/sbin", "/opt", "/var", "<")
_DRIVE = re.compile(r"[A-Za-z]:(?=[\\/])")
_COPY_MARK = re.compile(r" ?\(\d+\)(?=\.)")
_MAX_PATH = 400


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
    roots = (*(f"{root}/" for root in _SYSTEM), *_SYSTEM[-1:], sys.prefix, sys.base_prefix)
    is_outside = not path.startswith(scratch) and path.startswith(roots)
    return is_outside or len(path) > _MAX_PATH or "\n" in path or not path


class Paths:
    def __init__(self, scratch: str) -> None:
        self.scratch = scratch

    def meant(self, path: str, purpose: Purpose) -> Path | None:
        parts = parts_of(path.removeprefix(self.scratch))
        if purpose == "write":
            here = Path(os.path.abspath(path))  # noqa: PTH100 (links are not to be followed)
            is_inside = here.is_relative_to(self.scratch)
            return here if is_inside else Path(self.scratch, ELSEWHERE, *parts)
        folders, files = self._listing()
        if purpose == "remove":  # Never the course's file of the same name.
            return _best(
                [file for file in files if file.parts[0] == ELSEWHERE], parts, self.scratch
            )
        if purpose != "enter" and (file := _best(files, parts, self.scratch)):
            return file
        if purpose == "read":
            return None
        is_folder = purpose == "enter" or (
            is_foreign(path, self.scratch) and "." not in "".join(parts[-1:])
        )
        # A folder that is not here is taken for the one that held their work.
        return _best(folders, parts, self.scratch) or (Path(self.scratch) if is_folder else None)

    def folders_with_code(self) -> list[str]:
        found = Path(self.scratch).glob("[!.]*/**/*.py")
        return sorted({str(file.parent) for file in found})

    def _listing(self) -> tuple[list[PurePosixPath], list[PurePosixPath]]:
        folders, files = [], []
        for folder, below, names in os.walk(self.scratch):
            here = PurePosixPath(Path(folder).relative_to(self.scratch).as_posix())
            below[:] = [name for name in below if name == ELSEWHERE or name[0] != "."]
            folders += [here / name for name in below]
            files += [here / name for name in names if not name.endswith(".py")]
        return folders, files


def _best(known: list[PurePosixPath], parts: list[str], scratch: str) -> Path | None:
    """Return the one path that ends most like this one, whatever its letter case."""
    wanted = [_COPY_MARK.sub("", part).casefold() for part in reversed(parts)]

    def fit(path: PurePosixPath) -> tuple[int, bool]:
        own = [_COPY_MARK.sub("", part).casefold() for part in reversed(path.parts)]
        shared = sum(takewhile(bool, map(eq, own, wanted)))
        return shared, shared == len(own)

    best = max(map(fit, known), default=(0, False))
    found = [path for path in known if fit(path) == best]
    return Path(scratch, found[0]) if best[0] and len(found) == 1 else None
