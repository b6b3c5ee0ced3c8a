"""Find the acronyms in a text, work out what they stand for, and spell them out.

A long form is sought only in the sentence that introduces its acronym, so more text and more
acronyms cost proportionally more time, as long as the sentences themselves do not grow.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

ACRONYM = re.compile(r"\b(?P<acronym>[A-Z]{2,})(?P<plural>s?)\b")
WORD = re.compile(r"(?P<gap>\W*)(?P<word>\w+(?:['\u2019]\w+)*)")
# Any other gap between two words, such as a bracket or a quote, ends a phrase.
GAP_WITHIN_PHRASE = re.compile(r"[\s,&]+|[-/]")

SMALL_WORDS = frozenset(
    {"a", "an", "and", "as", "at", "by", "for", "from", "in", "of", "on", "or", "the", "to", "with"}
)
# These would let everyday phrases pass for long forms: "is tired" for IT, "a meeting" for AM.
NEVER_FIRST_WORDS = frozenset({"a", "an", "and", "are", "is", "it", "of", "or", "the"})


class Word(NamedTuple):
    """A word of a sentence, with the spaces and punctuation that come before it."""

    gap: str
    text: str


def read_file(filename: str) -> str:
    """Return the whole text of the file."""
    with open(filename, encoding="utf-8") as file:
        return file.read()


def find_acronyms(s: str) -> list[str]:
    """Return each acronym in `s` once, in the singular, in order of first appearance."""
    return list(dict.fromkeys(acronym for acronym, _ in ACRONYM.findall(s)))


def find_long_forms(s: str, acronyms: list[str]) -> dict[str, str | None]:
    """Map each of `acronyms` to its long form as `s` spells it, or to None if `s` gives none."""
    sentences = s.split(".")
    introduced_in = first_sentence_numbers(sentences)
    return {
        acronym: best_long_form(acronym, sentences[introduced_in[acronym]])
        if acronym in introduced_in
        else None
        for acronym in acronyms
    }


def replace_acronyms(s: str, d: dict[str, str | None]) -> str:
    """Return `s` with the long forms in `d` for their acronyms, except in defining sentences."""
    sentences = s.split(".")
    introduced_in = first_sentence_numbers(sentences)
    defining = {number for acronym, number in introduced_in.items() if d.get(acronym)}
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


def spell_out(sentence: str, long_forms: dict[str, str | None]) -> str:
    """Replace every acronym in the sentence that has a long form."""
    sentence_start = len(sentence) - len(sentence.lstrip())

    def replacement(match: re.Match[str]) -> str:
        """Return the text that takes the place of one acronym."""
        long_form = long_forms.get(match["acronym"])
        if not long_form:
            return match[0]
        if match.start() == sentence_start:
            # str.capitalize would also turn "World Health" into "World health".
            long_form = long_form[0].upper() + long_form[1:]
        return long_form + match["plural"]

    return ACRONYM.sub(replacement, sentence)


def best_long_form(acronym: str, sentence: str) -> str | None:
    """Return the phrase of the sentence that fits the acronym best, or None if none fits.

    The fullest phrase wins, so that RAM is "random access memory" and not just "random".
    Ties go to the phrase that starts nearest to the acronym, and then to the shortest.
    """
    words = [Word(gap, text) for gap, text in WORD.findall(sentence)]
    position = next(index for index, word in enumerate(words) if acronym in word.text)
    candidates = [
        (-fullness(phrase), abs(start - position), len(phrase), phrase_text(phrase))
        for start in range(len(words))
        for phrase in phrases_that_spell(acronym.lower(), words, start)
        if is_plausible(phrase, acronym)
    ]
    return min(candidates)[-1] if candidates else None


def phrases_that_spell(letters: str, words: list[Word], start: int) -> Iterator[list[Word]]:
    """Yield each phrase that begins at `words[start]` and gives all the letters in order."""
    if not words[start].text.lower().startswith(letters[0]):
        return
    # A word may give one letter or several, so every possible remainder is followed at once.
    remainders = {letters}
    for end in range(start, len(words)):
        word = words[end]
        is_first = end == start
        if ACRONYM.fullmatch(word.text) or not (is_first or GAP_WITHIN_PHRASE.fullmatch(word.gap)):
            return
        shorter = {rest for wanted in remainders for rest in remainders_after(word, wanted)}
        if "" in shorter:
            yield words[start : end + 1]
        passed_over = remainders if is_optional(word) and not is_first else set()
        remainders = (shorter - {""}) | passed_over
        if not remainders:
            return


def remainders_after(word: Word, wanted: str) -> Iterator[str]:
    """Yield what is left of `wanted` as the word gives its initial, then each further letter."""
    text = word.text.lower()
    if text[0] != wanted[0]:
        return
    for letter in text[0] if is_small(word) else text:
        if wanted.startswith(letter):
            wanted = wanted[1:]
            yield wanted


def is_small(word: Word) -> bool:
    """Tell whether this is a linking word such as "of"."""
    return word.text.lower() in SMALL_WORDS


def is_optional(word: Word) -> bool:
    """Tell whether the word may give no letter, like "lock" in "anti-lock braking system"."""
    return is_small(word) or word.gap == "-"


def is_plausible(phrase: list[Word], acronym: str) -> bool:
    """Rule out phrases that have the right letters by chance, such as "in the" or "its" for IT."""
    return (
        phrase[0].text.lower() not in NEVER_FIRST_WORDS
        and not all(map(is_small, phrase))
        and len(phrase_text(phrase)) >= 2 * len(acronym)
    )


def fullness(phrase: list[Word]) -> int:
    """Count the phrase's main words, less its commas, which more often end a long form."""
    return sum(not is_small(word) for word in phrase) - phrase_text(phrase).count(",")


def phrase_text(phrase: list[Word]) -> str:
    """Return the phrase as it was written, on one line."""
    first, *others = phrase
    written = first.text + "".join(word.gap + word.text for word in others)
    return " ".join(written.split())
