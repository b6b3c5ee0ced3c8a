"""The three assignments: each rubric proves itself, and its kit agrees with the real marking."""

import pytest
from support import ROOT

from grader.cases.plan import make_plan
from grader.files import read_tree, write_tree
from grader.judging.store import Store
from grader.kit import secrets
from grader.kit.checker import Checker, load_kit
from grader.kit.making import kit_files
from grader.pipeline.engine import Engine, mark
from grader.rubric.course import load_rubric
from grader.verifying.checks import Verifier
from grader.verifying.samples import open_folder

NAMES = ["cmt309", "cs224u", "snlp"]


@pytest.fixture(
    scope="module", params=[pytest.param(n, marks=pytest.mark.xdist_group(n)) for n in NAMES]
)
def engine(request, sandbox):
    rubric = load_rubric(ROOT, request.param)
    with Store() as store:
        # Drawing here would mean that the committed cases are out of date.
        yield Engine(rubric, make_plan(rubric, pytest.fail), sandbox, store)


@pytest.fixture(scope="module")
def kit(engine):
    return kit_files(engine)


def test_the_rubric_passes_verify(engine):
    checks = list(Verifier(engine, jobs=1).checks())
    assert [fault for check in checks for fault in check.faults] == []
    assert [check.claim for check in checks if check.is_skipped] == []


def test_the_kit_agrees_with_the_marking_on_every_sample(engine, kit, sandbox, tmp_path):
    write_tree(tmp_path, kit)
    checker, parts = Checker(load_kit(tmp_path), sandbox), engine.plan.parts([])
    samples = [path for path in sorted(engine.rubric.course.samples.iterdir()) if path.is_dir()]
    assert len(samples) >= 10
    for folder in samples:
        marked = mark(engine.examiner, open_folder(engine, folder), parts)
        real = [one for part in marked.values() for one in part.criteria if one.public]
        checked = list(checker.check_folder(folder, []))
        assert [one.criterion.sentence for one in checked] == [one.sentence for one in real]
        for own, theirs in zip(checked, real, strict=True):
            if not own.is_postponed:
                assert own.criterion.state == theirs.state, (folder.name, own.title, theirs.reason)


def test_the_search_finds_each_kind_of_planted_secret(engine, kit):
    course = engine.rubric.course
    starter = read_tree(course.data / "starter")
    assert secrets.leaks(engine, kit, starter) == []
    hidden = [case.inputs for one in engine.plan.planned for case in one.cases if not case.public]
    planted = {
        name: code
        for name, code in read_tree(course.reference).items()
        if name.endswith((".py", ".ipynb"))
    }
    planted |= course.hidden_data | {"case.bin": b"..." + max(hidden, key=len) + b"..."}
    for name, content in planted.items():
        found = secrets.leaks(engine, {f"notes/{name}": content}, starter)
        assert found and found[0].startswith(f"notes/{name} holds "), name
