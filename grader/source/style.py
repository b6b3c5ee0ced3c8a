"""What a teacher would mark down in a file's style, each fault with its line."""

import ast
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Any

from grader.source.linting import lint
from grader.source.names import bound_names
from grader.source.program import parse
from grader.source.statements import Definition

MAX_NESTING = 4
MAX_COMPLEXITY = 12
MAX_BRANCHES_IN_A_STATEMENT = 4
# Layout, such as line length and import order, is left alone: the briefs set no house style.
_RULES = {
    "names": "N801 N802 E741 E742 E743 A001",
    "dead code": "F401 F811 F841 ERA001 B018 PIE790",
    "complexity": "C901 PLR0915",
    "lint": "E701 E702 E711 E712 E713 E714 E722 F403 F632 F821 W605 B006 B020 PLW0603 SIM115",
}
_ASPECTS = {code: aspect for aspect, codes in _RULES.items() for code in codes.split()}
_MEANINGLESS = re.compile(
    r"(te?mp|foo|baz|thing|stuff|xxx+|aa+|asdf|func|(my_?)?(list|dict|str)|my_?string)_?\d*"
    r"|(var|string|[a-z])\d+"
)
# Counters, and the notation of statistics.
_CONVENTIONAL = re.compile(r"[_ijkmnpXy]|df|[xXy]\d|[fF]1|[rR]2|[lL][12]")
_BRANCHES = (ast.IfExp, ast.comprehension, ast.Lambda, ast.NamedExpr)
_BLOCKS = (ast.If, ast.For, ast.While, ast.With, ast.Try, ast.Match)
# Ruff takes these for code: "In[3]:" from a notebook, "Output: ['a']" and "gives (a, b)".
_NOT_CODE = re.compile(r"#\s*((In|Out) ?\[|(?!print|return\b|if|while)\w+(: | [\[(])[^=]+$)")
_JUMPS = (ast.Return, ast.Raise, ast.Continue, ast.Break)
# Counted in nodes of the tree, so that layout and docstrings change nothing: about eight lines.
_SHORT_FUNCTION_NODES = 80


@dataclass(frozen=True, order=True)
class Fault:
    line: int
    aspect: str
    message: str


@lru_cache(maxsize=8)
def faults_in(text: str, mandated: tuple[str, ...], given: frozenset[str]) -> list[Fault]:
    """`given` are the names that the assignment itself chose, which are never a fault."""
    tree = parse(text)
    functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
    faults = {
        *_from_ruff(text, given),
        *_undocumented(tree),
        *_poor_names(tree, functions, given),
        *_unused(tree, mandated),
        *_unreachable(tree),
        *_crowded(tree),
    }
    for function in functions:
        if (depth := _nesting(function.body)) > MAX_NESTING:
            faults.add(Fault(function.lineno, "complexity", f"{function.name} nests {depth} deep"))
    # One fault for each line and aspect, so that nothing is paid for twice.
    return sorted({(fault.line, fault.aspect): fault for fault in sorted(faults)}.values())


def _from_ruff(text: str, given: frozenset[str]) -> Iterator[Fault]:
    options = [
        *("--target-version=py313", f"--select={','.join(_ASPECTS)}"),
        f"--config=lint.mccabe.max-complexity={MAX_COMPLEXITY}",
    ]
    lines, commented_out = text.split("\n"), 0
    for found in sorted(lint(text, *options), key=lambda one: one["location"]["row"]):
        row, aspect = found["location"]["row"], _ASPECTS.get(found["code"])
        if not aspect or _is_excused(found, lines[min(row, len(lines)) - 1], given):
            continue
        if found["code"] == "ERA001":
            earlier, commented_out = commented_out, row
            # A block of commented-out code is one fault, however long it is.
            if earlier and all(line.strip()[:1] in {"", "#"} for line in lines[earlier:row]):
                continue
        yield Fault(row, aspect, found["message"])


def _is_excused(found: dict[str, Any], line: str, given: frozenset[str]) -> bool:
    named = set(re.findall(r"`(\w+)`", found["message"]))
    if found["code"] == "ERA001":
        return bool(_NOT_CODE.match(line.strip()))
    if found["code"] == "B018":
        return line == line.lstrip()  # This is how a notebook shows a value.
    if found["code"] == "F821":
        return bool(named & {"get_ipython", "display", *given})
    return _ASPECTS[found["code"]] == "names" and bool(named & given)


def _undocumented(tree: ast.Module) -> Iterator[Fault]:
    classes = [node for node in tree.body if isinstance(node, ast.ClassDef)]
    methods = [member for node in classes for member in node.body]
    for node in [*tree.body, *methods]:
        if isinstance(node, Definition) and len((ast.get_docstring(node) or "").split()) < 2:
            is_minor = node in methods or node.name.startswith("_")
            if not (is_minor and _is_short(node)) and node.name not in {"main", "__init__"}:
                yield Fault(node.lineno, "docstrings", f"{node.name} has no docstring")
        elif isinstance(node, ast.Assign) and isinstance(node.value, ast.Lambda):
            yield Fault(node.lineno, "docstrings", "a lambda with a name has no docstring")


def _is_short(definition: Definition) -> bool:
    nodes = (node for statement in definition.body for node in ast.walk(statement))
    return sum(isinstance(node, ast.expr | ast.stmt) for node in nodes) <= _SHORT_FUNCTION_NODES


def _poor_names(
    tree: ast.Module, functions: list[ast.FunctionDef], given: frozenset[str]
) -> Iterator[Fault]:
    """A single letter will do in a loop or a short function. Each name is faulted once."""
    read = {node.id for one in functions for node in ast.walk(one) if isinstance(node, ast.Name)}
    shared = [node for node in tree.body if bound_names(node) & read]
    # Each name, with its line and the fewest characters that it needs.
    chosen = [(line, name, 2) for line, name in _assigned(shared)]
    for function in functions:
        least = 1 if _is_short(function) else 2
        chosen.append((function.lineno, function.name, 3))
        chosen += [(line, name, least) for line, name in _assigned(ast.walk(function))]
    seen = set(given)
    for line, name, least in sorted(chosen):
        is_poor = len(name.strip("_")) < least or _MEANINGLESS.fullmatch(name.lower())
        if is_poor and name not in seen and not _CONVENTIONAL.fullmatch(name):
            seen.add(name)
            yield Fault(line, "names", f"the name {name} says nothing of what it holds")


def _assigned(nodes: Iterable[ast.AST]) -> Iterator[tuple[int, str]]:
    for node in nodes:
        if isinstance(node, ast.Assign | ast.AnnAssign | ast.NamedExpr):
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                yield from ((node.lineno, name) for name in bound_names(target))


def _unused(tree: ast.Module, mandated: tuple[str, ...]) -> Iterator[Fault]:
    used = {"main", *mandated}
    for statement in tree.body:
        read = {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}
        used |= read - {getattr(statement, "name", "")}
    for node in tree.body:
        if isinstance(node, Definition) and node.name not in used:
            if not node.name.lower().startswith("test"):
                yield Fault(node.lineno, "dead code", f"{node.name} is never used")


def _crowded(tree: ast.Module) -> Iterator[Fault]:
    """Ruff counts only statements, so it misses logic that is packed into one expression."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Assign | ast.Return | ast.Expr):
            count = sum(isinstance(part, _BRANCHES) for part in ast.walk(node))
            if count > MAX_BRANCHES_IN_A_STATEMENT:
                yield Fault(node.lineno, "complexity", "this statement does too much at once")


def _unreachable(tree: ast.Module) -> Iterator[Fault]:
    for node in ast.walk(tree):
        for block in (getattr(node, "body", None), getattr(node, "orelse", None)):
            for before, after in pairwise(block) if isinstance(block, list) else ():
                if isinstance(before, _JUMPS):
                    yield Fault(after.lineno, "dead code", "this can never be reached")


def _nesting(block: list[ast.stmt]) -> int:
    deepest = 0
    for node in block:
        if isinstance(node, _BLOCKS):
            otherwise = getattr(node, "orelse", [])
            is_elif = len(otherwise) == 1 and otherwise[0].col_offset == node.col_offset
            clauses = [node, *getattr(node, "handlers", []), *getattr(node, "cases", [])]
            inside = [statement for one in clauses for statement in getattr(one, "body", [])]
            deepest = max(deepest, 1 + _nesting(inside), (not is_elif) + _nesting(otherwise))
    return deepest
