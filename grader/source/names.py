"""What a program defines and imports."""

import ast
import re
from difflib import SequenceMatcher

from grader.source.program import Program, parse

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
_FILLING = {"add", "append", "extend", "insert", "setdefault", "update"}


def definitions(program: Program) -> dict[str, Definition]:
    """Return the top-level functions and classes; of two with one name, the later."""
    return {node.name: node for node in parse(program.text).body if isinstance(node, Definition)}


def bound_names(statement: ast.AST) -> set[str]:
    """Return the names that a top-level statement gives a value."""
    names, pending = set(), [statement]
    while pending:
        node = pending.pop()
        if isinstance(node, Definition):
            names.add(node.name)
            continue
        if isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        pending.extend(ast.iter_child_nodes(node))
    return names


def filled_names(statement: ast.stmt) -> set[str]:
    """Return the names whose contents a statement may add to, as in `a[k] = v` or `a.append(v)`."""
    targets = [
        node.value
        for node in ast.walk(statement)
        if (isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store))
        or (isinstance(node, ast.Attribute) and node.attr in _FILLING)
    ]
    return {target.id for target in targets if isinstance(target, ast.Name)}


def imported_modules(program: Program) -> set[str]:
    """Return every dotted name that is imported, anywhere. Some are not modules but their members."""
    modules: set[str] = set()
    pending: list[ast.AST] = list(parse(program.text).body)
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Import):
            modules.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            modules.update([node.module, *(f"{node.module}.{alias.name}" for alias in node.names)])
        # Imports are statements, so expressions, which are most of a tree, need no visit.
        for block in ("body", "orelse", "finalbody", "handlers", "cases"):
            pending.extend(getattr(node, block, ()))
    return modules


def near_misses(program: Program, wanted: str, mandated: set[str]) -> list[str]:
    """Return the functions that could be `wanted` under another name, or in another place."""
    tree, top = parse(program.text), definitions(program)
    if wanted in top and not is_stub(top[wanted]):
        return []
    if wanted not in top and any(_is_assigned(wanted, statement) for statement in tree.body):
        return []
    written = [
        node for node in ast.walk(tree) if isinstance(node, Definition) and not is_stub(node)
    ]
    if any(node.name == wanted for node in written):
        return [wanted]
    helpers = {
        n.id
        for own in top.values()
        for n in ast.walk(own)
        if isinstance(n, ast.Name) and n.id != own.name and own.name != "main"
    }
    lambdas = [
        name
        for statement in tree.body
        if isinstance(statement, ast.Assign) and isinstance(statement.value, ast.Lambda)
        for name in bound_names(statement)
    ]
    likeness = {name: _likeness(name, wanted) for name in [*(n.name for n in written), *lambdas]}
    callers = {
        own.name
        for own in top.values()
        if any(getattr(node, "id", "") == wanted for node in ast.walk(own))
    }
    # A function that nothing else uses was written for some question, whatever it is called.
    found = [
        name
        for name in likeness.keys() - mandated - helpers
        if likeness[name] >= 0.7
        or (
            wanted not in top
            and name in top.keys() - callers
            and not re.match("_?(main|test|demo)", name)
        )
    ]
    return sorted(found, key=lambda name: (-likeness[name], name))


def _is_assigned(name: str, statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Assign | ast.ImportFrom) and name in bound_names(statement)


def _likeness(name: str, wanted: str) -> float:
    a, b = (re.sub(r"[\W_]", "", text).casefold() for text in (name, wanted))
    is_part = min(len(a), len(b)) >= 4 and (a in b or b in a)
    is_reordered = sorted(name.casefold().split("_")) == sorted(wanted.casefold().split("_"))
    return max(SequenceMatcher(None, a[:200], b).ratio(), 0.7 * (is_part or is_reordered))


def arguments_of(program: Program, function: str) -> list[str]:
    """Return the source of each different first argument that `function` is called with."""
    calls = [
        node
        for node in ast.walk(parse(program.text))
        if isinstance(node, ast.Call) and getattr(node.func, "id", None) == function
    ]
    calls.sort(key=lambda node: node.lineno)
    passed = [[*node.args, *(keyword.value for keyword in node.keywords)] for node in calls]
    latest_first = dict.fromkeys(ast.unparse(given[0]) for given in reversed(passed) if given)
    return list(latest_first)


def is_stub(node: Definition) -> bool:
    """Tell whether a function does nothing with its arguments but, at most, hand them back."""
    if isinstance(node, ast.ClassDef):
        return all(is_stub(member) for member in node.body if isinstance(member, Definition))
    parameters = {arg.arg for arg in ast.walk(node.args) if isinstance(arg, ast.arg)}
    work = [statement for statement in node.body if not _is_idle(statement)]
    used = {n.id for statement in work for n in ast.walk(statement) if isinstance(n, ast.Name)}
    return not work or (bool(parameters) and not parameters & used)


def _is_idle(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Return | ast.Expr):
        value = statement.value
        is_print = isinstance(value, ast.Call) and getattr(value.func, "id", None) == "print"
        return value is None or is_print or isinstance(value, ast.Constant | ast.Name)
    return isinstance(statement, ast.Pass | ast.Raise)
