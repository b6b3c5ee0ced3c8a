"""What is left of a statement without its layout and the names that its author chose.

A shape is a hash, and means something only within one process.
"""

import ast
import builtins
from dataclasses import dataclass, field
from typing import Any

_BUILTINS = frozenset(vars(builtins))
_MIRRORED = {ast.Gt: ast.Lt, ast.GtE: ast.LtE}
_IGNORED_FIELDS = frozenset({"ctx", "type_comment", "kind", "is_async", "annotation"})
_VARIABLE, _TEXT, _TOO_DEEP = map(hash, ("<variable>", "<text>", "<too deep>"))
_MAX_DEPTH = 60
_LEAST_NODES_IN_PIECE = 4
_LEAST_CHARACTERS_IN_PIECE = 4


@dataclass
class Scope:
    imported: dict[str, str]
    """The library's own name for each imported one."""
    bound: set[str]
    instance: str = ""
    """What a method calls `self`."""

    def bind(self, name: str) -> None:
        self.bound.add(name)
        self.imported.pop(name, None)


@dataclass
class Shaper:
    """Takes the shape of one statement, and notes what it meets on the way."""

    scope: Scope
    variables: list[str] = field(default_factory=list)
    pieces: list[int] = field(default_factory=list)
    """Its larger expressions and its strings, which outlive a change to the rest."""
    _nodes: int = 0

    def of(self, node: Any, depth: int = 0) -> int:
        kind = type(node)
        if kind is list:
            return hash(tuple([self.of(item, depth) for item in node]))
        if not isinstance(node, ast.AST):
            return hash(node if kind is str else repr(node))
        self._nodes += 1
        if isinstance(node, ast.Name):
            return self._name(node.id)
        if isinstance(node, ast.Constant):
            return self._constant(node.value)
        if depth > _MAX_DEPTH:
            return _TOO_DEEP
        before = self._nodes
        shape = self._compound(node, depth + 1)
        if self._nodes - before + 1 >= _LEAST_NODES_IN_PIECE:
            self.pieces.append(shape)
        return shape

    def _name(self, name: str) -> int:
        if name in self.scope.imported:
            return hash(self.scope.imported[name])
        if name in _BUILTINS and name not in self.scope.bound:
            return hash(name)
        self.variables.append(name)
        return _VARIABLE

    def _constant(self, value: object) -> int:
        if not isinstance(value, str):
            # A huge integer has no `repr`, and -1 cannot occur to collide with -2.
            return hash(("number", value))
        if len(value) >= _LEAST_CHARACTERS_IN_PIECE:
            self.pieces.append(hash((_TEXT, value)))
        return _TEXT

    def _compound(self, node: ast.AST, depth: int) -> int:
        match node:
            case ast.Attribute(ast.Name(owner), name) if owner == self.scope.instance:
                return self._name(f"{owner}.{name}")
            case ast.Attribute(_, name) if self._is_imported(node):
                # `np.mean`, `numpy.mean` and an imported `mean` are one thing.
                return hash(name)
            case ast.Call(function, arguments, keywords):
                called = self.of(function, depth)
                given = self.of(arguments, depth)
                named = [
                    # The parameters of the student's own functions can be renamed, too.
                    (self.of(word.value, depth), "" if called == _VARIABLE else word.arg or "")
                    for word in sorted(keywords, key=lambda word: word.arg or "")
                ]
                return hash(("call", called, given, *sorted(named)))
            case ast.Compare(left, [sign], [right]) if type(sign) in _MIRRORED:
                return self._compound(ast.Compare(right, [_MIRRORED[type(sign)]()], [left]), depth)
            case ast.Compare(left, [ast.Eq() | ast.NotEq() as sign], [right]):
                sides = sorted([self.of(left, depth), self.of(right, depth)])
                return hash((type(sign).__name__, *sides))
            case ast.arg(name):
                return self._name(name)
        fields = [name for name in node._fields if name not in _IGNORED_FIELDS]
        shapes = [self.of(getattr(node, name, None), depth) for name in fields]
        return hash((type(node).__name__, *shapes))

    def _is_imported(self, node: ast.AST) -> bool:
        while isinstance(node, ast.Attribute):
            node = node.value
        return isinstance(node, ast.Name) and node.id in self.scope.imported
