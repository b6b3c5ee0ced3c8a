"""Landlock: which files a process may touch. See the kernel's `userspace-api/landlock`."""

import ctypes
import os
import stat
import struct

libc = ctypes.CDLL(None, use_errno=True)

# These numbers are the same on every architecture.
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION = _PATH_BENEATH = 1

_WRITE_FILE, _READ_FILE, _READ_DIR, _REMOVE_DIR, _REMOVE_FILE = 2, 4, 8, 16, 32
_MAKE_DIR, _MAKE_REG, _MAKE_SYM, _REFER, _TRUNCATE = 128, 256, 4096, 8192, 16384
_FILE_RIGHTS = _WRITE_FILE | _READ_FILE | _TRUNCATE
_READ = _READ_FILE | _READ_DIR
_WRITE = (
    _READ | _FILE_RIGHTS | _REMOVE_DIR | _REMOVE_FILE | _MAKE_DIR | _MAKE_REG | _MAKE_SYM | _REFER
)
_RIGHTS_KNOWN = {1: 13, 2: 14, 3: 15, 4: 15}
_NEWEST_RIGHTS_KNOWN = 16


def checked(result: int, what: str) -> int:
    if result < 0:
        number = ctypes.get_errno()
        raise OSError(number, f"{what}: {os.strerror(number)}")
    return result


def _call(number: int, *args: int | bytes | None) -> int:
    wide = [ctypes.c_long(arg) if isinstance(arg, int) else arg for arg in (number, *args)]
    return checked(libc.syscall(*wide), "Landlock")


def restrict(readable: list[str], writable: list[str]) -> None:
    """Deny this process and its children every file but these. Nothing may be executed."""
    version = _call(_CREATE_RULESET, None, 0, _ASK_VERSION)
    handled = (1 << _RIGHTS_KNOWN.get(version, _NEWEST_RIGHTS_KNOWN)) - 1
    # Network and signals are left to seccomp, which covers them on every kernel.
    ruleset = _call(_CREATE_RULESET, struct.pack("=Q", handled), 8, 0)
    for paths, rights in ((readable, _READ), (writable, _WRITE)):
        for path in paths:
            try:
                target = os.open(path, os.O_PATH)
            except OSError:
                continue
            is_folder = stat.S_ISDIR(os.fstat(target).st_mode)
            allowed = rights & handled & (_WRITE if is_folder else _FILE_RIGHTS)
            _call(_ADD_RULE, ruleset, _PATH_BENEATH, struct.pack("=Qi", allowed, target), 0)
            os.close(target)
    _call(_RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)
