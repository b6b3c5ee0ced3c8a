"""Refactory's question 1: where a number belongs in a sorted list or tuple."""

from hypothesis import strategies as st

from grader import Assignment, Function, Limits, Part, call, equal, fixed, generated

NUMBERS = st.integers(-20, 20)


@st.composite
def searches(draw, *, repeats):
    items = draw(st.lists(NUMBERS, min_size=1, max_size=8, unique=not repeats))
    if repeats:
        items.append(draw(st.sampled_from(items)))
    container = draw(st.sampled_from([list, tuple]))
    return call(draw(NUMBERS | st.sampled_from(items)), container(sorted(items)))


def everywhere(seq):
    """Calls that look for each item, and in each gap."""
    return [call(x, seq) for x in range(seq[0] - 1, seq[-1] + 2)]


assignment = Assignment(
    "Sequential search",
    Part(
        "Q1",
        "Searching",
        Function(
            "search.py",
            "search",
            fixed(
                "Is right on the examples",
                *everywhere([2, 4, 6]),
                *everywhere((2, 4, 6)),
                marks=2,
                public=True,
            ),
            fixed(
                "Handles no item, or one",
                call(0, []),
                call(0, ()),
                *everywhere([0]),
                *everywhere((0,)),
                marks=2,
                public=True,
            ),
            generated("Is right on distinct items", searches(repeats=False), marks=4, count=40),
            generated("Goes before all equal items", searches(repeats=True), marks=2, count=20),
            compare=equal(),
        ),
    ),
    total=10,
    limits=Limits(seconds=0.2),
)
