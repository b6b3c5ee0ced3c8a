"""Making `multiprocessing` work without `/dev/shm`, signals or `exec`, which are all denied."""

import concurrent.futures
import ctypes
import mmap
import multiprocessing
import os
import sys
import threading
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from grader.sandbox.inside.faults import Unsupported

CPU_COUNT = 2
"""What students' code is told, so that a pool's size is the same on every machine."""


def adapt() -> None:
    from multiprocessing import context, heap, managers, popen_fork, synchronize

    internals: Any = synchronize
    internals._multiprocessing = _private_semaphores(internals._multiprocessing)
    heap.Arena._dir_candidates = []  # type: ignore[attr-defined]
    contexts = context._concrete_contexts  # type: ignore[attr-defined]
    contexts["spawn"] = contexts["forkserver"] = contexts["fork"]
    managers.BaseManager.start = _refuse_manager  # type: ignore[method-assign]
    _terminate_through_a_pipe(popen_fork.Popen)
    _share_memory_through_files()
    os.cpu_count = os.process_cpu_count = lambda: CPU_COUNT  # type: ignore[attr-defined,unused-ignore]


def use_threads() -> None:
    """Run pools as threads, for timed calls, whose CPU time must all be on one clock."""
    from multiprocessing import context, pool

    def thread_pool(processes: int | None = None, *args: Any, **kwargs: Any) -> Any:
        kwargs.pop("maxtasksperchild", None)
        return pool.ThreadPool(processes, *args[:2], **kwargs)

    multiprocessing.Pool = thread_pool
    context.BaseContext.Pool = staticmethod(thread_pool)  # type: ignore[method-assign,assignment]
    concurrent.futures.ProcessPoolExecutor = concurrent.futures.ThreadPoolExecutor  # type: ignore[misc,assignment]
    os.fork = _refuse_fork


def adapt_torch() -> None:
    """Send tensors between processes by value. torch would share them through `/dev/shm`."""
    from multiprocessing.reduction import ForkingPickler

    reducers = ForkingPickler._extra_reducers  # type: ignore[attr-defined]
    for kind in [kind for kind in reducers if kind.__module__.partition(".")[0] == "torch"]:
        del reducers[kind]
    storage = sys.modules["torch"].UntypedStorage
    storage._new_shared = classmethod(lambda kind, size, device="cpu": kind(size, device=device))


def _share_memory_through_files() -> None:
    from multiprocessing import shared_memory

    def path_of(name: str) -> Path:
        return Path(os.environ["TMPDIR"], f".shared-{name.lstrip('/')}")

    def nothing(name: str, kind: str) -> None:
        """The tracker is another program, and the scratch folder is removed in any case."""

    internals: Any = shared_memory
    internals.resource_tracker = SimpleNamespace(register=nothing, unregister=nothing)
    internals._posixshmem = SimpleNamespace(
        shm_open=lambda name, flags, mode: os.open(path_of(name), flags, mode),
        shm_unlink=lambda name: path_of(name).unlink(),
    )


def _refuse_manager(*args: Any, **kwargs: Any) -> None:
    raise Unsupported("multiprocessing.Manager needs sockets, which the sandbox denies")


def _refuse_fork() -> int:
    raise Unsupported("timed code cannot start processes")


def _private_semaphores(real: Any) -> Any:
    """Keep semaphores in anonymous memory, which only this process's forks share."""
    libc = ctypes.CDLL(None)
    pages = []

    def semaphore(kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> Any:
        page = mmap.mmap(-1, mmap.PAGESIZE)
        pages.append(page)
        address = ctypes.addressof(ctypes.c_char.from_buffer(page))
        libc.sem_init(ctypes.c_void_p(address), 1, value)
        return real.SemLock._rebuild(address, kind, maxvalue, None)

    return SimpleNamespace(SemLock=semaphore)


def _terminate_through_a_pipe(popen: Any) -> None:
    launch = popen._launch

    def launch_listening(self: Any, process: Any) -> None:
        listening, self.asking = os.pipe()
        run = process.run

        def exit_when_asked() -> None:
            if os.read(listening, 1):
                os._exit(1)

        def run_listening() -> None:
            threading.Thread(target=exit_when_asked, daemon=True).start()
            run()

        process.run = run_listening
        launch(self, process)
        del process.run
        os.close(listening)
        self.asking = os.fdopen(self.asking, "wb", buffering=0)

    def ask_to_exit(self: Any, number: int) -> None:
        if self.returncode is None:
            try:
                self.asking.write(b"x")
            except BrokenPipeError:
                return

    popen._launch, popen._send_signal = launch_listening, ask_to_exit
