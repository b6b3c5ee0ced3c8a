"""`python check.py`. The libraries start to load in the sandbox before this process loads its own."""

import argparse
import json
import os
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from grader.errors import GraderError
from grader.sandbox.host import Sandbox

if TYPE_CHECKING:
    from grader.kit.checker import Checker, Checkup

LIKELY_IMPORTS = ".grader/imports.json"
_WATCH_SECONDS = 0.03


def _options(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "python check.py", description="Check your work on the public cases."
    )
    parser.add_argument(
        "folder", nargs="?", type=Path, help="where your files are (default: beside check.py)"
    )
    parser.add_argument(
        "--only", action="append", default=[], metavar="PART", help="only the parts that start so"
    )
    parser.add_argument("--watch", action="store_true", help="check again whenever you save")
    parser.add_argument(
        "--hidden", action="store_true", help="list what only the real marking tests"
    )
    parser.add_argument("--junit", type=Path, metavar="FILE", help="also write JUnit XML")
    parser.add_argument(
        "--classroom50", action="store_true", help="also write Classroom 50's result.json"
    )
    return parser.parse_args(arguments)


def own_sandbox(root: Path, only: list[str]) -> Sandbox:
    """A student's own code needs limits of time, but no confinement."""
    sandbox = Sandbox("none", fork=sys.platform == "linux" and not os.environ.get("GRADER_NO_FORK"))
    by_part = json.loads((root / LIKELY_IMPORTS).read_bytes())
    prefixes = tuple(prefix.casefold() for prefix in only) or ""
    likely = sorted(
        {name for part in by_part if part.casefold().startswith(prefixes) for name in by_part[part]}
    )
    threading.Thread(target=sandbox.warm, args=[likely], daemon=True).start()
    return sandbox


def main(root: Path, arguments: list[str]) -> int:
    options = _options(arguments)
    options.folder = options.folder or root
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    with own_sandbox(root, options.only) as sandbox:
        from grader.kit.checker import Checker, load_kit
        from grader.reports.console import complain

        try:
            checker = Checker(load_kit(root), sandbox)
            if options.watch:
                with suppress(KeyboardInterrupt):
                    _watch(checker, options)
                return 0
            checkup = checker.check_folder(options.folder, options.only)
            _tell(checkup, options)
            _write_for_ci(checkup, options)
        except (GraderError, OSError) as error:
            complain(str(error))
            return 2
    # Classroom 50 takes any other status for a fault of its own.
    return int(not checkup.has_passed and not options.classroom50)


def _tell(checkup: "Checkup", options: argparse.Namespace) -> None:
    from grader.kit.telling import checkup_lines
    from grader.reports.console import show

    show(checkup_lines(checkup, show_hidden=options.hidden))


def _write_for_ci(checkup: "Checkup", options: argparse.Namespace) -> None:
    is_github = os.environ.get("GITHUB_ACTIONS") == "true"
    if not (is_github or options.junit or options.classroom50):
        return
    from grader.kit import ci

    if options.junit:
        options.junit.write_bytes(ci.junit(checkup))
    if options.classroom50:
        Path("result.json").write_text(ci.classroom50(checkup), encoding="utf-8")
    if is_github:
        print("\n".join(ci.annotations(checkup, options.folder)))
        if path := os.environ.get("GITHUB_STEP_SUMMARY"):
            with Path(path).open("a", encoding="utf-8") as file:
                file.write(ci.summary(checkup))


def _stamps(folder: Path) -> dict[Path, tuple[int, int]]:
    stamps = {}
    for pattern in ("*.py", "*.ipynb", "*/*.py"):
        for path in folder.glob(pattern):
            with suppress(OSError):  # Editors save by renaming, so a file may be gone by now.
                stamps[path] = path.stat().st_mtime_ns, path.stat().st_size
    return stamps


def _watch(checker: "Checker", options: argparse.Namespace) -> None:
    from grader.reports.console import console, say

    checked = None
    while True:
        if (stamps := _stamps(options.folder)) != checked:
            checked = stamps
            checkup = checker.check_folder(options.folder, options.only)
            console().clear()
            _tell(checkup, options)
            say("Watching for changes. Press Ctrl-C to stop.", "dim")
        time.sleep(_WATCH_SECONDS)
