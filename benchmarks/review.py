"""How fast the marking page answers with a large class.

    python benchmarks/review.py [--students 1000] [--record DIR]

A graded cmt309 class is copied up to that size, each copy with files of its own so that no cache
helps, and with half of Q3 already marked. The real command serves it, and is timed over HTTP.
"""

import argparse
import csv
import io
import json
import re
import subprocess
import sys
import tempfile
import time
import urllib.request
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path
from statistics import median

import psutil
from msgspec.structs import replace

from grader.files import digest
from grader.marking.decisions import FORMAT, Decision, Decisions
from grader.record.folder import Record
from grader.record.publish import publish

ROOT = Path(__file__).resolve().parents[1]
GRADER = [sys.executable, "-m", "grader"]
REPEATS = 15
TARGET_MS = 200


def enlarge(small: Record, large: Record, count: int) -> None:
    results, history = small.results("cmt309"), []
    models, results.students = [one for one in results.students if not one.is_missing], []
    report = (ROOT / "reference" / "cmt309" / "Q3.docx").read_bytes()
    for number in range(count):
        model, id = models[number % len(models)], f"s{number:05}"
        files = {
            name: content + f"\n# {id}\n".encode() * (name.endswith(".py") and content[:1] != b"{")
            for name, content in small.work(model.work).items()
        }
        large.keep_work(digest(id), files | {"Q3.docx": report})
        student = replace(model, student=id, name=f"Made-up {number}", work=digest(id))
        results.students.append(student)
        if number % 2:
            comment = f"Point {number % 12} is missing (-2)\nA remark on report {number}."
            now, work = datetime.now(UTC), model.parts["Q3"].work
            history.append(Decision(id, "mark", "Q3", "21", "m", now, comment, work, Decimal(30)))
    with large.locked():
        large.save_decisions(Decisions(FORMAT, history))
        publish(large, results)


class Client:
    def __init__(self, address: str, server: psutil.Process) -> None:
        self.address, self.server = address, server
        self.opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        self.times: dict[str, list[tuple[float, float]]] = {}

    def ask(self, title: str, path: str, body: dict | None = None, *, hidden: bool = False) -> str:
        headers = {"Origin": "/".join(self.address.split("/")[:3])}
        headers["Cookie"] = f"grader-names={'hidden' if hidden else 'shown'}"
        data = json.dumps(body).encode() if body else None
        request = urllib.request.Request(self.address + path, data, headers)
        began, used = time.perf_counter(), sum(self.server.cpu_times()[:2])
        with self.opener.open(request) as response:
            page = response.read().decode()
        spent = time.perf_counter() - began, sum(self.server.cpu_times()[:2]) - used
        self.times.setdefault(title, []).append(spent)
        return page


def field(page: str, name: str) -> str:
    return re.search(rf'name="{name}" value="(\w*)"', page)[1]


def exercise(client: Client, record: Record) -> float:
    """Visit every page, and return how long `marks.csv` took to show the last mark."""
    handles = re.findall(r'data-student="(\w+)"', client.ask("Class", ""))
    group = re.search(r'/(group/[^"]+)"', client.ask("Groups", "groups"))
    for number in range(REPEATS):
        first, second, third = handles[3 * number : 3 * number + 3]
        client.ask("Class", "")
        client.ask("Queue", "queue")
        client.ask("Groups", "groups")
        client.ask("A student", f"student/{first}")
        client.ask("A student, names hidden", f"student/{second}", hidden=True)
        client.ask("A question: code", f"part/Q2a/{third}")
        if group:
            client.ask("The largest group", group[1])
    for number, handle in enumerate(handles[:REPEATS]):
        page = client.ask("A question: report", f"part/Q3/{handle}")
        form = {"seen": field(page, "seen"), "work": field(page, "work"), "comment": "Good."}
        client.ask("Saving a mark", f"student/{handle}/mark/Q3", form | {"mark": "17"})
        client.ask("The page after it", f"part/Q3?only=waiting&after={handle}")
        # Some of these pauses end while the sheets and tables are being written.
        time.sleep(0.1 * number)
    for _ in range(3 if group else 0):
        page = client.ask("The largest group", group[1])
        tickets = re.findall(r'name="tickets" value="(\w+)"(?![^>]*disabled)', page)
        body = {"mark": "0", "comment": "See the notes.", "tickets": tickets}
        client.ask(f"Saving a group of {len(tickets)}", group[1], body)
    wait_for(record, "17", REPEATS)
    time.sleep(3)
    form |= {"seen": int(form["seen"]) + 1, "mark": "18"}
    client.ask("Saving a mark", f"student/{handle}/mark/Q3", form)
    return wait_for(record, "18", 1)


def wait_for(record: Record, mark: str, count: int) -> float:
    began = time.perf_counter()
    while time.perf_counter() - began < 120:
        rows = csv.DictReader(io.StringIO((record.folder / "marks.csv").read_text("utf-8")))
        if sum(row["Q3"] == mark for row in rows) == count:
            return time.perf_counter() - began
        time.sleep(0.05)
    sys.exit("marks.csv did not follow.")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--students", type=int, default=1000)
    parser.add_argument("--record", type=Path, help="a graded class, in place of the samples")
    options = parser.parse_args()
    if options.students < 3 * REPEATS:
        parser.error(f"--students must be at least {3 * REPEATS}")
    with tempfile.TemporaryDirectory() as scratch:
        small, large = options.record or Path(scratch, "small"), Record(Path(scratch, "large"))
        common = ["cmt309", "--course", str(ROOT), "--out"]
        if not options.record:
            subprocess.run([*GRADER, "grade", *common, small], check=True, stdout=sys.stderr)
        enlarge(Record(small), large, options.students)
        command = [*GRADER, "review", *common, large.folder]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                address = next(line for line in server.stdout if line.startswith("http")).strip()
                client = Client(address, psutil.Process(server.pid))
                lag = exercise(client, large)
            finally:
                server.terminate()
    print(f"| {options.students:,} students | Median, ms | Slowest, ms | Server CPU, ms |")
    print("|---|--:|--:|--:|")
    for title, spent in client.times.items():
        wall, cpu = ([1000 * pair[n] for pair in spent] for n in (0, 1))
        print(f"| {title} | {median(wall):.0f} | {max(wall):.0f} | {sum(cpu) / len(cpu):.0f} |")
    print(f"\nmarks.csv showed a mark {lag:.1f} s after it was saved.")
    slowest = max(wall for spent in client.times.values() for wall, _ in spent)
    return int(1000 * slowest > TARGET_MS)


if __name__ == "__main__":
    sys.exit(main())
