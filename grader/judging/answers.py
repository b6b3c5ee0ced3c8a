"""Verdicts on a number that a file computes: its variable, or failing that what the file shows."""

import re
from dataclasses import dataclass
from decimal import Decimal

from grader.compare.values import items_of
from grader.judging.cases import differ
from grader.judging.findings import PASS, Evidence, Verdict
from grader.judging.wording import EXCUSES
from grader.rubric.criteria import Value
from grader.rubric.items import Item
from grader.sandbox.protocol import Outcome
from grader.values.call import Call
from grader.values.codec import Garbled, unpack
from grader.values.kinds import is_number
from grader.values.show import clip, show

_NUMBER = re.compile(
    r"(?<![\w.])[-\u2212]?(?:\d{1,30}\.?\d{0,40}|\.\d{1,40})(?:[eE][-+]?\d{1,2})?(?!\w|\.\d)"
)
_ENOUGH_DIGITS = 3
_MANY_NUMBERS = 50
"""Among more than this, a number needs one more digit before its agreeing is no accident."""


@dataclass(frozen=True)
class Shown:
    value: float
    slack: float
    digits: int

    def agrees(self, number: float, rel: float) -> bool:
        return abs(self.value - number) <= self.slack + rel * abs(number)


def numbers_in(text: str) -> list[Shown]:
    found = []
    for written in dict.fromkeys(_NUMBER.findall(text)):
        number = Decimal(written.replace("\u2212", "-"))
        _, digits, exponent = number.as_tuple()
        found.append(Shown(float(number), 10.0 ** int(exponent) / 2, len(digits)))
    return found


def number_of(outcome: Outcome | None) -> float | None:
    try:
        value = unpack(outcome.value) if outcome and outcome.kind == "returned" else None
        return float(value) if value is not None and is_number(value) else None
    except (Garbled, TypeError, OverflowError):
        return None


def judge_answer(
    item: Item,
    outcome: Outcome,
    reference: Outcome,
    mistakes: list[float | None],
    others: list[float],
) -> tuple[Verdict, int | None]:
    """Return the verdict, and the mistake if one matches. `others` are other questions' answers."""
    criterion, right = item.criteria[0], number_of(reference)
    assert isinstance(criterion.check, Value) and right is not None
    rel = criterion.check.rel
    if outcome.kind == "missing":
        verdict, mistake = _from_shown(
            item.name, numbers_in(outcome.printed), right, mistakes, others, rel
        )
        got = clip(outcome.printed.strip(), 3000)
    else:
        verdict, mistake, got = _from_variable(item, outcome, reference, right)
        if verdict.state == "fail" and (mine := number_of(outcome)) is not None:
            exact = Shown(mine, 0, 17)
            mistake = next(
                (n for n, m in enumerate(mistakes) if m is not None and exact.agrees(m, rel)), None
            )
    if verdict.state == "pass":
        return verdict, None
    shown = Evidence(criterion.public, item.name, show(right), got)
    if outcome.excuse and mistake is None:
        return Verdict("person", f"{EXCUSES[outcome.excuse]}. {verdict.reason}", shown), None
    return Verdict(verdict.state, verdict.reason, shown), mistake


def _from_variable(
    item: Item, outcome: Outcome, reference: Outcome, right: float
) -> tuple[Verdict, None, str]:
    difference = differ(item, item.compare, Call(), outcome, reference)
    if not difference:
        return PASS, None, ""
    try:
        value = unpack(outcome.value)
    except Garbled:
        return Verdict("fail", difference.summary), None, ""
    first = next(iter(items_of(value) or [value]))
    if (
        isinstance(first, str | float)
        and first
        and any(
            one.slack < abs(right) / 2 and one.agrees(right, 1e-12)
            for one in numbers_in(str(first))[:1]
        )
    ):
        reason = f"{item.name} holds the right value, but rounded or with something else."
        return Verdict("person", reason), None, show(value)
    return Verdict("fail", difference.summary), None, show(value)


def _from_shown(
    name: str,
    shown: list[Shown],
    right: float,
    mistakes: list[float | None],
    others: list[float],
    rel: float,
) -> tuple[Verdict, int | None]:
    # A mistake may give the right answer to another question, which any good notebook shows.
    wrong = {
        number: value
        for number, value in enumerate(mistakes)
        if value is not None
        and not any(Shown(value, 0, 17).agrees(one, rel) for one in [right, *others])
    }
    digits = _ENOUGH_DIGITS + (len(shown) > _MANY_NUMBERS)
    is_whole = right == round(right) and abs(right) >= 10 ** (_ENOUGH_DIGITS - 1)
    precise = [one for one in shown if one.digits >= digits or (is_whole and one.value == right)]

    def is_only(one: Shown, value: float, rivals: list[float]) -> bool:
        return one.agrees(value, rel) and not any(one.agrees(rival, rel) for rival in rivals)

    is_right = any(is_only(one, right, list(wrong.values())) for one in precise)
    mistake = next(
        (n for n, value in wrong.items() if any(is_only(one, value, [right]) for one in precise)),
        None,
    )
    if is_right and mistake is not None:
        return Verdict(
            "person", "The right value is shown, but so is that of a known mistake."
        ), None
    if is_right:
        return PASS, None
    is_rough = any(one.value and one.slack < abs(right) and one.agrees(right, rel) for one in shown)
    if is_rough and mistake is None:
        return Verdict(
            "person", "A value is shown that may be right, but it is too rounded to tell."
        ), None
    return Verdict("fail", f"{name} is not set, and the right value is not shown."), mistake
