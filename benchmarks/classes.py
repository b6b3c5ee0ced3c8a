"""Made-up classes of any size, in which no two submissions are the same."""

import json
from pathlib import Path

from benchmarks.measure import COURSE, require
from grader.files import read_tree, write_tree
from grader.intake.submission import EXPECTED_MARKS
from grader.record.folder import Record


def right_q2(number: int) -> bytes:
    """Return fixed25's solution with helpers of its own names, so that even the code differs."""
    text = (COURSE / "reference" / "fixed25" / "Q2.py").read_bytes()
    for helper in (b"most_significant_pair", b"slope_p_values", b"column_names"):
        text = text.replace(helper, b"%b_%d" % (helper, number))
    return text


def write_fixed25(folder: Path, size: int) -> Path:
    write_tree(folder, {f"s{number:05}/Q2.py": right_q2(number) for number in range(size)})
    return folder


def write_copies(folder: Path, samples: Path, size: int) -> Path:
    """Go round the samples, and sign each copy's files so that no stored result fits another."""
    originals = [read_tree(path.parent) for path in sorted(samples.glob(f"*/{EXPECTED_MARKS}"))]
    require(originals, f"{samples} holds no sample submissions.")
    for number in range(size):
        # A class smaller than the samples is spread over them.
        files = originals[number * max(len(originals) // size, 1) % len(originals)]
        write_tree(
            folder / f"s{number:05}",
            {name: _signed(name, files[name], number) for name in files.keys() - {EXPECTED_MARKS}},
        )
    return folder


def require_full_marks(out: Path, assignment: str, size: int) -> None:
    results = Record(out).results(assignment)
    totals = [student.standing.total for student in results.students]
    parts = (part for student in results.students for part in student.parts.values())
    reasons = " ".join({one.reason for part in parts for one in part.criteria})
    require(
        totals == [results.assignment.total] * size,
        f"Right work did not get full marks in {assignment}. {reasons}",
    )


def _signed(name: str, content: bytes, number: int) -> bytes:
    signature = f"# Copy {number}"
    if name.endswith(".ipynb"):
        try:
            notebook = json.loads(content)
            cell = {"cell_type": "code", "source": signature, "metadata": {}, "outputs": []}
            notebook["cells"].append(cell | {"execution_count": None})
        except (ValueError, KeyError):  # A sample that is broken on purpose.
            return content
        return json.dumps(notebook).encode()
    is_signable = name.endswith((".py", ".py.txt")) and b"\0" not in content
    return content + f"\n{signature}\n".encode() if is_signable else content
