"""`grader init`."""

import shlex
from pathlib import Path

from grader.errors import GraderError
from grader.files import read_tree, write_tree
from grader.reports.console import say

_EXAMPLE = Path(__file__).parents[1] / "example"


def init(folder: Path) -> int:
    files = read_tree(_EXAMPLE)
    if taken := [name for name in files if (folder / name).exists()]:
        raise GraderError(f"{folder / taken[0]} is there already, so nothing was written.")
    if not (folder / ".gitignore").exists():
        files[".gitignore"] = (
            b"# Records hold students' marks and hidden cases.\nmarks/\n__pycache__/\n"
        )
    write_tree(folder, files)
    say(f"Wrote a course to {folder}, with the assignment `example`. Try it:", "bold")
    say(f"  cd {shlex.quote(str(folder))}\n  grader grade example\n  grader verify example")
    say("Then read rubrics/example.py, and copy it for an assignment of your own.")
    return 0
