"""The loop that takes requests from the grader and reports what the student's code did."""

import errno
import os
import socket
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from msgspec import msgpack

from grader.files import write_tree
from grader.sandbox import protocol
from grader.sandbox.inside import libraries, machine, undoing
from grader.sandbox.inside.channel import Channel
from grader.sandbox.inside.faults import describe
from grader.sandbox.inside.imports import Imports
from grader.sandbox.inside.loader import Loader
from grader.sandbox.inside.output import Output
from grader.sandbox.inside.randomness import Randomness
from grader.sandbox.inside.witness import Witness
from grader.sandbox.protocol import Begin, Calls, Done, Load, Outcome, Read, Renewal
from grader.values.codec import TooLarge, pack, unpack
from grader.values.kinds import is_number

_DECODER = msgpack.Decoder(protocol.Request)
_RECURSION_LIMIT = 3000
_MAX_VARIABLES = 500


def main() -> None:
    """Serve in a new interpreter, where there is no fork. The token says who is calling."""
    port, token, imports = msgpack.decode(sys.stdin.buffer.read())
    machine.install()
    libraries.preload(imports)
    with socket.create_connection(("127.0.0.1", port)) as line:
        line.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        line.sendall(token)
        size = int.from_bytes(line.recv(protocol.HEADER_BYTES))
        with line.makefile("rb") as incoming:
            spawn = msgpack.decode(incoming.read(size), type=protocol.Spawn)
        serve(line, spawn.scratch, is_fork=False)
    os._exit(0)


def serve(line: socket.socket, scratch: str, *, is_fork: bool) -> None:
    channel = Channel(line)
    channel.send(Done())
    incoming = line.makefile("rb")
    worker = None
    while header := incoming.read(protocol.HEADER_BYTES):
        request = _DECODER.decode(incoming.read(int.from_bytes(header)))
        if isinstance(request, Begin):
            try:
                worker = Worker(request, scratch, channel, is_fork)
            except Exception as error:
                channel.send(Done(f"{type(error).__name__}: {error}"))
                return
            channel.send(Done())
        elif worker:
            worker.handle(request)


class Worker:
    def __init__(self, begin: Begin, scratch: str, channel: Channel, is_fork: bool) -> None:
        self.scratch, self.channel, self.is_fork = scratch, channel, is_fork
        self.output = Output()
        self.shown: dict[str, tuple[str, bool]] = {}
        os.chdir(scratch)
        os.environ.update(HOME=scratch, TMPDIR=scratch, MPLCONFIGDIR=scratch)
        tempfile.tempdir = scratch
        sys.dont_write_bytecode = True
        sys.setrecursionlimit(_RECURSION_LIMIT)
        texts = {one.path: one.text.encode(errors="replace") for one in begin.scripts.values()}
        write_tree(Path(scratch), begin.files | texts)
        begin.files.clear()
        witness = Witness(channel, scratch, begin.methods)
        self.is_loading = False
        self.randomness = Randomness(
            lambda: self.is_loading and not (begin.reseeds or channel.is_importing)
        )
        self.own_seed: tuple[Any, ...] = ()
        """The generators' state after loading, if the student has seeded them."""
        adapters = {"numpy": self.randomness.watch_numpy, "pandas": witness.watch_pandas}
        if is_fork:
            from grader.sandbox.inside import pools

            adapters["torch"] = pools.adapt_torch
        if not begin.processes:
            from grader.sandbox.inside.pools import use_threads

            use_threads()
        sys.path.append(str(Path(scratch, protocol.FIXTURES)))
        if begin.setup:
            resolve_name(begin.setup)()
        sys.path.insert(0, scratch)
        machine.start(channel, scratch, is_forgiving=begin.is_forgiving)
        witness.watch_refusals()
        self.imports = Imports(channel, adapters)
        self.loader = Loader(begin, scratch, channel, self.imports, witness, self.output)
        sys.meta_path.insert(0, self.loader)
        self.own_files = set(undoing.open_files()) if is_fork else set()

    def handle(self, request: Load | Calls | Read) -> None:
        if isinstance(request, Load):
            os.chdir(self.scratch)
            self.output.start(protocol.MAX_SHOWN, marks_prints=True)
            self.randomness.seed()
            self.is_loading = True
            self.loader.load(request.file)
            self.is_loading = False
            self.shown[request.file] = self.output.text(), self.output.is_cut
            self.own_seed = self.randomness.state() if self.randomness.is_seeded else ()
            self.channel.send(Done())
        elif isinstance(request, Read):
            self.channel.send(self._read(request))
        elif request.undo:
            self.channel.send(Done(next=self._call_and_undo(request)))
        else:
            self._call_each(request)

    def _call_and_undo(self, request: Calls) -> Renewal:
        folder = undoing.Folder(self.scratch)
        needed: Renewal = ""
        if request.undo == "files":
            self._call_each(request)
        elif not self.is_fork:
            self._call_each(request)
            self.loader.forget()
            needed = "load"
        else:
            opened = {n: one for n, one in undoing.open_files().items() if n not in self.own_files}
            if not undoing.can_fork(list(opened.values())):
                self._call_each(request)
                return "restart"
            if ending := undoing.in_a_fork(lambda: self._call_each_in_fork(request), opened):
                self.channel.send(Outcome("died", detail=ending))
        self._rewind()
        return needed if folder.restore() else "restart"

    def _call_each_in_fork(self, request: Calls) -> None:
        self.channel.take_over()
        self._rewind()  # `random` seeds itself anew in a fork.
        self._call_each(request)

    def _rewind(self) -> None:
        if self.own_seed:
            self.randomness.restore(self.own_seed)

    def _call_each(self, request: Calls) -> None:
        for inputs in request.inputs:
            self.channel.send(self._call(request, inputs))

    def _read(self, request: Read) -> Outcome:
        names = vars(self.loader.modules[request.file])
        value = names.get(request.name)
        if value is not None and value is not Ellipsis:
            return self._attempt(lambda: value, request.reply_bytes)
        numbers = ((name, one) for name, one in names.items() if name[:1] != "_" and is_number(one))
        others = self._attempt(lambda: dict(islice(numbers, _MAX_VARIABLES)), request.reply_bytes)
        text, is_cut = self.shown[request.file]
        return Outcome("missing", others.value, text, is_cut=is_cut)

    def _call(self, request: Calls, inputs: bytes) -> Outcome:
        module = self.loader.modules[request.file]
        function = vars(module).get(request.name)
        if not callable(function):
            return Outcome("missing")
        args, kwargs, files = unpack(inputs)
        if request.probe:
            function, args = resolve_name(request.probe), (module, *args)
        folder = self._working_folder() if files else Path()
        write_tree(folder, files)
        self.output.start(protocol.MAX_PRINTED)
        self.channel.begin_step()
        machine.expect([*args, *kwargs.values(), *files])
        if not self.own_seed:
            self.randomness.seed()
        outcome = self._attempt(lambda: function(*args, **kwargs), request.reply_bytes)
        if self.own_seed and self.randomness.state() != self.own_seed:
            self.channel.tell("drew")
        outcome.printed, outcome.is_cut = self.output.text(), self.output.is_cut
        for name in files:
            with suppress(OSError):
                (folder / name).unlink()
        return outcome

    def _working_folder(self) -> Path:
        with suppress(OSError):
            if Path.cwd().is_relative_to(self.scratch):
                return Path.cwd()
        return Path(self.scratch)

    def _attempt(self, work: Callable[[], Any], reply_bytes: int) -> Outcome:
        started = time.process_time() - self.imports.seconds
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
            outcome = Outcome("raised", raised=describe(error, self.scratch))
        outcome.seconds = time.process_time() - self.imports.seconds - started
        return outcome
