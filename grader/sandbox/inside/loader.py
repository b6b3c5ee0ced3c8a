"""Loading a student's file one statement at a time, so that a bad one costs only itself."""

import __future__

import ast
import builtins
import errno
import sys
from bisect import bisect_right
from collections.abc import Callable, Iterator
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, Literal

from grader.sandbox.inside import notebook
from grader.sandbox.inside.faults import Unsupported, describe
from grader.sandbox.inside.libraries import import_quietly, seed
from grader.sandbox.inside.state import Snapshot
from grader.sandbox.protocol import Begin, Progress, Reply, Script, Skipped
from grader.source.names import Definition, bound_names, filled_names

Excuse = Literal["", "package", "skipped", "unsupported"]
# An annotation that names something absent must not cost the function that carries it.
_FLAGS = __future__.annotations.compiler_flag
_IMPORTS = (ast.Import, ast.ImportFrom)


def module_name(file: str) -> str:
    return file.rpartition(".")[0]


class Loader:
    """Also the import hook by which the student's helper modules are loaded in the same way."""

    def __init__(self, begin: Begin, scratch: str, send: Callable[[Reply], None]) -> None:
        self.begin, self.scratch, self.send = begin, scratch, send
        self.files = {module_name(file): file for file in begin.scripts}
        self.modules: dict[str, ModuleType] = {}
        self.lost: dict[str, Excuse] = {}
        """Names that a statement failed to bind, and whether that was the grader's doing."""
        self.unfilled: set[str] = set()
        """Containers that a statement which did not finish was to add to."""
        self.was_hindered = False
        """Whether the grader's limits or libraries cost any statement other than an import."""
        self.running: list[Progress] = [Progress()]
        self.snapshots: list[Snapshot] = []
        self.forget()

    def forget(self) -> None:
        """Make the next load start afresh."""
        if self.modules:
            for name, module in list(sys.modules.items()):
                if str(getattr(module, "__dict__", {}).get("__file__")).startswith(self.scratch):
                    del sys.modules[name]
        for name in self.files:
            sys.modules.pop(name, None)  # The student's module hides a library's, as at home.
        self.modules.clear()
        self.lost.clear()
        self.unfilled.clear()
        self.was_hindered = False
        self.snapshots.clear()

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in self.files else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        file = self.files[module.__name__]
        self.modules[file] = module
        script = self.begin.scripts[file]
        namespace = vars(module)
        namespace["__file__"] = str(Path(self.scratch, f"{module.__name__}.py"))
        if file in self.begin.mains:
            namespace["__name__"] = "__main__"
            sys.modules["__main__"] = module
        if script.cell_starts or "get_ipython" in script.text:
            namespace.update(get_ipython=notebook.Shell, display=notebook.display)
        self.lost.update(dict.fromkeys(script.broken, ""))
        self.running.append(Progress(file, 0))
        if (file, 0) not in self.begin.skip:
            self.send(self.running[-1])
            for name in script.imports:
                import_quietly(name)
        seed()
        self._run_statements(file, script, namespace)
        self.running.pop()
        self.send(self.running[-1])
        self.snapshots.append(Snapshot(namespace))

    def load(self, file: str) -> ModuleType:
        if file not in self.modules:
            # Not by `import`, whose lock a pool at the top level would wait for without end.
            name = module_name(file)
            sys.modules[name] = module = module_from_spec(ModuleSpec(name, self))  # type: ignore[arg-type]
            self.exec_module(module)
        return self.modules[file]

    def excuse(self, error: BaseException) -> Excuse:
        """Tell whether an exception comes of something that was absent or skipped."""
        if isinstance(error, ModuleNotFoundError):
            return "package"
        is_disk_full = isinstance(error, OSError) and error.errno == errno.ENOSPC
        if is_disk_full or isinstance(error, Unsupported):
            return "unsupported"
        return self.lost.get(self.lost_name(error), "")

    def lost_name(self, error: BaseException) -> str:
        if isinstance(error, NameError | AttributeError | ImportError):
            name = getattr(error, "name_from", None) or error.name
            if isinstance(error, AttributeError) and not isinstance(error.obj, ModuleType):
                return ""
            if name in self.lost:
                return str(name)
            if isinstance(error, NameError) and "*" in self.lost:
                return "*"
        return ""

    def reads_unfilled(self, function: object) -> bool:
        """Tell whether a function, or one of the student's that it names, uses such a container."""
        if not self.unfilled or not isinstance(function, FunctionType):
            return False
        pending, names = [function.__code__], set[str]()
        while pending:
            code = pending.pop()
            pending += [inner for inner in code.co_consts if isinstance(inner, CodeType)]
            for name in set(code.co_names) - names:
                names.add(name)
                named = function.__globals__.get(name)
                if isinstance(named, FunctionType) and named.__globals__ is function.__globals__:
                    pending.append(named.__code__)
        return not self.unfilled.isdisjoint(names & function.__globals__.keys())

    def restore(self) -> None:
        """Undo what earlier calls did to the globals, so that one function cannot help another."""
        for snapshot in self.snapshots:
            snapshot.restore()

    def _run_statements(self, file: str, script: Script, namespace: dict[str, Any]) -> None:
        tree = ast.parse(script.text)
        path = namespace["__file__"]
        defined: dict[str, Any] = {}
        body = tree.body if file in self.begin.mains else list(_with_guarded_imports(tree.body))
        # An exported notebook may have lost the marks between its cells.
        shows_all = file in self.begin.mains and not script.cell_starts
        for statement, is_shown in _statements(body, script.cell_starts):
            line, is_definition = statement.lineno, isinstance(statement, Definition)
            # A line of -1 stands for every statement that could take time.
            if (file, line) in self.begin.skip or (
                (file, -1) in self.begin.skip and not _is_quick(statement)
            ):
                self._lose(statement, "skipped")
                continue
            self.running[-1] = Progress(file, line)
            if not _cannot_stall(statement):
                self.send(self.running[-1])
            try:
                _execute(statement, path, namespace, is_shown or shows_all)
            except MemoryError:
                # What it built may still fill the memory, so the grader starts again without it.
                self.send(Skipped(file, line, stop="memory"))
            except BaseException as error:
                # A default or a decorator may name what a statement outside the function lost.
                is_let_down = is_definition and self.lost_name(error)
                self._lose(statement, self.excuse(error) or ("skipped" if is_let_down else ""))
                self.send(Skipped(file, line, describe(error, self.scratch)))
                continue
            if self.lost:
                for name in bound_names(statement):
                    self.lost.pop(name, None)
            if is_definition:
                name = statement.name  # type: ignore[attr-defined]
                defined[name] = namespace.get(name)
        self._unshadow(tree, namespace, defined)
        for name, expression in script.aliases.items():
            try:
                namespace[name] = eval(expression, namespace)
            except Exception:
                namespace.pop(name, None)

    def _lose(self, statement: ast.stmt, excuse: Excuse) -> None:
        self.lost.update(dict.fromkeys(bound_names(statement), excuse))
        if not isinstance(statement, Definition):
            self.unfilled |= filled_names(statement)
        self.was_hindered |= bool(excuse) and not isinstance(statement, _IMPORTS)

    def _unshadow(
        self, tree: ast.Module, namespace: dict[str, Any], defined: dict[str, Any]
    ) -> None:
        """Bring back functions that demo code overwrote, as in `sum = 0` or `fit = fit(X)`."""
        originals = {**vars(builtins), **defined}
        shadowed = [
            name
            for name, value in namespace.items()
            if not callable(value) and callable(originals.get(name)) and not name.startswith("__")
        ]
        if not shadowed:
            return
        called = {
            getattr(node.func, "id", "")
            for definition in tree.body
            if isinstance(definition, Definition)
            for node in ast.walk(definition)
            if isinstance(node, ast.Call)
        }
        for name in shadowed:
            if name in called or (
                name in self.begin.mandated and isinstance(originals[name], FunctionType | type)
            ):
                namespace[name] = originals[name]


def _with_guarded_imports(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """Lift the imports out of `if __name__ == "__main__"`, since the functions had them at home."""
    for statement in body:
        test = getattr(statement, "test", None)
        if isinstance(statement, ast.If) and isinstance(test, ast.Compare):
            if ast.unparse(test) in {"__name__ == '__main__'", "'__main__' == __name__"}:
                yield from (one for one in statement.body if isinstance(one, ast.Import))
                yield from (one for one in statement.body if _is_named_import(one, body))
        yield statement


def _is_named_import(statement: ast.stmt, body: list[ast.stmt]) -> bool:
    """Tell whether this is a `from` import that cannot replace one of the student's definitions."""
    own = {"*", *(one.name for one in body if isinstance(one, Definition))}
    return isinstance(statement, ast.ImportFrom) and own.isdisjoint(bound_names(statement))


def _statements(body: list[ast.stmt], cell_starts: list[int]) -> Iterator[tuple[ast.stmt, bool]]:
    """Yield each statement, and whether a notebook would show its value."""
    cells = [bisect_right(cell_starts, statement.lineno) for statement in body]
    for index, statement in enumerate(body):
        if isinstance(statement, _IMPORTS):
            # One absent name must not take the rest of its line with it.
            for alias in statement.names:
                single = type(statement)(**{**dict(ast.iter_fields(statement)), "names": [alias]})
                yield ast.copy_location(single, statement), False
        else:
            yield statement, bool(cell_starts) and cells[index + 1 : index + 2] != [cells[index]]


def _is_quick(statement: ast.stmt) -> bool:
    slow = (ast.Call, ast.While, ast.For, ast.comprehension)
    is_declaration = isinstance(statement, Definition | ast.Import | ast.ImportFrom)
    return is_declaration or not any(isinstance(node, slow) for node in ast.walk(statement))


def _cannot_stall(statement: ast.stmt) -> bool:
    """A plain `def` runs no code, so the grader need not be woken to hear of it."""
    if not isinstance(statement, ast.FunctionDef) or statement.decorator_list:
        return False
    defaults = [*statement.args.defaults, *statement.args.kw_defaults]
    return all(isinstance(default, ast.Constant | None) for default in defaults)


def _execute(statement: ast.stmt, path: str, namespace: dict[str, Any], is_shown: bool) -> None:
    code: CodeType
    if is_shown and isinstance(statement, ast.Expr):
        code = compile(ast.Expression(statement.value), path, "eval", _FLAGS, dont_inherit=True)
        notebook.display(eval(code, namespace))
    else:
        code = compile(ast.Module([statement], []), path, "exec", _FLAGS, dont_inherit=True)
        exec(code, namespace)
