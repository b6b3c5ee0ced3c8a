# A made-up sample.
import statistics

name = input("Which file? ")


def median(values):
    return statistics.median(values)


def rescale(values):
    return (values - min(values)) / (max(values) - min(values))
