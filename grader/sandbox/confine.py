"""The steps by which a forked process gives up its powers, before it reads any student's code."""

import ctypes
import os
import resource
import signal
import struct
from contextlib import suppress
from pathlib import Path

from grader.sandbox import landlock, places, seccomp
from grader.sandbox.landlock import checked, libc
from grader.sandbox.limits import MAX_DISK_MB, MAX_OPEN_FILES
from grader.sandbox.protocol import Confinement, Spawn

NOBODY = 65534
_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER, _PR_SET_NO_NEW_PRIVS = 1, 36, 38
_CAPABILITIES_VERSION, _CAP_DAC_READ_SEARCH = 0x20080522, 1 << 2
_LAST_RESORT_TASKS = 2000


class Confiner:
    def __init__(self, kind: Confinement) -> None:
        self.kind = kind
        self.readable = places.readable()
        self.filters: dict[bool, bytes] = {}
        if kind != "none":
            self.filters = {
                allow: seccomp.compile_filter(processes=allow) for allow in (True, False)
            }

    def confine(self, spawn: Spawn) -> None:
        _limit_resources(spawn.memory_mb)
        with suppress(OSError):  # If the machine runs short of memory, this is what it ends first.
            Path("/proc/self/oom_score_adj").write_bytes(b"1000")
        if self.kind == "user":
            for path in [Path(spawn.scratch), *Path(spawn.scratch).rglob("*")]:
                os.chown(path, NOBODY, NOBODY)
            os.setgroups([])
            os.setresgid(NOBODY, NOBODY, NOBODY)
            os.setresuid(NOBODY, NOBODY, NOBODY)
        # After the change of user, which would clear it.
        _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        # Orphans stay in this process's tree, where they are counted.
        _prctl(_PR_SET_CHILD_SUBREAPER, 1)
        if self.kind == "none":
            return
        _prctl(_PR_SET_NO_NEW_PRIVS, 1)
        if self.kind == "landlock":
            landlock.restrict(self.readable, [spawn.scratch, os.devnull])
        _drop_capabilities()
        seccomp.load_filter(self.filters[spawn.processes])


def _prctl(option: int, value: int) -> None:
    checked(libc.prctl(option, *map(ctypes.c_ulong, (value, 0, 0, 0))), "prctl")


def _limit_resources(memory_mb: int) -> None:
    mapped = int(Path("/proc/self/statm").read_bytes().split()[0]) * resource.getpagesize()
    # The kernel counts all of a user's tasks, so the limit starts from what the machine has now.
    tasks = int(Path("/proc/loadavg").read_bytes().split()[3].partition(b"/")[2])
    for what, most in (
        (resource.RLIMIT_NPROC, tasks + _LAST_RESORT_TASKS),
        (resource.RLIMIT_AS, mapped + memory_mb * 2**20),
        (resource.RLIMIT_FSIZE, MAX_DISK_MB * 2**20),
        (resource.RLIMIT_NOFILE, MAX_OPEN_FILES),
        (resource.RLIMIT_CORE, 0),
    ):
        hard = resource.getrlimit(what)[1]
        limit = most if hard == resource.RLIM_INFINITY else min(most, hard)
        resource.setrlimit(what, (limit, limit))


def _drop_capabilities() -> None:
    header = ctypes.create_string_buffer(struct.pack("Ii", _CAPABILITIES_VERSION, 0))
    held = ctypes.create_string_buffer(24)
    checked(libc.capget(header, held), "capget")
    # Root may be running another user's Python. Landlock still decides what can be read.
    kept = struct.unpack("6I", held.raw)[0] & _CAP_DAC_READ_SEARCH
    checked(libc.capset(header, struct.pack("6I", kept, kept, 0, 0, 0, 0)), "capset")
