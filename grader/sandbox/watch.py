"""Holding a sandboxed process to its limits from outside, where its code has no say."""

import math
import os
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from grader.sandbox.limits import (
    IMPORT_SECONDS,
    MAX_DISK_MB,
    MAX_FILES,
    MAX_PROCESSES,
    idle_seconds,
)
from grader.sandbox.protocol import Stop

POLL_SECONDS = 0.1
_IDLE_SHARE = 0.05
_LIBRARIES_MB = 300


class Stopped(Exception):
    def __init__(self, why: Stop, detail: str = "") -> None:
        self.why, self.detail = why, detail


class Watch:
    def __init__(
        self, pid: int, scratch: str, memory_mb: int, given_bytes: int, is_capped: bool = True
    ) -> None:
        self.has_exited = False
        self._is_capped = is_capped
        self._pid, self._scratch, self._memory_mb = pid, scratch, memory_mb
        self._disk_bytes = MAX_DISK_MB * 2**20 + given_bytes
        self._polled_at = time.monotonic()
        self._cpu_at_poll = 0.0
        self._is_importing = self._has_imported = False
        self._import_seconds = 0.0
        self.allow(math.inf, math.inf)

    def allow(self, seconds: float, total: float | None = None) -> None:
        """Start the clock for one step. With `total`, also start it for a series of steps."""
        self._seconds, self._idle = seconds, 0.0
        # Reading the clock at the next poll spares quick steps the cost, at 0.1 s in their favour.
        self._step_cpu: float | None = None
        if total is not None:
            self._total, self._spent = total, 0.0

    def give(self, size: int) -> None:
        """Do not count this many more bytes of files against the student."""
        self._disk_bytes += size

    def importing(self, has_begun: bool) -> None:
        """Charge the time to libraries' imports, which have an allowance of their own."""
        self._is_importing, self._has_imported = has_begun, True

    def heard(self) -> None:
        """A process that is part way through a large reply waits for us, and is not idle."""
        self._idle = 0.0

    def exact_cpu(self) -> float:
        """Return the CPU time of the process and its threads, as finely as the system keeps it."""
        with suppress(OSError, psutil.Error):
            if sys.platform == "linux":
                return time.clock_gettime((~self._pid << 3) | 2)  # As clock_getcpuclockid(3).
            return sum(sum(member.cpu_times()[:2]) for member in self._members())
        return 0.0

    def check(self) -> None:
        """Raise `Stopped` if a limit has been passed."""
        now = time.monotonic()
        if now - self._polled_at < POLL_SECONDS or self.has_exited:
            return
        interval, self._polled_at = now - self._polled_at, now
        try:
            members = self._members()
            self.has_exited = members[0].status() == psutil.STATUS_ZOMBIE
        except psutil.Error:
            return
        cpu, tasks, is_runnable = 0.0, 0, False
        for member in members:
            with suppress(psutil.Error), member.oneshot():
                cpu += sum(member.cpu_times()[:4])
                tasks += member.num_threads()
                is_runnable |= member.status() in {psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP}
        if tasks > MAX_PROCESSES:
            raise Stopped("processes")
        # Windows calls every process running.
        self._check_time(cpu, interval, is_runnable and os.name != "nt")
        self._check_memory(members)
        self._check_disk(members)

    def _members(self) -> list[psutil.Process]:
        process = psutil.Process(self._pid)
        if not self._is_capped:
            return [process, *process.children(recursive=True)]
        # A fork leads a group that its children cannot leave, and asking that is far quicker.
        members = [process]
        for pid in psutil.pids():
            with suppress(OSError, psutil.Error):
                if pid != self._pid and os.getpgid(pid) == self._pid:
                    members.append(psutil.Process(pid))
        return members

    def _check_time(self, cpu: float, interval: float, is_runnable: bool) -> None:
        used, self._cpu_at_poll = max(cpu - self._cpu_at_poll, 0), cpu
        is_idle = not is_runnable and used < _IDLE_SHARE * interval
        # A long gap means that the grader itself was held up.
        waited = min(interval, 2 * POLL_SECONDS) * is_idle
        if self._has_imported and self._import_seconds < IMPORT_SECONDS:
            self._import_seconds += used + waited
            self._has_imported = self._is_importing
            return
        self._spent += used + waited
        if self._step_cpu is None:
            self._step_cpu = 0.0
        else:
            self._step_cpu += used
            self._idle += waited
        if self._step_cpu > self._seconds or self._spent > self._total:
            raise Stopped("time", f"{self._seconds:.3g} s")
        if self._idle > idle_seconds(self._seconds):
            raise Stopped("idle", f"{idle_seconds(self._seconds):.3g} s")

    def _check_memory(self, members: list[psutil.Process]) -> None:
        if self._is_capped and len(members) == 1:
            return  # The kernel holds a single process to the limit.
        own = 0
        for member in members:
            with suppress(psutil.Error):
                is_linux = sys.platform == "linux"
                own += member.memory_full_info().pss if is_linux else member.memory_info().rss
        if own > (self._memory_mb + _LIBRARIES_MB) * 2**20:
            raise Stopped("memory")

    def _check_disk(self, members: list[psutil.Process]) -> None:
        sizes: dict[int, int] = {}
        folders, entries = [self._scratch], 0
        while folders:
            try:
                with os.scandir(folders.pop()) as listing:
                    for entry in listing:
                        entries += 1
                        if entries > MAX_FILES:
                            raise Stopped("disk")
                        if entry.is_dir(follow_symlinks=False):
                            folders.append(entry.path)
                        else:
                            sizes[entry.inode()] = entry.stat(follow_symlinks=False).st_size
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError as error:  # A folder that cannot be measured could hold anything.
                raise Stopped("disk") from error
        for member in members:
            with suppress(OSError):
                for descriptor in Path(f"/proc/{member.pid}/fd").iterdir():
                    # A deleted file takes space for as long as it is open.
                    if (status := descriptor.stat()).st_nlink == 0:
                        sizes[status.st_ino] = status.st_size
        if sum(sizes.values()) > self._disk_bytes:
            raise Stopped("disk")
