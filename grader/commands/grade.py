"""`grader grade`."""

import time
from collections import Counter
from statistics import median

from grader.marking.disclosure import for_student
from grader.marking.results import Results, StudentResult, plain
from grader.pipeline.grading import Grading, Request
from grader.reports.console import say, show, track
from grader.reports.statistics import score
from grader.reports.terminal import sheet_lines

_LISTED = 8


def grade(request: Request) -> int:
    began = time.monotonic()
    if request.confinement == "none":
        say("Students' code is running unconfined, with all your rights.", "bold red")
    grading = Grading(request, say, track)
    results = grading.run()
    outline, ids = results.assignment, {one.student for one in grading.graded}
    graded = [one for one in results.students if one.student in ids]
    for student in graded if request.students else ():
        show(sheet_lines(for_student(student, outline.feedback), outline))
        say("")
    say(
        f"Graded {len(graded)} student{'s' * (len(graded) != 1)} in {time.monotonic() - began:.1f} s.",
        "bold",
    )
    _summarise(results, graded, grading.parts)
    say(
        f"Marks: {request.out / 'marks.csv'}   Sheets: {request.out / 'sheets'}   Report: {request.out / 'report.html'}"
    )
    return int(any(one.standing and one.standing.status == "error" for one in graded))


def _summarise(results: Results, graded: list[StudentResult], parts: list[str]) -> None:
    outline = results.assignment
    standings = {one.student: one.standing for one in graded if one.standing}
    present = [one for one in graded if not one.is_missing]
    width = max(len(part.id) for part in outline.parts)
    for part in (part for part in outline.parts if part.id in parts):
        marks = [standings[one.student].parts[part.id].mark for one in present]
        decided = [mark for mark in marks if mark is not None]
        mean = f"{sum(decided) / len(decided):5.1f}" if decided else "    -"
        waiting = f"   {len(marks) - len(decided)} waiting" if None in marks else ""
        say(
            f"  {part.id:<{width}}  mean {mean} of {plain(part.marks):<4} "
            f"{decided.count(part.marks):>4} with full marks{waiting}"
        )
    counts = Counter(now.status for now in standings.values())
    middle = (
        f" Median: {plain(median(map(score, present)))} of {plain(outline.total)}."
        if present
        else ""
    )
    say(", ".join(f"{count} {status}" for status, count in counts.most_common()) + f".{middle}")
    routine = tuple(
        f"{id}:" for one in present[:1] for id, part in one.parts.items() if part.is_by_person
    )
    routine += tuple(f"{part.id}:" for part in outline.parts if part.id not in parts)
    questions = [
        f"  {id}, {line}"
        for id, now in standings.items()
        for line in now.waiting
        if not line.startswith(routine)
    ]
    if questions:
        say("For a person:", "yellow")
        say(
            "\n".join(
                questions[:_LISTED]
                + [f"  and {len(questions) - _LISTED} more"] * (len(questions) > _LISTED)
            )
        )
    faults = {
        c.evidence.detail
        for one in graded
        for part in one.parts.values()
        for c in part.criteria
        if c.state == "error" and c.evidence
    }
    for fault in sorted(faults)[:_LISTED]:
        say(f"The grader or the rubric failed, and left marks empty: {fault}", "red")
    if counts["provisional"]:
        say(f"Next: grader review {outline.name}")
