"""The warm process: it imports the libraries once, and forks for each sandbox.

It is given names of libraries and of scratch folders, and nothing else, so no fork can find a
secret in its memory.
"""

import gc
import os
import signal
import socket
import sys
from contextlib import suppress
from typing import NoReturn, cast

from msgspec import msgpack

from grader.sandbox.confine import Confiner
from grader.sandbox.inside import machine, pools, worker
from grader.sandbox.inside.libraries import preload
from grader.sandbox.places import remove_folder
from grader.sandbox.protocol import Confinement, Done, End, Spawn, framed

MAX_REQUEST_BYTES = 100_000


def main() -> None:
    control = socket.socket(fileno=int(sys.argv[1]))
    kind, root = cast(Confinement, sys.argv[2]), sys.argv[3]
    del sys.argv[1:]
    running: set[int] = set()
    try:
        confiner = Confiner(kind)
        machine.install()
        pools.adapt()
        with suppress(ConnectionError):
            _serve(control, confiner, running)
    finally:
        # The grader has gone, perhaps killed, so what it started is ended here.
        for pid in running:
            _kill(pid)
        with suppress(ChildProcessError):
            while True:
                os.wait()
        remove_folder(root)
    os._exit(0)  # Tearing the libraries down would take longer than grading a student.


def _serve(control: socket.socket, confiner: Confiner, running: set[int]) -> None:
    decoder = msgpack.Decoder(Spawn | End)
    dying: set[int] = set()
    while True:
        data, channels, _, _ = socket.recv_fds(control, MAX_REQUEST_BYTES, 1)
        if not data:
            return
        request = decoder.decode(data)
        if isinstance(request, End):
            # A process keeps its id until it is reaped, so the signal cannot reach another.
            _kill(request.pid)
            running.discard(request.pid)
            if request.wait:
                status = os.waitstatus_to_exitcode(os.waitpid(request.pid, 0)[1])
                control.send(msgpack.encode(status))
            else:
                dying.add(request.pid)
            continue
        dying = {pid for pid in dying if not os.waitpid(pid, os.WNOHANG)[0]}
        gc.disable()
        preload(request.imports)
        gc.freeze()  # The collector would otherwise touch, and so copy, every page of a fork.
        pid = os.fork()
        if pid == 0:
            control.close()
            _become_sandbox(socket.socket(fileno=channels[0]), confiner, request)
        os.close(channels[0])
        running.add(pid)
        control.send(msgpack.encode(pid))


def _kill(pid: int) -> None:
    # The process itself first: it may not have made its group yet.
    for kill in (os.kill, os.killpg):
        with suppress(ProcessLookupError):
            kill(pid, signal.SIGKILL)


def _become_sandbox(channel: socket.socket, confiner: Confiner, spawn: Spawn) -> NoReturn:
    try:
        try:
            os.setsid()
            os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
            confiner.confine(spawn)
        except OSError as error:
            channel.sendall(framed(Done(str(error))))
        else:
            gc.enable()
            gc.set_threshold(10_000)
            worker.serve(channel, spawn.scratch, is_fork=True)
    finally:
        os._exit(0)
