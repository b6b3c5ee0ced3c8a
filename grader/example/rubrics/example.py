"""A small rubric. `grader verify example --mutants` tells whether it is fair and sharp."""

from hypothesis import strategies as st

from grader import Assignment, Function, Mistake, Part, call, fixed, generated
from grader.strategies import numbers

samples = st.lists(numbers(), min_size=1, max_size=12)
varied_samples = samples.filter(lambda values: len(set(values)) > 1)

assignment = Assignment(
    "Describing a sample",
    Part(
        "Q1",
        "The median",
        Function(
            "stats.py",
            "median",
            fixed("Finds the middle value", call([1, 3, 8]), call([2, 4]), marks=1, public=True),
            generated("Is right on any sample", samples, marks=3),
            fixed("Refuses an empty sample", call([]).raises(ValueError), marks=1, minor=True),
            mistakes=[Mistake("You forgot to sort the values.", {"sorted(values)": "values"})],
        ),
    ),
    Part(
        "Q2",
        "Rescaling",
        Function(
            "stats.py",
            "rescale",
            fixed("Rescales a sample", call([0, 5, 20]), call([4, 2]), marks=2, public=True),
            generated("Is right on any sample", varied_samples, marks=3),
        ),
    ),
    total=10,
    bands={"fail": 0, "pass": 5, "distinction": 8},
)
