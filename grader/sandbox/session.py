"""One sandboxed process, from the grader's side. Nothing that it sends is believed unchecked."""

import signal
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Self, TypeVar

import msgspec

from grader.files import write_tree
from grader.sandbox import protocol
from grader.sandbox.launch import Launcher, SandboxError
from grader.sandbox.limits import IMPORT_SECONDS
from grader.sandbox.places import remove_folder
from grader.sandbox.protocol import HEADER_BYTES, Done, Event, Importing, Progress, Skipped, Spawn
from grader.sandbox.watch import POLL_SECONDS, Stopped, Watch

Awaited = TypeVar("Awaited", bound=protocol.Reply)
Note = Callable[[Skipped | Event, Progress], None]
"""Takes what happened, and the top-level statement that was running."""

_DECODER = msgspec.msgpack.Decoder(protocol.Reply)
# What a reply may hold beside its value: printed text, at up to three bytes a character.
_SPARE_BYTES = 3 * protocol.MAX_SHOWN + 100_000
_STEPS_IN_A_LOAD = 20
_MAX_ASIDES = 1_000_000


class Session:
    def __init__(
        self,
        launcher: Launcher,
        root: str,
        spawn: Spawn,
        data: dict[str, bytes],
        note: Note,
    ) -> None:
        """The course's `data` is written here, since the sandbox may write no file that large."""
        self._launcher, self._note = launcher, note
        self.scratch = spawn.scratch = tempfile.mkdtemp(dir=root)
        write_tree(Path(self.scratch), data)
        self._child = launcher.start(spawn)
        self._child.channel.settimeout(POLL_SECONDS)
        self._buffer = bytearray()
        self._is_ended = False
        self._status = 0
        given_bytes = sum(map(len, data.values()))
        self.watch = Watch(
            self._child.pid, self.scratch, spawn.memory_mb, given_bytes, self._child.is_capped
        )
        self.statement = Progress()
        """The top-level statement that is running, if any."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        if not self._is_ended:
            self._is_ended = True
            self._launcher.end(self._child, wait=False)
        self._child.channel.close()
        remove_folder(self.scratch)

    def begin(self, begin: protocol.Begin) -> None:
        """Hand over the files. No student's code has run yet, so any failure is ours."""
        self.watch.give(sum(map(len, begin.files.values())))
        try:
            problem = self.receive(Done, IMPORT_SECONDS).problem
            if not problem:
                self.send(begin)
                problem = self.receive(Done, IMPORT_SECONDS).problem
        except Stopped as stop:
            problem = f"{stop.why} {stop.detail}"
        if problem:
            raise SandboxError(f"The sandbox did not start: {problem}")

    def send(self, request: protocol.Request) -> None:
        rest = memoryview(protocol.framed(request))
        self.watch.allow(IMPORT_SECONDS, IMPORT_SECONDS)
        while rest:
            try:
                rest = rest[self._child.channel.send(rest) :]
            except TimeoutError:
                self._check()
            except OSError:
                raise self._death() from None

    def receive(self, kind: type[Awaited], seconds: float, value_bytes: int = 0) -> Awaited:
        """Wait for one reply. Each top-level statement on the way gets `seconds` of its own."""
        self.watch.allow(seconds, _STEPS_IN_A_LOAD * seconds + IMPORT_SECONDS)
        for _ in range(_MAX_ASIDES):
            reply = self._next(value_bytes + _SPARE_BYTES)
            if isinstance(reply, kind):
                self.statement = Progress()
                return reply
            if isinstance(reply, Progress):
                self.statement = reply
                self.watch.allow(seconds)
            elif isinstance(reply, Importing):
                self.watch.importing(reply.has_begun)
            elif isinstance(reply, Skipped) and reply.stop:
                raise Stopped(reply.stop)
            elif isinstance(reply, Skipped | Event):
                self._note(reply, self.statement)
            else:
                break
        raise Stopped("garbled")

    def _next(self, most_bytes: int) -> protocol.Reply:
        self._fill(HEADER_BYTES)
        size = int.from_bytes(self._buffer[:HEADER_BYTES])
        if size > most_bytes:
            raise Stopped("garbled")
        end = HEADER_BYTES + size
        self._fill(end)
        body = bytes(self._buffer[HEADER_BYTES:end])
        del self._buffer[:end]
        try:
            reply: protocol.Reply = _DECODER.decode(body)
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            raise Stopped("garbled") from None
        return reply

    def _fill(self, size: int) -> None:
        while len(self._buffer) < size:
            try:
                chunk = self._child.channel.recv(1 << 16)
            except TimeoutError:
                if self._is_ended:  # Unconfined, a fork can leave the group and keep the channel.
                    raise self._death() from None
                self._check()
                continue
            except OSError:
                chunk = b""
            if not chunk:
                raise self._death()
            self._buffer += chunk
            self.watch.heard()
            self._check()

    def _check(self) -> None:
        self.watch.check()
        if self.watch.has_exited:
            # Its forks hold the channel open, and are no longer watched. What it sent is still read.
            self._end()

    def _end(self) -> None:
        if not self._is_ended:
            self._is_ended = True
            self._status = self._launcher.end(self._child, wait=True) or 0

    def _death(self) -> Stopped:
        self._end()
        if -self._status in set(signal.Signals):
            return Stopped("died", signal.Signals(-self._status).name)
        return Stopped("died", "it exited")
