"""Where an assignment's files lie in a course, and loading its rubric."""

import re
import sys
import traceback
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from importlib.machinery import ModuleSpec
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType
from typing import Any

from grader.errors import GraderError, RubricError
from grader.files import read_tree
from grader.rubric.assignment import Assignment
from grader.rubric.reads import noting_reads
from grader.rubric.slicing import Sources

MAX_DATA_MB = 2000
"""Each sandbox gets its own copy of the data."""


def _data_in(folder: Path) -> dict[str, bytes]:
    sizes = {path: path.stat().st_size for path in folder.rglob("*") if path.is_file()}
    if sum(sizes.values()) > MAX_DATA_MB * 10**6:
        largest = max(sizes, key=sizes.__getitem__)
        raise GraderError(
            f"{folder} holds more than the limit of {MAX_DATA_MB:,} MB. "
            f"Its largest file is {largest.name}, of {sizes[largest] // 10**6:,} MB."
        )
    return read_tree(folder)


@dataclass(frozen=True)
class Course:
    """One assignment's share of a course folder."""

    root: Path
    name: str

    @property
    def data(self) -> Path:
        return self.root / "data" / self.name

    @property
    def reference(self) -> Path:
        return self.root / "reference" / self.name

    @property
    def samples(self) -> Path:
        return self.root / "submissions" / self.name

    @cached_property
    def public_data(self) -> dict[str, bytes]:
        return _data_in(self.data / "public")

    @cached_property
    def hidden_data(self) -> dict[str, bytes]:
        return _data_in(self.data / "hidden")

    def rubric_files(self) -> dict[str, Path]:
        """Return the rubric's modules by name: one file, or a folder with an `__init__.py`."""
        folder = self.root / "rubrics"
        if not folder.is_dir():
            raise GraderError(
                f"{self.root} is not a course: it has no folder rubrics. "
                "Name one with --course, or make one with `grader init`."
            )
        found = {path.stem: path for path in folder.glob("*.py")}
        found |= {path.parent.name: path for path in folder.glob("*/__init__.py")}
        if self.name not in found:
            guess = "".join(
                f" Did you mean {name}?" for name in get_close_matches(self.name, found, 1)
            )
            known = ", ".join(sorted(found)) or "none"
            raise GraderError(
                f"There is no assignment {self.name!r}. This course has: {known}.{guess}"
            )
        main, package = found[self.name], "rubric_" + re.sub(r"\W", "_", self.name)
        siblings = main.parent.glob("*.py") if main.name == "__init__.py" else []
        return {package: main} | {f"{package}.{p.stem}": p for p in sorted(siblings) if p != main}


@dataclass(frozen=True)
class Rubric:
    course: Course
    assignment: Assignment
    sources: Sources
    reads: set[str]
    settings: str
    """The plain values that its code arrived at, wherever it got them from."""


class _Importer:
    """Imports from the very text that is fingerprinted; a stale `.pyc` could differ from it."""

    def __init__(self, paths: dict[str, Path]) -> None:
        self.paths = paths
        self.texts = {name: decode_source(path.read_bytes()) for name, path in paths.items()}

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name not in self.paths:
            return None
        return ModuleSpec(name, self, is_package="." not in name)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        module.__file__ = str(self.paths[module.__name__])
        exec(compile(self.texts[module.__name__], module.__file__, "exec"), vars(module))


def load_rubric(root: Path, name: str) -> Rubric:
    course = Course(root, name)
    paths = course.rubric_files()
    package = next(iter(paths))
    for module in paths:
        sys.modules.pop(module, None)
    try:
        importer = _Importer(paths)
        sys.meta_path.insert(0, importer)
        try:
            with noting_reads(list(paths.values())) as reads:
                assignment = getattr(__import__(package), "assignment", None)
        finally:
            sys.meta_path.remove(importer)
        sources = Sources(package, importer.texts)
    except (Exception, SystemExit) as error:
        raise RubricError(explain(error, list(paths.values()))) from error
    if not isinstance(assignment, Assignment):
        raise RubricError(f"{paths[package]} must set `assignment = Assignment(...)`.")
    return Rubric(course, assignment, sources, reads, _settings(assignment, list(paths)))


def _settings(assignment: Assignment, modules: list[str]) -> str:
    constants = [
        (name, value)
        for module in modules
        for name, value in getattr(sys.modules.get(module), "__dict__", {}).items()
        if isinstance(value, int | float | str) and not name.startswith("__")
    ]
    checks = [
        (
            item.limits,
            item.comparison(one),
            getattr(one.check, "within", 0),
            getattr(one.check, "power", 0),
        )
        for item in assignment.items
        for one in item.criteria
    ]
    return re.sub(r" at 0x[0-9a-fA-F]+", "", repr([assignment.limits, checks, constants]))


def explain(error: BaseException, files: list[Path]) -> str:
    """Say what went wrong in a rubric, and on which of its lines."""
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    message = str(error)
    if isinstance(error, SyntaxError):
        places.append((error.filename or "", error.lineno))
        message = error.msg
    own = [f"{file}, line {line}" for file, line in places if Path(file) in files]
    kind = "" if isinstance(error, RubricError) else f"{type(error).__name__}: "
    return f"{own[-1] if own else files[0]}: {kind}{message}"
