"""A made-up sample whose time grows with the square of the text."""

import re
from pathlib import Path


def read_file(filename):
    """Give the file's contents."""
    return Path(filename).read_text(encoding="utf-8")


def find_acronyms(s):
    """Give the acronyms, sorted."""
    return sorted({word.rstrip("s") for word in re.findall(r"\b[A-Z]{2,}s?\b", s)})


def find_long_forms(s, acronyms):
    """Give each acronym's long form."""
    raise NotImplementedError


def replace_acronyms(s, d):
    """Take each acronym in turn through all the sentences."""
    sentences = s.split(".")
    for acronym in filter(d.get, d):
        holders = [i for i, text in enumerate(sentences) if acronym in find_acronyms(text)]
        for i in holders[1:]:
            capital = d[acronym][0].upper() + d[acronym][1:]
            text = re.sub(rf"(?<=^)(\s*){acronym}(?=s?\b)", rf"\1{capital}", sentences[i])
            sentences[i] = re.sub(rf"\b{acronym}(?=s?\b)", d[acronym], text)
    return ".".join(sentences)
