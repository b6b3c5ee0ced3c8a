"""The authoring API, which `grader` itself re-exports."""

from grader.compare.base import Difference, Undecided
from grader.compare.combine import after, each, either, same_type, text, unordered
from grader.compare.printed import Score, lines_of, scores_in
from grader.compare.values import close, equal
from grader.rubric.assignment import Assignment, Late, Part
from grader.rubric.criteria import avoids, fast, fixed, generated, scales, style, uses
from grader.rubric.items import Answer, ByPerson, Function, Quality, Section
from grader.rubric.variants import Equivalent, Mistake, Reading
from grader.sandbox.limits import Limits
from grader.values.call import Call, call

__all__ = [
    "Answer",
    "Assignment",
    "ByPerson",
    "Call",
    "Difference",
    "Equivalent",
    "Function",
    "Late",
    "Limits",
    "Mistake",
    "Part",
    "Quality",
    "Reading",
    "Score",
    "Section",
    "Undecided",
    "after",
    "avoids",
    "call",
    "close",
    "each",
    "either",
    "equal",
    "fast",
    "fixed",
    "generated",
    "lines_of",
    "same_type",
    "scales",
    "scores_in",
    "style",
    "text",
    "unordered",
    "uses",
]
