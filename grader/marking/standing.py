"""A student's marks as they stand: the grader's, overridden by people's, less any penalty."""

from decimal import Decimal

from grader.marking.decisions import Choices, for_grading
from grader.marking.lateness import Deadlines, lateness, penalty
from grader.marking.results import Decided, Outline, PartOutline, Standing, StudentResult, plain

_STALE = "its files have changed, so grade it again"


def standing_of(
    student: StudentResult, outline: Outline, choices: Choices, dates: Deadlines
) -> Standing:
    parts = {part.id: _decided(student, part, choices) for part in outline.parts}
    marks = [one.mark for one in parts.values()]
    standing = Standing(parts, sum(filter(None, marks), Decimal(0)))
    if student.is_missing and None in marks:
        return standing
    standing.waiting = [f"{id}: {one.flag}" for id, one in parts.items() if one.flag]
    if for_grading(choices) != student.applied and not student.is_missing:
        standing.waiting.append("A marker's choice takes effect at the next `grader grade`.")
    standing.waiting += [
        f"The work has changed since {one.by} chose its {one.kind}, {one.value}: confirm or withdraw that."
        for one in choices.values()
        if one.kind != "mark" and one.work and one.work != student.edition
    ]
    late = lateness(student, choices, outline.late, dates)
    standing.late = "" if student.is_missing else late.note
    if late.question:
        standing.waiting.append(late.question)
    elif None not in marks:
        standing.penalty = (
            penalty(standing.so_far, late.by, outline.late) if dates.deadline else None
        )
        standing.total = standing.so_far - (standing.penalty or 0)
        reached = [band for band, least in outline.bands.items() if standing.total >= least]
        standing.band = max(reached, key=outline.bands.__getitem__, default="")
    is_broken = any(
        parts[id].mark is None and part.has_error
        for id, part in student.parts.items()
        if id in parts
    )
    is_open = standing.total is None or standing.waiting
    standing.status = "error" if is_broken else "provisional" if is_open else "final"
    return standing


def _decided(student: StudentResult, part: PartOutline, choices: Choices) -> Decided:
    result, decision = student.parts.get(part.id), choices.get(("mark", part.id))
    if decision is None:
        if result is None:
            return Decided(None, flag="" if student.is_missing else "not graded yet")
        criteria = result.criteria
        if sum([one.marks for one in criteria]) != part.marks:
            return Decided(None, flag="its weight has changed, so grade it again")
        earned = [one.earned for one in criteria if one.earned is not None]
        if len(earned) < len(criteria):
            return Decided(None, flag=next(one.reason for one in criteria if one.earned is None))
        return Decided(sum(earned, Decimal(0)), flag=_STALE * result.is_stale)
    decided = Decided(Decimal(decision.value), decision.comment, decision.by)
    if decision.out_of != part.marks:
        decided.flag = (
            f"{decision.by} gave {decision.value} out of {plain(decision.out_of)}, "
            f"and the part is now out of {plain(part.marks)}."
        )
        if Decimal(decision.value) > part.marks:
            decided.mark = None
    elif result and result.is_stale:
        decided.flag = _STALE
    elif decision.work != (result.work if result else ""):
        decided.flag = f"The work has changed since {decision.by} marked it."
    return decided
