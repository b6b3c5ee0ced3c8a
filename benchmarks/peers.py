"""Our whole command on fixed25, beside four other graders and the floor."""

import argparse
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from pathlib import Path

from benchmarks.classes import require_full_marks, write_fixed25
from benchmarks.measure import (
    COURSE,
    ENVIRONMENT,
    Cost,
    grade,
    measure,
    print_table,
    require,
    run,
    scratch,
    timed,
)
from benchmarks.peer_setups import CHECKS, SETUPS, check_files
from grader.files import cache_folder, write_tree

VERSIONS = {"gradescope-utils": "0.5", "pytest": "9.2", "nbgrader": "0.9.6", "otter-grader": "7.0"}
_LIBRARIES = ("numpy", "scipy", "pandas", "statsmodels")


def environment(folder: Path) -> Path:
    """Install the peers, with our versions of the libraries, and return their commands' folder."""
    wanted = [f"{name}=={number}.*" for name, number in VERSIONS.items()]
    wanted += ["ipykernel", *(f"{name}=={version(name)}" for name in _LIBRARIES)]
    tools, receipt = folder / "bin", folder / "installed.txt"
    if not receipt.exists() or receipt.read_text("utf-8").split() != wanted:
        print(f"Installing the peers in {folder}", file=sys.stderr)
        measure(sys.executable, "-m", "venv", folder)
        measure(tools / "python", "-m", "pip", "install", *wanted)
        receipt.write_text("\n".join(wanted), "utf-8")
    return tools


def peer(name: str, tools: Path, size: int, jobs: int) -> Cost:
    with scratch() as work:
        ready = SETUPS[name](tools, work, size, jobs)
        with timed() as cost, ThreadPoolExecutor(jobs) as pool:
            list(pool.map(lambda command: run(command[0], cost, command[1]), ready.commands))
        marks = ready.marks()
    require(marks == [CHECKS] * size, f"{name} did not give full marks: {marks}")
    # Each of a peer's commands is a worker, with whatever it starts.
    cost.worker_mb = max(cost.main_mb, cost.tree_mb)
    return cost


def ours(students: Path, size: int, jobs: int) -> Cost:
    with scratch() as out:
        cost = grade(COURSE, "fixed25", students, out, jobs)
        require_full_marks(out, "fixed25", size)
    return cost


def floor(students: Path) -> Cost:
    with scratch() as work:
        write_tree(work, check_files())
        cost = measure(sys.executable, work / "peer_checks.py", students)
    cost.worker_mb = cost.main_mb
    return cost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=200, help="for us and the floor")
    parser.add_argument("--sample", type=int, default=20, help="students for each peer")
    parser.add_argument("--peers", nargs="*", choices=list(SETUPS), default=list(SETUPS))
    parser.add_argument("--venv", type=Path, default=cache_folder("peers"), help="made if absent")
    parser.add_argument("--rounds", type=int, default=3, help="the fastest of them counts")
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    tools = environment(options.venv.resolve()) if options.peers else options.venv
    # nbgrader runs helper programs by name.
    ENVIRONMENT["PATH"] = os.pathsep.join([str(tools), *os.get_exec_path()])
    size, jobs, runs = options.students, options.jobs, []
    with scratch() as work:
        students = write_fixed25(work, size)
        # Taking turns spreads any change in the machine's load over all of them.
        for _ in range(options.rounds):
            runs.append(
                {"grader": ours(students, size, jobs), "floor": floor(students)}
                | {name: peer(name, tools, options.sample, jobs) for name in options.peers}
            )
    best = {name: min((one[name] for one in runs), key=lambda c: c.wall) for name in runs[0]}
    counts = {name: options.sample if name in SETUPS else size for name in best}
    wall = {name: best[name].wall / counts[name] for name in best}
    cpu = {name: best[name].cpu / counts[name] for name in best}
    print_table(
        ["", "Students", "Wall s each", "CPU s each", "Wall / ours", "CPU / floor", "MB a worker"],
        (
            [
                f"{name} {VERSIONS.get(name, '')}".strip(),
                counts[name],
                wall[name],
                cpu[name],
                wall[name] / wall["grader"],
                cpu[name] / cpu["floor"],
                max(one[name].worker_mb for one in runs),
            ]
            for name in best
        ),
    )


if __name__ == "__main__":
    main()
