"""As much of IPython as a notebook's results depend on. Every other magic does nothing."""

import re
import runpy
import shlex
import sys
from pathlib import Path
from typing import Any

from grader.values.kinds import is_array, is_frame, is_number, is_series

_RUN_THEIR_CODE = {"time", "timeit", "prun", "capture"}
_OPTIONS = re.compile(r"\A\s*(-[nrp]\s*\d+\s+|-[oqtc]\s+)*")
_MAX_ITEMS_SHOWN = 40


class Shell:
    def run_line_magic(self, name: str, line: str) -> Any:
        caller = sys._getframe(1)
        if name in _RUN_THEIR_CODE:
            code = _OPTIONS.sub("", line)
            try:
                compiled = compile(code, "<magic>", "eval")
            except SyntaxError:
                compiled = compile(code, "<magic>", "exec")
            return eval(compiled, caller.f_globals, caller.f_locals)
        if name == "run":
            script = next(word for word in shlex.split(line) if not word.startswith("-"))
            names = runpy.run_path(str(Path(script).with_suffix(".py").resolve()), caller.f_globals)
            caller.f_globals.update({k: v for k, v in names.items() if not k.startswith("__")})
        return None

    def run_cell_magic(self, name: str, line: str, cell: str) -> None:
        if name in _RUN_THEIR_CODE:
            exec(compile(cell, "<magic>", "exec"), sys._getframe(1).f_globals)
        elif name in {"writefile", "file"}:
            *options, path = shlex.split(line)
            with Path(path).open("a" if options else "w", encoding="utf-8") as file:
                file.write(cell)

    def getoutput(self, command: str) -> list[str]:
        return []

    def system(self, command: str) -> None:
        """Shell commands are not run."""

    magic = system


def display(*values: Any, **options: Any) -> None:
    """Print what could be an answer, with all its digits. Formatting large tables is only slow."""
    for value in values:
        if is_frame(value) or is_series(value) or is_array(value):
            if value.size <= _MAX_ITEMS_SHOWN:
                print(value.tolist() if is_array(value) else value.to_dict())
        elif is_number(value) or isinstance(value, str):
            print(value)
        elif isinstance(value, tuple | list | dict) and len(value) <= _MAX_ITEMS_SHOWN:
            display(*(value.values() if isinstance(value, dict) else value))
