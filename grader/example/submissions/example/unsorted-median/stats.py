# A made-up sample.
def median(values):
    if len(values) == 0:
        raise ValueError("no values")
    half = len(values) // 2
    if len(values) % 2:
        return values[half]
    return (values[half - 1] + values[half]) / 2


def rescale(values):
    return [(x - min(values)) / (max(values) - min(values)) for x in values]
