# A made-up sample with a misnamed function.
import re


def read_file(filename):
    with open(filename) as f:
        return f.read()


def findAcronyms(s):
    return list(set(re.findall(r"\b([A-Z]{2,})s?\b", s)))


def find_long_forms(s, acronyms):
    return {}


def replace_acronyms(s, d):
    return s
