"""The versions of everything that a mark can depend on."""

import platform
from functools import cache
from pathlib import Path

from grader.files import digest

MARKING_LIBRARIES = (
    *("numpy", "scipy", "pandas", "scikit-learn", "statsmodels"),
    *("matplotlib", "mittens", "ruff"),
)
_PACKAGE = Path(__file__).parent


def installed(name: str) -> str | None:
    from importlib import metadata

    return next((found.version for found in metadata.distributions(name=name)), None)


@cache
def versions() -> dict[str, str]:
    found = {name: installed(name) for name in ("grader", *MARKING_LIBRARIES)}
    return {"Python": platform.python_version()} | {k: v for k, v in found.items() if v}


def engine_files() -> dict[str, bytes]:
    """Return the engine's source by path, without the example course and its solution."""
    paths = (path.relative_to(_PACKAGE) for path in sorted(_PACKAGE.rglob("*.py")))
    return {
        f"grader/{path.as_posix()}": (_PACKAGE / path).read_bytes()
        for path in paths
        if path.parts[0] != "example"
    }


@cache
def engine_digest() -> str:
    return digest(*engine_files().values())
