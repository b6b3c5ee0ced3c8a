"""Starting and ending sandboxed processes: as forks on Linux, and as new interpreters elsewhere."""

import os
import secrets
import signal
import socket
import subprocess
import tempfile
import threading
from contextlib import suppress
from dataclasses import dataclass
from typing import Protocol

import psutil
from msgspec import msgpack

from grader.errors import GraderError
from grader.sandbox import places
from grader.sandbox.protocol import Confinement, End, Spawn, framed

_START_SECONDS = 600


class SandboxError(GraderError):
    """The sandbox itself failed, before any student's code could be to blame."""


@dataclass
class Child:
    pid: int
    channel: socket.socket
    is_capped: bool = True
    """Whether the kernel holds it to the memory limit."""


class Launcher(Protocol):
    def start(self, spawn: Spawn) -> Child: ...

    def end(self, child: Child, *, wait: bool) -> int | None:
        """Kill the process and all that it started. With `wait`, return its exit status."""

    def close(self) -> None: ...


class Forks:
    def __init__(self, confinement: Confinement, root: str) -> None:
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._lock = threading.Lock()
        self._is_closed = False
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (closed with the launcher)
        command = places.python_command("grader.sandbox.zygote")
        with theirs:
            self._zygote = subprocess.Popen(
                [*command, str(theirs.fileno()), confinement, root],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=self._log,
                env=places.environment(root),
                cwd=root,
                pass_fds=[theirs.fileno()],
                # Out of reach of Ctrl-C, so that it is there to clean up.
                start_new_session=True,
            )

    def start(self, spawn: Spawn) -> Child:
        ours, theirs = socket.socketpair()
        try:
            with theirs:
                return Child(self._ask(spawn, [theirs.fileno()]), ours)
        except SandboxError:
            ours.close()
            raise

    def end(self, child: Child, *, wait: bool) -> int | None:
        try:
            if wait:
                return self._ask(End(child.pid, wait), [])
            with self._lock:
                self._control.send(msgpack.encode(End(child.pid, wait)))
        except (OSError, SandboxError):
            if not self._is_closed:
                # The warm process was killed, which ends its forks but not theirs.
                with suppress(OSError):
                    os.killpg(child.pid, signal.SIGKILL)
            if wait:
                raise
        return None

    def _ask(self, request: Spawn | End, descriptors: list[int]) -> int:
        with self._lock:
            with suppress(OSError):
                socket.send_fds(self._control, [msgpack.encode(request)], descriptors)
                if reply := self._control.recv(64):
                    return msgpack.decode(reply, type=int)
            last_words = ["it was stopped"]
            if not self._log.closed:
                self._log.seek(0)
                last_words += self._log.read().decode(errors="replace").splitlines()
        raise SandboxError(f"The sandbox's warm process has ended: {last_words[-1]}")

    def close(self) -> None:
        self._is_closed = True
        with suppress(OSError):
            self._control.shutdown(socket.SHUT_RDWR)
        self._zygote.wait()
        with self._lock:
            self._control.close()
            self._log.close()


@dataclass
class _Starting:
    process: subprocess.Popen[bytes]
    server: socket.socket
    token: bytes


class Interpreters:
    """No confinement, but the same limits of time and memory, which the grader watches.

    The next interpreter is always started ahead, so that its libraries are loaded when it is wanted.
    """

    def __init__(self, root: str) -> None:
        self._root = root
        self._running: dict[int, subprocess.Popen[bytes]] = {}
        self._ahead: _Starting | None = None
        self._lock = threading.Lock()

    def start(self, spawn: Spawn) -> Child:
        with self._lock:
            starting = self._ahead or self._launch(spawn.imports)
            self._ahead = None
        channel = self._connect(starting)
        channel.sendall(framed(spawn))
        with self._lock:
            self._ahead = self._ahead or self._launch(spawn.imports)
        return Child(starting.process.pid, channel, is_capped=False)

    def _launch(self, imports: list[str]) -> _Starting:
        token, server = secrets.token_bytes(16), socket.create_server(("127.0.0.1", 0))
        process = subprocess.Popen(
            places.python_command("grader.sandbox.inside.worker"),
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=places.environment(self._root),
            cwd=self._root,
        )
        self._running[process.pid] = process
        assert process.stdin
        with process.stdin:
            process.stdin.write(msgpack.encode([server.getsockname()[1], token, imports]))
        return _Starting(process, server, token)

    def _connect(self, starting: _Starting) -> socket.socket:
        with starting.server as server:
            server.settimeout(1)
            for _ in range(_START_SECONDS):
                if starting.process.poll() is not None:
                    break
                with suppress(TimeoutError):
                    channel = server.accept()[0]
                    channel.settimeout(5)
                    if secrets.compare_digest(channel.recv(len(starting.token)), starting.token):
                        channel.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                        return channel
                    channel.close()
        self._kill(starting.process.pid)
        raise SandboxError("A new Python process did not start.")

    def end(self, child: Child, *, wait: bool) -> int | None:
        return self._kill(child.pid, grace=1 if wait else 0)

    def _kill(self, pid: int, grace: float = 0) -> int | None:
        process = self._running.pop(pid, None)
        if process is None:
            return None
        with suppress(psutil.Error):
            for descendant in psutil.Process(pid).children(recursive=True):
                with suppress(psutil.Error):
                    descendant.kill()
        with suppress(subprocess.TimeoutExpired):
            process.wait(grace)
        process.kill()
        return process.wait()

    def close(self) -> None:
        with self._lock:
            for pid in list(self._running):
                self._kill(pid)
            if self._ahead:
                self._ahead.server.close()
