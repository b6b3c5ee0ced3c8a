"""Verdicts on a number that a file computes: its variable, or failing that what the file shows."""

import ast
from dataclasses import dataclass

from msgspec.structs import replace

from grader.compare.base import Difference, NearMiss, Undecided
from grader.compare.values import items_of
from grader.judging.cases import differ
from grader.judging.doubts import Failure, Leads
from grader.judging.findings import PASS, Evidence, Ran, Verdict
from grader.judging.loading import Loading
from grader.judging.offers import Question, judge_offers
from grader.judging.shown import Shown, numbers_in
from grader.judging.verdicts import verdict_on
from grader.judging.wording import skip_note
from grader.judging.work import Work
from grader.rubric.criteria import Value
from grader.rubric.items import Item
from grader.sandbox.protocol import END_OF_PRINT, END_OF_STATEMENT, Outcome
from grader.source.names import ALIKE, is_placeholder, likeness
from grader.values.call import Call
from grader.values.codec import Garbled, unpack
from grader.values.kinds import is_number
from grader.values.show import clip, show

_TELLING_DIGITS = 3
_MAX_PLACES = 5


def number_of(outcome: Outcome | None) -> float | None:
    try:
        value = unpack(outcome.value) if outcome and outcome.kind == "returned" else None
        return float(value) if value is not None and is_number(value) else None
    except (Garbled, TypeError, OverflowError):
        return None


def holds_answer(item: Item, outcome: Outcome, reference: Outcome) -> bool:
    return not differ(item, item.compare, Call(), outcome, reference)


@dataclass
class AnswerJudge:
    item: Item
    work: Work
    ran: Ran
    leads: Leads
    question: Question
    others: list[Question]
    """The file's other answers."""
    on_public: list[float]
    """This answer's values on the public data, if it is judged on hidden data."""

    @property
    def _outcome(self) -> Outcome:
        outcome = self.ran.outcomes[0]
        assert outcome
        return outcome

    @property
    def _rel(self) -> float:
        check = self.item.criteria[0].check
        assert isinstance(check, Value)
        return check.rel

    def verdict(
        self, reference: Outcome, mistakes: list[float | None]
    ) -> tuple[Verdict, int | None]:
        """Return the verdict under one reading, and the known mistake if one matches."""
        item, outcome, right = self.item, self._outcome, number_of(reference)
        assert right is not None
        is_public, leads = item.criteria[0].public, self.leads
        loading = Loading(self.work, item, self.ran, is_public=is_public)
        if outcome.kind == "missing":
            is_left_blank = loading.is_unnamed and item.name in self.work.flow(item.file).binders
            difference, mistake = judge_offers(
                outcome.printed,
                self.question,
                right,
                mistakes,
                self.others,
                self._rel,
                is_left_blank,
            )
            got = _telling_lines(outcome.printed, [right, *filter(None, mistakes)], self._rel)
            is_unanswered = not isinstance(difference, Undecided | None) and mistake is None
            if is_unanswered and loading.is_unnamed and (holder := self._holder(right)):
                leads = Leads(f"{item.name} is not set. Is it {clip(holder, 100)}? That is right.")
            elif is_unanswered and self._is_emptied():
                difference = Undecided(
                    f"{item.name} is computed, but a later line empties it again."
                )
        else:
            difference, got = self._from_variable(reference, right)
            mistake = self._mistake_in_variable(mistakes) if difference else None
        if difference is None:
            return PASS, None
        failure = Failure(self.work, item, loading, Call(), outcome, difference, leads)
        if mistake is None:
            failure.gives_public_answer = self._gives_public_answer()
        else:
            failure = failure.as_known_mistake()
        trace = [
            skip_note(self.work, skip) for skip in loading.skipped[:_MAX_PLACES] if skip.hidden
        ]
        shown = Evidence(is_public, item.name, show(right), got, trace=trace)
        return self._explained(verdict_on(failure, shown)), mistake

    def _from_variable(self, reference: Outcome, right: float) -> tuple[Difference | None, str]:
        item, outcome = self.item, self._outcome
        difference = differ(item, item.compare, Call(), outcome, reference)
        try:
            value = unpack(outcome.value)
        except Garbled:
            return difference, ""
        items = list(value.values()) if isinstance(value, dict) else items_of(value)
        first = (items or [value])[0]
        written = numbers_in(str(first)) if isinstance(first, str | float) else []
        if difference and any(
            one.value and one.may_be_rounded(right, self._rel) for one in written
        ):
            said = f"{item.name} holds the right value, but rounded or with something else."
            difference = NearMiss(said)
        return difference, show(value)

    def _mistake_in_variable(self, mistakes: list[float | None]) -> int | None:
        mine = number_of(self._outcome)
        matches = (
            number
            for number, value in enumerate(mistakes)
            if mine is not None and value is not None and Shown(mine).agrees(value, self._rel)
        )
        return next(matches, None)

    def _holder(self, right: float) -> str:
        """Return another variable that holds the answer. A small whole number may be there by chance."""
        try:
            variables = {str(name): float(one) for name, one in unpack(self._outcome.value).items()}
        except (Garbled, AttributeError, TypeError, OverflowError, ValueError):
            return ""
        is_telling = any(one.digits >= _TELLING_DIGITS for one in numbers_in(f"{right:.12g}"))
        taken = {one.name for one in self.others}
        scores = {
            name: likeness(name, self.item.name)
            for name, value in variables.items()
            if name not in taken and Shown(value).agrees(right, self._rel)
        }
        best = max(scores, key=scores.__getitem__, default="")
        return best if best and (is_telling or scores[best] >= ALIKE) else ""

    def _setters(self) -> list[ast.stmt]:
        name = self.work.real_name(self.item)
        return [step.node for step in self.work.order(self.item.file) if name in step.binds]

    def _is_emptied(self) -> bool:
        setters = self._setters()
        is_gone = setters and (is_placeholder(setters[-1]) or isinstance(setters[-1], ast.Delete))
        is_reset = "run_line_magic('reset'" in self.work.programs[self.item.file].text
        return bool(is_gone or is_reset) and not all(map(is_placeholder, setters))

    def _gives_public_answer(self) -> bool:
        """Tell whether this is the public data's answer, although it is not typed into the file."""
        outcome, rel, mine = self._outcome, self._rel, number_of(self._outcome)
        given = numbers_in(outcome.printed) if mine is None else [Shown(mine)]
        typed = [abs(one.value) for one in numbers_in(self.work.programs[self.item.file].text)]
        return any(
            one.digits > _TELLING_DIGITS
            and any(one.agrees(public, rel) for public in self.on_public)
            and not any(one.agrees(sign * value, rel) for value in typed for sign in (1, -1))
            for one in given
        )

    def _explained(self, verdict: Verdict) -> Verdict:
        """Add what the source tells of why a variable that looked right at home is not."""
        item, places = self.item, [one for one in self._setters() if not is_placeholder(one)]
        if not places or not (verdict.state == "fail" or self.leads.other_code):
            return verdict
        if self._outcome.kind == "missing":
            why, places = (
                "The statement that should set it did not finish, or gave None.",
                places[-1:],
            )
        elif len(places) > 1:
            why = f"{item.name} is set more than once. What counts is its value after the whole file has run."
        elif not item.criteria[0].public and _is_typed_in(places[0]):
            why = "It is typed in. Compute it, since your code is run on other data."
        else:
            return verdict
        return replace(
            verdict,
            reason=f"{verdict.reason} {why}",
            told=verdict.told and f"{verdict.told} {why}",
            remarks=[self.work.quote(item.file, one.lineno) for one in places[-_MAX_PLACES:]],
        )


def _is_typed_in(statement: ast.stmt) -> bool:
    value = statement.value if isinstance(statement, ast.Assign | ast.AnnAssign) else None
    value = value.operand if isinstance(value, ast.UnaryOp) else value
    return isinstance(value, ast.Constant) and isinstance(value.value, int | float)


def _telling_lines(printed: str, values: list[float], rel: float) -> str:
    """Spare the marker a search: keep the lines that may hold one of the values, if there are any."""
    printed = printed.replace(END_OF_PRINT, "").replace(END_OF_STATEMENT, "")
    lines = [
        clip(line.strip(), 300)
        for line in dict.fromkeys(printed.splitlines())
        if any(one.may_be_rounded(value, rel) for one in numbers_in(line) for value in values)
    ]
    return clip("\n".join(lines) or printed.strip(), 3000)
