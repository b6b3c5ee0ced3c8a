"""What one top-level statement does with the names of its file."""

import ast
import re
from dataclasses import dataclass, field

from grader.source.magics import run_target
from grader.source.names import bound_names
from grader.source.statements import Definition, Import

EVERYTHING = "*"
"""What `import *` and `%run` are said to bind."""

_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_ONLY_LOOKS = re.compile(
    r"head|tail|info|describe|show|sample|summary|value_counts|\w*plot\w*|hist|to_\w+|save\w*"
)
_CHANGES_ITS_OBJECT = re.compile(r"(partial_)?fit\w*|pop\w*|append|add|update|extend")
_CHANGES_A_SETTING = re.compile(
    r"set(_\w+|err\w*|locale|default|context|recursionlimit)|use|seed|register\w*|chdir"
    r"|filterwarnings|simplefilter"
)
_REACHES_ANYWHERE = {"setattr", "delattr", "globals", "vars", "exec", "eval", "get_ipython"}


@dataclass
class Access:
    reads: set[str] = field(default_factory=set)
    changes: set[str] = field(default_factory=set)
    """Names whose values are changed in place, or that a function sets through `global`."""
    acts_on: set[str] = field(default_factory=set)
    """Names that are called, or whose members are, for an effect and not for a result."""
    may_change: set[str] = field(default_factory=set)
    """Names on which a method such as `pop` or `fit` is called for its result."""
    calls: set[str] = field(default_factory=set)


@dataclass(eq=False)
class Step:
    node: ast.stmt
    is_guarded: bool
    binds: set[str]
    now: Access
    """What running the statement does."""
    later: Access
    """What the functions that it defines do when they are called."""
    attributes: set[str]

    @property
    def line(self) -> int:
        return self.node.lineno

    @property
    def is_definition(self) -> bool:
        value = getattr(self.node, "value", None)
        return isinstance(self.node, Definition) or isinstance(value, ast.Lambda)

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, Import)

    @property
    def replaces(self) -> bool:
        """Whether what it binds has no earlier meaning left afterwards."""
        return isinstance(self.node, ast.Assign | Definition | Import) and not self.is_guarded

    def holds(self, line: int) -> bool:
        return self.line <= line <= (self.node.end_lineno or self.line)


def step_of(statement: ast.stmt, is_guarded: bool) -> Step:
    step = Step(statement, is_guarded, bound_names(statement), Access(), Access(), set())
    pending: list[tuple[ast.AST, frozenset[str], Access]] = [(statement, frozenset(), step.now)]
    while pending:
        node, local, access = pending.pop()
        if isinstance(node, ast.Name):
            if isinstance(node.ctx, ast.Del) and access is step.now:
                step.binds.add(node.id)
            elif not isinstance(node.ctx, ast.Store) and node.id not in local:
                access.reads.add(node.id)
                if node.id in _REACHES_ANYWHERE:
                    access.acts_on.add(node.id)
        elif isinstance(node, _SCOPES):
            outside = [*node.args.defaults, *node.args.kw_defaults]
            outside += getattr(node, "decorator_list", [])
            pending += [(one, local, access) for one in outside if one]
            own, declared = _scope_names(node)
            step.later.changes |= declared
            body = node.body if isinstance(node.body, list) else [node.body]
            pending += [(one, (local | own) - declared, step.later) for one in body]
        elif not isinstance(node, ast.Constant):
            if isinstance(node, _COMPREHENSIONS):
                local = local.union(*(bound_names(loop.target) for loop in node.generators))
            _note(node, local, access, step)
            pending += [(child, local, access) for child in ast.iter_child_nodes(node)]
    return step


def _scope_names(
    scope: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda,
) -> tuple[set[str], set[str]]:
    """Return a function's variables, and the globals that it declares. What it imports is shared."""
    own, declared = set(), set()
    for node in ast.walk(scope):
        if isinstance(node, ast.Name):
            if not isinstance(node.ctx, ast.Load):
                own.add(node.id)
        elif isinstance(node, ast.arg):
            own.add(node.arg)
        elif isinstance(node, ast.Global):
            declared.update(node.names)
        elif isinstance(node, Definition | ast.ExceptHandler) and node is not scope:
            own.add(node.name or "")
    return own, declared


def _note(node: ast.AST, local: frozenset[str], access: Access, step: Step) -> None:
    def root(expression: ast.AST) -> set[str]:
        while isinstance(expression, ast.Attribute | ast.Subscript | ast.Call):
            expression = expression.func if isinstance(expression, ast.Call) else expression.value
        return {expression.id} - local if isinstance(expression, ast.Name) else set()

    if isinstance(node, ast.Attribute | ast.Subscript):
        if isinstance(node, ast.Attribute):
            step.attributes.add(node.attr)
        if not isinstance(node.ctx, ast.Load):
            access.changes |= root(node)
    elif isinstance(node, ast.AugAssign):
        access.reads |= root(node.target)
    elif isinstance(node, ast.Call):
        method = getattr(node.func, "attr", "")
        access.calls |= set() if method else root(node.func)
        if _CHANGES_A_SETTING.fullmatch(method):
            access.acts_on |= root(node.func)
        elif _CHANGES_ITS_OBJECT.fullmatch(method):
            access.may_change |= root(node.func)
        if run_target(node):
            step.binds.add(EVERYTHING)
    elif isinstance(node, ast.Expr) and isinstance(call := node.value, ast.Call):
        name = getattr(call.func, "attr", "") or getattr(call.func, "id", "")
        if name not in {"print", "display"} and not _ONLY_LOOKS.fullmatch(name):
            access.acts_on |= root(call.func)
            # As in `clean(table)` or `random.shuffle(rows)`.
            if isinstance(call.func, ast.Name) or name == "shuffle":
                access.acts_on.update(*(root(a) for a in call.args if isinstance(a, ast.Name)))
