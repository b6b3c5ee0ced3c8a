"""Which library names a function uses, through aliases, helpers and the student's own modules."""

import ast
import importlib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

from grader.source.names import Definition, bound_names
from grader.source.program import Program, parse

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)


@dataclass(frozen=True)
class Use:
    name: str
    """Fully qualified, such as `scipy.linalg.solve`."""
    file: str
    line: int


def is_within(name: str, patterns: tuple[str, ...]) -> bool:
    """A pattern matches a package's contents, or a bare name wherever it comes from."""
    parts = name.split(".")
    return any(
        f"{name}.".startswith(f"{pattern}.") or (pattern[0].isupper() and pattern in parts)
        for pattern in patterns
    )


def uses_of(
    programs: Mapping[str, Program], file: str, function: str, watch: tuple[str, ...]
) -> list[Use]:
    """List what `function` can reach. `watch` names the libraries whose `import *` is followed."""
    tracer = _Tracer(programs, watch)
    tracer.pending.append((file, function, 0))
    seen = set()
    while tracer.pending:
        target = tracer.pending.pop()
        if target[:2] not in seen:
            seen.add(target[:2])
            tracer.follow(*target)
    return sorted(set(tracer.uses), key=lambda use: (use.file, use.line, use.name))


class _Tracer:
    def __init__(self, programs: Mapping[str, Program], watch: tuple[str, ...]) -> None:
        self.libraries = {pattern.partition(".")[0] for pattern in watch}
        self.files = {
            ".".join(PurePosixPath(file).with_suffix("").parts): file for file in programs
        }
        self.programs = programs
        self.tops: dict[str, tuple[dict[str, list[ast.stmt]], dict[str, str]]] = {}
        self.pending: list[tuple[str, str, int]] = []
        self.uses: list[Use] = []

    def top(self, file: str) -> tuple[dict[str, list[ast.stmt]], dict[str, str]]:
        """Return the statements that bind each global name, and what each imported one means."""
        if file not in self.tops:
            binders: dict[str, list[ast.stmt]] = defaultdict(list)
            imports: dict[str, str] = {}
            for statement in parse(self.programs[file].text).body:
                own = {} if isinstance(statement, Definition) else self.imports_in(statement)
                for name in bound_names(statement) - own.keys():
                    if isinstance(statement, Definition):
                        binders[name].clear()
                        imports.pop(name, None)
                    binders[name].append(statement)
                imports |= own
            self.tops[file] = binders, imports
        return self.tops[file]

    def imports_in(self, node: ast.AST) -> dict[str, str]:
        meanings = {}
        for found in ast.walk(node):
            if isinstance(found, ast.Import):
                for alias in found.names:
                    root = alias.name.partition(".")[0]
                    meanings[alias.asname or root] = alias.name if alias.asname else root
            elif isinstance(found, ast.ImportFrom) and found.module:
                for alias in found.names:
                    for name in self.members(found.module) if alias.name == "*" else [alias.name]:
                        meanings[alias.asname or name] = f"{found.module}.{name}"
        return meanings

    def members(self, module: str) -> list[str]:
        if module in self.files:
            body = parse(self.programs[self.files[module]].text).body
            return [name for statement in body for name in bound_names(statement)]
        # Only what the rubric names, and numpy, which may shadow it, is imported outside the sandbox.
        parts = module.split(".")
        if parts[0] not in self.libraries | {"numpy"} or any(
            p.startswith(("_", "test", "conftest")) for p in parts
        ):
            return []
        try:
            library = importlib.import_module(module)
        except ImportError:
            return []
        return list(getattr(library, "__all__", None) or dir(library))

    def follow(self, file: str, name: str, line: int) -> None:
        binders, imports = self.top(file)
        if name in imports:
            self.reach(imports[name], file, line)
        for statement in binders.get(name, []):
            self.visit(file, statement)

    def visit(self, file: str, statement: ast.stmt) -> None:
        binders, global_imports = self.top(file)
        local_imports = self.imports_in(statement)
        for node, root, path, is_local in _references(statement):
            line = node.lineno
            if root in local_imports:
                self.reach(".".join([local_imports[root], *path]), file, line)
            elif root == "__import__" or path[-1:] == ["import_module"]:
                continue
            elif not is_local and root in global_imports:
                self.reach(".".join([global_imports[root], *path]), file, line)
            elif not is_local and root in binders:
                for binder in binders[root]:
                    # `la = scipy.linalg` makes `la.solve` mean `scipy.linalg.solve`.
                    alias = _dotted(binder.value) if isinstance(binder, ast.Assign) else None
                    if alias and alias[0] in global_imports:
                        self.reach(
                            ".".join([global_imports[alias[0]], *alias[1:], *path]), file, line
                        )
                    else:
                        self.pending.append((file, root, line))
            elif not is_local:
                self.uses.append(Use(root, file, line))
        for call in ast.walk(statement):
            if module := _imported_by_call(call):
                self.reach(module, file, getattr(call, "lineno", 0))

    def reach(self, dotted: str, file: str, line: int) -> None:
        for module, helper in self.files.items():
            if dotted.startswith(f"{module}."):
                member, _, rest = dotted.removeprefix(f"{module}.").partition(".")
                meaning = self.top(helper)[1].get(member)
                if meaning and meaning.partition(".")[0] not in self.files:
                    self.uses.append(Use(f"{meaning}.{rest}".rstrip("."), file, line))
                else:
                    self.pending.append((helper, member, line))
                return
        self.uses.append(Use(dotted, file, line))


def _dotted(node: ast.AST) -> list[str] | None:
    path: list[str] = []
    while isinstance(node, ast.Attribute):
        path.insert(0, node.attr)
        node = node.value
    return [node.id, *path] if isinstance(node, ast.Name) else None


def _imported_by_call(node: ast.AST) -> str | None:
    if isinstance(node, ast.Call) and node.args and isinstance(node.args[0], ast.Constant):
        if (_dotted(node.func) or [""])[-1] in {"__import__", "import_module"}:
            return str(node.args[0].value)
    return None


def _references(statement: ast.stmt) -> Iterator[tuple[ast.expr, str, list[str], bool]]:
    """Yield each dotted name that is read: its node, root and attributes, and if the root is local."""
    pending: list[tuple[ast.AST, frozenset[str]]] = [(statement, frozenset())]
    while pending:
        node, local = pending.pop()
        if isinstance(node, ast.Name | ast.Attribute) and (dotted := _dotted(node)):
            if not isinstance(node.ctx, ast.Store):
                yield node, dotted[0], dotted[1:], dotted[0] in local
            continue
        if isinstance(node, _FUNCTIONS):
            pending += [
                (value, local) for value in [*node.args.defaults, *node.args.kw_defaults] if value
            ]
            body = node.body if isinstance(node.body, list) else [node.body]
            inner = {arg.arg for arg in ast.walk(node.args) if isinstance(arg, ast.arg)}
            inner.update(*map(bound_names, body))
            pending += [(child, local | inner) for child in body]
            pending += [(child, local) for child in getattr(node, "decorator_list", [])]
            continue
        # An annotation is never evaluated, so it uses nothing.
        skipped = getattr(node, "annotation", None)
        pending += [(child, local) for child in ast.iter_child_nodes(node) if child is not skipped]
