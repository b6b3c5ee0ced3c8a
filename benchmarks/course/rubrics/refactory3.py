"""Refactory's question 3: a list without its repeats."""

import builtins
from collections import OrderedDict

from hypothesis import strategies as st

from grader import Assignment, Function, Limits, Part, call, equal, fixed, generated


def provide_ordered_dict():
    """The course imported this name ahead of each student's code."""
    builtins.OrderedDict = OrderedDict


assignment = Assignment(
    "Removing duplicates",
    Part(
        "Q3",
        "Removing duplicates",
        Function(
            "extras.py",
            "remove_extras",
            fixed("Is right on the example", call([7, 4, 9, 4, 8]), marks=2, public=True),
            fixed(
                "Handles up to two items",
                *map(call, [[], [0], [0, 0], [0, 1], [1, 0]]),
                marks=2,
                public=True,
            ),
            generated(
                "Handles many repeats",
                st.lists(st.integers(0, 3), min_size=3, max_size=10),
                marks=3,
            ),
            generated(
                "Keeps the order", st.lists(st.integers(-9, 20), min_size=3, max_size=10), marks=3
            ),
            compare=equal(),
        ),
    ),
    total=10,
    limits=Limits(seconds=0.2),
    setup=provide_ordered_dict,
)
