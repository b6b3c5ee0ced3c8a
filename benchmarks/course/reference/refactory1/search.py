from bisect import bisect_left


def search(x, seq):
    """Return the first position at which `x` can go into the sorted `seq`."""
    return bisect_left(seq, x)
