"""Generated cases, drawn once and stored as values, because a seed does not repeat them."""

import zlib
from collections.abc import Callable

import msgspec

from grader.cases.drawing import draw
from grader.cases.recipe import recipe_of
from grader.errors import GraderError, RubricError
from grader.files import replace_file
from grader.rubric.course import Rubric, explain
from grader.rubric.criteria import Cases

FORMAT = 1
FILE = "frozen.msgpack"


class _Stored(msgspec.Struct):
    format: int
    sets: dict[str, bytes] = {}
    """For each recipe, its packed calls, compressed."""


def frozen_calls(rubric: Rubric, say: Callable[[str], None]) -> dict[int, list[bytes]]:
    """Return the calls of each generated check, by its `id`. Draw those that the file lacks."""
    path = rubric.course.data / FILE
    stored = _read(path.read_bytes(), str(path)) if path.exists() else _Stored(FORMAT)
    # All before any drawing, which fills the caches of strategies that criteria may share.
    recipes = [
        (item, criterion, check, recipe_of(rubric.sources, check, public=criterion.public))
        for item in rubric.assignment.items
        for criterion in item.criteria
        if isinstance(check := criterion.check, Cases) and check.strategy is not None
    ]
    known, calls = len(stored.sets), {}
    for item, criterion, check, recipe in recipes:
        if recipe not in stored.sets:
            drawn = _draw(rubric, check, recipe)
            stored.sets[recipe] = zlib.compress(msgspec.msgpack.encode(drawn))
            say(f"Drew {len(drawn)} new cases for {item.name}: {criterion.sentence}")
        calls[id(check)] = msgspec.msgpack.decode(zlib.decompress(stored.sets[recipe]))
    # Cases that no criterion uses today stay, so that it gets the same ones if it comes back.
    if len(stored.sets) > known:
        replace_file(path, msgspec.msgpack.encode(_Stored(FORMAT, stored.sets)), durable=True)
    return calls


def _read(data: bytes, name: str) -> _Stored:
    try:
        stored = msgspec.msgpack.decode(data, type=_Stored)
        for compressed in stored.sets.values():
            zlib.decompress(compressed)
    except (msgspec.DecodeError, zlib.error) as error:
        raise GraderError(
            f"{name} is damaged. Restore it, or delete it to draw new cases."
        ) from error
    if stored.format > FORMAT:
        raise GraderError(f"{name} was written by a newer grader. Upgrade to use it.")
    return stored


def _draw(rubric: Rubric, check: Cases, recipe: str) -> list[bytes]:
    try:
        return draw(check.strategy, check.count, int(recipe, 16))
    except Exception as error:
        where = explain(error, list(rubric.course.rubric_files().values()))
        raise RubricError(f"A strategy could not be drawn from. {where}") from error
