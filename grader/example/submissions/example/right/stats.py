# A made-up sample.
from statistics import median


def rescale(values):
    span = max(values) - min(values)
    return [value / span - min(values) / span for value in values]
