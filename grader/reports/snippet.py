"""Setting out a counterexample: Python that repeats it at home, and values that fit a screen."""

import re

from grader.judging.work import Work
from grader.rubric.course import Rubric
from grader.rubric.items import Item
from grader.values.call import Call
from grader.values.show import as_code, printable

_MAX_CHARACTERS = 5000
_MAX_PROBE_LINES = 30
_TALL_LINES = 6
_WIDTH = 80
_ROW_OF_NUMBERS = re.compile(r" +\[[-+., \de]+\]")
_IMPORTS = {
    "np": "import numpy as np",
    "pd": "import pandas as pd",
    "sparse": "from scipy import sparse",
    "datetime": "import datetime",
    "Decimal": "from decimal import Decimal",
    "Fraction": "from fractions import Fraction",
    "Path": "from pathlib import Path",
}


def snippet(rubric: Rubric, work: Work, item: Item, call: Call) -> str:
    """Return the lines, or nothing if they would be too long to help."""
    module, name = item.file.rpartition(".")[0], work.real_name(item)
    is_notebook = bool(work.programs[item.file].cells)
    body = [f"Path({file!r}).write_bytes({content!r})" for file, content in call.files.items()]
    if item.probe:
        probe = b"\n".join(filter(None, rubric.sources.files_for([item.probe]).values())).decode()
        if probe.count("\n") > _MAX_PROBE_LINES or "from ." in probe:
            return ""
        own = "__main__" if is_notebook else module
        head = [f"import {own}", "", probe, ""]
        made = call.text(item.probe.__name__, as_code).replace("(", f"({own}, ", 1)
        made = made.replace(", \n", ",\n", 1)
    else:
        head = [
            "# In a new cell at the end of your notebook:"
            if is_notebook
            else f"from {module} import {name.partition('.')[0]}"
        ]
        made = call.text(name, as_code)
    body += [made] if item.prints else [f"result = {made}", "print(result)"]
    needed = [
        line for word, line in _IMPORTS.items() if re.search(rf"\b{word}[.(]", "\n".join(body))
    ]
    text = "\n".join([*needed, *head, *body])
    return printable(text) if len(text) <= _MAX_CHARACTERS else ""


def compact(shown: str) -> str:
    """Put several rows of a tall array on each line."""
    if shown.count("\n") < _TALL_LINES:
        return shown
    lines: list[str] = []
    for line in shown.split("\n"):
        follows_a_row = lines and lines[-1].endswith("],") and _ROW_OF_NUMBERS.match(line)
        if follows_a_row and len(joined := f"{lines[-1]} {line.lstrip()}") <= _WIDTH:
            lines[-1] = joined
        else:
            lines.append(line)
    return "\n".join(lines)
