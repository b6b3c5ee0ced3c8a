"""`grader similar`."""

from decimal import Decimal
from pathlib import Path

from grader.record.folder import Record
from grader.reports.console import say, track
from grader.reports.tables import as_csv
from grader.rubric.course import Course, load_rubric
from grader.similarity.comparison import Comparison
from grader.similarity.mistakes import rare_mistakes
from grader.similarity.page import page
from grader.similarity.works import given_files, graded_works, ungraded_works

_PAIRS_PRINTED = 5


def similar(course: Path, assignment: str, out: Path) -> int:
    folders, record = Course(course, assignment), Record(out)
    # Outside the course there is no starter to take out, and everyone would look alike.
    folders.rubric_files()
    if results := record.previous_results(assignment):
        title, mistakes = results.assignment.title, rare_mistakes(results)
        works = graded_works(record, results)
    else:
        rubric = load_rubric(course, assignment).assignment
        title, mistakes = rubric.title, []
        works = ungraded_works(folders, rubric.functions())
        say(f"{out} holds no marks, so {folders.samples} is compared, by its code alone.")
    comparison = Comparison(track(works, "Reading", len(works)), given_files(folders))
    rows = [(one.first, one.second, Decimal(str(one.score))) for one in comparison.pairs]
    shown = page(title, comparison, mistakes)
    with record.locked():
        record.write("similar.csv", as_csv([("student_a", "student_b", "score"), *rows]))
        record.write("similar.html", shown)
    say(f"Students compared: {comparison.compared}. A score says how alike code is, and not why.")
    for pair in comparison.pairs[:_PAIRS_PRINTED]:
        say(f"  {pair.score:.2f}  {pair.first} and {pair.second}")
    if comparison.left_out:
        say(f"Not compared, in whole or in part: {len(comparison.left_out)}. The page says why.")
    say(f"Wrote {out / 'similar.csv'} and {out / 'similar.html'}")
    return 0
