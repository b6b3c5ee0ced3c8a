"""The loop that takes requests from the grader and reports what the student's code did."""

import errno
import importlib
import os
import socket
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from msgspec import msgpack

from grader.files import write_tree
from grader.sandbox import protocol
from grader.sandbox.inside import libraries, paths
from grader.sandbox.inside.faults import describe
from grader.sandbox.inside.loader import Loader, module_name
from grader.sandbox.inside.output import Output
from grader.sandbox.inside.state import Folder
from grader.sandbox.protocol import Begin, Calls, Done, Load, Outcome, Read, Redirected, Replace
from grader.values.codec import TooLarge, pack, unpack

_DECODER = msgpack.Decoder(protocol.Request)
_RECURSION_LIMIT = 3000


def main() -> None:
    """Serve in a new interpreter, where there is no fork. The token says who is calling."""
    port, token, imports = msgpack.decode(sys.stdin.buffer.read())
    libraries.preload(imports)
    with socket.create_connection(("127.0.0.1", port)) as channel:
        channel.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        channel.sendall(token)
        size = int.from_bytes(channel.recv(protocol.HEADER_BYTES))
        with channel.makefile("rb") as incoming:
            spawn = msgpack.decode(incoming.read(size), type=protocol.Spawn)
        serve(channel, spawn.scratch)
    os._exit(0)


def serve(channel: socket.socket, scratch: str) -> None:
    pid = os.getpid()

    def send(reply: protocol.Reply) -> None:
        if os.getpid() != pid:  # A fork of the student's has come back out of their code.
            os._exit(0)
        channel.sendall(protocol.framed(reply))

    send(Done())
    incoming = channel.makefile("rb")
    worker = None
    while header := incoming.read(protocol.HEADER_BYTES):
        request = _DECODER.decode(incoming.read(int.from_bytes(header)))
        if isinstance(request, Begin):
            try:
                worker = Worker(request, scratch, send)
            except Exception as error:
                send(Done(f"{type(error).__name__}: {error}"))
                return
            send(Done())
        elif worker:
            worker.handle(request)


class Worker:
    def __init__(self, begin: Begin, scratch: str, send: Callable[[protocol.Reply], None]) -> None:
        self.scratch, self.send = scratch, send
        self.output = Output()
        self.shown: dict[str, tuple[str, bool]] = {}
        os.chdir(scratch)
        os.environ.update(HOME=scratch, TMPDIR=scratch, MPLCONFIGDIR=scratch)
        tempfile.tempdir = scratch
        sys.dont_write_bytecode = True
        sys.setrecursionlimit(_RECURSION_LIMIT)
        warnings.simplefilter("ignore")
        texts = {
            f"{module_name(f)}.py": script.text.encode(errors="replace")
            for f, script in begin.scripts.items()
        }
        write_tree(Path(scratch), begin.files | texts)
        begin.files.clear()
        if begin.data_files:
            paths.redirect_to(scratch, begin.data_files, self._report_redirection)
        self.redirected: set[str] = set()
        self.is_timed = not begin.processes
        if self.is_timed:
            from grader.sandbox.inside.pools import use_threads

            use_threads()
        sys.path.append(str(Path(scratch, protocol.FIXTURES)))
        if begin.setup:
            resolve_name(begin.setup)()
        self.loader = Loader(begin, scratch, send)
        sys.meta_path.insert(0, self.loader)
        sys.path.insert(0, scratch)
        self.folder = self.as_handed_in = Folder(scratch)
        self.called: tuple[str, str] | None = None
        """The function whose files may be lying in the folder."""

    def handle(self, request: Replace | Load | Calls | Read) -> None:
        with suppress(OSError):
            os.chdir(self.scratch)
        if isinstance(request, Replace):
            # A result that was cached on the public data must not stand in for the hidden one.
            self.as_handed_in.remove_new()
            self.called = None
            write_tree(Path(self.scratch), request.files)
            importlib.invalidate_caches()
            self.loader.forget()
            self.send(Done())
        elif isinstance(request, Load):
            self.output.start(protocol.MAX_SHOWN)
            self.loader.load(request.file)
            self.shown[request.file] = self.output.text(), self.output.is_cut
            self.folder = Folder(self.scratch)
            self.send(Done())
        elif isinstance(request, Read):
            self.loader.restore()
            self.send(self._read(request))
        else:
            function = (request.file, request.name)
            # Restoring large tables takes time, which a timed call's repeats must not be charged.
            if function != self.called or not self.is_timed:
                self.loader.restore()
            self._turn_to(function)
            for inputs in request.inputs:
                self.send(self._call(request, inputs))

    def _turn_to(self, function: tuple[str, str]) -> None:
        if self.called not in (None, function):
            self.folder.remove_new()
        self.called = function

    def _report_redirection(self, name: str) -> None:
        if name not in self.redirected:
            self.redirected.add(name)
            self.send(Redirected(name))

    def _read(self, request: Read) -> Outcome:
        value = vars(self.loader.modules[request.file]).get(request.name)
        excuse = self.loader.lost.get(request.name, "")
        if value is not None and value is not Ellipsis:
            outcome = self._attempt(lambda: value, request.reply_bytes)
            outcome.excuse = excuse
            return outcome
        text, is_cut = self.shown[request.file]
        if request.name not in self.loader.lost:
            # With no name to go by, any statement that the grader cut short may have held it.
            excuse = "skipped" if self.loader.was_hindered else ""
        return Outcome("missing", printed=text, excuse=excuse or ("cut" if is_cut else ""))

    def _call(self, request: Calls, inputs: bytes) -> Outcome:
        module = self.loader.modules[request.file]
        function = vars(module).get(request.name)
        if not callable(function):
            return Outcome("missing", excuse=self.loader.lost.get(request.name, ""))
        is_let_down = self.loader.reads_unfilled(function)
        args, kwargs, files = unpack(inputs)
        if request.probe:
            function, args = resolve_name(request.probe), (module, *args)
        if files:
            write_tree(Path(self.scratch), files)
        self.output.start(protocol.MAX_PRINTED)
        libraries.seed()
        outcome = self._attempt(lambda: function(*args, **kwargs), request.reply_bytes)
        outcome.printed = self.output.text()
        if is_let_down and not outcome.excuse:
            outcome.excuse = "skipped"
        if self.output.is_cut and not outcome.excuse:
            outcome.excuse = "cut"
        for name in files:
            with suppress(OSError):
                Path(self.scratch, name).unlink()
        return outcome

    def _attempt(self, work: Callable[[], Any], reply_bytes: int) -> Outcome:
        started = time.process_time()
        try:
            # Packing runs a generator's code, so it belongs to the call.
            value = pack(work())
            outcome = Outcome("returned", value) if len(value) <= reply_bytes else Outcome("large")
        except TooLarge:
            outcome = Outcome("large")
        except MemoryError:
            outcome = Outcome("memory")
        except BaseException as error:
            if isinstance(error, OSError) and error.errno == errno.EFBIG:
                return Outcome("disk")
            excuse = self.loader.excuse(error) or (
                "skipped" if self.loader.lost_name(error) else ""
            )
            outcome = Outcome("raised", raised=describe(error, self.scratch), excuse=excuse)
        outcome.seconds = time.process_time() - started
        return outcome
