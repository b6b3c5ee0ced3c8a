# A made-up sample, saved twice.
import re

Question 1 part a

def read_file(filename):
    """Get the text."""
    with open(filename, encoding="utf8") as handle:
        return "".join(handle)


def find_acronyms(s):
    """Get the acronyms."""
    return [*{*re.findall(r"\b([A-Z]{2,})s?\b", s)}]


def find_long_forms(s, acronyms):
    return {}


def replace_acronyms(s, d):
    return s
