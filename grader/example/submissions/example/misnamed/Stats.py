# A made-up sample.
import statistics


def median(values):
    return statistics.median(values)


def re_scale(values):
    return [(x - min(values)) / (max(values) - min(values)) for x in values]
