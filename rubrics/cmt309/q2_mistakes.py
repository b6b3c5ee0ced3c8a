"""Known mistakes that several of Q2's functions share."""

from grader import Mistake

ONE_BASED = Mistake(
    "Your indices start at 1. They should start at 0.",
    {"return i, j, float": "return i + 1, j + 1, float"},
    credit=0.5,
)
LARGEST = Mistake(
    "You pick the largest p-value. The most significant pair has the smallest.",
    {"min(p_values,": "max(p_values,"},
    credit=0.25,
)
ONE_SIDED = Mistake(
    "Your p-value is one-sided. Use the two-sided test.",
    {"float(p_values[i, j])": "float(p_values[i, j]) / 2"},
    credit=0.5,
)
CORRECTED = Mistake(
    "You correct for multiple testing. Return the p-value as it is.",
    {"float(p_values[i, j])": "min(1.0, float(p_values[i, j]) * len(p_values))"},
    credit=0.25,
)
NEIGHBOURS = Mistake(
    "You test only neighbouring samples. Test every pair.",
    {"combinations(range(len(samples)), 2)": "enumerate(range(1, len(samples)))"},
)
PAIR_MISTAKES = [ONE_BASED, LARGEST, ONE_SIDED, CORRECTED, NEIGHBOURS]

FROM_ZERO = Mistake(
    "Your default names start at x0. They should start at x1.", {"column + 1": "column"}, credit=0.5
)
NO_INTERCEPT = Mistake(
    "Your fits have no intercept. Add one with add_constant.",
    {"sm.add_constant(X)).fit().pvalues[1:]": "X).fit().pvalues"},
)
