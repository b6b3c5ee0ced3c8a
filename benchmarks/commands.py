"""The commands other than `grade`, and reading a download."""

import argparse
import shutil
import signal
import subprocess
import sys
import time
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

from benchmarks.classes import right_q2
from benchmarks.measure import (
    COURSE,
    ENVIRONMENT,
    GRADER,
    ROOT,
    Cost,
    grade,
    measure,
    print_table,
    require,
    scratch,
)
from benchmarks.peer_setups import PYTEST_FILE, PYTEST_OPTIONS, check_files
from grader.files import write_tree
from grader.intake.download import read_download
from grader.intake.submission import open_submission

Rows = Iterator[list]
_FIRST_ID = 10_000


def row(title: str, repeats: int, once: Callable[[int], Cost]) -> list:
    costs = [once(number) for number in range(repeats)]
    return [title, median(cost.wall for cost in costs), median(cost.cpu for cost in costs)]


def write_canvas_download(path: Path, size: int, work: Callable[[int], bytes]) -> Path:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for number in range(size):
            archive.writestr(f"student_{_FIRST_ID + number}_{number}_Q2.py", work(number))
    return path


def start(work: Path, options: argparse.Namespace) -> Rows:
    yield row("`grader --help`", options.repeats, lambda _: measure(*GRADER, "--help"))
    yield row("`grader init`", options.repeats, lambda n: measure(*GRADER, "init", work / str(n)))


def author(work: Path, options: argparse.Namespace) -> Rows:
    for name in options.assignments:
        for command in (["verify", name], ["handout", name, work / name]):
            cost = measure(*GRADER, *command)
            yield [f"`grader {command[0]} {name}`", cost.wall, cost.cpu]


def check(work: Path, options: argparse.Namespace) -> Rows:
    kit, plain = work / "kit", work / "plain"
    measure(*GRADER, "handout", "cmt309", kit)
    write_tree(plain, check_files(ROOT, "cmt309", public_only=True) | {"test_q2.py": PYTEST_FILE})
    for folder in (kit, plain):
        shutil.copy(ROOT / "reference" / "cmt309" / "Q2.py", folder)
    ours = [sys.executable, "check.py", "--only", "Q2"]
    theirs = [sys.executable, "-m", "pytest", *PYTEST_OPTIONS]
    yield row("`python check.py --only Q2`", options.repeats, lambda _: measure(*ours, cwd=kit))
    yield row("pytest on the same cases", options.repeats, lambda _: measure(*theirs, cwd=plain))
    delays = watch_delays([*ours, "--watch"], kit / "Q2.py", options.repeats)
    yield ["`--watch`, from a save to the answer", median(delays), ""]


def watch_delays(command: list[str], file: Path, saves: int) -> list[float]:
    environment, delays = ENVIRONMENT | {"PYTHONUNBUFFERED": "1"}, []
    with subprocess.Popen(
        command, cwd=file.parent, env=environment, stdout=subprocess.PIPE
    ) as watcher:

        def await_answer() -> None:
            is_answered = any(b"public checks pass" in line for line in watcher.stdout)
            require(is_answered, "check.py --watch ended without an answer.")

        try:
            await_answer()
            for number in range(saves):
                time.sleep(0.5)
                began = time.perf_counter()
                file.write_bytes(file.read_bytes() + b"# Save %d\n" % number)
                await_answer()
                delays.append(time.perf_counter() - began)
        finally:
            watcher.send_signal(signal.SIGTERM)
    return delays


def record(work: Path, options: argparse.Namespace) -> Rows:
    size, out, gradebook = options.students, work / "marks", work / "gradebook.csv"
    grade(COURSE, "fixed25", write_canvas_download(work / "class.zip", size, right_q2), out, 2)
    lines = ["Student,ID,Section,Coursework (1)", "    Points Possible,,,25.00"]
    lines += [f"Student {number},{_FIRST_ID + number},A," for number in range(size)]
    gradebook.write_text("\n".join(lines), "utf-8")
    filled, place = work / "filled.csv", ["--course", COURSE, "--out", out]
    yield row(
        f"`grader mark`, {size:,} students",
        options.repeats,
        lambda n: measure(*GRADER, "mark", "fixed25", _FIRST_ID, "Q2b", n % 5, *place),
    )
    yield row(
        f"`grader export`, {size:,} students",
        options.repeats,
        lambda _: measure(*GRADER, "export", "fixed25", gradebook, "--to", filled, *place),
    )
    marks = [line.rpartition(",")[2] for line in filled.read_text("utf-8").splitlines()[2:]]
    require(len(marks) == size and all(marks), "The export left some students without a mark.")


def intake(work: Path, options: argparse.Namespace) -> Rows:
    """No command stops after intake, so its two steps are called here."""
    wanted = {"Q2.py": ["fit_ridge"]}
    for size in options.intake:
        path = write_canvas_download(work / f"{size}.zip", size, right_q2)

        def read(_: int, path: Path = path, size: int = size) -> Cost:
            wall, cpu = time.perf_counter(), time.process_time()
            found = sum(
                "Q2.py" in open_submission(handin.files(1, wanted), wanted, frozenset(), {}).files
                for handin in read_download(path, wanted).handins
            )
            require(found == size, f"Intake found {found} of {size} submissions.")
            return Cost(time.perf_counter() - wall, time.process_time() - cpu)

        yield row(f"Intake of a Canvas zip, {size:,} students", options.repeats, read)


GROUPS = {group.__name__: group for group in (start, author, check, record, intake)}


def rows(options: argparse.Namespace) -> Rows:
    for name in options.only:
        with scratch() as work:
            yield from GROUPS[name](work, options)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=list(GROUPS), default=list(GROUPS))
    parser.add_argument("--assignments", nargs="+", default=["cmt309", "cs224u", "snlp"])
    parser.add_argument("--students", type=int, default=500, help="for mark and export")
    parser.add_argument("--intake", type=int, nargs="+", default=[2000, 20000])
    parser.add_argument("--repeats", type=int, default=5, help="the median of them counts")
    print_table(["", "Wall s", "CPU s"], rows(parser.parse_args()))


if __name__ == "__main__":
    main()
