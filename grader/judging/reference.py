"""The reference solution as a submission, and its variants."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from msgspec import json

from grader.cases.plan import Plan
from grader.errors import RubricError
from grader.files import read_tree
from grader.intake.submission import Submission
from grader.judging.work import Work
from grader.rubric.course import Rubric
from grader.rubric.items import Item
from grader.rubric.variants import Change
from grader.source.program import Program
from grader.source.project import CODE_SUFFIXES


class DoesNotApply(RubricError):
    """The text that a variant changes is not in the reference exactly once."""


class Reference:
    def __init__(self, rubric: Rubric, plan: Plan) -> None:
        self.rubric, self.plan, self.folder = rubric, plan, rubric.course.reference
        files = read_tree(self.folder)
        for file in plan.assignment.functions():
            if file.endswith(CODE_SUFFIXES) and file not in files:
                raise RubricError(f"The reference solution {self.folder / file} is missing.")
        self.submission = Submission(files, handed_in=list(files))
        self.work = Work(self.submission, plan)
        for doubt in self.work.doubts.values():
            raise RubricError(f"In {self.folder}, {doubt}")
        for file, program in self.work.programs.items():
            for broken in program.broken:
                raise RubricError(
                    f"{self.folder / file}, {program.where(broken.line)}: {broken.message}"
                )
        for item in plan.assignment.items:
            for change in [one.change for one in item.readings] + [
                one.change for one in item.mistakes
            ]:
                if isinstance(change, Mapping):
                    self._edited(item, self.work.programs[item.file].text, change)

    def variant(self, item: Item, changes: Iterable[Change]) -> Work:
        """Return the reference with these changes made, in order."""
        text, functions = self.work.programs[item.file].text, []
        for change in changes:
            if isinstance(change, Mapping):
                text = self._edited(item, text, change)
            else:
                module, _, name = self.rubric.sources.address(change).partition(":")
                text += f"\nfrom {module} import {name} as {item.name}\n"
                functions.append(change)
        return self.with_text(item.file, text, self.rubric.sources.files_for(functions))

    def with_text(self, file: str, text: str, beside: dict[str, bytes] | None = None) -> Work:
        if beside:
            # Under another name than the probes' package, which holds other parts of the rubric.
            package = self.rubric.sources.package
            text = text.replace(f"\nfrom {package}", f"\nfrom variant_{package}")
            beside = {f"variant_{name}": content for name, content in beside.items()}
        content = _as_file(self.work.programs[file], text)
        files = self.submission.files | (beside or {}) | {file: content}
        return Work(replace(self.submission, files=files), self.plan)

    def _edited(self, item: Item, text: str, edits: Mapping[str, str]) -> str:
        """Make all the edits at once, so that two pieces can be swapped."""
        for old in edits:
            if (count := text.count(old)) != 1:
                raise DoesNotApply(
                    f"A variant of {item.name} changes {old!r}, which {self.folder / item.file} "
                    f"holds {count} times. It must be there exactly once."
                )
        pieces, end = [], 0
        for start, old in sorted((text.index(old), old) for old in edits):
            if start < end:
                raise DoesNotApply(
                    f"A variant of {item.name} changes {old!r} and text that overlaps it."
                )
            pieces += [text[end:start], edits[old]]
            end = start + len(old)
        return "".join([*pieces, text[end:]])


def _as_file(original: Program, text: str) -> bytes:
    if not original.cells:
        return text.encode()
    return json.encode({"cells": [{"cell_type": "code", "source": text}]})
