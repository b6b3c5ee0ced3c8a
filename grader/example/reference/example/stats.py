"""Describing a sample."""


def median(values):
    """Return the middle value, or the mean of the two middle values."""
    if not values:
        raise ValueError("an empty sample has no median")
    ordered = sorted(values)
    lower, upper = (len(ordered) - 1) // 2, len(ordered) // 2
    return (ordered[lower] + ordered[upper]) / 2


def rescale(values):
    """Return the values moved and stretched to run from 0 to 1."""
    low, high = min(values), max(values)
    return [(value - low) / (high - low) for value in values]
