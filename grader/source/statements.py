"""The statements of a file that run, or are left out, one at a time."""

import ast

Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
Import = ast.Import | ast.ImportFrom
_GUARDS = {"__name__ == '__main__'", "'__main__' == __name__"}


def is_main_guard(statement: ast.stmt) -> bool:
    if not isinstance(statement, ast.If) or not isinstance(statement.test, ast.Compare):
        return False
    sides = [statement.test.left, *statement.test.comparators]
    is_simple = all(isinstance(side, ast.Name | ast.Constant) for side in sides)
    return is_simple and not statement.orelse and ast.unparse(statement.test) in _GUARDS


def top_level(tree: ast.Module) -> list[tuple[ast.stmt, bool]]:
    """Return each statement, and whether it stands under `if __name__ == "__main__"`.

    The grader and the sandbox both know a statement by its place in this list.
    """
    found = []
    for statement in tree.body:
        if isinstance(statement, ast.If) and is_main_guard(statement):
            found += [(inner, True) for inner in statement.body]
        else:
            found.append((statement, False))
    return found
