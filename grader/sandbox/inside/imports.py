"""Keeping the time that a library takes to import off the student's clock."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import _bootstrap
from typing import Any

from grader.sandbox.inside.channel import Channel
from grader.sandbox.protocol import Importing


class Imports:
    """`adapters` are each called once, as soon as the library that they name is there."""

    def __init__(self, channel: Channel, adapters: dict[str, Callable[[], None]]) -> None:
        self.seconds = 0.0
        self._channel, self._adapters = channel, dict(adapters)
        self._since = 0.0
        self._tried: set[str] = set()
        self._adapt()
        # Every import comes through here, also one that a library makes when it is first used.
        machinery: Any = _bootstrap
        find_and_load = machinery._find_and_load

        def off_the_clock(name: str, *rest: Any) -> Any:
            # An import that fails is tried again and again, and must not stop the clock each time.
            if channel.is_importing or name in sys.modules or name in self._tried:
                return find_and_load(name, *rest)
            self._tried.add(name)
            try:
                with self.importing(True):
                    return find_and_load(name, *rest)
            finally:
                self._adapt()

        machinery._find_and_load = off_the_clock

    @contextmanager
    def importing(self, is_library: bool) -> Iterator[None]:
        """The student's own modules run on the clock, although they too are imported."""
        before = self._channel.is_importing
        self._switch(is_library)
        try:
            yield
        finally:
            self._switch(before)

    def _switch(self, is_importing: bool) -> None:
        if is_importing != self._channel.is_importing:
            now = time.process_time()
            self.seconds += 0 if is_importing else now - self._since
            self._since, self._channel.is_importing = now, is_importing
            self._channel.remark(Importing(is_importing))

    def _adapt(self) -> None:
        for name in [name for name in self._adapters if name in sys.modules]:
            # Another version of the library may be built otherwise, and is then left as it is.
            with suppress(AttributeError, ImportError, KeyError):
                self._adapters.pop(name)()
