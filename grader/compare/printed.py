"""Reading scores out of printed output whose format is free."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_SCORE = re.compile(
    r"""(?<![\d.])(?:
        (?P<decimal>\d{0,3}\.\d{1,30}|(?<!,)(?:0,\d{1,30}(?![\d.]|,\d)|\d{1,3},\d{1,4}(?=\s?%)))
        (?:[eE](?P<exponent>[-+]\d{1,2}))?(?!\d|\.\d)
        |(?P<whole>\d{1,3})(?=\s?(?:%|per\s?cent))
    )(?P<percent>\s?(?:%|per\s?cent))?""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Score:
    """A printed number, as a share of 1."""

    value: float
    unit: float
    """The worth of its last digit."""
    line: int
    label: str = ""

    def shows(self, number: float, slack: float = 0) -> bool:
        """Tell whether this is the number, rounded or cut off."""
        return -self.unit / 2 - slack <= number - self.value < self.unit + slack


def lines_of(printed: str) -> list[str]:
    """Return the lines as a terminal would show them, without colours."""
    return _COLOUR.sub("", printed).splitlines()


def scores_in(printed: str, labels: Mapping[str, str]) -> list[Score]:
    """Return the decimals and percentages, labelled from their own line or a heading above.

    `labels` maps each label to a regular expression, which is matched as a word in any case.
    A decimal above 1 is taken for a percentage.
    """
    words = re.compile(
        "|".join(
            f"(?<![a-z])(?P<_{number}>{pattern})(?![a-z])"
            for number, pattern in enumerate(labels.values())
        )
        or "(?!)",
        re.IGNORECASE,
    )
    names = {f"_{number}": label for number, label in enumerate(labels)}
    found: list[Score] = []
    heading: list[str] = []
    for number, line in enumerate(lines_of(printed)):
        named = [names[match.lastgroup or ""] for match in words.finditer(_split_camels(line))]
        scores = [_score(match, number) for match in _SCORE.finditer(line)]
        if not scores:
            heading = named or heading
            continue
        own = named or heading
        if len(named) == 1:
            own = named * len(scores)
        elif len(own) != len(scores):
            own = [""] * len(scores)
        found += [replace(score, label=label) for score, label in zip(scores, own, strict=True)]
        if len(heading) == 1:
            heading = []
    return found


def _split_camels(line: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", line)


def _score(match: re.Match[str], line: int) -> Score:
    written = (match["decimal"] or match["whole"]).replace(",", ".")
    scale = 10.0 ** int(match["exponent"] or 0)
    value, unit = float(written) * scale, 10.0 ** -len(written.partition(".")[2]) * scale
    if match["percent"] or value > 1:
        value, unit = value / 100, unit / 100
    # round(0.501, 2) prints as 0.5, so a lone decimal stands for two.
    return Score(value, min(unit, 0.01), line)
