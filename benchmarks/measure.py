"""Running a command and reporting what it cost. Linux only, as it reads /proc."""

import ctypes
import os
import resource
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[1]
COURSE = ROOT / "benchmarks" / "course"
GRADER = [sys.executable, "-m", "grader"]
ENVIRONMENT = os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
_POLL_SECONDS = 0.05
_PR_SET_CHILD_SUBREAPER = 36


@dataclass
class Cost:
    wall: float = 0
    cpu: float = 0
    main_mb: float = 0
    """The peak of the command's own process."""
    worker_mb: float = 0
    """The peak of the largest process below it, with the pages that it shares."""
    tree_mb: float = 0
    """The peak of the command's processes together."""


@contextmanager
def timed() -> Iterator[Cost]:
    """Time a block, and add up the CPU time of all the processes that it starts."""
    # Orphans, such as a notebook's kernel, then come to us and are counted.
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    cost, cpu, began = Cost(), _children_cpu(), time.perf_counter()
    yield cost
    cost.wall = time.perf_counter() - began
    with suppress(ChildProcessError):
        while True:
            os.wait()
    cost.cpu = _children_cpu() - cpu


def run(command: Sequence, cost: Cost, cwd: Path = ROOT) -> str:
    """Run a command that must succeed, note its memory in `cost`, and return its output."""
    words, ended = list(map(str, command)), threading.Event()
    with subprocess.Popen(
        words,
        cwd=cwd,
        env=ENVIRONMENT,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    ) as process:
        threading.Thread(target=_watch, args=(process.pid, cost, ended), daemon=True).start()
        output = process.communicate()[0]
        ended.set()
    require(not process.returncode, f"{' '.join(words)} failed:\n{output[-3000:]}")
    return output


def measure(*command: object, cwd: Path = ROOT) -> Cost:
    with timed() as cost:
        run(command, cost, cwd)
    return cost


def grade(course: Path, assignment: str, submissions: Path, out: Path, jobs: int) -> Cost:
    options = ["--course", course, "--out", out, "--jobs", jobs]
    return measure(*GRADER, "grade", assignment, submissions, *options)


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="benchmark-") as folder:
        yield Path(folder)


def require(condition: object, complaint: str) -> None:
    """A figure for work that went wrong is worthless, so stop."""
    if not condition:
        raise SystemExit(complaint)


def print_table(header: Sequence[str], rows: Iterable[Sequence]) -> None:
    """Print Markdown, a row as soon as it is known."""
    print(f"| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(_cell, row))} |", flush=True)
    print()


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
    return f"{value:,}" if isinstance(value, int) else str(value)


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _watch(pid: int, cost: Cost, ended: threading.Event) -> None:
    while not ended.wait(_POLL_SECONDS):
        below = list(_descendants(pid))
        main, *others = (_memory(one) for one in [pid, *below])
        cost.main_mb = max(cost.main_mb, main[0])
        cost.worker_mb = max([cost.worker_mb, *(peak for peak, _ in others)])
        cost.tree_mb = max(cost.tree_mb, sum(now for _, now in [main, *others]))


def _descendants(pid: int) -> Iterator[int]:
    with suppress(OSError):
        for thread in Path(f"/proc/{pid}/task").iterdir():
            for child in map(int, (thread / "children").read_bytes().split()):
                yield child
                yield from _descendants(child)


def _memory(pid: int) -> tuple[float, float]:
    """Return the peak and the present resident size in MB, or zeros if the process has ended."""
    with suppress(OSError, IndexError):
        status = Path(f"/proc/{pid}/status").read_bytes()
        peak, now = (int(status.split(key)[1].split()[0]) for key in (b"VmHWM:", b"VmRSS:"))
        return peak / 1024, now / 1024
    return 0, 0
