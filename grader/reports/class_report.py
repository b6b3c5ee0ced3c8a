"""The class report: one page for the instructor, with plots drawn as SVG."""

from collections import Counter
from statistics import median
from urllib.parse import quote

from grader.files import safe_name
from grader.marking.results import Results
from grader.reports import statistics
from grader.reports.pages import render


def class_report(results: Results, before: Results | None) -> str:
    outline, standings = (
        results.assignment,
        [one.standing for one in results.students if one.standing],
    )
    scores = [statistics.score(one) for one in results.students if not one.is_missing]
    banded = Counter(now.band for now in standings if now.total is not None)
    bands = [
        (name, banded[name]) for name in ["", *sorted(outline.bands, key=outline.bands.__getitem__)]
    ]
    return render(
        "report.html",
        outline=outline,
        count=len(results.students),
        statuses=Counter(now.status for now in standings),
        median=median(scores) if scores else None,
        histogram=statistics.histogram(results),
        bands=[(name or "no band", count) for name, count in bands if name or count]
        if outline.bands and banded
        else [],
        parts=statistics.part_marks(results),
        rates=statistics.criterion_rates(results),
        groups=statistics.groups_of(results)[:15],
        changes=statistics.changes(results, before) if before else None,
        names={one.student: one.name or one.student for one in results.students},
        links={
            one.student: f"staff/{quote(safe_name(one.student))}.html" for one in results.students
        },
    )
