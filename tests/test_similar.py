"""`grader similar`. Every submission here is made up."""

import csv
import json
import re
from html.parser import HTMLParser
from itertools import combinations
from textwrap import dedent, indent

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import RIGHT, Course

from grader.commands.similar import similar
from grader.errors import GraderError
from grader.pipeline.classroom import ClassOptions
from grader.similarity.fingerprints import Fingerprinter, read_code
from grader.similarity.ranking import NEIGHBOURS, Ranking

ORIGINAL = """
import numpy as np

def spread(values, weights):
    centre = np.average(values, weights=weights)
    sum = 0
    for value, weight in zip(values, weights):
        if weight > 0:
            sum += weight * (value - centre) ** 2
    return np.sqrt(sum / len(values))

class Tally:
    def add(self, word):
        key = word.strip().lower()
        self.seen[key] = self.seen.get(key, 0) + 1
        return spread(values=list(self.seen.values()), weights=[1] * len(self.seen))
"""
DISGUISED = '''
"""All my own work."""
from numpy import average as mean_of
import numpy

class Counts:
    def note(this, w: str) -> float:
        """Count a word."""
        k: str = w.strip( ).lower( )   # tidy it
        this.table[k] = this.table.get(k, 0) + 1
        return deviation(ws=[1] * len(this.table),
                         xs=list(this.table.values()))

def deviation(xs, ws):
  m = mean_of(xs, weights=ws); acc = 0
  for (x, w) in zip(xs, ws):
    if 0 < w: acc = acc + (w * (x - m)**2)
  return numpy.sqrt(acc / len(xs))
'''
INDEPENDENT = [
    """
def spread(values, weights):
    mean = sum(v * w for v, w in zip(values, weights)) / sum(weights)
    squares = [w * (v - mean) * (v - mean) for v, w in zip(values, weights) if w]
    return (sum(squares) / len(squares)) ** 0.5
""",
    """
import math
def spread(values, weights):
    top = bottom = 0.0
    for i in range(len(values)):
        top += values[i] * weights[i]
        bottom += weights[i]
    gaps = map(lambda i: weights[i] * pow(values[i] - top / bottom, 2), range(len(values)))
    return math.sqrt(math.fsum(gaps) / len(values))
""",
    """
import pandas as pd
def spread(values, weights):
    table = pd.DataFrame({"v": values, "w": weights}).query("w > 0")
    table["gap"] = table.v - table.v.dot(table.w) / table.w.sum()
    return table.eval("w * gap * gap").mean() ** 0.5
""",
]
HELPER = """
def load(path, columns):
    rows = []
    with open(path, encoding="utf-8") as file:
        header = next(file).rstrip().split(",")
        wanted = [header.index(column) for column in columns]
        for line in file:
            cells = line.rstrip().split(",")
            if len(cells) != len(header):
                raise ValueError("a ragged row: " + line)
            rows.append(tuple(float(cells[n]) for n in wanted))
    rows.sort(key=lambda row: row[0], reverse=True)
    return rows
"""
OTHERS = {f"other{n}": text for n, text in enumerate(INDEPENDENT)}


def notebook(*sources):
    cells = [{"cell_type": "code", "source": source} for source in sources]
    return json.dumps({"cells": [{"cell_type": "markdown", "source": "# Notes"}, *cells]})


def marks_of(text):
    return Fingerprinter([]).of(read_code({"work.py": text.encode()}))


def unique(n):
    """A function that shares next to nothing with another number's."""
    steps = "".join(f"    x = x.step{n}_{k}(x[{n}] + {k})\n" for k in range(5))
    return f"\ndef own(x):\n{steps}"


def ranked(course):
    assert similar(course.root, "a", course.out) == 0
    with (course.out / "similar.csv").open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["student_a", "student_b", "score"]
    scores = {(first, second): float(score) for first, second, score in rows}
    assert len(scores) == len(rows)
    assert list(scores.values()) == sorted(scores.values(), reverse=True)
    return scores


class Page(HTMLParser):
    def __init__(self, course):
        super().__init__()
        self.tags, self.text, self.shaded, self.in_match = [], "", [], False
        self.feed((course.out / "similar.html").read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        if tag == "div":
            self.in_match = ("class", "line match") in attributes

    def handle_data(self, data):
        self.text += data
        if self.in_match and self.tags[-1] == "code" and data.strip():
            self.shaded.append(data.strip())


def test_names_layout_comments_and_order_change_no_fingerprint():
    assert marks_of(DISGUISED) == marks_of(ORIGINAL)
    assert len(marks_of(ORIGINAL)) > 20


@pytest.mark.parametrize(
    ("old", "new"), [("** 2", "** 3"), ("np.sqrt", "np.exp"), ("> 0", "< 0"), ("len(", "max(")]
)
def test_a_change_of_meaning_does(old, new):
    assert marks_of(ORIGINAL.replace(old, new)) != marks_of(ORIGINAL)


def test_a_notebook_matches_its_script_in_a_class_of_three(course):
    first, second = DISGUISED.split("def deviation")
    cells = notebook("%matplotlib inline\n!ls", first, "%%time\ndef deviation" + second)
    course.hand_in(a=ORIGINAL, b={"work.ipynb": cells}, c=INDEPENDENT[0])
    scores = ranked(course)
    assert scores.pop(("a", "b")) == 1
    assert max(scores.values()) < 0.2
    page = Page(course)
    assert "work.py, cell 4, line 2" in page.text
    assert "sum += weight * (value - centre) ** 2" in page.shaded
    assert "if 0 < w: acc = acc + (w * (x - m)**2)" in page.shaded


def test_junk_hides_no_copy_and_is_not_shaded(course):
    lines = []
    for n, line in enumerate(ORIGINAL.split("\n")):
        margin = line[: len(line) - len(line.lstrip())]
        lines += [f"{margin}junk{n} = divmod({n}, 7)", line] if margin else [line]
    course.hand_in(a=ORIGINAL, b="\n".join(lines) + unique(1), **OTHERS)
    scores = ranked(course)
    assert scores.pop(("a", "b")) > 0.7 > 0.2 > max(scores.values())
    assert "junk" in Page(course).text
    assert not any("junk" in line for line in Page(course).shaded)


@pytest.mark.parametrize("place", ["starter/work.py", "starter/work.ipynb", "public/tools.py"])
def test_given_code_does_not_count(course, place):
    course.hand_in(a=HELPER + INDEPENDENT[0], b=HELPER + INDEPENDENT[1], c=INDEPENDENT[2])
    course.hand_in(idle=HELPER, renamed=HELPER.replace("rows", "found"))
    assert ranked(course)["idle", "renamed"] == 1
    course.write({f"data/a/{place}": notebook(HELPER) if place.endswith("nb") else HELPER})
    scores = ranked(course)
    assert max(scores.values(), default=0) < 0.2
    assert {"idle", "renamed"}.isdisjoint(one for pair in scores for one in pair)
    assert "idle: no code of their own" in Page(course).text


def test_common_code_counts_for_little_and_a_ring_still_shows(course):
    ring = {f"ring{n}": HELPER + ORIGINAL + f"\nprint({n} + 1)" for n in range(6)}
    course.hand_in(**ring, **{f"own{n}": HELPER + unique(n) for n in range(4)}, bare=HELPER)
    scores = ranked(course)
    within = [scores.pop(pair) for pair in combinations(ring, 2)]
    assert min(within) > 0.7 > 0.2 > max(scores.values())
    # Five pairs link six students; all fifteen would crowd out other findings.
    assert len(re.findall(r"\d\. ring\d\s+and ring", Page(course).text)) == 5


def test_a_few_lines_do_not_match_a_long_submission(course):
    course.hand_in(long=HELPER + ORIGINAL + RIGHT + unique(1), short=RIGHT, **OTHERS)
    assert 0 < ranked(course)["long", "short"] < 0.3


def test_a_crowd_of_identical_work_neither_swamps_the_list_nor_hides_a_pair(course):
    course.hand_in(**{f"same{n}": HELPER for n in range(150)}, x=ORIGINAL, y=DISGUISED, **OTHERS)
    scores = ranked(course)
    assert len(scores) <= 155 * NEIGHBOURS
    assert len({one for pair, score in scores.items() if score == 1 for one in pair}) == 152
    text = Page(course).text
    assert "and 148 more with the same code" in text
    assert "2. x and y" in " ".join(text.split())


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.lists(st.frozensets(st.integers(-20, 20)), max_size=8))
def test_exactly_those_who_share_something_are_paired_whatever_their_names(sets):
    pairs = Ranking({str(n): marks for n, marks in enumerate(sets)}).pairs({})
    scores = {(int(one.first), int(one.second)): one.score for one in pairs}
    assert scores.keys() == {
        (a, b) for a, b in combinations(range(len(sets)), 2) if sets[a] & sets[b]
    }
    assert all(0 < score <= 1 for score in scores.values())
    turned = Ranking({str(9 - n): marks for n, marks in enumerate(sets)}).pairs({})
    assert {(9 - int(one.second), 9 - int(one.first)): one.score for one in turned} == scores


def test_hostile_names_and_code_stay_text(course, capsys):
    names = ["<img src=x onerror=alert(1)>", "=1+1\x1b[2J"]
    text = ORIGINAL.replace("sum = 0", 'sum = "</code><script>alert(1)</script>\u202e{{ 6*7 }}"')
    course.hand_in(**{name: {"<u>.py": text, "<s>.ipynb": '{"cells": ['} for name in names})
    assert ranked(course) == {(names[0], "'=1+1\\x1b[2J"): 1}
    page = Page(course)
    assert {"img", "script", "u", "s"}.isdisjoint(page.tags)
    assert 'sum = "</code><script>alert(1)</script>\\u202e{{ 6*7 }}"' in page.shaded
    assert all(words in page.text for words in (names[0], "<u>.py", "<s>.ipynb: the notebook is"))
    assert "\x1b" not in page.text + capsys.readouterr().out


def test_odd_code_is_compared_or_listed_and_never_run(course, tmp_path):
    odd = dedent(f"""
        open({str(tmp_path / "ran")!r}, "w")
        x = {" + ".join(["y"] * 400)} + 0x{"f" * 5000}
        match x:
            case [1, *rest] | {{"a": None}} if rest: del x
        try: z = {{**x, None: ...}}[1:, ::2]
        except* ValueError as error: raise
        async def f(a, /, *b, c=b"", **d):
            async with a as e: yield f"{{e!r:>{{c}}}}"
        if x: y = 0
    """) + "".join(f"elif x == {n}: y = {n}\n" for n in range(300))
    broken = "def oops(:\n" + indent("return 1\n", "    ") + ORIGINAL
    course.hand_in(a=odd, b=odd + "#", c=broken, d=ORIGINAL, e=b"%PDF-1.4", f="#" * 300_001, g={})
    scores = ranked(course)
    assert scores["a", "b"] == scores["c", "d"] == 1
    assert not (tmp_path / "ran").exists()
    text = Page(course).text
    assert "c: work.py: the code around line 1, which is not Python" in text
    assert "e: work.py: it is a document" in text
    assert "f: work.py: past the limit of 300,000 characters" in text


def test_a_class_with_nothing_to_compare(course):
    course.hand_in(a="", b="# to do")
    assert ranked(course) == {}
    assert "No pair scores 0.1 or more" in Page(course).text


def test_the_wrong_course_or_no_class_is_refused(course):
    with pytest.raises(GraderError, match="is not a course"):
        similar(course.root / "elsewhere", "a", course.out)
    with pytest.raises(GraderError, match="There is no folder"):
        similar(course.root, "a", course.out)
    assert not course.out.exists()


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("similar"))
    rare, common = (
        RIGHT.replace("2 * x", "2 * abs(x)"),
        RIGHT.replace("(values)\n", "(values[1:])\n"),
    )
    stub = RIGHT.replace("return 2 * x", "pass")
    absent = RIGHT[RIGHT.index("def total") :]
    course.hand_in(
        a=rare + ORIGINAL,
        b=rare + DISGUISED,
        captain=RIGHT + HELPER,
        outsider=RIGHT + HELPER + "\nprint(load)",
        **{f"common{n}": common + unique(1) + f"\nx = {n}" for n in range(4)},
        **{f"stub{n}": stub + unique(2) for n in range(2)},
        **{f"absent{n}": absent + unique(3) for n in range(2)},
    )
    course.write({"roster.csv": "id,name,group\ncaptain,<b>C</b>,T\nmate,M,T\naway,Away,\n"})
    course.grade(options=ClassOptions(roster=course.root / "roster.csv", feedback="marks"))
    course.hand_in(b=INDEPENDENT[0])
    return course


def test_the_graded_files_are_compared_and_the_record_is_left_alone(graded):
    before = {path: path.read_bytes() for path in graded.out.rglob("*") if path.is_file()}
    done = graded.run("similar")
    assert done.returncode == 0, done.stderr
    assert "1.00  a and b" in done.stdout
    assert all(path.read_bytes() == content for path, content in before.items())
    # Another process hashes otherwise, and must still write the same.
    written = {path: path.read_bytes() for path in graded.out.glob("similar.*")}
    ranked(graded)
    assert [path.read_bytes() == content for path, content in written.items()] == [True, True]


def test_a_team_is_no_pair_but_each_member_pairs_with_an_outsider(graded):
    scores = ranked(graded)
    assert ("captain", "mate") not in scores
    assert scores["captain", "outsider"] == scores["mate", "outsider"] > 0.9
    text = Page(graded).text
    assert "captain (<b>C</b>)" in text
    assert "captain's work is that of the team captain, mate." in text
    assert "layout and order: captain" not in text


def test_only_rare_and_attempted_wrong_answers_are_evidence(graded):
    ranked(graded)
    sections = (graded.out / "similar.html").read_text(encoding="utf-8").split("<section")[1:]
    (section,) = [one for one in sections if "Rare wrong answers that both give" in one]
    assert "a and b" in " ".join(section.split())
    assert "<code>double</code>" in section
    assert "(2 of 13 students)" in section
