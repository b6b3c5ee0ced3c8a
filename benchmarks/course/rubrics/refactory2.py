"""Refactory's question 2: days and months that occur once among some birthdays."""

import builtins

from hypothesis import strategies as st

from grader import Assignment, Function, Limits, Part, call, equal, fixed, generated

MONTHS = st.sampled_from(["May", "June", "July", "August", "March"])
DAYS = st.sampled_from(["1", "2", "3", "12", "21", "30"])
CHERYL = tuple(
    (month, str(day))
    for month, days in [
        ("May", [15, 16, 19]),
        ("June", [17, 18]),
        ("July", [14, 16]),
        ("August", [14, 15, 17]),
    ]
    for day in days
)
"""The dates of the puzzle "Cheryl's Birthday"."""
ONE, SAME_MONTH, SAME_DAY = (
    (("May", "1"),),
    (("May", "1"), ("May", "2")),
    (("May", "1"), ("June", "1")),
)


def provide_the_dates():
    """The course defined this name ahead of each student's code."""
    builtins.tuple_of_possible_birthdays = CHERYL


@st.composite
def questions(draw, asked):
    birthdays = draw(st.lists(st.tuples(MONTHS, DAYS), min_size=2, max_size=8, unique=True))
    return call(draw(asked), tuple(birthdays))


def part(id, name, asked, in_small, in_puzzle):
    examples = [call(one, dates) for dates in (ONE, SAME_MONTH, SAME_DAY) for one in in_small]
    function = Function(
        "birthdays.py",
        name,
        fixed("Is right on one or two dates", *examples, marks=1, public=True),
        fixed("Solves the puzzle", *(call(one, CHERYL) for one in in_puzzle), marks=1, public=True),
        generated("Is right on any dates", questions(asked), marks=3, count=40),
        compare=equal(),
    )
    return Part(id, name, function)


PUZZLE_MONTHS = ["May", "June", "July", "August"]
assignment = Assignment(
    "Unique days and months",
    part("Q2a", "unique_day", DAYS, ["1", "2"], map(str, range(14, 20))),
    part("Q2b", "unique_month", MONTHS, ["May", "June"], PUZZLE_MONTHS),
    part("Q2c", "contains_unique_day", MONTHS, ["May", "June"], PUZZLE_MONTHS),
    total=15,
    limits=Limits(seconds=0.2),
    setup=provide_the_dates,
)
