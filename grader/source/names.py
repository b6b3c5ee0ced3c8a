"""What a program defines and imports."""

import ast
import re
from difflib import SequenceMatcher

from grader.source.program import Program, parse
from grader.source.statements import Definition, Import, top_level

ALIKE = 0.7
"""The least `likeness` at which one name is probably meant for another."""


def definitions(program: Program) -> dict[str, Definition]:
    """Return the top-level functions and classes; of two with one name, the later."""
    body = sorted(top_level(parse(program.text)), key=lambda pair: not pair[1])
    # One under the main guard counts only if there is no other, since an import would not see it.
    return {node.name: node for node, _ in body if isinstance(node, Definition)}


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


def written_names(program: Program) -> set[str]:
    """Return the names that are given more than a starter file gives them."""
    body = (statement for statement, _ in top_level(parse(program.text)))
    names = {name for one in body if not is_placeholder(one) for name in bound_names(one)}
    return names.union(*(broken.names for broken in program.broken))


def imported_modules(program: Program) -> set[str]:
    """Return every dotted name that is imported, anywhere. Some are not modules but their members.

    A relative import keeps its leading dots.
    """
    return imports_in(parse(program.text).body)


def imports_in(statements: list[ast.stmt]) -> set[str]:
    modules: set[str] = set()
    pending: list[ast.AST] = list(statements)
    while pending:
        node = pending.pop()
        if isinstance(node, Import):
            modules.update(_imported_by(node))
        # Imports are statements, so expressions, which are most of a tree, need no visit.
        for block in ("body", "orelse", "finalbody", "handlers", "cases"):
            pending.extend(getattr(node, block, ()))
    return modules


def _imported_by(node: Import) -> list[str]:
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    module = "." * node.level + (node.module or "")
    return [module, *(f"{module}{'.' * bool(node.module)}{alias.name}" for alias in node.names)]


def likeness(name: str, wanted: str) -> float:
    a, b = (re.sub(r"[\W_]", "", text).casefold() for text in (name, wanted))
    is_part = min(len(a), len(b)) >= 4 and (a in b or b in a)
    is_reordered = sorted(name.casefold().split("_")) == sorted(wanted.casefold().split("_"))
    return max(SequenceMatcher(None, a[:200], b).ratio(), ALIKE * (is_part or is_reordered))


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


def is_placeholder(statement: ast.stmt) -> bool:
    """Tell what a starter file holds in place of an answer: a stub, or `name = ...`."""
    if isinstance(statement, Definition):
        return is_stub(statement)
    value = statement.value if isinstance(statement, ast.Assign | ast.AnnAssign) else None
    return isinstance(value, ast.Constant) and (value.value is None or value.value is Ellipsis)


def is_stub(node: Definition) -> bool:
    """Tell whether a function works nothing out. At most, it hands back a constant or a name."""
    if isinstance(node, ast.ClassDef):
        methods = [member for member in node.body if isinstance(member, Definition)]
        return all(map(is_stub, methods)) and bool(methods or all(map(_is_idle, node.body)))
    # One that takes nothing, and prints fixed text, may be doing all that it should.
    is_banner = not node.args.args and any(map(_prints_a_result, node.body))
    return not is_banner and all(map(_is_idle, node.body))


def _prints_a_result(statement: ast.stmt) -> bool:
    text = ast.unparse(statement) if isinstance(statement, ast.Expr) else ""
    return text.startswith("print(") and not re.search("(?i)to.?do|implement|your code", text)


def _is_idle(statement: ast.stmt) -> bool:
    if not isinstance(statement, ast.Return | ast.Expr | ast.Assign):
        return isinstance(statement, ast.Pass | ast.Raise)
    value = statement.value
    if isinstance(statement, ast.Assign) and not isinstance(statement.targets[0], ast.Name):
        return False
    if value is None or isinstance(value, ast.Name):
        return True
    used = {node.id for node in ast.walk(value) if isinstance(node, ast.Name)}
    return used <= {"print", "list", "dict", "set", "NotImplemented"}
