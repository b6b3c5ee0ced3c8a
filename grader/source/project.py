"""The mandated files, and the student's own modules and notebooks that they import or run."""

import ast
import re
from collections.abc import Iterable, Mapping
from pathlib import PurePosixPath

from grader.source.magics import run_target
from grader.source.names import imported_modules
from grader.source.program import Program, Unreadable, parse
from grader.source.reading import read_program

CODE_SUFFIXES = (".py", ".ipynb")


def module_of(file: str) -> str:
    return ".".join(PurePosixPath(file).with_suffix("").parts).removesuffix(".__init__")


def absolute(module: str, importer: str) -> str:
    """Resolve the leading dots of a relative import in the file `importer`."""
    name = module.lstrip(".")
    if name == module:
        return name
    folder = PurePosixPath(importer).parts[: len(name) - len(module)]
    return ".".join(filter(None, [*folder, name]))


def run_module(node: ast.AST) -> str | None:
    """Return the file that a `%run` names, as if it were a module."""
    target = run_target(node)
    return target and re.sub(r"\.(py|ipynb)$", "", re.split(r"[\\/]", target)[-1])


class Modules:
    """Finds a module's file. Any folder may be on the student's path, so any ending of a name fits."""

    def __init__(self, files: Iterable[str]) -> None:
        self._files: dict[str, str] = {}
        code = [file for file in files if file.endswith(CODE_SUFFIXES)]
        for file in sorted(code, key=lambda one: (one.count("/"), not one.endswith(".py"), one)):
            parts = module_of(file).split(".")
            for start in range(len(parts)):
                self._files.setdefault(".".join(parts[start:]), file)

    def file_of(self, module: str) -> str | None:
        return self._files.get(module)

    def files_for(self, module: str) -> list[str]:
        """Return the files that importing it runs: its packages' and its own."""
        parts = module.split(".")
        found = (self.file_of(".".join(parts[: end + 1])) for end in range(len(parts)))
        return [file for file in found if file]


class Project:
    def __init__(self, files: Mapping[str, bytes], mandated: Iterable[str], *, wake: bool) -> None:
        self.programs: dict[str, Program] = {}
        self.unreadable: dict[str, str] = {}
        self.imports: dict[str, set[str]] = {}
        """What each program imports or runs, by absolute names."""
        files = dict(files)
        self.modules = Modules(files)
        pending = [file for file in mandated if file in files and file.endswith(CODE_SUFFIXES)]
        wanted = set(pending)
        while pending:
            file = pending.pop()
            if file in self.programs or file in self.unreadable:
                continue
            try:
                program = self.programs[file] = read_program(files[file], wake=wake)
            except Unreadable as error:
                self.unreadable[file] = str(error)
                continue
            if written := _written_by(program, wanted):
                files |= written
                self.modules = Modules(files)
            self.imports[file] = {absolute(name, file) for name in imported_modules(program)}
            runs = ast.walk(parse(program.text)) if "'run'" in program.text else ()
            for node in runs:
                if module := run_module(node):
                    self.imports[file].add(module)
                    # `%run` says which form it means, where there are both.
                    named = PurePosixPath(run_target(node) or "").name
                    pending += [named] * (named in files)
            pending += [own for name in self.imports[file] for own in self.modules.files_for(name)]


def _written_by(program: Program, mandated: set[str]) -> dict[str, bytes]:
    stems = {module_of(file) for file in mandated}
    return {
        name: text.encode(errors="replace")
        for name, text in program.writes
        if module_of(name) not in stems and re.fullmatch(r"(\w+/)*\w+\.py", name)
    }
