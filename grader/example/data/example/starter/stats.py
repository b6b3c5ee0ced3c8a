"""Keep the names of this file and of its functions."""


def median(values):
    """Return the middle value, or the mean of the two middle values."""
    raise NotImplementedError


def rescale(values):
    """Return the values moved and stretched to run from 0 to 1."""
    raise NotImplementedError
