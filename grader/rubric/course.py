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
from grader.rubric.slicing import Sources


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
        return read_tree(self.data / "public")

    @cached_property
    def hidden_data(self) -> dict[str, bytes]:
        return read_tree(self.data / "hidden")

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
            assignment = getattr(__import__(package), "assignment", None)
        finally:
            sys.meta_path.remove(importer)
        sources = Sources(package, importer.texts)
    except (Exception, SystemExit) as error:
        raise RubricError(explain(error, list(paths.values()))) from error
    if not isinstance(assignment, Assignment):
        raise RubricError(f"{paths[package]} must set `assignment = Assignment(...)`.")
    return Rubric(course, assignment, sources)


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
