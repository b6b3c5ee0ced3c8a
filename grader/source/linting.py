"""Asking ruff about a piece of code. Its parser knows newer Pythons than the one that we run on."""

import subprocess
import textwrap
from functools import lru_cache
from typing import Any

import msgspec

from grader.errors import GraderError


def lint(text: str, *options: str) -> list[dict[str, Any]]:
    from ruff import find_ruff_bin

    command = [
        *(find_ruff_bin(), "check", "--isolated", "--no-cache", "--ignore-noqa", "--exit-zero"),
        *("--output-format=json", *options, "--stdin-filename=work.py", "-"),
    ]
    done = subprocess.run(
        command, input=text.encode(errors="replace"), capture_output=True, timeout=60
    )
    if done.returncode:
        raise GraderError(f"ruff failed: {done.stderr.decode(errors='replace')[-300:]}")
    return msgspec.json.decode(done.stdout, type=list[dict[str, Any]])


@lru_cache(maxsize=256)
def is_newer_syntax(code: str) -> bool:
    """Tell whether code that does not parse here would in the newest Python."""
    return not lint(textwrap.dedent(code), "--target-version=py314", "--select=E9")
