"""Making `multiprocessing` work without `/dev/shm`, signals or `exec`, which are all denied."""

import concurrent.futures
import ctypes
import mmap
import multiprocessing
import os
import threading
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
