"""The class report and its statistics, on made-up results."""

import random
from decimal import Decimal

import pytest
from lxml import html

from grader.marking.lateness import Deadlines
from grader.marking.results import (
    CriterionResult,
    ItemResult,
    Outline,
    PartOutline,
    PartResult,
    Results,
    StudentResult,
)
from grader.marking.standing import standing_of
from grader.reports import statistics
from grader.reports.class_report import class_report

WEIGHTS = {"A": 5, "B": 4, "C": 1}
OUTLINE = Outline(
    "a",
    "Made up",
    [PartOutline(id, f"Part {id}", Decimal(marks)) for id, marks in WEIGHTS.items()],
    {"fail": Decimal(0), "pass": Decimal(5), "merit": Decimal(9)},
)
STATES = {"+": "pass", "-": "fail", "?": "person"}


def results(**students):
    """Each student is a sign for each part, or nothing if they handed nothing in."""
    made = []
    for id, signs in students.items():
        student = StudentResult(id, is_missing=not signs)
        for (part, marks), sign in zip(WEIGHTS.items(), signs, strict=False):
            earned = {"+": Decimal(marks), "-": Decimal(0), "?": None}[sign]
            criterion = CriterionResult(
                f"Does {part}", Decimal(marks), earned, STATES[sign], reason="Why."
            )
            item = ItemResult(part.lower(), "work.py", [criterion], group="g" * (sign == "-"))
            student.parts[part] = PartResult([item], "")
        student.standing = standing_of(student, OUTLINE, {}, Deadlines())
        made.append(student)
    return Results(1, OUTLINE, made)


def numbered(signs):
    return results(**{f"s{number}": one for number, one in enumerate(signs)})


def plot(page, title):
    texts = [one.text or "0" for one in page.xpath(f"//svg[@aria-label='{title}']/text")]
    return dict(zip(texts[1::2], map(int, texts[::2]), strict=True))


CLASS = results(a="+++", b="++-", c="+--", d="---", e="+?-", absent="")


def test_the_plots_count_marks_and_bands_without_the_absent():
    page = html.fromstring(class_report(CLASS, None))
    assert list(plot(page, "Students by mark").values()) == [1, 0, 0, 0, 0, 2, 0, 0, 0, 2]
    assert plot(page, "Students by band") == {"fail": 1, "pass": 1, "merit": 2}
    assert "The median is 5 of 10" in page.text_content()
    assert "This is the first run" in page.text_content()


def test_an_undecided_mark_is_neither_a_failure_nor_a_zero():
    rate, part = statistics.criterion_rates(CLASS)[1], statistics.part_marks(CLASS)[1]
    assert (rate.passed, rate.failed, rate.waiting, rate.percent) == (["a", "b"], ["c", "d"], 1, 50)
    assert (part.mean, part.students) == (2, {"full": 2, "some": 0, "none": 2, "undecided": 1})
    page = html.fromstring(class_report(results(a="+?+"), None))
    assert page.xpath("//tr[contains(., 'Does B')]/td[last()]/text()") == ["\u2013"]


def test_one_failure_in_a_large_class_is_not_rounded_away():
    rates = statistics.criterion_rates(numbered(["+-+"] * 300 + ["-++"]))
    assert [one.percent for one in rates] == [99, 1, 100]


def test_the_commonest_mistake_comes_first():
    groups = [(g.part, [s.student for s in g.students]) for g in statistics.groups_of(CLASS)]
    assert groups == [("C", ["b", "c", "d", "e"]), ("B", ["c", "d"]), ("A", ["d"])]


def test_a_criterion_that_the_strong_fail_is_pointed_out():
    inverted = numbered(["++-"] * 9 + ["+++"] + ["--+"] * 10)
    rates = statistics.criterion_rates(inverted)
    assert [one.strong_and_weak for one in rates] == [None, None, (0.1, 1.0)]
    assert "met by 10% of the stronger students and 100% of" in class_report(inverted, None)


def test_luck_seldom_accuses_a_criterion():
    luck = random.Random(0)
    classes = [numbered("".join(luck.choices("+-", k=3)) for _ in range(30)) for _ in range(100)]
    accused = [r for one in classes for r in statistics.criterion_rates(one) if r.strong_and_weak]
    assert len(accused) <= 3  # Of 300 criteria.


def test_the_chance_is_fishers():
    # The tea-tasting table: three of four right has the one-sided p of 17 in 70.
    assert statistics.chance_of([True, False, False, False], [True, True, True, False]) == (
        pytest.approx(17 / 70)
    )


def test_changes_since_the_last_run_are_listed():
    before, after = results(a="+++", b="+?-", c="---"), results(a="+++", b="++-", d="---")
    assert statistics.changes(after, before) == [
        ("c", "no longer in the class"),
        ("b", "B empty → 4, total empty → 9"),
        ("d", "new"),
    ]
    assert "No mark has changed" in class_report(after, after)


def test_names_stay_text_and_nothing_is_loaded():
    name = "<img src=x>#?"
    page = html.fromstring(class_report(results(**{name: "---"}), results(**{"<script>": "+++"})))
    assert not page.xpath("//img | //script | //link")
    links = {(one.text, one.get("href")) for one in page.xpath("//a")}
    assert links == {(name, "staff/%253Cimg%20src%3Dx%253E%23%253F.html")}


@pytest.mark.parametrize("students", [{}, {"absent": ""}])
def test_a_class_without_work_has_a_report(students):
    page = html.fromstring(class_report(results(**students), None))
    assert set(plot(page, "Students by mark").values()) == {0}
