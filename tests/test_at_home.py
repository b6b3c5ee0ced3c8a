"""The same code gives the same values in the sandbox as in plain Python or a real kernel.

A model wrote the programs of `at_home/programs` from the brief, without sight of the loader.
"""

import pickle
import re
import shutil
from collections import Counter

import pytest
from home import CALLS, COURSE, HERE, read_programs, run_at_home, values_at_home
from support import ROOT

from grader import close
from grader.cases.plan import make_plan
from grader.files import write_tree
from grader.intake.entries import list_folder
from grader.judging.findings import Help
from grader.judging.running import task_for
from grader.judging.store import Store
from grader.judging.work import Work
from grader.pipeline.engine import Engine, mark, open_for
from grader.rubric.course import load_rubric
from grader.sandbox.jobs import Case, Task
from grader.sandbox.protocol import FIXTURES
from grader.values.call import call
from grader.values.codec import unpack
from grader.verifying.samples import losses, open_folder

PROGRAMS = {
    f"{path.stem}-{program.name}": program
    for path in sorted((HERE / "programs").glob("*.toml"))
    for program in read_programs(path)
}
TIME = re.compile(r"\d\d:\d\d:[\d,]+")
SAME = close(rel=1e-9)


@pytest.fixture(scope="module")
def engines(sandbox, tmp_path_factory):
    """A file is imported if only functions are asked of it, so the course is also cut down to those."""
    root = tmp_path_factory.mktemp("at-home") / "course"
    shutil.copytree(COURSE, root)
    for folder in ("data", "reference"):
        shutil.copytree(root / folder / "scores", root / folder / "functions")
    rubric = (root / "rubrics/scores.py").read_text().replace(", *map(answer, ANSWERS)", "")
    (root / "rubrics/functions.py").write_text(rubric)
    made = {}

    def engine(name):
        if name not in made:
            rubric = load_rubric(root if name in {"scores", "functions"} else ROOT, name)
            made[name] = Engine(rubric, make_plan(rubric, pytest.fail), sandbox, store)
        return made[name]

    with Store() as store:
        yield engine


@pytest.fixture(scope="module")
def marked(engines, tmp_path_factory):
    results = {}
    for name, program in PROGRAMS.items():
        folder = tmp_path_factory.mktemp("program")
        write_tree(folder, program.contents())
        engine = engines("scores" if program.answers.keys() - CALLS.keys() else "functions")
        submission = open_for(engine.plan, list_folder(folder))
        parts = mark(
            engine.examiner, submission, [one for one in program.answers if one != "observe"]
        )
        results[name] = engine, submission, parts
    return results


def fate(parts):
    states = {one.state for part in parts.values() for one in part.criteria}
    return "full" if states == {"pass"} else "person" if states <= {"pass", "person"} else "loss"


def values_in_the_sandbox(engine, submission, question, name):
    """Run on the public data, in the way in which the question was marked."""
    planned = next((one for one in engine.plan.planned if one.part == question), None)
    help, stalls = engine.examiner.way_of(submission.key, planned)
    help = help if planned else Help(as_main=True)
    cases = [Case(call(*args).inputs(), True) for args in CALLS.get(question, [()])]
    task = Task("work.py", name, "call" if question in CALLS else "read", cases, "", 20, 10**6)
    job = Work(submission, engine.plan, help).job(engine.key.setting, [task], stalls)
    return engine.outcomes.runner.run(job).outcomes[0]


@pytest.mark.xdist_group("at-home")
@pytest.mark.parametrize("name", PROGRAMS)
def test_right_work_loses_nothing_and_gives_the_values_that_it_gave_at_home(marked, name):
    program, (engine, submission, parts) = PROGRAMS[name], marked[name]
    assert fate(parts) != "loss", "".join(map(losses, parts.values()))
    if fate(parts) == "person":
        return
    at_home, faults = values_at_home(program)
    assert at_home.keys() == program.answers.keys(), faults
    for question, own_name in program.answers.items():
        if question == "observe" and program.typed:
            continue  # Nobody types in the sandbox.
        outcomes = values_in_the_sandbox(engine, submission, question, own_name)
        assert [one.kind for one in outcomes] == ["returned"] * len(outcomes), (question, outcomes)
        here = [unpack(one.value) for one in outcomes]
        assert SAME(here, list(map(unpack, at_home[question]))) is None, question


@pytest.mark.xdist_group("at-home")
def test_at_most_one_in_six_goes_to_a_person(marked):
    fates = Counter(fate(parts) for *_, parts in marked.values())
    assert len(marked) >= 150
    assert fates["person"] <= len(marked) / 6, fates


SAMPLES = [path for path in sorted(ROOT.glob("submissions/*/*")) if path.is_dir()]
# What the grader does before the student's code, and what it then asks of it.
BEFORE = """
import os, pkgutil, sys
os.environ["JOBLIB_MULTIPROCESSING"] = "0"  # A probe cannot watch another process.
sys.path.append({fixtures!r})
if {setup!r}: pkgutil.resolve_name({setup!r})()
"""
AFTERWARDS = """
import contextlib, io, os, pathlib, pickle, pkgutil, random, sys, numpy
from grader.values.codec import pack, unpack
module, seen = sys.modules["__main__"], []
vars(module).update({{name: eval(own, vars(module)) for name, own in {aliases!r}.items()}})
for name, probe, inputs in pickle.load(open({asked!r}, "rb")):
    try:
        value, printed = vars(module)[name], io.StringIO()
        if inputs:
            args, kwargs, files = unpack(inputs)
            for file, content in files.items():
                pathlib.Path(file).write_bytes(content)
            random.seed(0), numpy.random.seed(0)
            with contextlib.redirect_stdout(printed):
                value = pkgutil.resolve_name(probe)(module, *args, **kwargs) if probe else value(*args, **kwargs)
        seen.append((pack(value), printed.getvalue()) if value is not None or inputs else None)
    except Exception:
        seen.append(None)
pickle.dump(seen, open({answered!r}, "wb"))
"""


@pytest.mark.parametrize("folder", SAMPLES, ids=lambda path: f"{path.parent.name}-{path.name}")
def test_a_sample_gives_the_values_that_it_gives_at_home(engines, folder, tmp_path):
    """Whatever gives a value at home, on the public cases, gives that value here."""
    engine = engines(folder.parent.name)
    work = Work(open_folder(engine, folder), engine.plan)
    compared = 0
    for file in work.programs.keys() & work.wanted.keys():
        items = [p for p in engine.plan.planned if p.item.file == file and p.kind != "timed"]
        public = {p: [n for n, case in enumerate(p.cases) if case.public] for p in items}
        asked = [
            (p.item.name, p.probe, p.kind == "call" and p.cases[n].inputs)
            for p in items
            for n in public[p]
        ]
        (tmp_path / "asked").write_bytes(pickle.dumps(asked))
        main = file.partition(".")[0] + (
            ".ipynb" if b'"cells"' in work.submission.files[file] else ".py"
        )
        files = (
            engine.plan.public_data | work.submission.files | {main: work.submission.files[file]}
        )
        afterwards = AFTERWARDS.format(
            asked=str(tmp_path / "asked"), answered=str(tmp_path / file), aliases=work.aliases(file)
        )
        before = BEFORE.format(fixtures=FIXTURES, setup=engine.plan.setup)
        run_at_home(files, main, afterwards, before=before, as_main=work.is_main(file))
        if not (tmp_path / file).exists():
            continue
        at_home = iter(pickle.loads((tmp_path / file).read_bytes()))
        tasks = {p: task_for(p, 60, 10**7) for p in items if public[p]}
        ran = engine.outcomes.of(work, engine.key.setting, tasks)
        for planned in tasks:
            for number in public[planned]:
                outcome, seen = ran[planned].outcomes[number], next(at_home)
                if seen:
                    compared += 1
                    assert outcome.kind == "returned", (planned.item.name, outcome)
                    assert SAME(unpack(outcome.value), unpack(seen[0])) is None, planned.item.name
                    is_same_text = TIME.sub("", outcome.printed) == TIME.sub("", seen[1])
                    assert is_same_text or not planned.item.prints
    assert compared or not folder.name.startswith("right")
