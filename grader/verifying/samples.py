"""The sample class against the marks that each of its submissions should get."""

import tomllib
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path

from grader.errors import RubricError
from grader.files import text_of
from grader.intake.entries import list_folder, with_zips_opened
from grader.intake.submission import EXPECTED_MARKS, Submission
from grader.marking.results import PartResult, plain
from grader.pipeline.engine import Engine, mark, open_for

UNDECIDED = "person"


def open_folder(engine: Engine, folder: Path) -> Submission:
    return open_for(engine.plan, with_zips_opened(list_folder(folder)))


def losses(part: PartResult) -> str:
    lost = [
        f"{item.name}: {one.sentence} ({one.reason})"
        for item in part.items
        for one in item.criteria
        if one.state != "pass"
    ]
    return "".join(f"\n    {line}" for line in lost[:4])


def sample_faults(engine: Engine, folder: Path) -> Iterator[str]:
    """A part that `expected.toml` does not list should get every automatic mark."""
    path, parts = folder / EXPECTED_MARKS, engine.plan.assignment.parts
    try:
        stated = tomllib.loads(text_of(path.read_bytes()), parse_float=Decimal).get("marks", {})
    except tomllib.TOMLDecodeError as error:
        raise RubricError(f"{path}: {error}") from error
    is_table = isinstance(stated, dict)
    if not is_table or not all(
        isinstance(one, int | Decimal) or one == UNDECIDED for one in stated.values()
    ):
        raise RubricError(f'{path}: under [marks], give each part a number or "{UNDECIDED}".')
    if unknown := stated.keys() - {part.id for part in parts}:
        raise RubricError(f"{path} gives marks for {', '.join(sorted(unknown))}, which is no part.")
    submission = open_folder(engine, folder)
    if submission.is_empty:
        return
    results = mark(engine.examiner, submission, [part.id for part in parts])
    for part in parts:
        result = results[part.id]
        automatic = UNDECIDED if any(item.is_by_person for item in part.items) else part.marks
        should = stated.get(part.id, automatic)
        got = "error" if result.has_error else UNDECIDED if result.earned is None else result.earned
        if got != should:
            spelled = [
                one if isinstance(one, str) else plain(Decimal(one)) for one in (got, should)
            ]
            yield f"{folder.name} gets {spelled[0]} for {part.id}, not {spelled[1]}.{losses(result)}"
