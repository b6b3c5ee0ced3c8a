"""An exception as plain data, with only the student's own lines in its traceback."""

import os
import traceback

from grader.sandbox.protocol import Frame, Raised

_MAX_MESSAGE = 2000
_MAX_FRAMES = 8


class Unsupported(RuntimeError):
    """The code may be right, but the sandbox cannot run it."""


def describe(error: BaseException, scratch: str) -> Raised:
    frames: list[Frame] = []
    for frame, line in traceback.walk_tb(error.__traceback__):
        path = frame.f_code.co_filename
        if path.startswith(scratch):
            found = Frame(path[len(scratch) + 1 :].replace(os.sep, "/"), line or 0)
            if frames[-1:] != [found]:
                frames.append(found)
    try:
        message = str(error)[:_MAX_MESSAGE].replace(scratch + os.sep, "")
    except Exception:
        message = ""
    kinds = [kind.__name__ for kind in type(error).__mro__[:-1]]
    return Raised(kinds, message.encode(errors="replace").decode(), frames[-_MAX_FRAMES:])
