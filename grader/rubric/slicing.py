"""Cutting out of a rubric just the definitions that some of its functions need.

Probes go into the sandbox, and comparisons into the students' kit, without the secrets beside them.
"""

import ast
import symtable
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

from grader.errors import RubricError
from grader.files import digest
from grader.source.names import bound_names

_WEIGHTS = {"marks", "credit", "total", "bands", "late", "feedback", "equivalent"}


class Sources:
    """A rubric's modules, by their names."""

    def __init__(self, package: str, texts: dict[str, str]) -> None:
        self.package = package
        self._trees = {name: ast.parse(text) for name, text in texts.items()}
        self._binders: dict[str, dict[str, list[ast.stmt]]] = {}

    def owns(self, thing: Any) -> bool:
        return getattr(thing, "__module__", None) in self._trees

    def address(self, function: Callable[..., Any]) -> str:
        """Return `module:name`, by which another process finds the function."""
        name = getattr(function, "__qualname__", repr(function))
        if not self.owns(function) or name not in self._bound(function.__module__):
            raise RubricError(
                f"{name} has to run outside the rubric, so define it with def, at the top level of "
                "one of the rubric's files"
            )
        return f"{function.__module__}:{name}"

    def files_for(self, functions: Iterable[Callable[..., Any]]) -> dict[str, bytes]:
        """Return importable files that define these functions, and nothing that they do not use."""
        wanted = [self.address(function).partition(":")[::2] for function in functions]
        if not wanted:
            return {}
        files = {f"{self.package}/__init__.py": b""}
        for module, statements in self._reach(wanted).items():
            name = module.removeprefix(self.package).lstrip(".") or "__init__"
            files[f"{self.package}/{name}.py"] = "\n".join(map(ast.unparse, statements)).encode()
        return files

    def fingerprint(self, words: Iterable[str]) -> str:
        """Name the code that these words could refer to, whatever its layout and comments."""
        wanted = [(m, word) for word in set(words) for m in self._trees if word in self._bound(m)]
        reached = [one for statements in self._reach(wanted).values() for one in statements]
        code = (one for one in reached if not isinstance(one, ast.Import | ast.ImportFrom))
        return digest(*sorted(map(_spelled, code)))

    def fingerprint_without_weights(self) -> str:
        """Name all of the rubric that a verdict can depend on."""
        return digest(*(repr(_shape(self._trees[name], _WEIGHTS)) for name in sorted(self._trees)))

    def _bound(self, module: str) -> dict[str, list[ast.stmt]]:
        if module not in self._binders:
            binders = self._binders[module] = {}
            for statement in _one_import_each(self._trees[module].body):
                for name in bound_names(statement) | _changed_names(statement):
                    binders.setdefault(name, []).append(statement)
        return self._binders[module]

    def _reach(self, wanted: list[tuple[str, str]]) -> dict[str, list[ast.stmt]]:
        kept: dict[str, dict[ast.stmt, None]] = {}
        seen = set()
        while wanted:
            module, dotted = target = wanted.pop()
            if target in seen or module not in self._trees:
                continue
            seen.add(target)
            name, _, member = dotted.partition(".")
            statements = kept.setdefault(module, {})
            for statement in self._bound(module).get(name, []):
                statements[statement] = None
                if isinstance(statement, ast.ImportFrom) and statement.level:
                    origin = ".".join(filter(None, [self.package, statement.module]))
                    imported = statement.names[0].name
                    wanted += [(origin, imported), (f"{origin}.{imported}", member)]
                else:
                    wanted += [(module, used) for used in _used_names(statement)]
        return {m: sorted(found, key=_place) for m, found in sorted(kept.items())}


def _place(statement: ast.stmt) -> tuple[int, int, str]:
    """The names of one import share a place. Any order of theirs will do, if it is always the same."""
    return statement.lineno, statement.col_offset, ast.unparse(statement)


def _one_import_each(body: list[ast.stmt]) -> Iterable[ast.stmt]:
    for statement in body:
        if isinstance(statement, ast.ImportFrom):
            for alias in statement.names:
                single = ast.ImportFrom(statement.module, [alias], statement.level)
                yield ast.copy_location(single, statement)
        else:
            yield statement


def _changed_names(statement: ast.stmt) -> set[str]:
    """Return what a statement such as `TABLE[key] = 1` or `TABLE.update(...)` changes in place."""
    changed: list[ast.expr] = []
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return set()
    for node in ast.walk(statement):
        if isinstance(node, ast.Subscript | ast.Attribute) and isinstance(node.ctx, ast.Store):
            changed.append(node.value)
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            changed.append(getattr(node.value.func, "value", node.value))
    return {node.id for node in changed if isinstance(node, ast.Name)}


@cache
def _used_names(statement: ast.stmt) -> set[str]:
    """Return the globals that a statement reads. A local of the same name must not pull one in."""
    used, scopes = set(), [symtable.symtable(ast.unparse(statement), "<rubric>", "exec")]
    while scopes:
        scope = scopes.pop()
        scopes += scope.get_children()
        is_class = scope.get_type() == "class"  # Its body may read a global and then rebind it.
        symbols = (one for one in scope.get_symbols() if one.is_referenced())
        used |= {one.get_name() for one in symbols if one.is_global() or is_class}
    return used | {
        f"{node.value.id}.{node.attr}"
        for node in ast.walk(statement)
        if isinstance(node, ast.Attribute)
        and isinstance(node.value, ast.Name)
        and node.value.id in used
    }


@cache
def _spelled(statement: ast.stmt) -> str:
    return repr(_shape(statement))


def _shape(node: Any, ignored: set[str] | None = None) -> Any:
    """Return a tree as lists, the same in every version of Python, and without docstrings."""
    if isinstance(node, list):
        return [shape for item in node if (shape := _shape(item, ignored)) is not None]
    if not isinstance(node, ast.AST):
        return node
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return None
    if isinstance(node, ast.Constant):
        return repr(node.value)
    if isinstance(node, ast.JoinedStr):  # Some versions of Python put empty pieces in an f-string.
        pieces = [one for one in node.values if getattr(one, "value", None) != ""]
        return ["JoinedStr", ("values", _shape(pieces, ignored))]
    if ignored and isinstance(node, ast.Call) and getattr(node.func, "id", "") in _WEIGHED:
        keywords = [keyword for keyword in node.keywords if keyword.arg not in ignored]
        return _shape([node.func, node.args, keywords], ignored)
    fields = ((name, _shape(value, ignored)) for name, value in ast.iter_fields(node))
    return [type(node).__name__, *(field for field in fields if field[1] not in (None, []))]


_WEIGHED = {
    *("Answer", "Assignment", "ByPerson", "Mistake"),
    *("avoids", "fast", "fixed", "generated", "scales", "style", "uses"),
}
