"""Checking the names in a ban or a requirement, so that none is accepted that could never fire."""

import builtins
import keyword
import re
import sys
from contextlib import suppress
from difflib import get_close_matches
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name

from grader.departed import DEPARTED
from grader.errors import RubricError
from grader.files import cache_folder, digest, replace_file

Method = tuple[str, str]
"""A class and a method's name. The class is `package.Class`, or `.Class` from anywhere, or empty."""

_LIBRARIES = ("matplotlib", "numpy", "pandas", "scipy", "sklearn", "statsmodels")
_NICKNAMES = {
    "np",
    "pd",
    "plt",
    "sm",
    "smf",
    "sns",
    "sp",
    "df",
    "arr",
    "lst",
    "dataframe",
    "series",
    "scikit_learn",
}
_HOMES = {"DataFrame": "pandas", "Series": "pandas", "Index": "pandas", "ndarray": "numpy"}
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
    if root in _HOMES and rest:
        return method_named(f"{_HOMES[root]}.{name}")
    if origin := _origin(root):
        owner = _owner(name, origin) if rest else ""
        if owner == _ABSENT:
            raise RubricError(f"the installed {root} has no {name}")
        return (owner, rest[-1]) if owner else None
    if root[0].isupper():
        return (f".{root}", rest[-1]) if rest else None
    if _is_short_for_something(root, is_dotted=bool(rest)):
        raise RubricError(
            f"{root} in {name!r} is no package. Write its name in full, as in numpy.linalg.inv "
            "or pandas.DataFrame.apply"
        )
    # It may be a package that is not installed here, or else any function or method of this name.
    return None if rest else ("", root)


def _is_short_for_something(root: str, *, is_dotted: bool) -> bool:
    if root in _NICKNAMES or get_close_matches(root, _LIBRARIES, cutoff=0.85):
        return True
    specs = filter(None, map(find_spec, _LIBRARIES))
    folders = [folder for spec in specs for folder in spec.submodule_search_locations or ()]
    return is_dotted and PathFinder.find_spec(root, folders) is not None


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
    except (ImportError, AttributeError) as error:
        # A member of another version can still be found in a student's code.
        is_known = name.rpartition(".")[2] in DEPARTED or re.search(
            "removed|experimental|deprecated", str(error)
        )
        return "" if is_known else _ABSENT
    is_method = isinstance(holder, type) and not isinstance(member, type)
    owner = f"{holder.__module__.partition('.')[0]}.{holder.__name__}" if is_method else ""
    with suppress(OSError):
        replace_file(kept, owner)
    return owner
