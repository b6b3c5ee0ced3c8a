"""Find the acronyms in a text, work out what they stand for, and spell them out.

A long form is sought only in the sentence that introduces its acronym, so more text and more
acronyms cost proportionally more time, as long as the sentences themselves do not grow.
"""

import re
from collections.abc import Iterator

ACRONYM = re.compile(r"\b(?P<acronym>[A-Z]{2,})(?P<plural>s?)\b")
WORD = re.compile(r"\w+")
SMALL_WORDS = frozenset(
    {"a", "an", "and", "as", "at", "by", "for", "from", "in", "of", "on", "or", "the", "to", "with"}
)


def read_file(filename: str) -> str:
    """Return the whole text of the file."""
    with open(filename, encoding="utf-8") as file:
        return file.read()


def find_acronyms(s: str) -> list[str]:
    """Return each acronym in `s` once, in the singular, in order of first appearance."""
    return list(dict.fromkeys(match["acronym"] for match in ACRONYM.finditer(s)))


def find_long_forms(s: str, acronyms: list[str]) -> dict[str, str | None]:
    """Map each of `acronyms` to its long form as `s` spells it, or to None if `s` gives none."""
    sentences = s.split(".")
    first = first_sentence_numbers(sentences)
    return {acronym: long_form_in(sentences[first[acronym]], acronym) for acronym in acronyms}


def replace_acronyms(s: str, d: dict[str, str | None]) -> str:
    """Return `s` with the long forms in `d` for their acronyms, except in defining sentences."""
    sentences = s.split(".")
    first = first_sentence_numbers(sentences)
    defining = {number for acronym, number in first.items() if d.get(acronym)}
    return ".".join(
        sentence if number in defining else spell_out(sentence, d)
        for number, sentence in enumerate(sentences)
    )


def first_sentence_numbers(sentences: list[str]) -> dict[str, int]:
    """Map each acronym to the index of the first sentence that holds it."""
    numbers: dict[str, int] = {}
    for number, sentence in enumerate(sentences):
        for acronym, _ in ACRONYM.findall(sentence):
            numbers.setdefault(acronym, number)
    return numbers


def long_form_in(sentence: str, acronym: str) -> str | None:
    """Return the phrase of the sentence that the acronym stands for, or None if none fits."""
    words = list(WORD.finditer(sentence))
    texts = [word.group() for word in words]
    phrases = [
        sentence[words[first].start() : words[last].end()]
        for first in range(len(words))
        if texts[first].upper().startswith(acronym[0])
        for last in phrase_ends(acronym, texts, first)
    ]
    # The longest is the whole phrase: RAM is "random access memory", and not just "random".
    return max(phrases, key=len, default=None)


def phrase_ends(acronym: str, words: list[str], first: int) -> Iterator[int]:
    """Yield the index of the last word of each phrase that starts at `first` and fits."""
    # A word may give one letter or several, so every possible remainder is followed at once.
    remainders = {acronym.lower()}
    for index, word in enumerate(words[first:], first):
        if not remainders or ACRONYM.fullmatch(word):
            return
        shorter = {rest for wanted in remainders for rest in remainders_after(word.lower(), wanted)}
        if "" in shorter:
            yield index
        passed_over = remainders if word.lower() in SMALL_WORDS else set()
        remainders = (shorter | passed_over) - {""}


def remainders_after(word: str, wanted: str) -> Iterator[str]:
    """Yield what is left of `wanted` as the word gives its initial, then each further letter."""
    if word.startswith(wanted[0]):
        for letter in word:
            if wanted.startswith(letter):
                wanted = wanted.removeprefix(letter)
                yield wanted


def spell_out(sentence: str, long_forms: dict[str, str | None]) -> str:
    """Replace every acronym in the sentence that has a long form."""
    sentence_start = len(sentence) - len(sentence.lstrip())

    def replacement(match: re.Match[str]) -> str:
        """Return the text that takes the place of one acronym."""
        long_form = long_forms.get(match["acronym"])
        if long_form is None:
            return match.group()
        if match.start() == sentence_start:
            # str.capitalize would also turn "World Health" into "World health".
            long_form = long_form[0].upper() + long_form[1:]
        return long_form + match["plural"]

    return ACRONYM.sub(replacement, sentence)
