"""Notebooks as students hand them in, read and run in the real sandbox."""

import gzip
import json
import shutil
from textwrap import dedent

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ROOT, Course

from grader.pipeline.grading import Grading, Request
from grader.rubric.course import load_rubric
from grader.source.program import Unreadable
from grader.source.reading import read_program

RUBRIC = """
from grader import *

assignment = Assignment(
    "Sums",
    Part("f", "Doubling", Function("work.py", "double",
        fixed("Doubles", call(2), call(5), marks=1), passed_to="test_double")),
    Part("a", "Adding", Answer("work.py", "total", "Adds the data", marks=1)),
    limits=Limits(seconds=0.5),
)
"""
PUBLIC = "1.25 2.5"
DOUBLE = "def double(x):\n    return 2 * x"
SUM = "sum(map(float, open('data/train/xs.txt').read().split()))"
TOTAL = f"total = {SUM}"


def code(source, **more):
    return {"cell_type": "code", "source": source, "metadata": {}, "outputs": [], **more}


def as_json(*cells):
    cells = [code(cell) if isinstance(cell, str) else cell for cell in cells]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4}, ensure_ascii=False)


def notebook(*cells):
    return {"work.ipynb": as_json(*cells)}


def old_notebook(version, *sources):
    cells = [{"cell_type": "heading", "level": 1, "source": ["total = 0"]}]
    for source in sources:
        lines = source.splitlines(keepends=version > 2)
        cells.append({"cell_type": "code", "input": lines, "outputs": [{"output_type": "pyout"}]})
    content = {"metadata": {}, "nbformat": version, "worksheets": [{"cells": cells}]}
    return {"work.ipynb": json.dumps(content)}


def exported(mark, *cells):
    return "#!/usr/bin/env python\n" + "".join(f"\n{mark}\n\n{cell}\n" for cell in cells)


def reading(path):
    return TOTAL.replace("'data/train/xs.txt'", repr(path))


RIGHT = {
    "plain": notebook(DOUBLE, TOTAL),
    "timed-cell": notebook(f"%%time\n{DOUBLE}", f"# Slow!\n\n%%time\n{TOTAL}"),
    "timed-cell-result": notebook(DOUBLE, f"%%time\n!ls\n{SUM}"),
    "timed-line": notebook(DOUBLE, f"if True:\n    %time {TOTAL}"),
    "timed-line-result": notebook(DOUBLE, f"%time {SUM}"),
    "stacked-magics": notebook(DOUBLE, f"%%capture out\n%%time\n%pwd\n{TOTAL}"),
    "harmless-magics": notebook(
        f"%matplotlib inline\n%load_ext autoreload\n{DOUBLE}",
        "%%bash\nrm -r data",
        "double?",
        "%debug",
        f"!pip install x\n%pip install y\n!rm -r data\nfiles = !ls\n%cd /content\n{TOTAL}",
    ),
    "written-module": notebook(f"%%writefile own.py\n{DOUBLE}", "from own import double", TOTAL),
    "run-module": notebook("%run own.py", TOTAL) | {"own.py": DOUBLE},
    "markdown-result": notebook(
        DOUBLE, f"from IPython.display import Markdown\nMarkdown('**%s**' % {SUM})"
    ),
    "other-name": notebook(
        "def twice(x): return x + x", "%time test_double(twice)", "def test_double(f): pass", TOTAL
    ),
    "failing-cells": notebook("stale + 1", DOUBLE, "raise SystemExit", "input()", TOTAL),
    "invalid-cells": notebook("print 'hi'", DOUBLE, "x = '''", "pip install numpy", TOTAL),
    "endless-cell": notebook("while True: pass", DOUBLE, TOTAL),
    "absent-import": notebook("import not_a_package, math", DOUBLE, TOTAL),
    "indented-cell": notebook(DOUBLE, f"  {TOTAL}"),
    "duplicated-cell": notebook(DOUBLE, TOTAL, TOTAL),
    "code-as-markdown": notebook(DOUBLE, TOTAL, {"cell_type": "markdown", "source": "total = 0"}),
    "version-3": old_notebook(3, DOUBLE, f"%%time\n{TOTAL}"),
    "version-2": old_notebook(2, f"# Mine\n{DOUBLE}", TOTAL),
    "no-metadata": {
        "work.ipynb": json.dumps({"cells": [{"source": DOUBLE}, code(None), code([TOTAL], id=7)]})
    },
    "odd-cell-type": notebook(DOUBLE, code(TOTAL, cell_type="Code")),
    "raw-tab": {"work.ipynb": as_json(DOUBLE, TOTAL).replace("    ", "\t")},
    "half-a-character": {
        "work.ipynb": json.dumps({"cells": [code(f"{DOUBLE} # \ud83d\n{TOTAL}")]})
    },
    "windows": {
        "work.ipynb": as_json(f"# Привет ”x”\n{DOUBLE}".replace("\n", "\r\n"), TOTAL).encode(
            "utf-8-sig"
        )
    },
    "renamed-to-py": {"work.py": as_json(DOUBLE, TOTAL)},
    "exported": exported(
        "# In[ ]:",
        "get_ipython().system('pip install x')",
        f"get_ipython().run_cell_magic('time', '', {DOUBLE!r})",
        f"get_ipython().run_cell_magic('time', '', {SUM!r})",
    ),
    "exported-long-ago": exported("# In[1]:", DOUBLE, f"get_ipython().magic({f'time {TOTAL}'!r})"),
    "exported-by-editor": exported("# %%", DOUBLE, SUM, "print('done')"),
    "laptop-path": notebook(DOUBLE, reading("/Users/me/course/train/xs.txt")),
    "windows-path": notebook(DOUBLE, reading("C:\\course\\train\\xs.txt")),
    "own-copy-of-data": notebook(DOUBLE, reading("mine/train/xs.txt"))
    | {"mine/train/xs.txt": PUBLIC},
}
DAMAGED = {
    "cut-short": {"work.ipynb": as_json(DOUBLE, TOTAL)[:-30]},
    "merge-conflict": {"work.ipynb": as_json(DOUBLE, TOTAL).replace("[", "[\n<<<<<<< HEAD\n", 1)},
    "in-a-fence": {"work.ipynb": f"```json\n{as_json(DOUBLE, TOTAL)}\n```"},
    "odd-cells": {"work.ipynb": '{"cells": [1, 2]}'},
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("notebooks"))
    course.write(
        {
            "rubrics/a.py": RUBRIC,
            "reference/a/work.py": f"{DOUBLE}\n{TOTAL}",
            "data/a/public/data/train/xs.txt": PUBLIC,
            "data/a/public/data/valid/xs.txt": "7.125",
            "data/a/hidden/data/train/xs.txt": "31.4159 27.1828",
        }
    )
    silenced = "import sys\nsys.excepthook = get_ipython().showtraceback = lambda *_: None"
    course.hand_in(
        **RIGHT,
        **DAMAGED,
        endless_answer=notebook(DOUBLE, "while True: total = 1"),
        out_of_order=notebook(DOUBLE, "total = part + 0", f"part = {SUM}"),
        silenced=notebook(silenced, "def double(x): return x.missing", "total = 1 / 0"),
        ambiguous_path=notebook(DOUBLE, reading("/Users/me/xs.txt")),
    )
    return course, course.grade()


def marks_of(graded, student):
    return [part.earned for part in graded[1][student].parts.values()]


def notes_of(graded, student):
    return graded[1][student].parts["a"].notes


@pytest.mark.parametrize("student", RIGHT)
def test_right_work_gets_full_marks(graded, student):
    assert marks_of(graded, student) == [1, 1], notes_of(graded, student)


@pytest.mark.parametrize("student", DAMAGED)
def test_a_damaged_notebook_goes_to_a_person(graded, student):
    assert marks_of(graded, student) == [None, None]
    assert "damaged or cut short" in graded[0].sheet(student)


def test_the_first_failing_cell_is_reported_first(graded):
    first = notes_of(graded, "failing-cells")[0]
    assert "cell 1, line 1: stale + 1" in first
    assert "NameError" in first


def test_an_endless_cell_is_named_and_what_it_held_goes_to_a_person(graded):
    assert marks_of(graded, "endless_answer") == [1, None]
    (note,) = notes_of(graded, "endless_answer")
    assert "cell 2, line 1" in note
    assert "ran out of time" in note


def test_a_cell_that_an_earlier_one_needs_is_run_first(graded):
    assert marks_of(graded, "out_of_order") == [1, 1]
    assert "later lines first" in notes_of(graded, "out_of_order")[0]


def test_hiding_errors_earns_nothing(graded):
    assert marks_of(graded, "silenced") == [0, 0]


def test_a_path_is_redirected_with_a_note_and_only_to_one_clear_file(graded):
    assert "data/train/xs.txt" in notes_of(graded, "laptop-path")[0]
    assert "FileNotFoundError" in notes_of(graded, "ambiguous_path")[0]


def test_a_script_that_only_prints_keeps_its_line_numbers():
    assert read_program(b"# %%\nx = 1\n# %%\nprint(x)\n").where(4) == "line 4"


PIECES = ["x = 1", "%time y = 2", "%%time", "!ls \\", "if x:", "  z", "'''", "(", "", "a?", "\r"]


@settings(derandomize=True, max_examples=100, database=None, deadline=None)
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=4).map("\n".join), max_size=3))
def test_no_cell_spoils_or_moves_a_later_one(cells):
    program = read_program(as_json(*cells, "last = 1").encode())
    line = program.text.split("\n").index("last = 1") + 1
    assert (program.where(line), program.line(line)) == (
        f"cell {len(cells) + 1}, line 1",
        "last = 1",
    )


def test_a_document_is_not_read_as_code():
    with pytest.raises(Unreadable):
        read_program(b"%PDF-1.4 total = 1")


def test_glove_starts_alike_however_it_is_fitted(tmp_path):
    start = """
        import numpy as np, pandas as pd, vsm
        from mittens.tf_mittens import GloVe
        counts = pd.read_csv("vsmdata/imdb_window5-scaled.csv.gz", index_col=0)
        ppmi, model = vsm.pmi(counts), GloVe(n=20, max_iter=10)
    """
    end = "\nr_glove = np.corrcoef(np.ravel(W @ W.T), np.ravel(ppmi))[0, 1]"
    works = {
        "twice": dedent(start) + "model.fit(counts.values)\nW = model.fit(counts)" + end,
        "from-ppmi": dedent(start) + "W = model.fit(ppmi.values)" + end,
        "counts-value": "r_glove = 0.387368",
        "ppmi-value": "r_glove = 0.133207",
    }
    for student, text in works.items():
        (tmp_path / "class" / student).mkdir(parents=True)
        (tmp_path / "class" / student / "hw1.py").write_text(text, encoding="utf-8")
    request = Request(ROOT, "cs224u", tmp_path / "out", tmp_path / "class", only=["glove"])
    results = Grading(request, lambda _: None).run()
    assert {one.student: one.parts["glove"].earned for one in results.students} == dict.fromkeys(
        works, 1
    )


def test_the_memory_limit_grows_with_the_matrices(tmp_path):
    shutil.copytree(ROOT / "rubrics/cs224u", tmp_path / "rubrics/cs224u")
    matrix = tmp_path / "data/cs224u/public/vsmdata/imdb_window5-scaled.csv.gz"
    matrix.parent.mkdir(parents=True)
    matrix.write_bytes(gzip.compress(b",word" * 5000 + b"\n"))
    assert load_rubric(ROOT, "cs224u").assignment.limits.memory_mb < 1100
    assert load_rubric(tmp_path, "cs224u").assignment.limits.memory_mb > 5000
