"""A made-up sample in an object-oriented style."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property


@dataclass(frozen=True)
class Token:
    """A word and its place in its sentence."""

    text: str
    start: int
    end: int

    SMALL = frozenset("a an and as at by for from in of on or the to with".split())

    @cached_property
    def acronym(self) -> str | None:
        """The singular acronym that this word is, if any."""
        core = self.text.removesuffix("s")
        if len(core) > 1 and core.isascii() and core.isalpha() and core.isupper():
            return core
        return None

    @property
    def is_small(self) -> bool:
        """Whether a long form may pass over this word."""
        return self.text.lower() in self.SMALL

    def can_give(self, letters: str) -> bool:
        """Whether this word can supply all of `letters`, starting with its initial."""
        initial, *rest = self.text.upper()
        remaining = iter(() if self.is_small else rest)
        return initial == letters[0] and all(letter in remaining for letter in letters[1:])


class Sentence:
    """The text up to and including a dot."""

    def __init__(self, text: str) -> None:
        """Split `text` into tokens."""
        self.text = text
        self.tokens = [
            Token(match[0], *match.span()) for match in re.finditer(r"\w+(?:['’]\w+)*", text)
        ]

    def _spans(self, acronym: str) -> Iterator[tuple[int, int]]:
        """Search breadth first for the token ranges that spell `acronym`."""
        queue = deque((index, index, acronym) for index in range(len(self.tokens)))
        while queue:
            first, index, letters = queue.popleft()
            if not letters:
                yield first, index
            elif index < len(self.tokens) and not self.tokens[index].acronym:
                token = self.tokens[index]
                if token.is_small and index > first:
                    queue.append((first, index + 1, letters))
                for size in range(1, len(letters) + 1):
                    if not token.can_give(letters[:size]):
                        break
                    queue.append((first, index + 1, letters[size:]))

    def long_form(self, acronym: str) -> str | None:
        """Return the fullest phrase that spells `acronym`, if any."""
        candidates = {}
        for first, stop in self._spans(acronym):
            tokens = self.tokens[first:stop]
            phrase = " ".join(self.text[tokens[0].start:tokens[-1].end].split())
            weight = sum(not token.is_small for token in tokens)
            if weight:
                candidates[phrase] = (weight, not re.search(r"[^\w -]", phrase), first - stop)
        return max(candidates, key=candidates.get, default=None)


class Document:
    """A sequence of sentences that knows where each acronym first appears."""

    def __init__(self, text: str) -> None:
        """Split `text` into sentences and index its acronyms."""
        self.sentences = [Sentence(part) for part in re.split(r"(?<=\.)", text)]
        self.homes: dict[str, Sentence] = {}
        for sentence in reversed(self.sentences):
            self.homes.update({token.acronym: sentence for token in sentence.tokens if token.acronym})

    def define(self, acronym: str) -> str | None:
        """Return the long form of `acronym`, if the text gives one."""
        home = self.homes.get(acronym)
        return home.long_form(acronym) if home else None

    def expanded(self, glossary: dict[str, str | None]) -> Iterator[str]:
        """Yield the text in pieces, with the glossary's acronyms spelled out."""
        for sentence in self.sentences:
            cursor = 0
            for position, token in enumerate(sentence.tokens):
                phrase = glossary.get(token.acronym)
                if phrase and self.homes[token.acronym] is not sentence:
                    yield sentence.text[cursor:token.start]
                    yield phrase if position else phrase[:1].upper() + phrase[1:]
                    cursor = token.start + len(token.acronym)
            yield sentence.text[cursor:]


def read_file(filename: str) -> str:
    """Return the contents of a UTF-8 file."""
    with open(filename, encoding="utf-8") as stream:
        return "".join(stream.readlines()).rstrip()


def find_acronyms(s: str) -> list[str]:
    """Return the acronyms of `s` in alphabetical order."""
    return sorted(Document(s).homes)


def find_long_forms(s: str, acronyms: list[str]) -> dict[str, str | None]:
    """Return the long form, or None, of each of `acronyms`."""
    document = Document(s)
    return {acronym: document.define(acronym) for acronym in sorted(acronyms)}


def replace_acronyms(s: str, d: dict[str, str | None]) -> str:
    """Return `s` with the acronyms of `d` spelled out after their defining sentences."""
    return "".join(Document(s).expanded(d))
