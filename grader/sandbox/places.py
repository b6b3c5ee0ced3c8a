"""What a sandboxed process starts with: its libraries, its readable folders, its environment."""

import os
import shutil
import site
import subprocess
import sys
import sysconfig
import zoneinfo
from contextlib import suppress
from pathlib import Path

from grader.files import cache_folder

PACKAGE = Path(__file__).resolve().parents[1]

_SYSTEM = """
    /lib /lib64 /usr/lib /usr/lib64 /usr/local/lib /usr/share/fonts /usr/share/zoneinfo
    /etc/ld.so.cache /etc/localtime /etc/mime.types /dev/urandom /dev/zero
    /proc/cpuinfo /proc/meminfo /proc/self/maps /proc/self/stat /proc/self/statm /proc/self/status
    /sys/devices/system/cpu /sys/fs/cgroup/cpu.max
    /sys/fs/cgroup/cpu/cpu.cfs_quota_us /sys/fs/cgroup/cpu/cpu.cfs_period_us
"""
_ONE_THREAD = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)


def import_path() -> list[str]:
    """Return `sys.path` without the course, which an editable install or a script puts there."""
    installed = {*site.getsitepackages(), site.getusersitepackages()}
    standard = Path(sysconfig.get_path("stdlib"))
    return [
        entry
        for entry in sys.path
        if entry
        and (
            entry in installed
            or Path(entry).is_relative_to(standard)
            or Path(entry).name in {"DLLs", "lib-dynload", "site-packages", "dist-packages"}
        )
    ]


def readable() -> list[str]:
    # Not the whole prefix: a virtual environment often lies in the course, or is its root.
    shared_libraries = [str(Path(prefix, "lib")) for prefix in (sys.prefix, sys.base_prefix)]
    return [*import_path(), *shared_libraries, str(PACKAGE), *zoneinfo.TZPATH, *_SYSTEM.split()]


def environment(home: str) -> dict[str, str]:
    """Return all the variables that students' code sees. None of the user's secrets is among them."""
    needed = ("SYSTEMROOT", "PATH") if os.name == "nt" else ("LD_LIBRARY_PATH",)
    return {
        **{name: os.environ[name] for name in needed if name in os.environ},
        **dict.fromkeys(_ONE_THREAD, "1"),
        **dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP"), home),
        **dict.fromkeys(("USER", "USERNAME", "LOGNAME"), "student"),
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "LC_ALL": "C.UTF-8",
        "TZ": "UTC",
        "JOBLIB_MULTIPROCESSING": "0",
        # Each arena reserves 64 MB of the address space, which is what the memory limit caps.
        "MALLOC_ARENA_MAX": "1",
        "MPLBACKEND": "Agg",
        # The list of fonts takes seconds to build, so it is kept between runs.
        "MPLCONFIGDIR": str(cache_folder("matplotlib")),
    }


def remove_folder(path: str) -> None:
    """Remove a scratch folder, however deep or locked its contents were made."""
    with suppress(RecursionError):
        shutil.rmtree(path, ignore_errors=True)
    if os.name == "posix" and Path(path).exists():
        for command in (["chmod", "-R", "--", "u+rwx"], ["rm", "-rf", "--"]):
            with suppress(OSError):
                subprocess.run([*command, path], check=False, capture_output=True)


def python_command(module: str) -> list[str]:
    """Return the command that runs a module's `main` with only the installed libraries in reach."""
    code = (
        f"import sys; sys.path[:] = {[str(PACKAGE.parent), *import_path()]!r}; import grader; "
        f"del sys.path[0]; from {module} import main; main()"
    )
    return [sys.executable, "-P", "-c", code]
