"""Running a student's files as they would at home: in plain Python, or in a real kernel.

`python tests/at_home/home.py FILE.toml` checks that each program of that file is right there.
"""

import json
import os
import pickle
import runpy
import subprocess
import sys
import tempfile
import tomllib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import nbformat
from jupyter_client.manager import start_new_kernel

from grader import close
from grader.files import read_tree, write_tree
from grader.values.codec import unpack

HERE = Path(__file__).parent
COURSE = HERE / "course"
RUBRIC = runpy.run_path(str(COURSE / "rubrics/scores.py"))
CALLS = RUBRIC["CALLS"] | {"observe": [()]}
_SECONDS = 120
_ENVIRONMENT = {"MPLBACKEND": "Agg", "PYTHONHASHSEED": "0", "OMP_NUM_THREADS": "1"}
# As `python FILE` does, but the names stay in reach afterwards, even after an exception.
_RUN_SCRIPT = """
def _run():
    import os, sys
    names, (_, file, before, afterwards, name) = globals(), sys.argv
    del names["_run"]
    sys.argv[:], sys.path[0], names["__file__"] = [file], os.getcwd(), os.path.abspath(file)
    names["__name__"], sys.modules[name] = name, sys.modules["__main__"]
    exec(before, {})
    try:
        exec(compile(open(file, "rb").read(), names["__file__"], "exec"), names)
    except SystemExit:
        pass
    finally:
        exec(afterwards, {})
_run()
"""
_OBSERVE = """
import os, pickle, sys
from grader.values.codec import pack
names, seen = vars(sys.modules["__main__"]), {{}}
for name, calls in pickle.load(open({asked!r}, "rb")).items():
    if calls is None:
        seen[name] = [pack(names[name])]
    else:
        seen[name] = [pack(names[name](*args)) for args in calls]
pickle.dump(seen, open({answered!r}, "wb"))
"""


@dataclass
class Program:
    """A made-up submission whose work is right."""

    name: str
    about: str
    answers: dict[str, str]
    """The questions that it answers, each with the name under which it does."""
    files: dict[str, str | list[str]]
    """A notebook is a list of cells. One that starts with a line `[markdown]` is Markdown."""
    main: str = ""
    typed: str = ""
    at_home: list[list[str]] = field(default_factory=list)
    """Pairs of old and new text, which stand for the student's own machine and versions."""

    def contents(self, edits=()):
        def edited(text):
            for old, new in edits:
                text = text.replace(old, new)
            return text

        return {
            name: (edited(one) if isinstance(one, str) else _notebook(map(edited, one))).encode()
            for name, one in self.files.items()
        }


def _notebook(sources):
    cells = [
        nbformat.v4.new_markdown_cell(source.removeprefix("[markdown]\n"))
        if source.startswith("[markdown]\n")
        else nbformat.v4.new_code_cell(source)
        for source in sources
    ]
    for number, cell in enumerate(cells):
        cell.id = str(number)
    return json.dumps(nbformat.v4.new_notebook(cells=cells))


def read_programs(path):
    return [Program(**one) for one in tomllib.loads(path.read_text("utf-8"))["program"]]


def run_at_home(files, main, afterwards, typed="", before="", as_main=True):
    """Run `main` among these files, between two pieces of our own code. Return what went wrong."""
    environment = os.environ | _ENVIRONMENT
    with tempfile.TemporaryDirectory() as folder:
        write_tree(Path(folder), files)
        path = Path(folder, main)
        environment["HOME"] = environment["IPYTHONDIR"] = folder
        environment["MPLCONFIGDIR"] = str(Path(tempfile.gettempdir(), "matplotlib-at-home"))
        if path.suffix == ".ipynb" or b"get_ipython()" in files[main]:
            return _in_a_kernel(path, before, afterwards, typed, environment)
        name = "__main__" if as_main else path.stem
        done = subprocess.run(
            [sys.executable, "-c", _RUN_SCRIPT, path.name, before, afterwards, name],
            cwd=path.parent,
            env=environment,
            input=typed,
            capture_output=True,
            encoding="utf-8",
            timeout=_SECONDS,
        )
        return done.stderr if done.returncode else ""


def _in_a_kernel(path, before, afterwards, typed, environment):
    text, lines, faults = path.read_text("utf-8"), iter(typed.splitlines()), []
    cells = json.loads(text)["cells"] if path.suffix == ".ipynb" else []
    sources = ["".join(one["source"]) for one in cells if one["cell_type"] == "code"] or [text]
    manager, client = start_new_kernel(cwd=path.parent, env=environment, stderr=subprocess.DEVNULL)
    try:
        ours = [f"__import__('builtins').exec({code!r}, {{}})" for code in (before, afterwards)]
        for source in [*ours[:1] * bool(before), *sources, ours[1]]:
            reply = client.execute_interactive(
                source,
                timeout=_SECONDS,
                stop_on_error=False,
                output_hook=lambda message: None,
                stdin_hook=lambda message: client.input(next(lines, "")),
            )["content"]
            if reply["status"] == "error":
                faults.append(f"{source[:60]!r}: {reply['ename']}: {reply['evalue']}")
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    return "\n".join(faults)


def values_at_home(program):
    """Return the packed values of each answer, on the public data, and what went wrong."""
    files = read_tree(COURSE / "data/scores/public") | program.contents(program.at_home)
    main = program.main or ("work.ipynb" if "work.ipynb" in files else "work.py")
    with tempfile.TemporaryDirectory() as folder:
        asked, answered = Path(folder, "asked"), Path(folder, "answered")
        own = {name: CALLS.get(question) for question, name in program.answers.items()}
        asked.write_bytes(pickle.dumps(own))
        afterwards = _OBSERVE.format(asked=str(asked), answered=str(answered))
        faults = run_at_home(files, main, afterwards, program.typed)
        seen = pickle.loads(answered.read_bytes()) if answered.exists() else {}
    return {q: seen[name] for q, name in program.answers.items() if name in seen}, faults


def check(path):
    questions = [*RUBRIC["CALLS"], *RUBRIC["ANSWERS"]]
    solution = {"work.py": (COURSE / "reference/scores/work.py").read_text()}
    right, _ = values_at_home(Program("", "", {name: name for name in questions}, solution))
    programs = read_programs(path)
    with ThreadPoolExecutor(2) as pool:
        for program, (values, faults) in zip(
            programs, pool.map(values_at_home, programs), strict=True
        ):
            wrong = [
                question
                for question in program.answers
                if question not in values
                or any(
                    close(rel=1e-5)(unpack(mine), unpack(theirs))
                    for mine, theirs in zip(values[question], right.get(question, []), strict=False)
                )
            ]
            if wrong or faults:
                print(f"{program.name}: {f'WRONG {wrong}' if wrong else 'right'}\n{faults[-600:]}")
    print(f"{len(programs)} programs were run.")


if __name__ == "__main__":
    check(Path(sys.argv[1]))
