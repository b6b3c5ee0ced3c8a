"""Small faulty changes to a program, each one a slip that a student could make."""

import ast
import copy
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from grader.source.names import bound_names
from grader.source.program import parse

_OPERATORS: dict[type, tuple[type, ...]] = {
    ast.Add: (ast.Sub,),
    ast.Sub: (ast.Add,),
    ast.Mult: (ast.Div, ast.Add),
    ast.Div: (ast.Mult, ast.FloorDiv),
    ast.FloorDiv: (ast.Mult,),
    ast.Mod: (ast.FloorDiv,),
    ast.Pow: (ast.Mult,),
    ast.MatMult: (ast.Mult,),
    ast.BitAnd: (ast.BitOr,),
    ast.BitOr: (ast.BitAnd,),
    ast.And: (ast.Or,),
    ast.Or: (ast.And,),
    ast.Lt: (ast.LtE, ast.Gt),
    ast.LtE: (ast.Lt, ast.GtE),
    ast.Gt: (ast.GtE, ast.Lt),
    ast.GtE: (ast.Gt, ast.LtE),
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
    ast.In: (ast.NotIn,),
    ast.NotIn: (ast.In,),
    ast.Is: (ast.IsNot,),
    ast.IsNot: (ast.Is,),
}
_OPPOSITES = [
    *(
        ("min", "max"),
        ("argmin", "argmax"),
        ("idxmin", "idxmax"),
        ("any", "all"),
        ("lower", "upper"),
    ),
    *(("ones", "zeros"), ("sum", "mean"), ("std", "var"), ("minimum", "maximum")),
    *(("startswith", "endswith"), ("floor", "ceil")),
]
_SWAPS = dict(_OPPOSITES) | {second: first for first, second in _OPPOSITES}
_NOT_BEHAVIOUR = {"annotation", "returns", "format_spec"}


@dataclass(frozen=True)
class Mutant:
    text: str
    line: int
    old: str
    new: str
    statement: int
    """Which top-level statement it changes."""


def reachable(text: str, names: Iterable[str]) -> set[int]:
    """Return the top-level statements that these names depend on."""
    body = parse(text).body
    bound = [bound_names(statement) for statement in body]
    wanted, found = set(names), set[int]()
    while new := {n for n in range(len(body)) if n not in found and bound[n] & wanted}:
        found |= new
        wanted |= {node.id for n in new for node in ast.walk(body[n]) if isinstance(node, ast.Name)}
    return {n for n in found if not isinstance(body[n], ast.If)}


def mutants_of(text: str, statements: Iterable[int]) -> list[Mutant]:
    body, lines = parse(text).body, text.encode().split(b"\n")
    found: dict[str, Mutant] = {}
    for number in sorted(statements):
        for node in _nodes(body[number]):
            for code in _alternatives(node):
                first, last = node.lineno - 1, (node.end_lineno or node.lineno) - 1
                line = (
                    lines[first][: node.col_offset]
                    + code.encode()
                    + lines[last][node.end_col_offset :]
                )
                changed = b"\n".join([*lines[:first], line, *lines[last + 1 :]]).decode()
                try:
                    parse(changed)
                except SyntaxError:
                    continue
                old = b"\n".join(lines[first : last + 1]).decode()
                found.setdefault(changed, Mutant(changed, first + 1, old, line.decode(), number))
    found.pop(text, None)
    return sorted(found.values(), key=lambda mutant: mutant.line)


def _nodes(node: ast.AST) -> Iterator[ast.expr | ast.stmt]:
    if isinstance(node, ast.Raise | ast.Assert):
        return
    if isinstance(node, ast.expr | ast.stmt):
        yield node
    for name, value in ast.iter_fields(node):
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, ast.AST) and name not in _NOT_BEHAVIOUR:
                yield from _nodes(child)


def _alternatives(node: ast.expr | ast.stmt) -> Iterator[str]:
    if isinstance(node, ast.BinOp | ast.BoolOp | ast.AugAssign):
        for operator in _OPERATORS.get(type(node.op), ()):
            yield _changed(node, op=operator())
    elif isinstance(node, ast.Compare):
        for operator in _OPERATORS.get(type(node.ops[0]), ()):
            yield _changed(node, ops=[operator(), *node.ops[1:]])
    elif isinstance(node, ast.UnaryOp):
        yield f"({ast.unparse(node.operand)})"
    elif isinstance(node, ast.IfExp):
        yield _changed(node, body=node.orelse, orelse=node.body)
    elif isinstance(node, ast.Constant):
        yield from _other_constants(node.value)
    elif isinstance(node, ast.Attribute) and node.attr == "T":
        yield ast.unparse(node.value)
    elif isinstance(node, ast.Attribute) and node.attr in _SWAPS:
        yield _changed(node, attr=_SWAPS[node.attr])
    elif isinstance(node, ast.Call) and getattr(node.func, "id", "") in {
        "min",
        "max",
        "any",
        "all",
    }:
        yield _changed(node, func=ast.Name(_SWAPS[getattr(node.func, "id", "")]))
    elif isinstance(node, ast.Return) and node.value:
        yield "return None"
    elif isinstance(node, ast.Break | ast.Continue):
        yield "continue" if isinstance(node, ast.Break) else "break"
    elif (
        isinstance(node, ast.Expr)
        and isinstance(node.value, ast.Call | ast.Yield)
        and not _is_print(node.value)
    ):
        yield f"pass  # without {ast.unparse(node)}"


def _is_print(node: ast.expr) -> bool:
    """A heading may be left out without fault."""
    return isinstance(node, ast.Call) and getattr(node.func, "id", "") == "print"


def _other_constants(value: object) -> Iterator[str]:
    if isinstance(value, bool):
        yield str(not value)
    elif isinstance(value, int):
        yield from (str(value + 1), f"({value - 1})" if value < 1 else str(value - 1))
    elif isinstance(value, float):
        yield str(value * 2 or 1.0)


def _changed(node: ast.AST, **fields: object) -> str:
    twin = copy.copy(node)
    vars(twin).update(fields)
    needs_brackets = isinstance(node, ast.BinOp | ast.BoolOp | ast.IfExp)
    return f"({ast.unparse(twin)})" if needs_brackets else ast.unparse(twin)
