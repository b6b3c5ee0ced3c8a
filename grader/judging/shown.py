"""The numbers that a file shows, each with its label and the company that it is in."""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import lru_cache
from itertools import pairwise
from typing import Literal

from grader.sandbox.protocol import END_OF_PRINT, END_OF_STATEMENT

_NUMBER = re.compile(
    r"""(?<![\w.])[-\u2212]?(?:
        \d{1,3}(?:,\d{3}){1,9}(?:\.\d{1,60}|(?![\d,]))
        |(?:\d{1,30}\.?\d{0,60}|\.\d{1,60})(?:[eE][-+]?\d{1,3})?(?!\w|\.\d)
        |\d{1,30}\.\d{1,60}(?=[A-Za-z])
    )""",
    re.VERBOSE,
)
_QUESTION = re.compile(r"\b(?:question|q|task|part|exercise|problem)[ .#]*(\d+)\b(?!\.\d)", re.I)
_WORD = re.compile(r"[A-Z]?[a-z]+\d*|[A-Z]+\d*(?![a-z])")
_QUARTILES = ("25%", "50%", "75%")
_SUMMARY_ROW = re.compile(r"\W*(count|mean|std|min|25%|50%|75%|max)(?!\w)")
_ANNOUNCES = re.compile(r"(:|=|\bis|\bof)[\s'\"(\[*$£€]*(np\.\w+\()?$")
_COMMON = """a an and are as at be between by for from how in is it its of on or right the to was with
    my final value result np float64 float32 int64"""
_MOST_OFFERED_AT_ONCE = 3
_MOST_WITHOUT_LABELS = 12
"""From one statement, such as a loop."""


@dataclass(frozen=True)
class Shown:
    value: float
    slack: float = 0
    """How far rounding may have moved it."""
    digits: int = 17
    label: frozenset[str] = frozenset()
    plain_label: frozenset[str] = frozenset()
    """Without the short forms."""
    company: Literal["alone", "crowd", "summary"] = "alone"
    """A crowd is a table or a list, and a summary is what `describe()` gives."""

    def agrees(self, number: float, rel: float) -> bool:
        return abs(self.value - number) <= self.slack + rel * abs(number)

    def may_be_rounded(self, number: float, rel: float) -> bool:
        """A bare 1 or 0.0 turns up in any output, so it is not taken for 0.6 or 0.03."""
        is_commonplace = self.slack >= (0.5 if self.value else 0.05)
        return self.agrees(number, rel) and (not is_commonplace or self.slack < abs(number) / 2)


@lru_cache(maxsize=4096)
def words_of(text: str, *, with_short_forms: bool = False) -> frozenset[str]:
    """Return the telling words. A pair may also have a short form, such as `ppmi` or `ttest`."""
    words = [word.casefold() for word in _WORD.findall(_QUESTION.sub(r"q\1", text))]
    short = [
        first[0] + second for first, second in pairwise(words) if len(second) > 2
    ] * with_short_forms
    kept = (word for word in [*words, *short] if len(word) > 1 and word not in _COMMON.split())
    return frozenset(word.removesuffix("s") if len(word) > 3 else word for word in kept)


def numbers_in(text: str) -> list[Shown]:
    found = map(_number, dict.fromkeys(_NUMBER.findall(text)))
    return [one for one in found if one]


def _number(written: str) -> Shown | None:
    number = Decimal(written.replace("\u2212", "-").replace(",", ""))
    _, digits, exponent = number.as_tuple()
    if number.adjusted() >= sys.float_info.max_10_exp:
        return None
    return Shown(float(number), 10.0 ** int(exponent) / 2, len(digits))


def offers_in(printed: str) -> list[Shown]:
    found: list[Shown] = []
    heading = ""
    for statement in _QUESTION.sub(r"q\1", printed).split(END_OF_STATEMENT):
        is_listing = _company(numbers_in(statement))[0] > _MOST_WITHOUT_LABELS
        has_summary = all(row in statement for row in _QUARTILES)
        for block in statement.split(END_OF_PRINT):
            is_summary = all(row in block for row in _QUARTILES)
            in_block = _company(numbers_in(block))
            for line in block.splitlines():
                own = list(_labelled(line, heading))
                in_line = _company(numbers_in(line))
                for one, is_announced in own:
                    rivals = (in_line if is_announced else in_block)[one.slack >= 0.5]
                    if is_summary or (has_summary and _is_summary_row(line, statement)):
                        one = replace(one, company="summary")
                    elif rivals > _MOST_OFFERED_AT_ONCE or (is_listing and not is_announced):
                        one = replace(one, company="crowd")
                    found.append(one)
                heading = "" if own else line if line.strip("-=*# ") else heading
    return list(dict.fromkeys(found))


def _is_summary_row(line: str, statement: str) -> bool:
    """Tell a row that a loop prints, in the same way as its quartiles, from a line of the student's."""
    row = _SUMMARY_ROW.match(line)
    return row is not None and line[: row.end() + 1].replace(row[1], "25%") in statement


def _company(numbers: list[Shown]) -> tuple[int, int]:
    """Count the rivals of a decimal, and of a whole number. Counts and sizes hide no decimal."""
    return sum(one.slack < 0.5 for one in numbers), len(numbers)


def _labelled(line: str, heading: str) -> Iterator[tuple[Shown, bool]]:
    """Yield each number of a line under its label, and whether that ends as a label does."""
    matches, between = list(_NUMBER.finditer(line)), _NUMBER.split(line)
    for number, (match, text) in enumerate(zip(matches, _labels(between, heading), strict=True)):
        if shown := _number(match[0]):
            label = words_of(text, with_short_forms=True)
            shown = replace(shown, label=label, plain_label=words_of(text))
            is_announced = bool(_ANNOUNCES.search(between[number][-30:]))
            if between[number + 1].startswith("%"):
                yield replace(shown, value=shown.value / 100, slack=shown.slack / 100), is_announced
            yield shown, is_announced


def _labels(between: list[str], heading: str) -> list[str]:
    """Return a label for each number of a line, given the text before, between and after them."""
    count, has_words = len(between) - 1, [bool(words_of(text)) for text in between]
    listed = re.split(r",|/| and ", between[0])
    if count > 1 and len(listed) == count and not any(has_words[1:]):
        return listed  # As in "Mean, median: 3.1 2.5".
    if not has_words[0] and all(has_words[1:]):
        return between[1:]  # As in "3.1 is the mean".
    labels = [heading]
    for text, is_label in zip(between[:-1], has_words, strict=False):
        labels.append(text if is_label else labels[-1])
    return labels[1:]
