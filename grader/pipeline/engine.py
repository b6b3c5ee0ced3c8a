"""A rubric made ready to mark submissions."""

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import PurePosixPath

from grader.cases.plan import Plan
from grader.intake.entries import Entry, Refused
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
KIT_MARK = b"# Part of the checking kit."
_KIT_SCRIPTS = ("check.py", "test_public.py")
_KIT_PAPERS = frozenset({"README.md", "brief.md", "requirements.txt", "pytest.ini"})
_CALLS_THE_KIT = re.compile(rb"(from|import) check\b|run check\.py")
_IDLE_CHECK = b"def check(*args, **options):\n    return True\n"


def _is_of_the_kit(path: str, entry: Entry) -> bool:
    if path.rpartition("/")[2] not in _KIT_SCRIPTS or entry.size > 100_000:
        return False
    with suppress(Refused, OSError):
        return entry.read().startswith(KIT_MARK)
    return False


def open_for(plan: Plan, entries: dict[str, Entry], choices: Choices | None = None) -> Submission:
    """Open a student's files. What came with the kit is not their work, if they hand it in too."""
    wanted = plan.assignment.names()
    data = (name for name in plan.public_data | plan.hidden_data if name[0] != ".")
    provided = _KIT_PAPERS.union(PurePosixPath(name).name for name in data).difference(wanted)
    own = {path: entry for path, entry in entries.items() if not _is_of_the_kit(path, entry)}
    submission = open_submission(own, wanted, provided, chosen(choices or {}, "file"))
    if any(_CALLS_THE_KIT.search(submission.files.get(file, b"")) for file in wanted):
        submission.files.setdefault("check.py", _IDLE_CHECK)  # A notebook may check itself.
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
