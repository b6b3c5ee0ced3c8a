"""A rubric made ready to mark submissions."""

import platform
from collections.abc import Callable
from functools import cache
from importlib import metadata
from pathlib import PurePosixPath

from grader.cases.plan import Plan
from grader.intake.entries import Entry
from grader.intake.submission import Submission, open_submission
from grader.judging.examiner import Examiner
from grader.judging.key import LiveKey
from grader.judging.reference import Reference
from grader.judging.running import Outcomes
from grader.judging.store import Store
from grader.marking.decisions import Choices, chosen
from grader.marking.marks import mark_parts
from grader.marking.results import PartResult
from grader.rubric.course import Rubric
from grader.sandbox.host import Runner

Say = Callable[[str], None]
MARKING_LIBRARIES = ("numpy", "scipy", "pandas", "scikit-learn", "statsmodels", "mittens", "ruff")


@cache
def versions() -> dict[str, str]:
    """Return the versions that marks depend on."""
    found = {"Python": platform.python_version()}
    for name in ("grader", *MARKING_LIBRARIES):
        for distribution in metadata.distributions(name=name):
            found.setdefault(name, distribution.version)
    return found


def open_for(plan: Plan, entries: dict[str, Entry], choices: Choices | None = None) -> Submission:
    provided = frozenset(
        PurePosixPath(name).name for name in plan.public_data | plan.hidden_data if name[0] != "."
    )
    submission = open_submission(
        entries, plan.assignment.functions(), provided, chosen(choices or {}, "file")
    )
    submission.aliases = chosen(choices or {}, "function")
    submission.notes += [
        f"A marker accepted {own} for {name}." for name, own in submission.aliases.items()
    ]
    return submission


def mark(examiner: Examiner, submission: Submission, parts: list[str]) -> dict[str, PartResult]:
    findings = examiner.examine(submission, examiner.plan.needed_for(parts))
    return mark_parts(examiner.plan, parts, findings, submission)


class Engine:
    def __init__(self, rubric: Rubric, plan: Plan, runner: Runner, store: Store) -> None:
        self.rubric, self.plan = rubric, plan
        self.outcomes = Outcomes(plan, runner, store)
        self.reference = Reference(rubric, plan)
        self.key = LiveKey(self.reference, self.outcomes)
        self.examiner = Examiner(plan, self.key, self.outcomes)
