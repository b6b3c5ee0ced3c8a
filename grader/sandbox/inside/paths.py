"""Finding the course's data when a student's code looks for it where it lay on their laptop."""

import builtins
import io
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any


def redirect_to(scratch: str, data_files: list[str], report: Callable[[str], None]) -> None:
    by_name = {name.rpartition("/")[2]: name for name in data_files}
    real_open = io.open

    def forgiving_open(file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
        try:
            return real_open(file, mode, *args, **kwargs)
        except (FileNotFoundError, PermissionError):
            name = by_name.get(re.split(r"[\\/]", os.fsdecode(file))[-1])
            if name is None or "r" not in mode:
                raise
        report(name)
        return real_open(Path(scratch, name), mode, *args, **kwargs)

    builtins.open = io.open = forgiving_open
