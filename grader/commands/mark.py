"""`grader mark`."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from grader.errors import GraderError
from grader.gradebook.columns import read_marks
from grader.gradebook.export import known
from grader.marking.decisions import Decision
from grader.marking.results import Results, plain
from grader.record.deciding import Wish, decide, find_part, find_student, user_name
from grader.record.folder import Record, without_collection
from grader.reports.console import say

_USAGE = """Say what to decide, in one of these ways:
  grader mark A STUDENT PART MARKS [--comment TEXT]
  grader mark A STUDENT PART --clear
  grader mark A PART --from SPREADSHEET
  grader mark A STUDENT --function MANDATED=THEIRS | --file MANDATED=THEIRS | --attempt N | --submitted TIME
  grader mark A STUDENT --history"""


@dataclass(frozen=True)
class Options:
    words: list[str]
    comment: str = ""
    by: str | None = None
    clear: bool = False
    table: Path | None = None
    column: str | None = None
    function: str | None = None
    file: str | None = None
    attempt: str | None = None
    submitted: str | None = None
    history: bool = False


@without_collection()
def mark(assignment: str, out: Path, options: Options) -> int:
    record = Record(out)
    if options.history and len(options.words) == 1:
        student = find_student(record.results(assignment), options.words[0]).student
        own = [one for one in record.decisions().history if one.student == student]
        say(
            "\n".join(f"{one.at:%Y-%m-%d %H:%M} UTC  {one.by}: {_spelled(one)}" for one in own)
            or "No decisions."
        )
        return 0
    notes: list[str] = []
    results, made = decide(
        record, assignment, lambda now: _wishes(now, options, notes), options.by or user_name()
    )
    if options.table:
        say(" ".join([f"Stored {len(made)} marks from {options.table}.", *notes]))
        return 0
    for decision in made:
        now = find_student(results, decision.student).standing
        assert now
        total = f"{plain(now.so_far)} so far" if now.total is None else f"total {plain(now.total)}"
        say(f"{decision.student}: {_spelled(decision)}. Now {total}, {now.status}.")
    if options.submitted and not record.settings().dates.deadline:
        say("The time counts once `grader grade --deadline` has set a deadline.")
    if any(decision.kind in {"function", "file", "attempt"} for decision in made):
        say(f"Run `grader grade {assignment}` to grade it that way.")
    return 0


def _spelled(decision: Decision) -> str:
    matter = decision.subject or decision.kind
    comment = f" ({decision.comment})" if decision.comment else ""
    return f"{matter} = {decision.value}{comment}" if decision.value else f"{matter} withdrawn"


def _wishes(results: Results, options: Options, notes: list[str]) -> Iterator[Wish]:
    words, comment = options.words, options.comment
    choices = (options.function, options.file, options.attempt, options.submitted)
    has_choice = any(choice is not None for choice in choices)
    if (options.clear and (has_choice or options.table)) or options.history:
        raise GraderError(_USAGE)
    if options.table and len(words) == 1 and not has_choice:
        part = find_part(results.assignment, words[0])
        rows, note = read_marks(options.table, part, options.column, map(known, results.students))
        notes.append(note)
        for row in rows:
            yield Wish(
                row.student, "mark", part, plain(row.marks), row.comment or comment, where=row.where
            )
    elif options.table:
        raise GraderError(_USAGE)
    elif has_choice and len(words) == 1:
        if options.function is not None:
            yield Wish(words[0], "function", *_pair(options.function), comment)
        if options.file is not None:
            yield Wish(words[0], "file", *_pair(options.file), comment)
        if options.attempt is not None:
            yield Wish(words[0], "attempt", "", options.attempt, comment)
        if options.submitted is not None:
            yield Wish(words[0], "time", "", options.submitted, comment)
    elif not has_choice and len(words) == 3 - options.clear and all(map(str.strip, words)):
        yield Wish(words[0], "mark", words[1], "" if options.clear else words[2], comment)
    else:
        raise GraderError(_USAGE)


def _pair(text: str) -> tuple[str, str]:
    mandated, equals, theirs = text.partition("=")
    if not equals:
        raise GraderError(f"Write {text!r} as MANDATED=THEIRS.")
    return mandated, theirs
