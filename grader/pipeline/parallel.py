"""Doing one thing for many, on threads that mostly wait for sandboxes."""

import os
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Given = TypeVar("Given")
Made = TypeVar("Made")
Track = Callable[[Iterable[Made], str, int], Iterable[Made]]
"""Shows progress through results, given what they are and how many."""


def default_jobs() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def in_parallel(work: Callable[[Given], Made], items: Sequence[Given], jobs: int) -> Iterator[Made]:
    """Yield results in order. On any error, what has not started is dropped."""
    pool = ThreadPoolExecutor(jobs)
    try:
        yield from pool.map(work, items)
    finally:
        # Running work ends when its sandbox is closed, which need not be waited for here.
        pool.shutdown(wait=False, cancel_futures=True)


class Turns:
    """One lock for each key, so that of several identical submissions only the first is run."""

    def __init__(self) -> None:
        self._locks: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)
        self._guard = threading.Lock()

    def __getitem__(self, key: str) -> threading.Lock:
        with self._guard:
            return self._locks[key]
