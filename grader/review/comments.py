"""Comments that can be used again, found in the decisions that are in force."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache

from grader.review.snapshot import Graded, Snapshot
from grader.review.veil import Veil

_MOST = 30
# Keep in step with ADJUSTMENT in marking.js.
_ADJUSTMENT = re.compile(r"\(([-+\u2212]\d+(?:[.,]\d+)?)\)$")


@dataclass(frozen=True)
class Reusable:
    text: str
    mark: str
    """The mark that it sets. Empty for a line such as `No table (-3)`, which adjusts the mark."""
    uses: int


def reusable_comments(snapshot: Snapshot, part: str) -> list[Reusable]:
    """Return those used twice first, in a lasting order so that their keys stay; then the newest."""
    uses: dict[tuple[str, str], list[tuple[int, str]]] = defaultdict(list)
    for number, one in enumerate(snapshot.history):
        if one.subject != part or not one.comment or one.student not in snapshot.graded.by_id:
            continue
        if snapshot.choices.get(one.student, {}).get(("mark", part)) is not one:
            continue
        lines = dict.fromkeys(line.strip() for line in one.comment.splitlines())
        adjustments = [(line, "") for line in lines if _ADJUSTMENT.search(line)]
        for key in adjustments or [(one.comment, one.value)]:
            uses[key].append((number, one.student))
    ranked = sorted(uses.items(), key=lambda p: (0, p[1][1][0]) if p[1][1:] else (1, -p[1][0][0]))
    return [
        Reusable(text, mark, len(used))
        for (text, mark), used in ranked[:_MOST]
        if not _is_personal(snapshot.graded, used[0][1], text)
    ]


def _is_personal(graded: Graded, student: str, text: str) -> bool:
    """A comment that names its student must reach no other, nor a marker who hides names."""
    return _matches(Veil(graded, graded.by_id[student], hides=True).pattern, text)


@lru_cache(maxsize=1000)
def _matches(pattern: str, text: str) -> bool:
    return bool(re.search(pattern, text))
