"""An auto-grader for data-science coursework. These are the names that a rubric imports."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from grader.api import *  # noqa: F403


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that the sandbox and `grader --help` do not pay for it.
    if name.startswith("__") and name != "__all__":
        raise AttributeError(name)
    try:
        return getattr(import_module("grader.api"), name)
    except AttributeError:
        raise AttributeError(f"grader has no {name!r}") from None
