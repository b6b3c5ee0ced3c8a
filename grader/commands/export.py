"""`grader export`."""

from pathlib import Path

from grader.errors import GraderError
from grader.files import replace_file
from grader.gradebook import cells
from grader.gradebook.export import fill_gradebook
from grader.record.folder import Record, without_collection
from grader.record.publish import current_sheet, restand
from grader.reports.console import say
from grader.reports.feedback import feedback_cell, feedback_zip

_ADVICE = {
    "Moodle": "Upload the zip as multiple feedback files. "
    "Moodle skips marks that changed since the worksheet was downloaded.",
    "Brightspace": "Rows are matched by name, so the gradebook needs its name columns. "
    "Importing into an assignment's grade item shows the marks to students at once.",
}


@without_collection()
def export(
    assignment: str, out: Path, gradebook: Path, to: Path, column: str | None, out_of: str | None
) -> int:
    if to.resolve() == gradebook.resolve():
        raise GraderError("Give --to another name, so that the LMS's own file is kept.")
    most = None if out_of is None else cells.number(out_of, "--out-of")
    record = Record(out)
    record.require(assignment)
    with record.locked():
        results = record.results(assignment)
        stale, outline = set(restand(record, results)), results.assignment
        done = fill_gradebook(
            gradebook, results, column, most, lambda one: feedback_cell(one, outline)
        )
        sheets = to.with_name(f"{to.stem}-feedback.zip")
        if done.filled and not done.has_feedback:
            packed = feedback_zip(
                done, lambda one: current_sheet(record, results, one, one.student in stale)
            )
            replace_file(sheets, packed)
    replace_file(to, done.content)
    say(
        f"Filled {len(done.filled)} grades into the {done.lms} column {done.column!r}: {to}", "bold"
    )
    if done.has_feedback:
        say("The feedback is in its Feedback to Learner column.")
    elif done.filled:
        say(f"Feedback: {sheets}")
    replaced = (
        {"Grades that were there already, and differ": done.replaced} if done.replaced else {}
    )
    for why, people in (replaced | done.left).items():
        say(f"{why} ({len(people)}):", "yellow")
        say("\n".join(f"  {person}" for person in people))
    if done.lms in _ADVICE:
        say(_ADVICE[done.lms])
    return 0
