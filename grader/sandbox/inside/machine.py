"""Standing in for the student's own machine, where a call fails because this is another one.

The stand-ins act only after the real call has failed. A program may count on that failure, so in a
first run they only report that they could have helped.
"""

import builtins
import codecs
import errno
import glob
import io
import locale
import os
import re
import shutil
import sys
import traceback
from collections.abc import Callable
from functools import wraps
from itertools import chain, islice
from typing import Any

from grader.sandbox.inside.channel import Channel
from grader.sandbox.inside.paths import (
    MAX_PATH,
    Paths,
    Purpose,
    is_foreign,
    is_of_the_system,
    parts_of,
)

_PURPOSES: dict[str, Purpose] = {
    **dict.fromkeys(("stat", "lstat"), "look"),
    **dict.fromkeys(("listdir", "scandir", "chdir"), "enter"),
    **dict.fromkeys(("remove", "unlink"), "remove"),
    "mkdir": "write",
}
_SUPPORTING = (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks)


class _Machine:
    def __init__(self, channel: Channel, scratch: str, is_forgiving: bool) -> None:
        self.channel, self.is_forgiving = channel, is_forgiving
        self.paths, self.pid = Paths(scratch), os.getpid()
        self.given: set[str] = set()
        """The last parts of the paths that the present call was given, and of their folders."""

    def instead(self, given: object, purpose: Purpose, error: OSError) -> str | None:
        """Return the path to use in place of one that failed."""
        if not isinstance(given, str | os.PathLike):
            return None
        path = os.fsdecode(given)
        own = next(filter(path.startswith, ("/proc/self/", f"/proc/{os.getpid()}/")), None)
        if own and os.getpid() != self.pid:
            # Landlock knows these files by the process that was confined, and not by its forks.
            return f"/proc/{self.pid}/{path.removeprefix(own)}"
        if self.channel.is_importing or is_of_the_system(path, self.paths.scratch):
            return None
        # What to do with a path of the rubric's is the question, so there is no help with that.
        is_given = "".join(parts_of(path)[-1:]).casefold() in self.given
        purpose = "enter" if purpose == "look" and _is_for_a_folder() else purpose
        meant = None if is_given else self.paths.meant(path, purpose)
        if meant is None:
            if isinstance(error, PermissionError):
                self.channel.tell("refused", "using a file outside its folder")
            elif is_foreign(path, self.paths.scratch):
                self.channel.tell("absent", path)
            return None
        if not self.is_forgiving:
            self.channel.tell("misplaced")
            return None
        if purpose == "write":
            meant.parent.mkdir(parents=True, exist_ok=True)
        elif purpose == "read" or meant.is_file():
            self.channel.tell("redirected", meant.relative_to(self.paths.scratch).as_posix())
        return str(meant)


_machine: _Machine | None = None


def _is_for_a_folder() -> bool:
    """pandas asks whether a folder is there before it saves into it."""
    frames = islice(traceback.walk_stack(sys._getframe()), 6)
    return any(frame.f_code.co_name in {"isdir", "is_dir"} for frame, _ in frames)


def start(channel: Channel, scratch: str, *, is_forgiving: bool) -> None:
    global _machine
    _machine = _Machine(channel, scratch, is_forgiving)
    if is_forgiving:
        sys.path += _machine.paths.folders_with_code()


def expect(arguments: list[object]) -> None:
    """Say what the next call is given."""
    if _machine:
        paths = (one for one in arguments if isinstance(one, str) and len(one) < MAX_PATH)
        _machine.given = {part.casefold() for path in paths for part in parts_of(path)}


def install() -> None:
    """Call this before any library is imported, since many keep their own hold of `open`."""
    builtins.open = io.open = _forgiving(io.open, _purpose_of_open)
    for name, purpose in _PURPOSES.items():
        real = getattr(os, name)
        setattr(os, name, _forgiving(real, lambda *args, _own=purpose, **kwargs: _own))
        for supporting in _SUPPORTING:
            supporting.update([getattr(os, name)] * (real in supporting))
    os.rename, os.replace = _moving(os.rename), _moving(os.replace)
    glob.iglob = _globbing(glob.iglob)
    locale.setlocale = _any_locale(locale.setlocale)
    codecs.register(lambda name: codecs.lookup("cp1252") if name in {"ansi", "mbcs"} else None)


def _purpose_of_open(mode: str = "r", *args: Any, **kwargs: Any) -> Purpose:
    return "read" if "r" in mode else "write"


def _forgiving(real: Callable[..., Any], purpose: Callable[..., Purpose]) -> Any:
    @wraps(real)
    def call(*args: Any, **kwargs: Any) -> Any:
        try:
            return real(*args, **kwargs)
        except (FileNotFoundError, NotADirectoryError, PermissionError) as error:
            if not _machine or not args or kwargs.get("dir_fd") is not None:
                raise
            other = _machine.instead(args[0], purpose(*args[1:], **kwargs), error)
            if other is None:
                raise
        return real(other, *args[1:], **kwargs)

    return call


def _moving(real: Callable[..., None]) -> Any:
    @wraps(real)
    def move(src: Any, dst: Any, **options: Any) -> None:
        try:
            real(src, dst, **options)
        except OSError as error:
            if not _machine or any(options.values()):
                raise
            if error.errno == errno.EXDEV:
                # Landlock's first version lets nothing be moved between two folders.
                _copy_and_remove(src, dst)
                return
            source = src if os.access(src, os.F_OK) else _machine.instead(src, "remove", error)
            is_absent = isinstance(error, FileNotFoundError | PermissionError)
            if not is_absent or not source or not (to := _machine.instead(dst, "write", error)):
                raise
            move(source, to)

    return move


def _copy_and_remove(source: str, target: str) -> None:
    if os.path.isdir(source):  # noqa: PTH112 (the paths may be bytes)
        shutil.copytree(source, target, symlinks=True, dirs_exist_ok=True)
        shutil.rmtree(source)
    else:
        shutil.copyfile(source, target, follow_symlinks=False)
        os.unlink(source)  # noqa: PTH108


def _globbing(real: Callable[..., Any]) -> Any:
    @wraps(real)
    def iglob(pathname: Any, **options: Any) -> Any:
        found = real(pathname, **options)
        if (first := next(found, None)) is not None:
            return chain([first], found)
        if _machine and isinstance(pathname, str) and not _machine.channel.is_importing:
            # As on Windows: either slash, and any letter case.
            *folders, name = parts_of(pathname) or [""]
            loose = re.sub(r"\[.*?\]|([A-Za-z])", _either_case, name)
            folders = folders if "\\" in pathname else [os.path.dirname(pathname)]  # noqa: PTH120
            pattern = os.path.join(*folders, loose)  # noqa: PTH118
            if _machine.is_forgiving:
                return real(pattern, **options)
            if "\\" in pathname or any(real(pattern, **options)):
                _machine.channel.tell("misplaced")
        return iter(())

    return iglob


def _either_case(match: re.Match[str]) -> str:
    return f"[{match[1].lower()}{match[1].upper()}]" if match[1] else match[0]


def _any_locale(real: Callable[..., str]) -> Any:
    @wraps(real)
    def setlocale(category: int, *args: Any, **kwargs: Any) -> str:
        try:
            return real(category, *args, **kwargs)
        except locale.Error:
            if not _machine or _machine.channel.is_importing:
                raise
            _machine.channel.tell("absent", "a locale")
            if not _machine.is_forgiving:
                _machine.channel.tell("misplaced")
                raise
        return real(category)

    return setlocale
