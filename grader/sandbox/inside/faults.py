"""An exception as plain data, with only the student's own lines in its traceback."""

import os
import sys
import traceback
from contextlib import suppress
from itertools import takewhile
from operator import eq
from types import ModuleType

from grader.sandbox.protocol import Frame, Raised

_MAX_MESSAGE = 2000
_MAX_FRAMES = 8


class Unsupported(RuntimeError):
    """The code may be right, but the sandbox cannot run it."""


def describe(error: BaseException, scratch: str) -> Raised:
    frames: list[Frame] = []
    owner = ""
    for frame, line in traceback.walk_tb(error.__traceback__):
        path = frame.f_code.co_filename
        if not owner or not frames:
            owner = str(frame.f_globals.get("__name__"))
        if path.startswith(scratch):
            owner, found = "", Frame(path[len(scratch) + 1 :].replace(os.sep, "/"), line or 0)
            if frames[-1:] != [found]:
                frames.append(found)
    message = name = lookalike = ""
    with suppress(Exception):  # The student's own exception may refuse to be looked at.
        message = str(error)[:_MAX_MESSAGE].replace(scratch + os.sep, "")
        name = str(getattr(error, "filename", None) or getattr(error, "name", None) or "")
        if isinstance(error, AttributeError) and error.name:
            owner = _library_name(error.obj, scratch)
            lookalike = next((one for one in dir(error.obj) if _is_slip(name, one)), "")
    kinds = [kind.__name__ for kind in type(error).__mro__[:-1]]
    texts = (_sendable(text) for text in (name, owner, lookalike))
    return Raised(kinds, _sendable(message), frames[-_MAX_FRAMES:], *texts)


def _sendable(text: str) -> str:
    return text[:_MAX_MESSAGE].encode(errors="replace").decode()


def _library_name(thing: object, scratch: str) -> str:
    """Name a module, or an object's class, unless it is the student's own."""
    kind = thing if isinstance(thing, type) else type(thing)
    module = thing if isinstance(thing, ModuleType) else sys.modules.get(kind.__module__)
    if module is None or str(vars(module).get("__file__")).startswith(scratch):
        return ""
    return module.__name__ if module is thing else f"{module.__name__}:{kind.__name__}"


def _is_slip(typed: str, meant: str) -> bool:
    """Tell whether one letter is added, lost, changed, or swapped with its neighbour."""
    start = sum(takewhile(bool, map(eq, typed, meant)))
    a, b = typed[start:], meant[start:]
    return a != b and (a[1:] in {b, b[1:]} or a == b[1:] or a == b[1::-1] + b[2:])
