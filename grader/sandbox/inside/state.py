"""Undoing what earlier calls left behind, so that one function cannot help another."""

import os
import shutil
import sys
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from types import CellType, FunctionType
from typing import Any

from grader.values.kinds import is_array

_MAPPINGS = (dict, defaultdict, Counter, OrderedDict)
_SEQUENCES = (list, deque, bytearray)
_CACHED_FUNCTION = type(cache(len))
_MAX_OBJECTS = 20_000
_MAX_ARRAY_BYTES = 10_000_000


class Snapshot:
    """What a module's names lead to: containers, and the student's own functions and objects."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self._module = namespace.get("__name__")
        self._room = _MAX_ARRAY_BYTES  # The copies come out of the student's memory.
        self._undo: list[Callable[[], object]] = [partial(_refill, namespace, namespace.copy())]
        seen = {id(namespace), id(sys.modules), id(sys.path)}
        pending = deque(value for name, value in namespace.items() if name != "__builtins__")
        while pending and len(seen) < _MAX_OBJECTS:
            value = pending.popleft()
            if id(value) not in seen:
                seen.add(id(value))
                with suppress(Exception):  # An object of the student's may refuse to be looked at.
                    pending.extend(self._keep(value))

    def restore(self) -> None:
        for undo in self._undo:
            with suppress(Exception):
                undo()

    def _keep(self, value: Any) -> Iterable[Any]:
        """Note how to put one value back, and return the values that it holds."""
        kind = type(value)
        if kind in _MAPPINGS or kind in _SEQUENCES or kind is set:
            self._undo.append(partial(_refill, value, value.copy()))
            if len(value) < _MAX_OBJECTS:
                return list(value.values() if kind in _MAPPINGS else value)
        elif kind is tuple:
            return tuple(value[:_MAX_OBJECTS])
        elif kind is CellType:
            self._undo.append(partial(setattr, value, "cell_contents", value.cell_contents))
            return [value.cell_contents]
        elif is_array(value):
            if value.nbytes <= self._room:
                self._room -= value.nbytes
                self._undo.append(partial(value.__setitem__, ..., value.copy()))
        elif kind is FunctionType:
            if value.__module__ == self._module:
                return [vars(value), value.__defaults__, value.__kwdefaults__, value.__closure__]
        elif kind is _CACHED_FUNCTION:
            # A cached set-up must run again, now that its effects are undone.
            if value.__module__ == self._module and not value.cache_info().currsize:
                self._undo.append(value.cache_clear)
            return [value.__wrapped__]
        elif issubclass(kind, type):
            if value.__module__ == self._module:
                self._undo.append(partial(_reset_class, value, dict(vars(value))))
                return [one for name, one in vars(value).items() if name != "__annotations__"]
        elif kind.__module__ == self._module:
            return [vars(value)]
        return ()


def _refill(container: Any, content: Any) -> None:
    container.clear()
    (container.extend if type(container) in _SEQUENCES else container.update)(content)


def _reset_class(kind: type, attributes: dict[str, Any]) -> None:
    for name in vars(kind).keys() - attributes.keys():
        delattr(kind, name)
    for name, value in attributes.items():
        if name not in vars(kind) or vars(kind)[name] is not value:
            setattr(kind, name, value)


class Folder:
    """Which names the working folder held at one moment."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._names = self._listing()

    def remove_new(self) -> None:
        for name in self._listing() - self._names:
            shutil.rmtree(Path(self._path, name), ignore_errors=True)
            with suppress(OSError):
                Path(self._path, name).unlink()

    def _listing(self) -> set[str]:
        with suppress(OSError):
            return set(os.listdir(self._path))  # noqa: PTH208 (several times quicker)
        return set()
