"""Checking the names in a ban or a requirement, so that none is accepted that could never fire."""

import builtins
import keyword
import sys
from contextlib import suppress
from difflib import get_close_matches
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name

from grader.errors import RubricError
from grader.files import cache_folder, digest, replace_file

Method = tuple[str, str]
"""A class and a method's name. The class is `package.Class`, or `.Class` from anywhere, or empty."""

_LIBRARIES = ("matplotlib", "numpy", "pandas", "scipy", "sklearn", "statsmodels")
_NICKNAMES = {"np", "pd", "plt", "sm", "smf", "sns", "sp", "df", "arr", "lst", "stats", "linalg"}
_ABSENT = "absent"


def method_named(name: str) -> Method | None:
    """Return the method that a name stands for, or None if it is a package, class or function."""
    root, *rest = parts = name.removeprefix(".").split(".")
    if not all(part.isidentifier() and not keyword.iskeyword(part) for part in parts):
        raise RubricError(f"{name!r} is not the name of a package, a function or a method")
    if name.startswith(".") and not rest:
        return "", root
    if hasattr(builtins, root):
        if rest and not (len(rest) == 1 and hasattr(getattr(builtins, root), rest[0])):
            raise RubricError(f"{root} has no method {'.'.join(rest)}")
        return (f"builtins.{root}", rest[0]) if rest else None
    if origin := _origin(root):
        owner = _owner(name, origin) if rest else ""
        if owner == _ABSENT:
            raise RubricError(f"the installed {root} has no {name}")
        return (owner, rest[-1]) if owner else None
    if root[0].isupper() or root == "ndarray":
        return (f".{root}", rest[-1]) if rest else None
    if root in _NICKNAMES or get_close_matches(root, _LIBRARIES, cutoff=0.85):
        raise RubricError(
            f"{root} in {name!r} is no package. Write its name in full, as in numpy.linalg.inv "
            "or pandas.DataFrame.apply"
        )
    # It may be a package that is not installed here, or else any function or method of this name.
    return None if rest else ("", root)


def _origin(package: str) -> str | None:
    """Name the installed copy of a package."""
    with suppress(ImportError, ValueError):
        if spec := find_spec(package):
            file = Path(spec.origin or "")
            return f"{file} {file.stat().st_mtime_ns if file.is_file() else sys.version}"
    return None


def _owner(name: str, origin: str) -> str:
    """Return the class of which this is a member. Finding out imports the library, so it is kept."""
    kept = cache_folder("names") / digest(name, origin)
    with suppress(OSError):
        return kept.read_text(encoding="utf-8")
    try:
        member, holder = resolve_name(name), resolve_name(name.rpartition(".")[0])
    except (ImportError, AttributeError):
        return _ABSENT
    is_method = isinstance(holder, type) and not isinstance(member, type)
    owner = f"{holder.__module__.partition('.')[0]}.{holder.__name__}" if is_method else ""
    with suppress(OSError):
        replace_file(kept, owner)
    return owner
