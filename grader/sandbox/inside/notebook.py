"""As much of IPython as a notebook's results depend on. Every other magic does nothing."""

import ast
import re
import runpy
import shlex
import sys
import textwrap
from pathlib import Path
from types import FrameType
from typing import Any

from grader.values.kinds import is_array, is_frame, is_number, is_series

_RUN_THEIR_CODE = {"time", "timeit", "prun", "capture"}
_OPTIONS = re.compile(r"\A\s*(-[nrp]\s*\d+\s+|-[oqtc]\s+)*")
_MAX_ITEMS_SHOWN = 40


class Shell:
    def run_line_magic(self, name: str, line: str) -> Any:
        caller = sys._getframe(1)
        if name in _RUN_THEIR_CODE:
            return _run(_OPTIONS.sub("", line), caller)
        if name == "run":
            script = next(word for word in shlex.split(line) if not word.startswith("-"))
            names = runpy.run_path(str(Path(script).with_suffix(".py").resolve()), caller.f_globals)
            caller.f_globals.update({k: v for k, v in names.items() if not k.startswith("__")})
        return None

    def run_cell_magic(self, name: str, line: str, cell: str) -> Any:
        if name in _RUN_THEIR_CODE:
            return _run(cell, sys._getframe(1))
        if name in {"writefile", "file"}:
            *options, path = shlex.split(line)
            with Path(path).open("a" if options else "w", encoding="utf-8") as file:
                file.write(cell)
        return None

    def getoutput(self, command: str) -> list[str]:
        return []

    def system(self, command: str) -> None:
        """Shell commands are not run."""

    def magic(self, line: str) -> Any:
        """What older versions of Jupyter export a line magic as."""
        name, _, code = line.lstrip("%").partition(" ")
        return _run(_OPTIONS.sub("", code), sys._getframe(1)) if name in _RUN_THEIR_CODE else None


def _run(code: str, caller: FrameType) -> Any:
    """Run code as the caller's own, and return the value of a last expression."""
    try:
        tree = ast.parse(textwrap.dedent(code))
    except SyntaxError:
        from IPython.core.inputtransformer2 import TransformerManager

        tree = ast.parse(TransformerManager().transform_cell(code))  # type: ignore[no-untyped-call]
    last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
    exec(compile(tree, "<magic>", "exec"), caller.f_globals, caller.f_locals)
    if not isinstance(last, ast.Expr):
        return None
    result = compile(ast.Expression(last.value), "<magic>", "eval")
    return eval(result, caller.f_globals, caller.f_locals)


def display(*values: Any, **options: Any) -> None:
    """Print what could be an answer, with all its digits. Formatting large tables is only slow."""
    for value in values:
        if is_frame(value) or is_series(value) or is_array(value):
            if value.size <= _MAX_ITEMS_SHOWN:
                print(value.tolist() if is_array(value) else value.to_dict())
        elif is_number(value) or isinstance(value, str):
            print(value)
        elif type(value).__module__.startswith("IPython.") and hasattr(value, "data"):
            display(value.data if isinstance(value.data, str) else None)  # Markdown, HTML or LaTeX
        elif isinstance(value, tuple | list | dict) and len(value) <= _MAX_ITEMS_SHOWN:
            display(*(value.values() if isinstance(value, dict) else value))
