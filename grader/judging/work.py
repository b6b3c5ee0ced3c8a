"""A submission as programs, ready for the sandbox and for inspection."""

import sys
from collections.abc import Iterable
from functools import cached_property
from importlib.util import find_spec
from pathlib import PurePosixPath

from grader.cases.plan import Plan
from grader.intake.submission import Submission
from grader.rubric.items import CODE_SUFFIXES, Item
from grader.sandbox.jobs import Job, Setting, Task
from grader.sandbox.protocol import Frame, Script, Skipped
from grader.source import names
from grader.source.program import Program, Unreadable
from grader.source.reading import read_program
from grader.values.show import clip


class Work:
    def __init__(self, submission: Submission, plan: Plan) -> None:
        self.submission, self.assignment = submission, plan.assignment
        self._provided = {file.removesuffix(".py") for file in plan.public_data}
        self.wanted = plan.assignment.functions()
        self.doubts = dict(submission.doubts)
        self.programs: dict[str, Program] = {}
        """The mandated files, and the student's own modules that they import."""
        self.imports: dict[str, set[str]] = {}
        pending = [file for file in self.wanted if file.endswith(CODE_SUFFIXES)]
        stems = {PurePosixPath(file).stem for file in pending}
        while pending:
            file = pending.pop()
            if file not in submission.files or file in self.programs:
                continue
            try:
                self.programs[file] = read_program(submission.files[file])
            except Unreadable as error:
                self.doubts[file] = f"{file} cannot be read: {error}."
                continue
            self.imports[file] = names.imported_modules(self.programs[file])
            pending += [f"{name}.py" for name in self.imports[file] - stems if "." not in name]

    @cached_property
    def scripts(self) -> dict[str, Script]:
        own = {PurePosixPath(file).parts[0].partition(".")[0] for file in self.submission.files}
        own |= self._provided
        return {
            file: Script(
                program.text,
                sorted(name for name in self.imports[file] if name.partition(".")[0] not in own),
                [start for start, _ in program.cells],
                {name: broken.line for broken in program.broken for name in broken.names},
                self._aliases(file),
            )
            for file, program in self.programs.items()
        }

    @cached_property
    def absent_packages(self) -> list[str]:
        roots = {
            name.partition(".")[0] for script in self.scripts.values() for name in script.imports
        }
        return sorted(root for root in roots if root not in sys.modules and not find_spec(root))

    def job(self, setting: Setting, tasks: list[Task], stalls: Iterable[Skipped] = ()) -> Job:
        files = {
            name: data for name, data in self.submission.files.items() if name not in self.programs
        }
        return Job(setting, files, self.scripts, tasks, list(stalls))

    def _aliases(self, file: str) -> dict[str, str]:
        aliases = {
            item.name: passed[0]
            for item in self.assignment.items
            if item.file == file and (passed := self.passed_for(item))
        }
        accepted = self.submission.aliases
        return aliases | {
            name: accepted[name] for name in self.wanted.get(file, ()) if name in accepted
        }

    def passed_for(self, item: Item) -> list[str]:
        """Return what the student passed to the item's test, if not a function of the right name."""
        if not item.passed_to or item.name in self.submission.aliases:
            return []
        passed = names.arguments_of(self.programs[item.file], item.passed_to)
        own = names.definitions(self.programs[item.file]).get(item.name)
        if own and not names.is_stub(own):
            return []
        return [expression for expression in passed if not (own and expression == item.name)]

    def real_name(self, item: Item) -> str:
        return self.scripts[item.file].aliases.get(item.name, item.name)

    def near_misses(self, file: str, name: str) -> list[str]:
        """Return the functions that may be meant for a mandated one that is absent or a stub."""
        program = self.programs[file]
        if name in self.scripts[file].aliases or name in self.scripts[file].broken:
            return []
        tests = {item.passed_to for item in self.assignment.items}
        return names.near_misses(program, name, {*self.wanted[file], *tests})

    def place(self, file: str, line: int) -> str:
        return f"{file}, {self.programs[file].where(line)}"

    def quote(self, file: str, line: int) -> str:
        return f"{self.place(file, line)}: {clip(self.programs[file].line(line), 160)}"

    def own_frames(self, frames: list[Frame]) -> list[Frame]:
        """Keep the frames that lie in the student's programs, under the names that we know them by."""
        files = {f"{file.rpartition('.')[0]}.py": file for file in self.programs}
        return [
            Frame(files[frame.file], frame.line)
            for frame in frames[-20:]
            if frame.file in files and self.programs[files[frame.file]].line(frame.line)
        ]
