"""The sandbox's end of its line to the grader."""

import os
import socket
import threading
from typing import Any

from grader.sandbox.protocol import Event, Raised, Reply, framed

_MAX_EVENTS = 30
_MAX_DETAIL = 300


class Channel:
    def __init__(self, line: socket.socket) -> None:
        self._line = line
        self.is_importing = False
        """What a library does while it is imported is none of the student's doing."""
        self.take_over()

    def take_over(self) -> None:
        """Make this process the one that speaks. Any fork of the student's stays silent."""
        self._pid, self._lock = os.getpid(), threading.RLock()
        self._told: set[object] = set()

    def send(self, reply: Reply) -> None:
        if os.getpid() != self._pid:  # A fork of the student's has come back out of their code.
            os._exit(0)
        self.remark(reply)

    def remark(self, reply: Reply) -> None:
        """Send from within the student's code, which may be running in any thread or fork."""
        if os.getpid() == self._pid:
            with self._lock:
                self._line.sendall(framed(reply))

    def begin_step(self) -> None:
        """Each call, and each top-level statement, has its own events."""
        self._told.clear()

    def is_news(self, key: object) -> bool:
        if key in self._told or len(self._told) >= _MAX_EVENTS or self.is_importing:
            return False
        self._told.add(key)
        return True

    def tell(self, kind: Any, detail: str = "", raised: Raised | None = None) -> None:
        if raised or self.is_news((kind, detail)):
            self.remark(Event(kind, detail[:_MAX_DETAIL].encode(errors="replace").decode(), raised))
