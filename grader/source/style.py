"""What a teacher would mark down in a file's style, each fault with its line."""

import ast
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import msgspec

from grader.errors import GraderError
from grader.source.names import Definition
from grader.source.program import parse

MAX_NESTING = 4
MAX_COMPLEXITY = 12
# Layout, such as line length and import order, is left alone: the briefs set no house style.
_RULES = {
    "names": "N801 N802 E741 E742 E743 A001",
    "dead code": "F401 F811 F841 ERA001 B018 PIE790",
    "complexity": "C901 PLR0915",
    "lint": "E701 E702 E711 E712 E713 E714 E722 F403 F632 F821 W605 B006 B020 PLW0603 SIM115",
}
_ASPECTS = {code: aspect for aspect, codes in _RULES.items() for code in codes.split()}
_MEANINGLESS = re.compile(
    r"(te?mp|foo|bar|baz|var|thing|stuff|xx+|aa+|asdf|func|(my_?)?(list|dict|str|string))_?\d*|[a-z]\d+"
)
_BLOCKS = (ast.If, ast.For, ast.While, ast.With, ast.Try)
_JUMPS = (ast.Return, ast.Raise, ast.Continue, ast.Break)
_SHORT_FUNCTION_LINES = 8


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
        *_unused(tree, mandated),
        *_unreachable(tree),
    }
    for function in functions:
        faults.update(_poor_names(function, given))
        if (depth := _nesting(function.body)) > MAX_NESTING:
            faults.add(Fault(function.lineno, "complexity", f"{function.name} nests {depth} deep"))
    # One fault for each line and aspect, so that nothing is paid for twice.
    return sorted({(fault.line, fault.aspect): fault for fault in sorted(faults)}.values())


def _from_ruff(text: str, given: frozenset[str]) -> Iterator[Fault]:
    from ruff import find_ruff_bin

    command = [
        *(find_ruff_bin(), "check", "--isolated", "--no-cache", "--ignore-noqa", "--exit-zero"),
        *("--output-format=json", "--target-version=py313", f"--select={','.join(_ASPECTS)}"),
        *(f"--config=lint.mccabe.max-complexity={MAX_COMPLEXITY}", "--stdin-filename=work.py", "-"),
    ]
    done = subprocess.run(
        command, input=text.encode(errors="replace"), capture_output=True, timeout=60
    )
    if done.returncode:
        raise GraderError(f"ruff failed: {done.stderr.decode(errors='replace')[-300:]}")
    for found in msgspec.json.decode(done.stdout):
        aspect, named = _ASPECTS.get(found["code"]), set(re.findall(r"`(\w+)`", found["message"]))
        is_excused = (aspect == "names" and named & given) or named & {"get_ipython", "display"}
        if aspect and not is_excused:
            yield Fault(found["location"]["row"], aspect, found["message"])


def _undocumented(tree: ast.Module) -> Iterator[Fault]:
    for node in tree.body:
        if isinstance(node, Definition) and len((ast.get_docstring(node) or "").split()) < 2:
            is_small_helper = node.name.startswith("_") and _length(node) <= _SHORT_FUNCTION_LINES
            if not is_small_helper and node.name != "main":
                yield Fault(node.lineno, "docstrings", f"{node.name} has no docstring")
        elif isinstance(node, ast.Assign) and isinstance(node.value, ast.Lambda):
            yield Fault(node.lineno, "docstrings", "a lambda with a name has no docstring")


def _length(node: ast.stmt) -> int:
    return (node.end_lineno or node.lineno) - node.lineno + 1


def _poor_names(function: ast.FunctionDef, given: frozenset[str]) -> Iterator[Fault]:
    """Loop counters and the variables of short functions may be single letters."""
    first_lines: dict[str, int] = {function.name: function.lineno}
    for node in ast.walk(function):
        if isinstance(node, ast.Assign):
            for target in node.targets:
                if isinstance(target, ast.Name):
                    first_lines.setdefault(target.id, node.lineno)
    for name, line in first_lines.items():
        is_cryptic = (
            len(name) == 1 and name not in "ijkn_" and _length(function) > _SHORT_FUNCTION_LINES
        )
        if name not in given and (is_cryptic or _MEANINGLESS.fullmatch(name.lower())):
            yield Fault(line, "names", f"the name {name} says nothing of what it holds")


def _unused(tree: ast.Module, mandated: tuple[str, ...]) -> Iterator[Fault]:
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)} | {"main", *mandated}
    for node in tree.body:
        if (
            isinstance(node, Definition)
            and node.name not in used
            and not node.name.startswith("test")
        ):
            yield Fault(node.lineno, "dead code", f"{node.name} is never used")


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
            deepest = max(deepest, 1 + _nesting(node.body), (not is_elif) + _nesting(otherwise))
    return deepest
