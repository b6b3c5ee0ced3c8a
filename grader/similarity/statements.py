"""A program as a flat list of statements, each tied to those that it depends on."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from grader.similarity.shapes import Scope, Shaper
from grader.source.program import Program, parse

_Function = ast.FunctionDef | ast.AsyncFunctionDef
_BLOCKS = ("body", "handlers", "cases", "orelse", "finalbody")
_WITHOUT_CONTENT = ast.Import | ast.ImportFrom | ast.Pass | ast.Global | ast.Nonlocal


@dataclass(eq=False, slots=True)
class Statement:
    """A simple statement, or the head of a compound one."""

    shape: int
    pieces: list[int]
    lines: range
    section: int
    """The first line of its function, or of its stretch of code between functions."""
    ties: list[tuple[str, "Statement"]] = field(default_factory=list)


@dataclass
class _Body:
    """One function, or all the code outside functions."""

    scope: Scope
    section: int = 0
    last_use: dict[str, Statement] = field(default_factory=dict)


@dataclass
class _Block:
    nodes: Iterator[Any]
    body: _Body
    head: Statement | None = None
    is_class: bool = False
    previous: Statement | None = None


def statements_of(program: Program) -> list[Statement]:
    tree = parse(program.text)
    outside = _Body(_scope_of(tree.body, Scope({}, set())))
    found: list[Statement] = []
    # A stack and no recursion, since a chain of `elif`s nests as deep as it is long.
    blocks = [_Block(iter(tree.body), outside)]
    while blocks:
        block = blocks[-1]
        node = next(block.nodes, None)
        if node is None:
            blocks.pop()
        elif isinstance(node, ast.ClassDef):
            outside.section = 0
            blocks.append(_Block(iter(node.body), block.body, is_class=True))
        elif isinstance(node, _Function):
            outside.section = 0
            body = _body_of(node, block, is_nested=block.body is not outside)
            found.append(_statement(node, _Block(iter(()), body)))
            blocks.append(_Block(iter(node.body), body, found[-1]))
        elif not _says_nothing(node):
            found.append(_statement(node, block))
            blocks += [_Block(iter(inner), block.body, found[-1]) for inner in _blocks(node)[::-1]]
    return found


def _blocks(node: ast.AST) -> list[list[Any]]:
    return [inner for name in _BLOCKS if (inner := getattr(node, name, None))]


def _says_nothing(node: ast.AST) -> bool:
    match node:
        case ast.Expr(ast.Constant() | ast.Name()) | ast.AnnAssign(value=None):
            return True
        case ast.Expr(ast.Call(ast.Attribute(ast.Call(ast.Name("get_ipython"))))):
            return True  # A notebook's magic.
    return isinstance(node, _WITHOUT_CONTENT)


def _body_of(function: _Function, block: _Block, is_nested: bool) -> _Body:
    parameters = [one.arg for one in _parameters(function)]
    scope = _scope_of(function.body, block.body.scope)
    for name in parameters:
        scope.bind(name)
    is_static = any(getattr(one, "id", "") == "staticmethod" for one in function.decorator_list)
    if block.is_class and parameters and not is_static:
        scope.instance = parameters[0]
    return _Body(scope, block.body.section if is_nested else function.lineno)


def _parameters(function: _Function) -> list[ast.arg]:
    given = function.args
    every = [*given.posonlyargs, *given.args, given.vararg, *given.kwonlyargs, given.kwarg]
    return [one for one in every if one]


def _scope_of(nodes: list[ast.stmt], outer: Scope) -> Scope:
    """Find what is imported, and what is assigned: a student's `sum` need not be Python's."""
    scope = Scope(dict(outer.imported), set(outer.bound), outer.instance)
    pending: list[Any] = list(nodes)
    while pending:
        match node := pending.pop():
            case ast.Name(name):
                scope.bind(name)
            case ast.Assign(targets) | ast.Tuple(targets):
                pending += targets
            case ast.Import(aliases) | ast.ImportFrom(_, aliases):
                for alias in aliases:
                    name = alias.name if alias.asname else alias.name.partition(".")[0]
                    scope.imported[alias.asname or name] = name.rpartition(".")[2]
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                scope.bind(name)
            case ast.stmt() | ast.ExceptHandler():
                pending += [node.target] if hasattr(node, "target") else []
                pending += [one for inner in _blocks(node) for one in inner]
    return scope


def _content(node: Any) -> list[Any]:
    """Return what makes the statement's shape, written in one of its equivalent ways."""
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            return ["def", _parameters(node), node.args.defaults]
        case ast.Assign(targets, value):
            return ["=", targets, value]
        case ast.AnnAssign(target, _, value):
            return ["=", [target], value]
        case ast.AugAssign(target, sign, value):
            return ["=", [target], ast.BinOp(target, sign, value)]
        case ast.ExceptHandler(caught):
            return ["except", caught]
    own = [name for name in node._fields if name not in _BLOCKS]
    return [type(node).__name__, *(getattr(node, name) for name in own)]


def _lines(node: Any) -> range:
    if isinstance(node, ast.match_case):
        node = node.pattern
    inner = getattr(node, "body", None)
    last = max(node.lineno, inner[0].lineno - 1) if inner else node.end_lineno
    return range(node.lineno, (node.subject.end_lineno if hasattr(node, "cases") else last) + 1)


def _statement(node: Any, block: _Block) -> Statement:
    body, lines = block.body, _lines(node)
    shaper = Shaper(body.scope)
    shape = shaper.of(_content(node))
    body.section = body.section or lines.start
    statement = Statement(shape, shaper.pieces, lines, body.section)
    if block.head:
        statement.ties.append(("within", block.head))
    if block.previous:
        statement.ties.append(("after", block.previous))
    # Ties through variables hold when lines are put in between, or moved.
    for name in dict.fromkeys(shaper.variables):
        if name in body.last_use:
            statement.ties.append(("shares a variable", body.last_use[name]))
        body.last_use[name] = statement
    block.previous = statement
    return statement
