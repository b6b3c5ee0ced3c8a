"""Bringing everything that is derived in the record up to date. The caller holds the lock."""

from collections.abc import Collection
from contextlib import suppress

from grader.files import safe_name
from grader.marking.decisions import shared
from grader.marking.results import Results, StudentResult
from grader.marking.standing import standing_of
from grader.record.folder import Record
from grader.reports import pages, tables


def teams_of(results: Results) -> dict[str, list[str]]:
    """Return who shares each student's mark. One who has since handed in their own work does not."""
    stated = {one.student: one.team for one in results.students}
    return {
        id: [member for member in team if stated.get(member) == team] or [id]
        for id, team in stated.items()
    }


def restand(record: Record, results: Results) -> list[str]:
    """Work out every standing afresh. Return the students whose standing was out of date."""
    current, dates, teams = record.decisions().current(), record.settings().dates, teams_of(results)
    changed = []
    for student in results.students:
        choices = shared(current, teams[student.student])
        standing = standing_of(student, results.assignment, choices, dates)
        if standing != student.standing:
            changed.append(student.student)
        student.standing = standing
    return changed


def publish(record: Record, results: Results, regraded: Collection[str] = ()) -> None:
    stale = {*restand(record, results), *regraded}
    has_deadline = record.settings().dates.deadline is not None or any(
        one.standing and one.standing.late for one in results.students
    )
    record.write("marks.csv", tables.marks_csv(results, has_deadline))
    write_sheets(record, results, stale)
    # After the sheets: if we are killed before this, the next command finds them stale again.
    record.save_results(results)
    record.write("marks.xlsx", tables.marks_workbook(results, has_deadline))


def write_sheets(record: Record, results: Results, students: Collection[str]) -> None:
    for student in results.students:
        if student.student in students:
            name = f"{safe_name(student.student)}.html"
            record.write(f"sheets/{name}", pages.sheet(student, results.assignment))
            record.write(f"staff/{name}", pages.sheet(student, results.assignment, staff=True))


def current_sheet(
    record: Record, results: Results, student: StudentResult, is_stale: bool
) -> bytes:
    """Return a student's sheet, from the record if that is up to date: rendering is slow."""
    path = record.folder / "sheets" / f"{safe_name(student.student)}.html"
    # Sheets are written before the results, so a newer one is from a run that was cut short.
    with suppress(OSError):
        if (
            not is_stale
            and path.stat().st_mtime <= (record.folder / "results.json").stat().st_mtime
        ):
            return path.read_bytes()
    return pages.sheet(student, results.assignment).encode(errors="replace")


def remove_sheets(record: Record, students: Collection[str]) -> None:
    for student in students:
        for folder in ("sheets", "staff"):
            (record.folder / folder / f"{safe_name(student)}.html").unlink(missing_ok=True)
