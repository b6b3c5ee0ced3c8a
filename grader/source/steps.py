"""What one top-level statement does with the names of its file."""

import ast
import re
from collections.abc import Callable
from dataclasses import dataclass, field

from grader.source.magics import run_target
from grader.source.names import bound_names
from grader.source.statements import Definition, Import

EVERYTHING = "*"
"""What `import *` and `%run` are said to bind."""

FILES = "<files>"
"""Stands for the working folder, which a statement may write to and a later one read."""

_WRITES_A_FILE = re.compile(
    r"to_(csv|json|pickle|parquet|excel|sql)|save(txt|z)?|dump|write\w*|copy\w+"
)
_READS_A_FILE = re.compile(r"read\w*|load\w*|genfromtxt|fromfile|open")
_HARMLESS_COMMAND = re.compile(
    r"\s*(pip3?|python3? -m pip|conda|apt\S*|ls|dir|pwd|head|tail|cat|wc|echo|mkdir|jupyter|nvidia-smi)\b[^>]*"
)
_TAKE_WITHOUT_CHANGING = {"append", "extend", "add", "update", "write", "fit", "info"}
_PLOTTING = {"plt", "sns", "px", "ax", "axes", "fig"}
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
    aliases: set[tuple[str, str]] = field(default_factory=set)
    """Pairs of a name, and another whose value it may share."""
    passes: set[tuple[str, str]] = field(default_factory=set)
    """Pairs of a function's or method's name, and a name that it is given."""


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
    changes_arguments: bool = False
    """Whether a function or method that it defines may change what it is given."""
    sets_members: bool = False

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
            inner = local | _enter(node, step)
            body = node.body if isinstance(node.body, list) else [node.body]
            pending += [(one, inner, step.later) for one in body]
        elif not isinstance(node, ast.Constant):
            if isinstance(node, _COMPREHENSIONS):
                local = local.union(*(bound_names(loop.target) for loop in node.generators))
            _note(node, local, access, step)
            pending += [(child, local, access) for child in _children(node)]
    return step


def _children(node: ast.AST) -> list[ast.AST]:
    """As `ast.iter_child_nodes`, less the operators and contexts, and several times as quick."""
    found: list[ast.AST] = []
    for name, value in vars(node).items():
        if type(value) is list:
            found += [one for one in value if isinstance(one, ast.AST)]
        elif name != "ctx" and name != "op" and isinstance(value, ast.AST):
            found.append(value)
    return found


def _enter(scope: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda, step: Step) -> set[str]:
    """Note what a function does to other than its variables, and return those. Imports are shared."""
    own, declared, parameters, stored_into = set(), set(), set(), set()
    pending = _children(scope)
    while pending:
        node = pending.pop()
        if type(node) is ast.Name:
            if type(node.ctx) is not ast.Load:
                own.add(node.id)
            continue
        pending += _children(node)
        if isinstance(node, ast.arg):
            parameters.add(node.arg)
        elif isinstance(node, ast.Global):
            declared.update(node.names)
        elif isinstance(node, Definition | ast.ExceptHandler):
            own.add(node.name or "")
        elif isinstance(node, ast.Attribute | ast.Subscript) and type(node.ctx) is not ast.Load:
            stored_into.add(_root(node))
            # As in `context = getcontext(); context.prec = 40`.
            is_of_a_table = getattr(node, "attr", "index") in {"index", "columns", "name", "shape"}
            step.sets_members |= not is_of_a_table
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            stored_into.add(_root(node.value))
        elif isinstance(node, ast.Assign) and isinstance(node.value, ast.Attribute):
            step.later.aliases.update((_root(one), _root(node.value)) for one in node.targets)
    step.later.changes |= declared
    step.later.changes |= (
        {shared for name, shared in step.later.aliases if name in stored_into} - own - parameters
    )
    step.changes_arguments |= not parameters.isdisjoint(stored_into)
    return (own | parameters) - declared


def _root(expression: ast.AST) -> str:
    while isinstance(expression, ast.Attribute | ast.Subscript | ast.Call):
        expression = expression.func if isinstance(expression, ast.Call) else expression.value
    return expression.id if isinstance(expression, ast.Name) else ""


def _note(node: ast.AST, local: frozenset[str], access: Access, step: Step) -> None:
    def roots(*expressions: ast.AST) -> set[str]:
        return set(map(_root, expressions)) - local - {""}

    if isinstance(node, ast.Attribute | ast.Subscript):
        if isinstance(node, ast.Attribute):
            step.attributes.add(node.attr)
        if not isinstance(node.ctx, ast.Load):
            access.changes |= roots(node)
    elif isinstance(node, ast.Call):
        _note_call(node, access, step, roots)
    elif isinstance(node, ast.Expr) and isinstance(call := node.value, ast.Call):
        name = getattr(call.func, "attr", "") or getattr(call.func, "id", "")
        if name not in {"print", "display"} and not _ONLY_LOOKS.fullmatch(name):
            access.acts_on |= roots(call.func)
            # As in `clean(table)` or `random.shuffle(rows)`.
            if _root(call.func) not in _PLOTTING and name not in _TAKE_WITHOUT_CHANGING:
                access.may_change |= roots(*(one for one in call.args if isinstance(one, ast.Name)))
    elif isinstance(node, ast.AugAssign):
        access.reads |= roots(node.target)
    elif isinstance(node, ast.For | ast.Assign) and access is step.now:
        value = node.iter if isinstance(node, ast.For) else node.value
        held = getattr(value, "elts", [value])
        shared = roots(*(one for one in held if isinstance(one, ast.Name)))
        targets = [node.target] if isinstance(node, ast.For) else node.targets
        access.aliases.update(
            (name, other) for one in targets for name in bound_names(one) for other in shared
        )


def _note_call(call: ast.Call, access: Access, step: Step, roots: Callable[..., set[str]]) -> None:
    method = getattr(call.func, "attr", "")
    name = method or getattr(call.func, "id", "")
    if not method:
        access.calls |= roots(call.func)
    elif _CHANGES_A_SETTING.fullmatch(method):
        access.acts_on |= roots(call.func)
    elif _CHANGES_ITS_OBJECT.fullmatch(method):
        access.may_change |= roots(call.func)
    if access is step.now:
        given = [*call.args, *(one.value for one in call.keywords), *[call.func] * bool(method)]
        access.passes.update((name, one) for one in roots(*given))
        if run_target(call):
            step.binds.add(EVERYTHING)
    command = getattr(call.args[0], "value", "") if name == "system" and call.args else None
    if _WRITES_A_FILE.fullmatch(name) or not (
        command is None or _HARMLESS_COMMAND.fullmatch(str(command))
    ):
        access.may_change.add(FILES)
    elif _READS_A_FILE.fullmatch(name):
        access.reads.add(FILES)
