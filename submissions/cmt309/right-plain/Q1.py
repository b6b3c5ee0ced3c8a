"""A made-up sample for Question 1: find the acronyms in a text and spell them out."""

import re

ACRONYM = re.compile(r"\b([A-Z]{2,})(s?)\b")
WORD = re.compile(r"\w+(?:['’]\w+)*")
PUNCTUATION = re.compile(r"[^\w\s-]")
SMALL_WORDS = {
    "a", "an", "and", "as", "at", "by", "for", "from", "in", "of", "on", "or", "the", "to", "with",
}


def read_file(filename: str) -> str:
    """Return the whole text of the file."""
    with open(filename, encoding="utf-8") as file:
        return file.read()


def find_acronyms(s: str) -> list[str]:
    """Return each acronym in the text `s` once, in the singular."""
    found = [acronym for acronym, _ in ACRONYM.findall(s)]
    return list(dict.fromkeys(found))


def advance(letters: str, used: int, word: str) -> set[int]:
    """Return how many of `letters` may be used up after `word`, if `used` were before it."""
    if not letters.startswith(word[0], used):
        return set()
    used += 1
    counts = {used}
    if word in SMALL_WORDS:
        return counts
    for character in word[1:]:
        if letters.startswith(character, used):
            used += 1
            counts.add(used)
    return counts


def phrase_ends(letters: str, words: list[str], first: int) -> list[int]:
    """Return the index of the last word of each phrase from `first` that spells `letters`."""
    ends = []
    counts = {0}
    for last in range(first, len(words)):
        word = words[last]
        reached = {count for used in counts for count in advance(letters, used, word)}
        if len(letters) in reached:
            ends.append(last)
        if last > first and word in SMALL_WORDS:
            reached |= counts
        counts = reached
        if not counts:
            break
    return ends


def fitting_phrases(sentence: str, acronym: str) -> list[str]:
    """Return every phrase of `sentence` that spells `acronym` and holds no acronym itself."""
    matches = list(WORD.finditer(sentence))
    words = [match.group().lower() for match in matches]
    phrases = [
        sentence[matches[first].start():matches[last].end()]
        for first in range(len(words))
        for last in phrase_ends(acronym.lower(), words, first)
    ]
    return [phrase for phrase in phrases if not ACRONYM.search(phrase)]


def count_main_words(phrase: str) -> int:
    """Return the number of words in `phrase` that are not small words."""
    return sum(word not in SMALL_WORDS for word in WORD.findall(phrase.lower()))


def rank(phrase: str) -> tuple[int, bool, int]:
    """Score a phrase: most main words first, then unbroken by punctuation, then shortest."""
    return count_main_words(phrase), not PUNCTUATION.search(phrase), -len(phrase)


def long_form_in(sentence: str, acronym: str) -> str | None:
    """Return the long form of `acronym` in `sentence`, or None if there is none."""
    phrases = [phrase for phrase in fitting_phrases(sentence, acronym) if count_main_words(phrase)]
    if not phrases:
        return None
    return " ".join(max(phrases, key=rank).split())


def find_long_forms(s: str, acronyms: list[str]) -> dict[str, str | None]:
    """Map each of `acronyms` to its long form in `s`, or to None if `s` gives none."""
    first_sentence = {}
    for sentence in s.split("."):
        for acronym, _ in ACRONYM.findall(sentence):
            first_sentence.setdefault(acronym, sentence)
    return {acronym: long_form_in(first_sentence.get(acronym, ""), acronym) for acronym in acronyms}


def spell_out(sentence: str, long_forms: dict[str, str]) -> str:
    """Return `sentence` with each acronym that is in `long_forms` spelled out."""
    first_word = WORD.search(sentence)

    def replacement(match: re.Match) -> str:
        """Return the text that takes the place of one acronym."""
        acronym, plural = match.groups()
        if acronym not in long_forms:
            return match.group()
        long_form = long_forms[acronym]
        if match.start() == first_word.start():
            long_form = long_form[0].upper() + long_form[1:]
        return long_form + plural

    return ACRONYM.sub(replacement, sentence)


def replace_acronyms(s: str, d: dict[str, str | None]) -> str:
    """Return `s` with the long forms in `d` for their acronyms, except in defining sentences."""
    defined = {}
    rewritten = []
    for original in s.split("."):
        rewritten.append(spell_out(original, defined))
        for acronym, _ in ACRONYM.findall(original):
            if d.get(acronym) is not None:
                defined[acronym] = d[acronym]
    return ".".join(rewritten)
