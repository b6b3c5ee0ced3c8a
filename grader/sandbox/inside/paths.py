"""Finding the course's data when a student's code looks for it where it lay on their laptop."""

import builtins
import filecmp
import io
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any


def redirect_to(scratch: str, data_files: list[str], report: Callable[[str], None]) -> None:
    real_open = io.open
    copies = _copies(scratch, data_files)

    def forgiving_open(file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
        if isinstance(file, int) or "r" not in mode:
            return real_open(file, mode, *args, **kwargs)
        name = copies.get(os.path.realpath(os.fsdecode(file))) if copies else None
        if name is None:
            try:
                return real_open(file, mode, *args, **kwargs)
            except (FileNotFoundError, NotADirectoryError, PermissionError):
                name = _meant(os.fsdecode(file), data_files)
                if name is None:
                    raise
            report(name)
        return real_open(Path(scratch, name), mode, *args, **kwargs)

    builtins.open = io.open = forgiving_open


def _meant(path: str, data_files: list[str]) -> str | None:
    """Return the one data file whose path ends most like this one."""
    parts = re.split(r"[\\/]+", path)
    for length in range(1, len(parts) + 1):
        data_files = [name for name in data_files if name.split("/")[-length:] == parts[-length:]]
        if len(data_files) < 2:
            break
    return data_files[0] if len(data_files) == 1 else None


def _copies(scratch: str, data_files: list[str]) -> dict[str, str]:
    """Find the public data that was handed in at another place, where no hidden data would reach it."""
    copies = {}
    for folder, _, files in os.walk(scratch):
        for path in (Path(folder, file) for file in files):
            own = path.relative_to(scratch).as_posix()
            name = None if own in data_files else _meant(own, data_files)
            if name and Path(scratch, name).is_file():
                if filecmp.cmp(path, Path(scratch, name), shallow=False):
                    copies[os.path.realpath(path)] = name
    return copies
