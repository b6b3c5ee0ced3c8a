def remove_extras(lst):
    """Return the first occurrence of each item, in order."""
    return list(dict.fromkeys(lst))
