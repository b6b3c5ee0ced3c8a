"""Whatever the hidden data holds, a sheet differs only in its verdicts and kinds of failure."""

import re

from support import Course

RUBRIC = """
from grader import *

def told(got, expected):
    return got == expected or Difference(f"It is {got}.")

assignment = Assignment("Hiding",
    Part("Q1", "Size", Function("work.py", "size", fixed("Measures", call(1), call(2), marks=1),
        avoids("Bans", "list.sort", marks=1), compare=told)),
    Part("Q2", "Sum", Answer("work.py", "total", "Adds", marks=1)), feedback="reasons")
"""
READ = "digit = int(open('data.txt').read())\n"
REST = "total = -1\ndef size(n):\n    return -n\n"
SPIES = {
    "skipped_lines": READ + "".join(f"assert digit != {n}\n" for n in range(1, 9)) + REST,
    "stalled_lines": READ
    + "".join(f"if digit == {n}: __import__('os')._exit(0)\n" for n in range(1, 9))
    + REST,
    "raising_lines": READ
    + "total = -1\ndef size(n):\n"
    + "".join(f"    assert digit != {n}\n" for n in range(1, 9)),
    "exceptions": READ
    + "total = -1\ndef size(n):\n    raise [KeyError, IndexError, ValueError][digit % 3]",
    "types": READ + "total = [[], {}, 'a'][digit % 3]\ndef size(n):\n    return [n, digit]",
    "packages": READ + "total = -1\ndef size(n):\n    __import__('absent' + str(digit))",
    "paths": READ + "if digit: open(f'C:/me/{digit % 2}.txt')\n" + REST,
    "banned_lines": READ
    + "total = -1\ndef size(n):\n"
    + "".join(f"    if digit == {n}: [].sort()\n" for n in range(1, 9))
    + "    return -digit",
    "help": READ
    + "if digit == 3: __import__('os').path.exists('DATA.txt')\nassert not hasattr(__import__('builtins'), 'display')\n"
    + REST,
    "variables": READ + "globals()[f'v{digit}'] = digit * 1.2345\ndef size(n):\n    return -n\n",
}


def sheets(root, digit):
    course = Course(root)
    course.write(
        {
            "rubrics/a.py": RUBRIC,
            "reference/a/work.py": READ + "total = digit * 1.2345\ndef size(n):\n    return n\n",
            "data/a/public/data.txt": "0",
            "data/a/public/0.txt": "",
            "data/a/public/1.txt": "",
            "data/a/hidden/data.txt": str(digit),
        }
    )
    course.hand_in(**SPIES)
    course.grade()
    return {
        (spy, folder): re.sub(r"<footer>.*</footer>", "", course.sheet(spy, folder), flags=re.S)
        for spy in SPIES
        for folder in ("sheets", "staff")
    }


def test_a_sheet_is_the_same_for_other_hidden_data(tmp_path):
    first, second = sheets(tmp_path / "first", 3), sheets(tmp_path / "second", 4)
    for spy in SPIES:
        assert first[spy, "sheets"] == second[spy, "sheets"], spy
        assert first[spy, "staff"] != second[spy, "staff"], spy
