"""Mistakes that a model wrote from each brief alone, as edits of a right solution."""

import tomllib
from pathlib import Path

import pytest

from grader.cases.plan import make_plan
from grader.files import read_tree
from grader.intake.submission import Submission
from grader.judging.store import Store
from grader.pipeline.engine import Engine, mark
from grader.rubric.course import load_rubric
from grader.verifying.samples import losses

ROOT = Path(__file__).parents[1]
# A wrong answer earns no efficiency marks, and an edit may leave a variable unused.
MAY_ALSO_FALL = {"Q1efficiency", "Q1quality"}


def blind_mistakes():
    for path in sorted((ROOT / "tests" / "mistakes").glob("*.toml")):
        listed = tomllib.loads(path.read_text(encoding="utf-8"))
        for number, mistake in enumerate(listed["mistake"], 1):
            yield pytest.param(path.stem, listed["base"], mistake, id=f"{path.stem}-{number}")


@pytest.fixture(scope="module")
def engines(sandbox):
    made = {}

    def engine(name):
        if name not in made:
            rubric = load_rubric(ROOT, name)
            made[name] = Engine(rubric, make_plan(rubric, pytest.fail), sandbox, store)
        return made[name]

    with Store() as store:
        yield engine


@pytest.mark.parametrize(("assignment", "base", "mistake"), list(blind_mistakes()))
def test_a_mistake_loses_marks_in_its_own_part_only(engines, assignment, base, mistake):
    engine = engines(assignment)
    text = read_tree(ROOT / "submissions" / assignment / base)[mistake["file"]].decode()
    for old, new in mistake["edits"]:
        assert text.count(old) == 1
        text = text.replace(old, new)
    parts = [
        part
        for part in engine.plan.assignment.parts
        if part.id not in MAY_ALSO_FALL and part.items[0].file.split(".")[0] == mistake["file"][:-3]
    ]
    file = parts[0].items[0].file

    results = mark(engine.examiner, Submission({file: text.encode()}), [part.id for part in parts])

    own = results.pop(mistake["part"])
    # `undecided` gives the reason why no program could be sure of this one.
    state = "person" if "undecided" in mistake else "fail"
    assert any(one.state == state and one.marks for one in own.criteria), mistake["about"] + losses(
        own
    )
    for id, other in results.items():
        assert all(one.state == "pass" for one in other.criteria), f"{id}{losses(other)}"
