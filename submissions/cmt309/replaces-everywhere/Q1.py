"""A made-up sample that was not finished."""

import re


def read_file(filename):
    """Read the file."""
    with open(filename, encoding="utf-8") as file:
        return file.readlines()


def find_acronyms(s):
    """Find the acronyms."""
    return re.findall(r"\b([A-Z][A-Z]+)s?\b", s)


def find_long_forms(s, acronyms):
    pass


def replace_acronyms(s, d):
    """Replace the acronyms."""
    for acronym, full in d.items():
        if full:
            s = re.sub(rf"(^|\.\s*){acronym}(?=s?\b)", r"\1" + full[0].upper() + full[1:], s)
            s = re.sub(rf"\b{acronym}(?=s?\b)", full, s)
    return s
