"""What a notebook's code finds of IPython, which itself is started only for a rarer magic."""

import ast
import builtins
import os
import re
import shlex
import sys
import textwrap
from collections.abc import Callable
from contextlib import ExitStack
from itertools import dropwhile
from pathlib import Path
from types import FrameType
from typing import Any

from grader.sandbox.inside.channel import Channel
from grader.values.kinds import is_array, is_frame, is_number, is_series

_RUN_THEIR_CODE = {"time", "prun", "capture"}
_CHANGE_NO_VALUE = {
    *("matplotlib", "config", "load_ext", "reload_ext", "autoreload", "aimport", "debug", "pdb"),
    *("pinfo", "pinfo2", "pip", "conda", "tensorflow_version", "who", "whos"),
    *("html", "markdown", "md", "latex", "javascript", "js", "svg"),
}
_RUN_PROGRAMS = {
    "bash",
    "sh",
    "script",
    "cmd",
    "sx",
    "system",
    "ls",
    "cat",
    "cp",
    "mv",
    "rm",
    "mkdir",
}
_OPTIONS = re.compile(r"\A\s*(-[nrp]\s*\d+\s+|-[oqtc]\s+)*")
_MAX_ITEMS_SHOWN = 40

RunFile = Callable[[list[str], dict[str, Any], bool], bool]
"""Runs one of the student's files, in a namespace or apart. False if it knows of no such file."""


class Shell:
    def __init__(self, channel: Channel, run_file: RunFile) -> None:
        self._channel, self._run_file = channel, run_file
        self._cell = ExitStack()
        self._results: dict[int, Any] = {}

    def install(self) -> None:
        vars(builtins).update(get_ipython=lambda: self, display=display)

    def keep_result(self, number: int, value: Any) -> None:
        """Cells are numbered as after running them all from the top."""
        self._results[number] = value
        latest = zip(("_", "__", "___"), reversed(self._results.values()), strict=False)
        vars(builtins).update(latest, Out=self._results, **{f"_{number}": value})

    def end_cell(self) -> None:
        self._cell.close()

    def capture_cell(self) -> Any:
        from IPython.utils.capture import capture_output

        return self._cell.enter_context(capture_output(display=False))

    def run_line_magic(self, name: str, line: str) -> Any:
        return self._magic(sys._getframe(1), name, line)

    def run_cell_magic(self, name: str, line: str, cell: str) -> Any:
        return self._magic(sys._getframe(1), name, line, cell)

    def magic(self, line: str) -> Any:
        """What older versions of Jupyter export a line magic as."""
        name, _, rest = line.lstrip("%").partition(" ")
        return self._magic(sys._getframe(1), name, rest)

    def system(self, command: str) -> None:
        self._channel.tell("refused", "running a program")

    def getoutput(self, command: str) -> list[str]:
        self.system(command)
        return []

    def __getattr__(self, name: str) -> Any:
        return self._with_ipython(lambda shell: getattr(shell, name))

    def _magic(self, caller: FrameType, name: str, line: str, *cell: str) -> Any:
        if name in _RUN_THEIR_CODE:
            return _run(cell[0] if cell else line, caller.f_globals, caller.f_locals)
        if name == "timeit" and "-o" not in line.split():
            # Once is enough, and the names that it sets are its own.
            names = caller.f_globals | caller.f_locals
            _run("\n".join([_OPTIONS.sub("", line), *cell]), names, names)
            return None
        if name == "timeit":
            line = f"-n 1 -r 1 {line}" if not re.search(r"-n ?\d", line) else line
        if name in _CHANGE_NO_VALUE:
            return None
        if name in _RUN_PROGRAMS:
            return self.system(line)
        if name == "cd":
            return os.chdir(Path(line.removeprefix("-q").strip(" '\"")).expanduser())
        if name in {"writefile", "file"} and cell:
            *options, path = shlex.split(line)
            with Path(path).open("a" if options else "w", encoding="utf-8") as file:
                file.write(cell[0])
            return None
        if name == "run":
            words = shlex.split(line.replace("\\", "/"))
            command = list(dropwhile(lambda word: word.startswith("-"), words))
            if command and self._run_file(command, caller.f_globals, "-i" in words):
                return None
        method = "run_cell_magic" if cell else "run_line_magic"
        return self._with_ipython(lambda shell: getattr(shell, method)(name, line, *cell))

    def _with_ipython(self, use: Callable[[Any], Any]) -> Any:
        from IPython.core.interactiveshell import InteractiveShell
        from traitlets.config import Config

        # Its history would start a thread, and write a database into the student's folder.
        config = Config({"HistoryManager": {"enabled": False}})
        module = sys.modules["__main__"]
        try:
            shell: Any = InteractiveShell.instance(user_module=module, config=config)
            shell.extension_manager.load_extension("storemagic")
            return use(shell)
        finally:
            vars(module).pop("get_ipython", None)
            self.install()


def _run(code: str, names: dict[str, Any], local_names: Any) -> Any:
    """Run code once, as the caller's own, and return the value of a last expression."""
    try:
        tree = ast.parse(textwrap.dedent(code))
    except SyntaxError:
        from IPython.core.inputtransformer2 import TransformerManager

        tree = ast.parse(TransformerManager().transform_cell(code))  # type: ignore[no-untyped-call]
    last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
    exec(compile(tree, "<magic>", "exec"), names, local_names)
    if not isinstance(last, ast.Expr):
        return None
    result = compile(ast.Expression(last.value), "<magic>", "eval")
    return eval(result, names, local_names)


def display(*values: Any, **options: Any) -> None:
    """Print what could be an answer, with all its digits. Formatting large tables is only slow."""
    for value in values:
        if text := _as_text(value):
            print(text)


def _as_text(value: Any, depth: int = 3) -> str:
    if is_frame(value) or is_series(value) or is_array(value):
        if value.size <= _MAX_ITEMS_SHOWN:
            return str(value.tolist() if is_array(value) else value.to_dict())
    elif is_number(value) or isinstance(value, str):
        return str(value)
    elif type(value).__module__.startswith("IPython.") and hasattr(value, "data"):
        return value.data if isinstance(value.data, str) else ""  # Markdown, HTML or LaTeX
    elif isinstance(value, tuple | list | dict) and len(value) <= _MAX_ITEMS_SHOWN and depth:
        if isinstance(value, dict):
            return "\n".join(f"{key}: {_as_text(one, depth - 1)}" for key, one in value.items())
        return ", ".join(_as_text(one, depth - 1) for one in value)
    return ""
