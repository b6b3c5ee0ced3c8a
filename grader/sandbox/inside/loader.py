"""Loading a student's file one statement at a time, so that a bad one costs only itself."""

import __future__

import ast
import builtins
import inspect
import re
import sys
from bisect import bisect_right
from collections.abc import Iterator
from functools import partial
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path, PurePosixPath
from types import CodeType, ModuleType
from typing import Any

from grader.sandbox.inside import notebook
from grader.sandbox.inside.channel import Channel
from grader.sandbox.inside.faults import describe
from grader.sandbox.inside.imports import Imports
from grader.sandbox.inside.output import Output
from grader.sandbox.inside.witness import Witness
from grader.sandbox.protocol import Begin, Progress, Skipped
from grader.source.statements import Definition, Import, top_level

_POSTPONED = __future__.annotations.compiler_flag
_USES_A_RESULT = re.compile(r"\b(Out\b|(__?_?|_\d+)\b(?! in ))")


class Loader:
    """Also the import hook by which the student's own modules are loaded in the same way."""

    def __init__(
        self,
        begin: Begin,
        scratch: str,
        channel: Channel,
        imports: Imports,
        witness: Witness,
        output: Output,
    ) -> None:
        self._begin, self._scratch, self._channel = begin, scratch, channel
        self._imports, self._witness, self._output = imports, witness, output
        self._files = {str(Path(scratch, one.path)): file for file, one in begin.scripts.items()}
        self._names = {PurePosixPath(one.path).stem for one in begin.scripts.values()}
        self._names |= {PurePosixPath(one.path).parent.name for one in begin.scripts.values()}
        self._shell = notebook.Shell(channel, self._run_file)
        self._running = [Progress()]
        self._loop: Any = None
        self.modules: dict[str, ModuleType] = {}
        if begin.is_forgiving or any(one.is_notebook for one in begin.scripts.values()):
            self._shell.install()
        self._unload(
            PurePosixPath(one.path).parts[0].removesuffix(".py") for one in begin.scripts.values()
        )

    def _unload(self, names: Any) -> None:
        for name in names:
            sys.modules.pop(name, None)  # The student's module hides a library's, as at home.

    def forget(self) -> None:
        """Make the next load start afresh."""
        self._unload(
            name
            for name, module in list(sys.modules.items())
            if str(getattr(module, "__dict__", {}).get("__file__")).startswith(self._scratch)
        )
        self.modules.clear()

    def load(self, file: str) -> None:
        script = self._begin.scripts[file]
        name, path = PurePosixPath(script.path).stem, str(Path(self._scratch, script.path))
        if script.is_main:
            module = ModuleType("__main__")
            vars(module).update(__file__=path, __builtins__=builtins)
        else:
            spec = spec_from_file_location(name, path)
            assert spec
            module = module_from_spec(spec)
        # Not by `import`, whose lock a pool at the top level would wait for without end.
        sys.modules[module.__name__] = self.modules[file] = module
        sys.argv[:] = [script.path]
        self._run(file, vars(module))
        sys.modules.setdefault(name, module)
        for mandated, expression in script.aliases.items():
            try:
                vars(module)[mandated] = eval(expression, vars(module))
            except Exception:
                vars(module).pop(mandated, None)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name.rpartition(".")[2] in self._names else None
        file = self._file_at(spec.origin) if spec and spec.origin else None
        if not spec or not file:
            return None
        run = partial(self._run, file)

        class ByStatements(SourceFileLoader):
            def exec_module(self, module: ModuleType) -> None:
                run(vars(module))

        spec.loader = ByStatements(name, str(Path(self._scratch, self._begin.scripts[file].path)))
        spec.origin = spec.loader.path
        return spec

    def _file_at(self, origin: str) -> str | None:
        """Return the script that lies there, unless the student's code has written another over it."""
        path = Path(origin).resolve()
        file = self._files.get(str(path))
        text = self._begin.scripts[file].text if file else ""
        return file if file and path.read_bytes() == text.encode(errors="replace") else None

    def _run_file(self, command: list[str], namespace: dict[str, Any], is_shared: bool) -> bool:
        name = PurePosixPath(command[0]).name
        found = (
            file
            for wanted in (name, f"{name}.py", f"{name}.ipynb", f"{PurePosixPath(name).stem}.py")
            for file, script in self._begin.scripts.items()
            if PurePosixPath(file).name == wanted and all(file != one.file for one in self._running)
            if self._file_at(str(Path(self._scratch, script.path)))
        )
        if (file := next(found, None)) is None:
            return False
        script, arguments, sys.argv = self._begin.scripts[file], sys.argv, command
        if is_shared or script.is_notebook:
            self._run(file, namespace)
        else:
            own = {"__name__": "__main__", "__file__": str(Path(self._scratch, script.path))}
            self._run(file, own)
            namespace.update({key: one for key, one in own.items() if not key.startswith("__")})
        sys.argv = arguments
        return True

    def _run(self, file: str, namespace: dict[str, Any]) -> None:
        self._running.append(Progress(file, 0))
        try:
            with self._imports.importing(False):
                self._run_statements(file, namespace)
        finally:
            self._running.pop()
            self._channel.remark(self._running[-1])

    def _run_statements(self, file: str, namespace: dict[str, Any]) -> None:
        script, skip = self._begin.scripts[file], self._begin.skip
        tree = self._witness.instrumented(ast.parse(script.text), file, script.text)
        steps, is_main = top_level(tree), namespace.get("__name__") == "__main__"
        chosen = steps if script.order is None else [steps[number] for number in script.order]
        body = [statement for statement, is_guarded in chosen if is_main or not is_guarded]
        flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT | _POSTPONED * any(map(_postpones, tree.body))
        namespace["__doc__"] = ast.get_docstring(tree, clean=False)
        path = str(Path(self._scratch, script.path))
        shows, lines = file in self._begin.shown_from, script.text.split("\n")
        # Keeping every cell's result would cost memory that few notebooks have a use for.
        keeps_results = script.is_notebook and _USES_A_RESULT.search(script.text)
        for statement, ends_cell in _statements(body, script.cell_starts):
            line = statement.lineno
            # A line of -1 stands for every statement that could take time.
            if (file, line) in skip:
                continue
            if (file, -1) in skip and not _is_quick(statement):
                self._channel.remark(Skipped(file, line))
                continue
            self._running[-1] = Progress(file, line)
            if not _cannot_stall(statement):
                self._channel.remark(self._running[-1])
                self._channel.begin_step()
            try:
                value = self._execute(statement, path, namespace, flags)
                # An exported notebook may have lost the marks between its cells.
                if value is not None and (ends_cell or not script.cell_starts):
                    is_silenced = lines[(statement.end_lineno or line) - 1].rstrip().endswith(";")
                    if keeps_results and not is_silenced:
                        self._shell.keep_result(bisect_right(script.cell_starts, line), value)
                    if shows:
                        notebook.display(value)
                del value
            except MemoryError:
                # What it built may still fill the memory, so the grader starts again without it.
                self._channel.send(Skipped(file, line, stop="memory"))
            except BaseException as error:
                self._channel.send(Skipped(file, line, describe(error, self._scratch)))
            self._output.end_statement()
            if ends_cell:
                self._shell.end_cell()

    def _execute(
        self, statement: ast.stmt, path: str, namespace: dict[str, Any], flags: int
    ) -> Any:
        """Run one statement, and return its value if it is an expression."""
        code = _compiled(statement, path, flags)
        if code.co_flags & inspect.CO_COROUTINE or "create_task" in code.co_names:
            return self._in_the_loop(code, namespace)
        try:
            return eval(code, namespace)
        except (NameError, AttributeError, TypeError):
            if not isinstance(statement, Definition | ast.AnnAssign) or flags & _POSTPONED:
                raise
        # From Python 3.14 on, an annotation that names something absent costs nothing.
        return eval(_compiled(statement, path, flags | _POSTPONED), namespace)

    def _in_the_loop(self, code: CodeType, namespace: dict[str, Any]) -> Any:
        """Jupyter runs every cell in one event loop."""
        import asyncio

        async def run() -> list[Any]:
            value = eval(code, namespace)
            return [await value if code.co_flags & inspect.CO_COROUTINE else value]

        self._loop = self._loop or asyncio.new_event_loop()
        asyncio.set_event_loop(self._loop)
        return self._loop.run_until_complete(run())[0]


def _compiled(statement: ast.stmt, path: str, flags: int) -> CodeType:
    tree: ast.Module | ast.Expression = ast.Module([statement], [])
    mode = "exec"
    if isinstance(statement, ast.Expr):
        tree, mode = ast.Expression(statement.value), "eval"
    code: CodeType = compile(tree, path, mode, flags, dont_inherit=True)
    return code


def _postpones(statement: ast.stmt) -> bool:
    is_future = isinstance(statement, ast.ImportFrom) and statement.module == "__future__"
    return is_future and any(alias.name == "annotations" for alias in statement.names)  # type: ignore[attr-defined]


def _statements(body: list[ast.stmt], cell_starts: list[int]) -> Iterator[tuple[ast.stmt, bool]]:
    """Yield each statement, and whether it is the last of its cell."""
    cells = [bisect_right(cell_starts, statement.lineno) for statement in body]
    for index, statement in enumerate(body):
        ends_cell = cells[index + 1 : index + 2] != [cells[index]]
        if isinstance(statement, Import):
            # One absent name must not take the rest of its line with it.
            for alias in statement.names:
                single = type(statement)(**{**dict(ast.iter_fields(statement)), "names": [alias]})
                yield ast.copy_location(single, statement), ends_cell
        else:
            yield statement, ends_cell


def _is_quick(statement: ast.stmt) -> bool:
    slow = (ast.Call, ast.While, ast.For, ast.comprehension)
    is_declaration = isinstance(statement, Definition | Import)
    return is_declaration or not any(isinstance(node, slow) for node in ast.walk(statement))


def _cannot_stall(statement: ast.stmt) -> bool:
    """A plain `def` runs no code, so the grader need not be woken to hear of it."""
    if not isinstance(statement, ast.FunctionDef) or statement.decorator_list:
        return False
    defaults = [*statement.args.defaults, *statement.args.kw_defaults]
    return all(isinstance(default, ast.Constant | None) for default in defaults)
