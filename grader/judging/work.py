"""A submission as programs, ready for the sandbox and for inspection."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from pathlib import PurePosixPath

from grader.cases.plan import Plan
from grader.intake.submission import Submission
from grader.judging.findings import Help
from grader.rubric.criteria import Usage
from grader.rubric.items import Answer, Item
from grader.sandbox.jobs import Job, Setting, Task
from grader.sandbox.protocol import Frame, Script, Skipped
from grader.source import names, ordering
from grader.source.flow import Flow, flow_of
from grader.source.project import CODE_SUFFIXES, Project, absolute
from grader.source.steps import EVERYTHING, Step
from grader.values.show import clip

_NO_HELP = Help()


class Work:
    def __init__(
        self,
        submission: Submission,
        plan: Plan,
        help: Help = _NO_HELP,
        project: Project | None = None,
    ) -> None:
        self.submission, self.plan, self.help = submission, plan, help
        self.assignment, self.wanted = plan.assignment, plan.assignment.functions()
        self._project = project or Project(submission.files, self.wanted, wake=help.wakes)
        self.programs, self.imports = self._project.programs, self._project.imports
        """The mandated files, and the student's own modules that they import."""
        self.doubts = submission.doubts | {
            file: f"{file} cannot be read: {why}." for file, why in self._project.unreadable.items()
        }
        self._flows: dict[str, Flow] = {}
        self._orders: dict[str, list[Step]] = {}
        self._helped: dict[Help, Work] = {}

    def helped(self, help: Help) -> "Work":
        if help != self.help and help not in self._helped:
            # Only waking reads the files in another way.
            project = self._project if help.wakes == self.help.wakes else None
            self._helped[help] = Work(self.submission, self.plan, help, project)
        return self._helped.get(help, self)

    def flow(self, file: str) -> Flow:
        if file not in self._flows:
            self._flows[file] = flow_of(self.programs[file].text)
        return self._flows[file]

    def is_main(self, file: str) -> bool:
        has_answers = any(
            isinstance(one, Answer) and one.file == file for one in self.assignment.items
        )
        return has_answers or self.programs[file].is_notebook or self.help.as_main

    def order(self, file: str) -> list[Step]:
        """Return the top-level statements of a mandated file that run, in their order."""
        if file not in self._orders:
            self._orders[file] = self._ordered(file)
        return self._orders[file]

    def _ordered(self, file: str) -> list[Step]:
        program, flow, help = self.programs[file], self.flow(file), self.help
        is_main = self.is_main(file)
        order = [step for step in flow.steps if is_main or not step.is_guarded]
        if help.by_counts:
            order = ordering.as_last_run(program, order)
        if help.reorders:
            order = ordering.definitions_first(program, flow, order)
        order = [step for step in order if not 0 < help.until <= step.line]
        order = ordering.stopping(program, order, help.ends)
        return (
            ordering.only_for(program, flow, order, help.only_for, help.as_written)
            if help.only_for
            else order
        )

    def job(self, setting: Setting, tasks: list[Task], stalls: Iterable[Skipped] = ()) -> Job:
        """The tasks must all be of one file."""
        scripts = {
            file: self._script(file, is_loaded=file == tasks[0].file) for file in self.programs
        }
        paths = {script.path for script in scripts.values()}
        files = {name: data for name, data in self.submission.files.items() if name not in paths}
        checks = (one.check for item in self.assignment.items for one in item.criteria)
        methods = {m for one in checks if isinstance(one, Usage) for _, m in one.methods}
        return Job(
            setting,
            files,
            scripts,
            tasks,
            list(stalls),
            self.help.is_forgiving,
            sorted(methods),
            self.help.reseeds,
        )

    def _script(self, file: str, *, is_loaded: bool) -> Script:
        program, help, order = self.programs[file], self.help, None
        if is_loaded and help != _NO_HELP:
            places = {step: place for place, step in enumerate(self.flow(file).steps)}
            order = [places[step] for step in self.order(file)]
        return Script(
            self.path_of(file),
            program.text,
            self.libraries(file),
            [start for start, _ in program.cells],
            is_loaded and self.is_main(file),
            program.is_notebook,
            order,
            self.aliases(file),
        )

    def path_of(self, file: str) -> str:
        """Return where a program lies in the sandbox: as a module, unless that name is taken."""
        as_module = str(PurePosixPath(file).with_suffix(".py"))
        is_taken = as_module in self.submission.files or as_module in self.plan.public_data
        return (
            f"{file}.py"
            if as_module != file and (is_taken or as_module in self.programs)
            else as_module
        )

    @cached_property
    def _local_modules(self) -> set[str]:
        """The student's modules and the course's, by the first part of their names."""
        files = [*self.submission.files, *self.programs, *self.plan.public_data]
        paths = map(PurePosixPath, files)
        code = [path for path in paths if path.suffix in CODE_SUFFIXES]
        return {"", *(part for path in code for part in path.with_suffix("").parts)}

    def has_module(self, name: str) -> bool:
        return bool(self._project.modules.files_for(name))

    def libraries(self, file: str) -> list[str]:
        own = {PurePosixPath(name).parts[0].partition(".")[0] for name in self.submission.files}
        own |= {name.removesuffix(".py") for name in self.plan.public_data}
        return sorted(
            name
            for name in self.imports[file]
            if name.partition(".")[0] not in own and name and not self._is_written(name)
        )

    def _is_written(self, module: str) -> bool:
        return f"{module.partition('.')[0]}.py" in self.programs

    def leaves_no_trace(self, item: Item) -> bool:
        return not item.probe and self.flow(item.file).leaves_no_trace(
            self.real_name(item), self._local_modules
        )

    def needed_for(
        self, file: str, wanted: Iterable[str], skipped: list[Skipped]
    ) -> dict[str, list[Step]]:
        """Return the statements that these names of a mandated file rest on, helpers' included."""
        found: dict[str, list[Step]] = {}
        asked: dict[str, set[str]] = defaultdict(set)
        pending = [(file, set(wanted))]
        while pending:
            own, new = pending.pop()
            if own in found and new <= asked[own]:
                continue
            asked[own] |= new
            flow = self.flow(own)
            order = [
                step
                for step in (self.order(own) if own == file else flow.steps)
                if not flow.spoils(step) or (own == file and self._sets_an_answer(step))
            ]
            lines = {skip.line for skip in skipped if skip.file == own}
            found[own] = flow.needs(asked[own], order, {one for one in order if one.line in lines})
            modules = {
                absolute(name, own) for step in found[own] for name in names.imports_in([step.node])
            }
            if any(EVERYTHING in step.binds for step in found[own]):
                modules |= self.imports[own]
            mentioned = asked[own].union(
                *(step.now.reads | step.later.reads | step.attributes for step in found[own]),
                (module.rpartition(".")[2] for module in modules),
            )
            helpers = {one for name in modules for one in self._project.modules.files_for(name)}
            pending += [(one, mentioned) for one in helpers & self.programs.keys() - {own, file}]
        return found

    def _sets_an_answer(self, step: Step) -> bool:
        return any(
            isinstance(one, Answer) and one.name in step.binds for one in self.assignment.items
        )

    def aliases(self, file: str) -> dict[str, str]:
        """Return the mandated names that are taken from another name, or from an expression."""
        return self._aliases[file]

    @cached_property
    def _aliases(self) -> dict[str, dict[str, str]]:
        found: dict[str, dict[str, str]] = {file: {} for file in self.programs}
        for item in (item for item in self.assignment.items if item.file in self.programs):
            written = names.written_names(self.programs[item.file]) if item.other_names else set()
            accepted = [name for name in item.other_names if name in written]
            options = [*(accepted if item.name not in written else []), *self.passed_for(item)]
            if options:
                found[item.file][item.name] = options[0]
        chosen = self.submission.aliases
        return {
            file: own | {name: chosen[name] for name in self.wanted.get(file, ()) if name in chosen}
            for file, own in found.items()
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
        return self.aliases(item.file).get(item.name, item.name)

    def names_for(self, item: Item) -> list[str]:
        """Return the student's names for all that an item uses."""
        aliases = self.aliases(item.file)
        return [aliases.get(name, name).partition(".")[0] for name in (item.name, *item.also)]

    def place(self, file: str, line: int) -> str:
        return f"{file}, {self.programs[file].where(line)}"

    def quote(self, file: str, line: int) -> str:
        return f"{self.place(file, line)}: {clip(self.programs[file].line(line), 160)}"

    def own_frames(self, frames: list[Frame]) -> list[Frame]:
        """Keep the frames that lie in the student's programs, under the names that we know them by."""
        files = {self.path_of(file): file for file in self.programs}
        return [
            Frame(files[frame.file], frame.line)
            for frame in frames[-20:]
            if frame.file in files and self.programs[files[frame.file]].line(frame.line)
        ]
