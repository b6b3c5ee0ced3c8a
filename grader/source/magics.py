"""IPython's syntax as Python, line for line."""

import ast
import re

from grader.source.program import parse, syntax_error

MAGIC_LINE = re.compile(r"^[ \t]*(?:%%?[a-z]|![\w.]|\w+ *= *[!%][a-z])", re.MULTILINE)
# These magics only wrap their cell, which must still have its effects.
_WRAPPING = re.compile(r"\A(\s*)%%(?:time|prun|capture)\b(.*)")
# Any other may wrap code too, unless it is for switching a cell off or for writing a file.
_MAY_WRAP = re.compile(r"\A(\s*)%%(?!script|skip|writefile|file|bash|sh\b|html|markdown|latex)\w.*")
_TIMED_LINE = re.compile(r"^([ \t]*(?:\w+ *= *)?)%time[ \t]+", re.MULTILINE)
_PYLAB = re.compile(r"^%pylab\b.*", re.MULTILINE)
_PYLAB_IMPORTS = "import numpy, matplotlib, pylab, matplotlib.pyplot as plt; from pylab import *"
_COMMENTS_BEFORE_MAGIC = re.compile(r"\A(?:[ \t]*(?:#.*)?\n)+(?=[ \t]*%%)")
_WITHOUT_ITS_SIGN = re.compile(
    r"\A(\s*)(?=(?:cd|run|time|pip|conda|matplotlib|env|ls|mkdir) +[^\s=(].*\s*\Z)"
)
_WRITES = re.compile(r"\s*%%(?:writefile|file) +(-a +|--append +)?[\"']?([\w./-]+\.py)\b.*\n")
# A shell line in a Colab export is bare, so only a line with a percent sign is taken for a magic.
_COMMENTED_MAGIC = re.compile(r"^([ \t]*)# (?:MAGIC )?(?=%[a-z]+\b)(?!%md)", re.MULTILINE)
_COMMENTED_CELL = re.compile(r"^# %%[a-z].*(?:\n#(?! %%(?!\w)).*)*", re.MULTILINE)


def as_python(cell: str, *, wake: bool) -> str:
    """Return what IPython would run, or the cell as it is if IPython cannot make sense of it.

    With `wake`, the code under `%%timeit` or an unknown cell magic runs like any other.
    """
    cell = _COMMENTS_BEFORE_MAGIC.sub(lambda match: "\n" * match[0].count("\n"), cell)
    cell = _WRAPPING.sub(_unwrapped, _MAY_WRAP.sub(r"\1", cell) if wake else cell)
    if not syntax_error(cell):
        return cell
    from IPython.core.inputtransformer2 import TransformerManager

    # In plain sight, these lines' names and imports are known like any other's.
    cell = _WITHOUT_ITS_SIGN.sub(r"\1%", cell)
    cell = _PYLAB.sub(_PYLAB_IMPORTS, _TIMED_LINE.sub(r"\1", cell))
    blank_lines = cell[: len(cell) - len(cell.lstrip())].count("\n")
    try:
        python = TransformerManager().transform_cell(cell)  # type: ignore[no-untyped-call]
    except (SyntaxError, RuntimeError, ValueError, IndexError):
        return cell
    return "\n" * blank_lines + str(python).rstrip("\n")


def _unwrapped(match: re.Match[str]) -> str:
    name = "".join(match[2].split()[-1:])
    is_kept = "%%capture" in match[0] and name.isidentifier()
    return match[1] + f"{name} = get_ipython().capture_cell()" * is_kept


def written_module(cell: str) -> tuple[str, str, bool] | None:
    """Return the module that a `%%writefile` cell makes, its text, and whether it is appended."""
    match = _WRITES.match(cell)
    return match and (match[2].removeprefix("./"), cell[match.end() :], bool(match[1]))


def uncommented(text: str) -> list[str]:
    """Cut an export into pieces, with the magics back that Colab, Jupytext or Databricks hid."""
    pieces, start = [], 0
    for match in _COMMENTED_CELL.finditer(text):
        cell = re.sub(r"(?m)^# ?", "", match[0])
        pieces += [*([text[start : match.start() - 1]] if match.start() > start else []), cell]
        start = match.end() + 1
    pieces += [text[start:]] if start <= len(text) else []
    return [_COMMENTED_MAGIC.sub(r"\1", piece) for piece in pieces]


def unexported(cell: str) -> str:
    """Undo what Jupyter's export makes of a cell magic, which hides the cell's code in a string."""
    if "get_ipython().run_cell_magic(" in cell and not syntax_error(cell):
        match parse(cell).body:
            case [ast.Expr(ast.Call(args=[ast.Constant(n), ast.Constant(a), ast.Constant(code)]))]:
                return f"%%{n!s} {a!s}\n{code!s}"
    return re.sub(
        r"(?m)^([ \t]*(?:\w+ = )?)get_ipython\(\)\.run_line_magic\('(time|pylab)', '([^\\\n]*)'\)$",
        r"\1%\2 \3",
        cell,
    )


def run_target(node: ast.AST) -> str | None:
    """Return the file that a `%run` names."""
    match node:
        case ast.Call(ast.Attribute(attr="run_line_magic"), [ast.Constant("run"), ast.Constant(s)]):
            words = re.findall(r"\"([^\"]*)\"|'([^']*)'|(\S+)", str(s))
            return next((w for w in map("".join, words) if not w.startswith("-")), None)
    return None
