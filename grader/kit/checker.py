"""Running a folder against a kit, by the same judging as the real marking."""

import pickle
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from grader.errors import GraderError
from grader.intake.entries import Entry, list_folder
from grader.judging.examiner import Examiner
from grader.judging.running import Outcomes
from grader.judging.store import Store
from grader.judging.work import Work
from grader.kit import contents
from grader.kit.contents import Kit
from grader.kit.preflight import warnings_on
from grader.marking.results import CriterionResult, ItemResult, PartResult
from grader.pipeline.engine import mark, open_for
from grader.sandbox.host import Runner


def load_kit(root: Path) -> Kit:
    kit: Kit = pickle.loads((root / contents.FOLDER / contents.FILE).read_bytes())
    return kit


@dataclass(frozen=True)
class Checked:
    """One public criterion."""

    part: str
    item: ItemResult
    criterion: CriterionResult

    @property
    def title(self) -> str:
        return f"{self.item.name}: {self.criterion.sentence}"

    @property
    def is_postponed(self) -> bool:
        return self.criterion.is_withheld

    @property
    def is_failure(self) -> bool:
        return self.criterion.state != "pass" and not self.is_postponed


@dataclass
class Checkup:
    kit: Kit
    work: Work
    parts: dict[str, PartResult]
    warnings: list[str]

    def __iter__(self) -> Iterator[Checked]:
        for id, part in self.parts.items():
            for item in part.items:
                yield from (Checked(id, item, criterion) for criterion in item.criteria)

    @property
    def has_passed(self) -> bool:
        return not any(checked.is_failure for checked in self)


class Checker:
    def __init__(self, kit: Kit, runner: Runner) -> None:
        self.kit = kit
        self._examiner = Examiner(kit.plan, kit.key, Outcomes(kit.plan, runner, Store()))

    def check_folder(self, folder: Path, only: list[str]) -> Checkup:
        if not folder.is_dir():
            raise GraderError(f"There is no folder {folder}.")
        return self.check(list_folder(folder), only)

    def check(self, entries: dict[str, Entry], only: list[str]) -> Checkup:
        plan = self.kit.plan
        parts, submission = plan.parts(only), open_for(plan, entries)
        work = Work(submission, plan)
        checkup = Checkup(self.kit, work, mark(self._examiner, submission, parts), [])
        files = {one.item.file for one in plan.planned if one.part in parts}
        notes = (note for part in checkup.parts.values() for note in part.notes)
        checkup.warnings = list(dict.fromkeys([*warnings_on(self.kit, work, files), *notes]))
        for checked in checkup:
            if checked.is_postponed:
                # A hidden case may yet be right, so the kit cannot call this lost.
                checked.criterion.state, checked.criterion.earned = "person", None
        return checkup
