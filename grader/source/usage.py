"""Which library names a function uses, through aliases, helpers and the student's own modules."""

import ast
import importlib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from grader.source.names import bound_names, definitions
from grader.source.program import Program, parse
from grader.source.project import Modules, absolute, run_module
from grader.source.statements import Definition, is_main_guard

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
# Importing these parts of a library would run a script.
_SCRIPTS = ("_", "test", "conftest", "example", "sandbox", "setup")
# A module that only gathers the names of others, the last of which wins.
_GATHERS = {"pylab": ("matplotlib.pyplot", "numpy", "numpy.fft", "numpy.random", "numpy.linalg")}
_GATHERS["matplotlib.pylab"] = _GATHERS["pylab"]
_MAX_REEXPORTS = 20


@dataclass(frozen=True)
class Use:
    name: str
    """Fully qualified, such as `scipy.linalg.solve`; or `.sort`, for a method of any object."""
    file: str
    line: int
    may_be_a_module: bool = False
    """For a method, whether its object has the name of something imported."""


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
    tracer.trace(file, function)
    return sorted(set(tracer.uses), key=lambda use: (use.file, use.line, use.name))


class _Tracer:
    def __init__(self, programs: Mapping[str, Program], watch: tuple[str, ...]) -> None:
        self.libraries = {pattern.partition(".")[0] for pattern in watch}
        self.modules = Modules(programs)
        self.programs = programs
        self.tops: dict[str, tuple[dict[str, list[ast.stmt]], dict[str, str]]] = {}
        self.pending: list[tuple[str, str, int]] = []
        self.uses: list[Use] = []
        self.methods: dict[str, list[tuple[str, ast.stmt]]] = defaultdict(list)
        """Those of the classes reached, which count only once something names them."""
        self.attributes: set[str] = set()
        self.is_class = False

    def trace(self, file: str, function: str) -> None:
        body = parse(self.programs[file].text).body
        line = max((one.lineno for one in body if function in bound_names(one)), default=1)
        # The rubric may call any method of a mandated class, inherited ones too.
        self.is_class = isinstance(definitions(self.programs[file]).get(function), ast.ClassDef)
        self.follow(file, function, line)
        seen = {(file, function)}
        while self.pending or self.methods.keys() & self.attributes:
            for name in self.methods.keys() & self.attributes:
                for home, method in self.methods.pop(name):
                    self.visit(home, method)
            while self.pending:
                target = self.pending.pop()
                if target[:2] not in seen:
                    seen.add(target[:2])
                    self.follow(*target)

    def top(self, file: str) -> tuple[dict[str, list[ast.stmt]], dict[str, str]]:
        """Return the statements that bind each global name, and what each imported one means."""
        if file not in self.tops:
            self.tops[file] = {}, {}  # Modules may import each other's every name.
            binders: dict[str, list[ast.stmt]] = defaultdict(list)
            imports: dict[str, str] = {}
            for statement in parse(self.programs[file].text).body:
                own = {} if isinstance(statement, Definition) else self.imports_in(statement, file)
                bound = bound_names(statement) - own.keys()
                if is_main_guard(statement):
                    # It does not run when the file is imported, so it hides no other meaning.
                    own = {name: own[name] for name in own.keys() - imports.keys() - binders.keys()}
                    bound -= {*imports, *binders}
                for name in bound:
                    if _replaces(statement, name):
                        binders[name].clear()
                        imports.pop(name, None)
                    binders[name].append(statement)
                imports |= own
            self.tops[file] = binders, imports
        return self.tops[file]

    def imports_in(self, node: ast.AST, file: str) -> dict[str, str]:
        meanings = {}
        for found in ast.walk(node):
            if isinstance(found, ast.Import):
                for alias in found.names:
                    root = alias.name.partition(".")[0]
                    meanings[alias.asname or root] = alias.name if alias.asname else root
            elif isinstance(found, ast.ImportFrom):
                module = absolute("." * found.level + (found.module or ""), file)
                for alias in found.names:
                    for name in self.members(module) if alias.name == "*" else [alias.name]:
                        meanings[alias.asname or name] = f"{module}.{name}".lstrip(".")
            elif module := run_module(found) or "":
                meanings |= {name: f"{module}.{name}" for name in self.members(module)}
        return meanings

    def members(self, module: str) -> list[str]:
        if own := self.modules.file_of(module):
            return [name for names in self.top(own) for name in names]
        if module in _GATHERS:
            return [name for part in _GATHERS[module] for name in self.members(part)]
        # Only what the rubric names, and numpy, which may shadow it, is imported outside the sandbox.
        parts = module.split(".")
        if parts[0] not in self.libraries | {"numpy"} or any(p.startswith(_SCRIPTS) for p in parts):
            return []
        try:
            library = importlib.import_module(module)
        except Exception:  # A library's optional parts fail to import in many ways.
            return []
        return list(getattr(library, "__all__", None) or dir(library))

    def follow(self, file: str, name: str, line: int) -> None:
        binders, imports = self.top(file)
        if name in imports:
            self.reach(imports[name], file, line)
        for statement in binders.get(name, []):
            is_whole = self.is_class or _has_foreign_base(statement, binders)
            if isinstance(statement, ast.ClassDef) and not is_whole:
                self.open_class(file, statement)
            else:
                self.visit(file, statement)

    def open_class(self, file: str, definition: ast.ClassDef) -> None:
        """One class may hold the answers to several questions, so follow its methods singly."""
        for node in [*definition.bases, *definition.decorator_list]:
            self.visit(file, node)
        for member in definition.body:
            if isinstance(member, ast.FunctionDef) and not member.name.startswith("__"):
                self.methods[member.name].append((file, member))
            else:
                self.visit(file, member)
                self.attributes.update(n.id for n in ast.walk(member) if isinstance(n, ast.Name))

    def visit(self, file: str, statement: ast.stmt | ast.expr) -> None:
        binders, global_imports = self.top(file)
        local_imports = self.imports_in(statement, file)
        aliases = _local_aliases(statement, global_imports | local_imports)
        for node, root, path, is_local in _references(statement):
            line = node.lineno
            if node in aliases.values():
                continue
            if is_local and root in aliases and (alias := _dotted(aliases[root])):
                root, path, is_local = alias[0], [*alias[1:], *path], False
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
                self.uses.append(Use(".".join([root, *path[:1]]), file, line))
        for call in ast.walk(statement):
            if module := _imported_by_call(call):
                self.reach(module, file, getattr(call, "lineno", 0))
            elif isinstance(call, ast.Attribute | ast.Constant):
                # A string may name a method for getattr.
                name = call.attr if isinstance(call, ast.Attribute) else call.value
                self.attributes.update([name] if isinstance(name, str) else [])
            match call:
                case ast.Call(ast.Name("getattr"), [_, ast.Constant(str(method)), *_]):
                    self.uses.append(Use(f".{method}", file, call.lineno))
            if isinstance(call, ast.Attribute) and isinstance(call.ctx, ast.Load):
                is_imported = (_dotted(call) or [""])[0] in global_imports.keys() | local_imports
                self.uses.append(Use(f".{call.attr}", file, call.lineno, is_imported))

    def reach(self, dotted: str, file: str, line: int, depth: int = 0) -> None:
        parts = dotted.removeprefix("builtins.").split(".")
        for end in range(len(parts) - 1, 0, -1):
            module, member, rest = ".".join(parts[:end]), parts[end], parts[end + 1 :]
            if helper := self.modules.file_of(module):
                meaning = self.top(helper)[1].get(member)
                if meaning and depth < _MAX_REEXPORTS:
                    self.reach(".".join([meaning, *rest]), file, line, depth + 1)
                self.pending += [(helper, member, line)] * (member in self.top(helper)[0])
                return
            if homes := [one for one in _GATHERS.get(module, ()) if member in self.members(one)]:
                parts = [homes[-1], member, *rest]
                break
        self.uses.append(Use(".".join(parts), file, line))


def _replaces(statement: ast.stmt, name: str) -> bool:
    """Tell whether the name's earlier meaning is gone after this top-level statement."""
    if not isinstance(statement, ast.Assign):
        return isinstance(statement, Definition)
    return all(getattr(node, "id", None) != name for node in ast.walk(statement.value))


def _has_foreign_base(statement: ast.stmt, own: Mapping[str, object]) -> bool:
    """A library's base class may call any method."""
    bases = getattr(statement, "bases", [])
    return any(getattr(base, "id", None) not in {"object", *own} for base in bases)


def _local_aliases(function: ast.AST, imported: Mapping[str, str]) -> dict[str, ast.expr]:
    """Find each local that is set just once, to something imported, as in `la = scipy.linalg`."""
    if not isinstance(function, ast.FunctionDef):
        return {}
    nodes = list(ast.walk(function))
    bound = [n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]
    bound += [n.arg for n in nodes if isinstance(n, ast.arg)]
    return {
        node.targets[0].id: node.value
        for node in nodes
        if isinstance(node, ast.Assign) and len(node.targets) == 1
        if isinstance(node.targets[0], ast.Name) and bound.count(node.targets[0].id) == 1
        if (root := (_dotted(node.value) or [""])[0]) in imported and root not in bound
    }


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


def _references(statement: ast.AST) -> Iterator[tuple[ast.expr, str, list[str], bool]]:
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
        if isinstance(node, _COMPREHENSIONS):
            local = local.union(*(bound_names(loop.target) for loop in node.generators))
        # An annotation is never evaluated, so it uses nothing.
        skipped = getattr(node, "annotation", None)
        pending += [(child, local) for child in ast.iter_child_nodes(node) if child is not skipped]
