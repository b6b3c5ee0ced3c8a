"""Undoing what one function's calls leave behind, so that it can neither help nor spoil another."""

import os
import shutil
import signal
import stat
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from grader.sandbox.limits import MAX_OPEN_FILES

_FINISHED = 117
_THREADS_FIELD = 17
_LONGEST_GAP = 16


class Folder:
    """What the working folder held at one moment."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._held = self._listing()

    def restore(self) -> bool:
        """Remove what is new. Return whether that was all that had changed."""
        now = self._listing()
        for path in now.keys() - self._held.keys():
            shutil.rmtree(path, ignore_errors=True)
            with suppress(OSError):
                Path(path).unlink()
        return now == self._held or self._listing() == self._held

    def _listing(self) -> dict[str, tuple[int, ...]]:
        found: dict[str, tuple[int, ...]] = {}
        folders = [self._path]
        while folders:
            with suppress(OSError), os.scandir(folders.pop()) as entries:
                for entry in entries:
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
                        found[entry.path] = ()
                    else:
                        status = entry.stat(follow_symlinks=False)
                        found[entry.path] = (status.st_ino, status.st_size, status.st_mtime_ns)
        return found


def open_files() -> dict[int, os.stat_result]:
    found = {}
    for descriptor in range(MAX_OPEN_FILES):
        try:
            found[descriptor] = os.fstat(descriptor)
        except OSError:
            # The lowest free number is always given out, so a long gap is the end.
            if descriptor > max(found, default=0) + _LONGEST_GAP:
                break
    return found


def can_fork(opened: list[os.stat_result]) -> bool:
    """Tell whether a copy of this process would be the same, given what the student has open."""
    fields = Path("/proc/self/stat").read_bytes().rpartition(b")")[2].split()
    # Threads are not copied. Pipes, and files without a name, lead to pools and shared memory.
    return fields[_THREADS_FIELD] == b"1" and all(
        stat.S_ISREG(one.st_mode) and one.st_nlink for one in opened
    )


def in_a_fork(work: Callable[[], None], descriptors: Iterable[int]) -> str | None:
    """Do the work in a copy of this process. Return how the copy ended, if not as it should."""
    places = {number: os.lseek(number, 0, os.SEEK_CUR) for number in descriptors}
    pid = os.fork()
    if not pid:
        try:
            work()
            os._exit(_FINISHED)
        finally:
            os._exit(1)
    status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    # The copy has moved through the same open files.
    for number, place in places.items():
        os.lseek(number, place, os.SEEK_SET)
    if status == _FINISHED:
        return None
    return signal.Signals(-status).name if -status in set(signal.Signals) else "it exited"
