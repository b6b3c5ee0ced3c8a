"""seccomp: which system calls a process may make. Whatever is not listed fails."""

import ctypes
import errno
import os
import socket
import struct
import tempfile
from contextlib import suppress

from grader.sandbox.landlock import checked, libc

_ALLOWED = """
    read write readv writev pread64 pwrite64 lseek close close_range dup dup2 dup3 pipe pipe2
    sendfile copy_file_range ftruncate fsync fdatasync flock fadvise64
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
    getdents getdents64 getcwd chdir fchdir umask
    mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 symlink symlinkat
    mmap munmap mremap mprotect madvise msync brk membarrier mbind get_mempolicy
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2
    recvfrom sendto shutdown getsockname getsockopt
    futex set_robust_list set_tid_address rseq sched_yield sched_getaffinity getcpu
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigtimedwait sigaltstack
    restart_syscall alarm setitimer getitimer pause nanosleep clock_nanosleep
    clock_gettime clock_getres gettimeofday time times getrusage getrlimit sysinfo uname getrandom
    getpid getppid gettid getuid geteuid getgid getegid getgroups getpgrp
    wait4 waitid exit exit_group
"""
_REFUSED = "socket execve execveat kill tkill tgkill ptrace"
# Landlock does not guard modes and times. `shutil.copy` sets them, so they succeed and do nothing.
_IGNORED = "chmod fchmod fchmodat fchmodat2 utime utimes utimensat"

# Duplicating, flags and locks; not F_SETOWN, which signals another process.
_FCNTLS = (0, 1, 2, 3, 4, 5, 6, 7, 1030)
# TCGETS, TIOCGWINSZ, FIONREAD, FIONBIO, FIONCLEX, FIOCLEX.
_IOCTLS = (0x5401, 0x5413, 0x541B, 0x5421, 0x5450, 0x5451)
_CLONE_THREAD = 0x10000
# Every new namespace, and CLONE_PARENT, by which a child would leave the tree that is watched.
_CLONE_ESCAPES = 0x7E020000 | 0x8000
_PR_SET_SECCOMP, _MODE_FILTER, _INSTRUCTION_BYTES = 22, 2, 8


def compile_filter(*, processes: bool) -> bytes:
    """Build the filter once, so that each sandbox only has to load it."""
    from pyseccomp import ALLOW, EQ, ERRNO, MASKED_EQ, Arg, SyscallFilter

    # ENOSYS makes the C library fall back to an older call, such as `clone` for `clone3`.
    rules = SyscallFilter(ERRNO(errno.ENOSYS))

    def add(action: int, names: str, *conditions: object) -> None:
        for name in names.split():
            with suppress(OSError):  # A call that libseccomp does not know stays denied.
                rules.add_rule(action, name, *conditions)

    add(ALLOW, _ALLOWED)
    add(ERRNO(errno.EPERM), _REFUSED)
    add(ERRNO(0), _IGNORED)
    add(ERRNO(errno.ENOTSUP), "listxattr llistxattr flistxattr")
    for name, flags in (("open", 1), ("openat", 2)):
        # Before its third version, Landlock lets O_TRUNC empty a file that is only readable.
        add(ALLOW, name, Arg(flags, MASKED_EQ, os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            add(ALLOW, name, Arg(flags, MASKED_EQ, os.O_ACCMODE, mode))
    for command in _FCNTLS:
        add(ALLOW, "fcntl", Arg(1, EQ, command))
    for request in _IOCTLS:
        add(ALLOW, "ioctl", Arg(1, EQ, request))
    add(ALLOW, "prlimit64", Arg(0, EQ, 0))
    # A datagram socket could still be aimed at an address.
    add(ALLOW, "socketpair", Arg(0, EQ, socket.AF_UNIX), Arg(1, MASKED_EQ, 0xF, socket.SOCK_STREAM))
    required = 0 if processes else _CLONE_THREAD
    add(ALLOW, "clone", Arg(0, MASKED_EQ, _CLONE_ESCAPES | required, required))
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()


def load_filter(program: bytes) -> None:
    instructions = ctypes.create_string_buffer(program)
    header = struct.pack("HP", len(program) // _INSTRUCTION_BYTES, ctypes.addressof(instructions))
    checked(libc.prctl(_PR_SET_SECCOMP, ctypes.c_ulong(_MODE_FILTER), header, 0, 0), "seccomp")
