"""Verdicts on a number that a file computes: its variable, or failing that what the file shows."""

import ast
import re
import sys
from dataclasses import dataclass
from decimal import Decimal

from msgspec.structs import replace

from grader.compare.values import items_of
from grader.judging.cases import differ
from grader.judging.findings import PASS, Evidence, Verdict
from grader.judging.wording import EXCUSES
from grader.judging.work import Work
from grader.rubric.criteria import Value
from grader.rubric.items import Item
from grader.sandbox.protocol import Outcome
from grader.source.names import bound_names
from grader.source.program import parse
from grader.values.call import Call
from grader.values.codec import Garbled, unpack
from grader.values.kinds import is_number
from grader.values.show import clip, show

_NUMBER = re.compile(
    r"(?<![\w.])[-\u2212]?(?:\d{1,30}\.?\d{0,60}|\.\d{1,60})(?:[eE][-+]?\d{1,3})?(?!\w|\.\d)"
)
_ENOUGH_DIGITS = 3
_MANY_NUMBERS = 50
"""Among more than this, a number needs one more digit before its agreeing is no accident."""
_MAX_LUCK = 0.05
_MAX_PLACES = 5


@dataclass(frozen=True)
class Shown:
    value: float
    slack: float = 0
    """How far rounding may have moved it."""
    digits: int = 17

    def agrees(self, number: float, rel: float) -> bool:
        return abs(self.value - number) <= self.slack + rel * abs(number)

    def may_be_rounded(self, number: float, rel: float) -> bool:
        """A bare 1 or 0.0 turns up in any output, so it is not taken for 0.6 or 0.03."""
        is_commonplace = self.slack >= (0.5 if self.value else 0.05)
        return self.agrees(number, rel) and (not is_commonplace or self.slack < abs(number) / 2)


def numbers_in(text: str) -> list[Shown]:
    found = []
    for written in dict.fromkeys(_NUMBER.findall(text)):
        number = Decimal(written.replace("\u2212", "-"))
        _, digits, exponent = number.as_tuple()
        if number.adjusted() < sys.float_info.max_10_exp:
            found.append(Shown(float(number), 10.0 ** int(exponent) / 2, len(digits)))
    return found


def number_of(outcome: Outcome | None) -> float | None:
    try:
        value = unpack(outcome.value) if outcome and outcome.kind == "returned" else None
        return float(value) if value is not None and is_number(value) else None
    except (Garbled, TypeError, OverflowError):
        return None


def holds_answer(item: Item, outcome: Outcome, reference: Outcome) -> bool:
    return not differ(item, item.compare, Call(), outcome, reference)


def judge_answer(
    item: Item,
    work: Work,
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
        shown = numbers_in(outcome.printed)
        verdict, mistake = _from_shown(item.name, shown, right, mistakes, others, rel)
        got = _telling_lines(outcome.printed, [right, *filter(None, mistakes)], rel)
    else:
        verdict, got = _from_variable(item, outcome, reference, right, rel)
        mine = number_of(outcome) if verdict.state == "fail" else None
        matches = (
            number
            for number, value in enumerate(mistakes)
            if mine is not None and value is not None and Shown(mine).agrees(value, rel)
        )
        mistake = next(matches, None)
    if verdict.state == "pass":
        return verdict, None
    verdict = _explained(verdict, item, work, is_set=outcome.kind != "missing")
    if outcome.excuse and mistake is None:
        reason = f"{EXCUSES[outcome.excuse]}. {verdict.reason}"
        verdict = replace(verdict, state="person", reason=reason)
    evidence = Evidence(criterion.public, item.name, show(right), got)
    return replace(verdict, evidence=evidence), mistake


def may_be_cached(item: Item, work: Work, outcome: Outcome, on_public: Outcome) -> bool:
    """Tell whether this is the public data's answer, although it is not typed into the file."""
    check, public, mine = item.criteria[0].check, number_of(on_public), number_of(outcome)
    assert isinstance(check, Value) and public is not None
    given = numbers_in(outcome.printed) if mine is None else [Shown(mine)]
    typed = [abs(one.value) for one in numbers_in(work.programs[item.file].text)]
    return any(
        one.digits > _ENOUGH_DIGITS
        and one.agrees(public, check.rel)
        and not any(one.agrees(sign * value, check.rel) for value in typed for sign in (1, -1))
        for one in given
    )


def _from_variable(
    item: Item, outcome: Outcome, reference: Outcome, right: float, rel: float
) -> tuple[Verdict, str]:
    difference = differ(item, item.compare, Call(), outcome, reference)
    if not difference:
        return PASS, ""
    try:
        value = unpack(outcome.value)
    except Garbled:
        return Verdict("fail", difference.summary), ""
    items = list(value.values()) if isinstance(value, dict) else items_of(value)
    first = (items or [value])[0]
    written = numbers_in(str(first)) if isinstance(first, str | float) else []
    if any(one.value and one.may_be_rounded(right, rel) for one in written):
        reason = f"{item.name} holds the right value, but rounded or with something else."
        return Verdict("person", reason), show(value)
    return Verdict("fail", difference.summary), show(value)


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
        if value is not None and not any(Shown(value).agrees(one, rel) for one in [right, *others])
    }
    digits = _ENOUGH_DIGITS + (len(shown) > _MANY_NUMBERS)
    is_whole = right == round(right) and abs(right) >= 10 ** (_ENOUGH_DIGITS - 1)
    precise = [one for one in shown if one.digits >= digits or (is_whole and one.value == right)]

    def is_shown(value: float, rivals: list[float]) -> bool:
        return any(
            one.agrees(value, rel) and not any(one.agrees(rival, rel) for rival in rivals)
            for one in precise
        )

    made = {number: value for number, value in wrong.items() if is_shown(value, [right])}
    if is_shown(right, list(wrong.values())):
        # Right work shows a 0 or a 1 for many reasons, such as a correlation matrix's diagonal.
        if any(min(abs(value), abs(abs(value) - 1)) > rel for value in made.values()):
            reason = "The right value is shown, but so is that of a known mistake."
        elif _luck(precise, right, rel) > _MAX_LUCK:
            reason = "The right value is shown, but among so many others that it may be chance."
        else:
            return PASS, None
        return Verdict("person", reason), None
    if any(
        one.may_be_rounded(right, rel) and not any(one.agrees(v, rel) for v in made.values())
        for one in shown
    ):
        reason = "A value is shown that may be right, but it is too rounded to tell."
        return Verdict("person", reason), None
    reason = f"{name} is not set, and the right value is not shown."
    return Verdict("fail", reason), next(iter(made), None)


def _luck(shown: list[Shown], right: float, rel: float) -> float:
    """Return the share of the values near the right one that other shown numbers would agree with."""
    reach = abs(right) / 4
    near = [one for one in shown if abs(one.value - right) < reach and not one.agrees(right, rel)]
    return sum((one.slack + rel * abs(right)) / reach for one in near)


def _telling_lines(printed: str, values: list[float], rel: float) -> str:
    """Spare the marker a search: keep the lines that may hold one of the values, if there are any."""
    lines = [
        clip(line.strip(), 300)
        for line in dict.fromkeys(printed.splitlines())
        if any(one.may_be_rounded(value, rel) for one in numbers_in(line) for value in values)
    ]
    return clip("\n".join(lines) or printed.strip(), 3000)


def _explained(verdict: Verdict, item: Item, work: Work, *, is_set: bool) -> Verdict:
    """Add what the source tells of why a variable that looked right at home is not."""
    name, program = item.name, work.programs[item.file]
    newer = [one.line for one in program.broken if one.message.startswith("f-string")]
    if newer and not is_set:
        reason = f"{verdict.reason} A skipped line may be valid in a newer Python."
        return Verdict("person", reason, remarks=[work.quote(item.file, newer[0])])
    body = parse(program.text).body
    setters = [statement for statement in body if name in bound_names(statement)]
    real = [statement for statement in setters if not _is_placeholder(statement)]
    if not real:
        return verdict
    if not is_set and _is_placeholder(setters[-1]):
        verdict = replace(verdict, state="person")
        why, places = f"{name} is computed, but a later line empties it again.", setters
    elif not is_set:
        why, places = "The statement that should set it did not finish, or gave None.", real[-1:]
    elif len(real) > 1:
        why = (
            f"{name} is set more than once. What counts is its value after the whole file has run."
        )
        places = real
    elif not item.criteria[0].public and isinstance(_literal(real[0]), int | float):
        why, places = "It is typed in. Compute it, since your code is run on other data.", real
    else:
        return verdict
    remarks = [work.quote(item.file, statement.lineno) for statement in places[-_MAX_PLACES:]]
    return replace(verdict, reason=f"{verdict.reason} {why}", remarks=remarks)


def _is_placeholder(statement: ast.stmt) -> bool:
    value = _literal(statement)
    return value is None or value is Ellipsis


def _literal(statement: ast.stmt) -> object:
    """Return the constant that a statement assigns, without its sign, or else the statement."""
    value = statement.value if isinstance(statement, ast.Assign | ast.AnnAssign) else None
    if isinstance(value, ast.UnaryOp):
        value = value.operand
    return value.value if isinstance(value, ast.Constant) else statement
