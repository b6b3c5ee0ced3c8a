"""Whether a file that does not name an answer plainly offers it among what it shows."""

from dataclasses import dataclass

from grader.compare.base import Difference, Undecided
from grader.judging.shown import Shown, offers_in, words_of

_ENOUGH_DIGITS = 3
_MANY_NUMBERS = 50
"""Among more than this, a number needs one more digit before its agreeing is no accident."""
_MAX_LUCK = 0.05


@dataclass(frozen=True)
class Question:
    """An answer as a student's label might refer to it."""

    name: str
    part: str
    wording: str
    values: list[float]

    @property
    def names(self) -> frozenset[str]:
        return frozenset().union(*map(words_of, [*self.name.split("_"), self.part]))

    @property
    def words(self) -> frozenset[str]:
        return self.names.union(*map(words_of, self.wording.split()))

    def is_named_by(self, label: frozenset[str]) -> bool:
        own = frozenset().union(*map(words_of, self.name.split("_")))
        return bool(own) and own <= label


def judge_offers(
    printed: str,
    question: Question,
    right: float,
    mistakes: list[float | None],
    others: list[Question],
    rel: float,
    is_left_blank: bool,
) -> tuple[Difference | None, int | None]:
    """Return what is wrong, and the known mistake if one is shown."""
    everything = offers_in(printed)
    # Whoever left the variable as it was, and summarised their data, has not answered.
    shown = [one for one in everything if not (is_left_blank and one.company == "summary")]
    distinct = list({Shown(one.value, one.slack, one.digits) for one in shown})
    # A mistake may give the right answer to another question, which any good notebook shows.
    answers = [right, *question.values, *(value for other in others for value in other.values)]
    wrong = {
        number: value
        for number, value in enumerate(mistakes)
        if value is not None and not any(Shown(value).agrees(one, rel) for one in answers)
    }
    digits = _ENOUGH_DIGITS + (len(distinct) > _MANY_NUMBERS)
    is_whole = right % 1 == 0 and abs(right) >= 10 ** (_ENOUGH_DIGITS - 1)
    precise = [one for one in shown if one.digits >= digits or (is_whole and one.value == right)]

    def showing(value: float, rivals: list[float]) -> list[Shown]:
        agreeing = (one for one in precise if one.agrees(value, rel))
        return [one for one in agreeing if not any(one.agrees(rival, rel) for rival in rivals)]

    made = {number: value for number, value in wrong.items() if showing(value, [right])}
    if found := showing(right, list(wrong.values())):
        if problem := _mislabelled(question, others, found, precise, rel):
            return problem, None
        # Right work shows a 0 or a 1 for many reasons, such as a correlation matrix's diagonal.
        if any(min(abs(value), abs(abs(value) - 1)) > rel for value in made.values()):
            return Undecided("The right value is shown, but so is that of a known mistake."), None
        if _luck({Shown(one.value, one.slack) for one in precise}, right, rel) > _MAX_LUCK:
            said = "The right value is shown, but among so many others that it may be chance."
            return Undecided(said), None
        if not any(_is_offered(one, question) for one in found):
            return Undecided("The right value is shown, but only within a table or a list."), None
        return None, None
    if any(
        one.may_be_rounded(right, rel) and not any(one.agrees(v, rel) for v in made.values())
        for one in shown
    ):
        return Undecided("A value is shown that may be right, but it is too rounded to tell."), None
    said = f"{question.name} is not set, and the right value is not shown as its answer."
    return Difference(said), next(iter(made), None)


def _is_offered(shown: Shown, question: Question) -> bool:
    is_named = shown.company == "crowd" and question.is_named_by(shown.label)
    return shown.company == "alone" or is_named


def _mislabelled(
    question: Question, others: list[Question], found: list[Shown], shown: list[Shown], rel: float
) -> Difference | None:
    """Say so if the labels give the right value to another question, or another value to this one."""

    def is_for(label: frozenset[str], meant: Question, rival: Question) -> bool:
        return bool(label & meant.words - rival.words) and not label & rival.words - meant.words

    labelled = [one for one in found if one.plain_label - {"answer"}]
    for other in others if labelled else ():
        if not all(is_for(one.label, other, question) for one in labelled):
            continue
        theirs = [one for one in shown if any(one.agrees(value, rel) for value in other.values)]
        swapped = [one for one in theirs if is_for(one.label, question, other) and one not in found]
        # Only the answers' own names are proof, since a label may also say what a value is not.
        is_plain = all(other.is_named_by(one.label) for one in labelled)
        if is_plain and any(question.is_named_by(one.label) for one in swapped):
            return Difference(f"The values of {question.name} and {other.name} are swapped.")
        if swapped or (labelled == found and all(one.label & other.names for one in found)):
            return Undecided(f"The right value is shown, but perhaps as that of {other.name}.")
    claims = [one for one in shown if _is_claimed(one, question, others, rel)]
    best = max((_fit(one, question) for one in found), default=0)
    if any(
        _fit(one, question) > best and not one.may_be_rounded(found[0].value, rel) for one in claims
    ):
        return Undecided(f"The right value is shown, but another is given as {question.name}.")
    return None


def _fit(shown: Shown, question: Question) -> float:
    """Return how well a label describes the answer. A word that is foreign to it counts against."""
    own = question.words | {"answer"}
    shared = len(shown.label & own) + 0.75 * ("answer" in shown.label)
    return shared and shared - len(shown.plain_label - own) / 2


def _is_claimed(shown: Shown, question: Question, others: list[Question], rel: float) -> bool:
    """Tell whether a decimal stands alone under a label that says nothing but this answer."""
    if shown.company != "alone" or shown.slack >= 0.5 or not shown.plain_label:
        return False
    if any(shown.may_be_rounded(value, rel) for other in others for value in other.values):
        return False
    is_anothers = any(_fit(shown, other) > _fit(shown, question) for other in others)
    is_shared = shown.plain_label != {"answer"} and any(
        shown.plain_label <= other.words for other in others
    )
    return shown.plain_label <= question.words | {"answer"} and not (is_anothers or is_shared)


def _luck(shown: set[Shown], right: float, rel: float) -> float:
    """Return the share of the values near the right one that other shown numbers would agree with."""
    reach = abs(right) / 4
    near = [one for one in shown if abs(one.value - right) < reach and not one.agrees(right, rel)]
    return sum((one.slack + rel * abs(right)) / reach for one in near)
