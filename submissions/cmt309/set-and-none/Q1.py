"""A made-up sample with the commonest slips."""

import re


def read_file(filename):
    """Return the text."""
    with open(filename, encoding="utf-8") as file:
        return file.read()


def find_acronyms(s):
    """Return the acronyms."""
    return set(re.findall(r"\b([A-Z]{2,})s?\b", s))


def find_long_forms(s, acronyms):
    """Look for words whose initials spell each acronym."""
    found = {}
    for acronym in acronyms:
        sentence = next(one for one in s.split(".") if re.search(rf"\b{acronym}s?\b", one))
        pattern = r"\b" + r"[\s-]+".join(f"[{c}{c.lower()}][a-z]+" for c in acronym)
        match = re.search(pattern, sentence)
        found[acronym] = match.group() if match else "None"
    return found


def replace_acronyms(s, d):
    """Spell out each acronym after its first sentence."""
    seen, result = [], []
    for sentence in s.split("."):
        present = find_acronyms(sentence)
        for acronym in present.intersection(seen):
            sentence = re.sub(rf"^(\s*){acronym}(?=s?\b)", r"\1" + d[acronym].capitalize(), sentence)
            sentence = re.sub(rf"\b{acronym}(?=s?\b)", d[acronym], sentence)
        seen += [acronym for acronym in present if d[acronym] and acronym not in seen]
        result.append(sentence)
    return ".".join(result)
