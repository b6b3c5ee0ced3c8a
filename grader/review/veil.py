"""Hiding who a student is, in all that they wrote or that was written about them."""

import re
from collections.abc import Iterable
from typing import Any, TypeVar

from msgspec import Struct, structs

from grader.errors import GraderError
from grader.marking.results import StudentResult
from grader.review.snapshot import Graded
from grader.values.show import printable

MASK = "▒▒▒"
Value = TypeVar("Value")
_SHORTEST_ID = 3
_EMAIL = r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)*\.(?:com|org|net|edu|[a-z]{2})\b(?![.(]\w)"
# The rubric's words and the grader's own. Masking a name in these would give it away.
_NOT_THE_STUDENTS = {"name", "file", "sentence", "state", "advice", "group", "work", "status"}


def names_pattern(students: Iterable[StudentResult]) -> str:
    """Match these students' ids and each word of their names, even in `LovelaceAda_2.py`."""
    words = set()
    for one in students:
        words |= {id for id in (one.student, *one.aliases) if len(id) >= _SHORTEST_ID}
        # With no roster, a folder's name is all that is known of its owner's.
        own = re.findall(r"[^\W\d_]{2,}", one.name) or re.findall(r"[^\W\d_]{3,}", one.student)
        words |= {*own, "".join(own), "".join(reversed(own))}
        words |= set(re.findall(r"\d{5,}", " ".join([one.student, *one.aliases])))
    choices = "|".join(map(re.escape, sorted(filter(None, words), key=lambda w: (-len(w), w))))
    hump = "(?<=[a-z])(?=[A-Z])"
    named = rf"(?:(?<![^\W\d_])|{hump}|(?=\d))(?i:{choices})(?:(?![^\W\d_])|{hump})"
    return f"{_EMAIL}|{named}" if choices else _EMAIL


class Veil:
    """Makes one student's text fit to show. Unless names are hidden, it only makes it printable."""

    def __init__(self, graded: Graded, student: StudentResult, *, hides: bool) -> None:
        team = [graded.by_id[id] for id in student.team if id in graded.by_id]
        self.pattern = names_pattern([student, *team]) if hides else ""

    def __call__(self, text: str) -> str:
        return printable(re.sub(self.pattern, MASK, text) if self.pattern else text)

    def over(self, value: Value) -> Value:
        """Return a result with all its free text veiled."""
        veiled: Any = value
        if isinstance(value, str):
            veiled = self(value)
        elif isinstance(value, list):
            veiled = list(map(self.over, value))
        elif isinstance(value, dict):
            veiled = {key: self.over(one) for key, one in value.items()}
        elif isinstance(value, Struct):
            own = (name for name in value.__struct_fields__ if name not in _NOT_THE_STUDENTS)
            veiled = structs.replace(value, **{n: self.over(getattr(value, n)) for n in own})
        return veiled  # type: ignore[no-any-return]

    def restored(self, edited: str, original: str) -> str:
        """Put the names back in a comment that was edited with them hidden."""
        if MASK not in edited or MASK in original:
            return edited
        names = re.findall(self.pattern, original) if self.pattern else []
        if len(names) != edited.count(MASK):
            raise GraderError(f"Take {MASK} out of the comment, or show names to edit it.")
        return re.sub(MASK, lambda _: names.pop(0), edited)
