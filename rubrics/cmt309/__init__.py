"""CMT309: acronyms, statistics, and a report on bias. The brief is `data/cmt309/brief.md`."""

from grader import Assignment, ByPerson, Late, Part, Section

from . import q1, q2

assignment = Assignment(
    "CMT309: acronyms, statistics and bias",
    *q1.PARTS,
    *q2.PARTS,
    Part(
        "Q3",
        "Bias in news text",
        ByPerson(
            "Q3.docx",
            "Three case studies, each with a hypothesis, a pattern, a table and a discussion",
            marks=30,
            sections=Section(r"Case study", count=3, words=300),
            tools={"Pattern": ("Q3.py", "pattern_table")},
        ),
    ),
    total=100,
    bands={"fail": 0, "pass": 50, "merit": 60, "distinction": 70},
    late=Late(cap=50, zero_after_hours=24),
    equivalent=[*q1.EQUIVALENT, *q2.EQUIVALENT],
)
