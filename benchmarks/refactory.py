"""Grade Refactory's real class, and compare our marks with the course's own labels."""

import argparse
import ast
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from benchmarks.measure import COURSE, grade, print_table, require, scratch
from grader.files import write_tree
from grader.marking.results import ItemResult, StudentResult
from grader.record.folder import Record

LOSES, PERSON, FULL = "lose marks", "go to a person", "keep full marks"
# The course ran its global.py ahead of each submission.
_PLAIN = """
import builtins, sys
exec(sys.argv[1], vars(builtins))
pasted = {}
try:
    exec(sys.argv[2], pasted)
except Exception as error:
    print(f"\\nraises {type(error).__name__}")
else:
    print("\\nright" if pasted["result"] == eval(sys.argv[3]) else "\\nreturns something else")
"""


def items(student: StudentResult) -> list[ItemResult]:
    return [item for part in student.parts.values() for item in part.items]


def fate(student: StudentResult) -> str:
    states = {one.state for item in items(student) for one in item.criteria}
    return (
        LOSES if "fail" in states or student.is_missing else PERSON if states - {"pass"} else FULL
    )


def answers_wrongly(student: StudentResult) -> bool:
    """Tell whether a call returned or raised wrongly, unlike one that is absent or never ends."""
    criteria = (one for item in items(student) for one in item.criteria)
    return any(one.state == "fail" and one.evidence and one.evidence.got for one in criteria)


def fails_again(source: bytes, preamble: str, item: ItemResult) -> bool:
    """Paste the snippet into a plain interpreter: it must go wrong as the sheet says."""
    example = item.counterexample
    with scratch() as folder:
        (folder / item.file).write_bytes(source)
        command = [sys.executable, "-S", "-B", "-c", _PLAIN, preamble, example.snippet]
        command.append(example.expected)
        try:
            ran = subprocess.run(
                command, cwd=folder, input="", capture_output=True, encoding="utf-8", timeout=20
            )
        except subprocess.TimeoutExpired:
            return False
    result = ran.stdout.rstrip("\n").rpartition("\n")[2]
    if example.reason.startswith("It raised"):
        return result == f"raises {example.got.partition(':')[0]}"
    return result == "returns something else"


def size(item: ItemResult) -> int:
    """Count the numbers and strings in a counterexample's call."""
    nodes = ast.walk(ast.parse(item.counterexample.call))
    return sum(isinstance(node, ast.Constant) for node in nodes)


def question(number: int, options: argparse.Namespace, work: Path) -> dict[str, object]:
    code, name = options.download / f"question_{number}" / "code", f"refactory{number}"
    require(code.is_dir(), f"There is no folder {code}. Name the folder that holds question_1.")
    sources = {
        path.stem: path.read_bytes()
        for label in ("correct", "wrong")
        for path in sorted((code / label).glob("*.py"))[:: options.every]
    }
    write_tree(work / name, {f"{student}.py": text for student, text in sources.items()})
    out = (options.keep.resolve() if options.keep else work / "marks") / name
    require(not out.exists(), f"{out} exists, and its stored results would spoil the timing.")
    cost = grade(COURSE, name, work / name, out, options.jobs)
    students = Record(out).results(name).students
    require(len(students) == len(sources), f"Only {len(students)} of {len(sources)} were graded.")

    wrong = [one for one in students if one.student.startswith("wrong")]
    correct = [one for one in students if one.student.startswith("correct")]
    answering = [one for one in wrong if answers_wrongly(one)]
    examples = [(one.student, item) for one in wrong for item in items(one) if item.counterexample]
    helped = {student for student, _ in examples}
    preamble = "".join(path.read_text("utf-8") for path in code.glob("global.py"))
    with ThreadPoolExecutor(options.jobs) as pool:
        again = list(pool.map(lambda e: fails_again(sources[e[0]], preamble, e[1]), examples))
    if options.list:
        listed = {
            "Labelled wrong, and lose nothing": [s.student for s in wrong if fate(s) != LOSES],
            "Labelled correct, without full marks": [s.student for s in correct if fate(s) != FULL],
            "No counterexample": [s.student for s in answering if s.student not in helped],
            "Did not fail again": [e[0] for e, ok in zip(examples, again, strict=True) if not ok],
        }
        for title, ids in listed.items():
            print(f"{name}: {title}: {' '.join(ids) or 'none'}", file=sys.stderr)

    figures = {"Submissions": len(students), "Wall s": cost.wall, "CPU s": cost.cpu}
    for label, group in (("wrong", wrong), ("correct", correct)):
        fates = Counter(map(fate, group))
        figures[f"Labelled {label}"] = len(group)
        figures |= {f"Labelled {label}, and {one}": fates[one] for one in (LOSES, PERSON, FULL)}
    return figures | {
        "Labelled wrong, and return or raise wrongly": len(answering),
        "Of those, with a counterexample": f"{len(helped)} ({len(helped) / len(answering):.1%})",
        "Counterexamples that fail again in plain Python": f"{sum(again)} of {len(again)}",
        "Median values in a counterexample": float(median(size(item) for _, item in examples)),
        "Median characters in its call": float(
            median(len(item.counterexample.call) for _, item in examples)
        ),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("download", type=Path, help="the unpacked data.zip, with question_1 in it")
    parser.add_argument("--questions", type=int, nargs="+", choices=[1, 2, 3], default=[1, 2, 3])
    parser.add_argument("--every", type=int, default=1, help="take every Nth submission")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--keep", type=Path, help="a new folder in which to keep the records")
    parser.add_argument("--list", action="store_true", help="name the submissions worth reading")
    options = parser.parse_args()
    with scratch() as work:
        columns = [question(number, options, work) for number in options.questions]
    print_table(
        ["", *(f"Question {number}" for number in options.questions)],
        ([title, *(column[title] for column in columns)] for title in columns[0]),
    )


if __name__ == "__main__":
    main()
