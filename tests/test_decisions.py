"""People's decisions are kept, whatever happens next."""

import json
import os
import random
import resource
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import openpyxl
import pytest
from stored.made_up import HALF, grader, marks_in, record_of, result, saved, succeed
from support import RIGHT, RUBRIC, run_grader

from grader.record.deciding import Conflict, Wish, decide
from grader.record.folder import Record

KILLS = int(os.environ.get("GRADER_TEST_KILLS", "6"))


@pytest.fixture
def record(tmp_path):
    pair = {"team": ["cy", "di"], "q2": None}
    students = [result("0042", q2=None), result("bo"), result("cy", **pair), result("di", **pair)]
    return record_of(tmp_path / "out", *students)


def mark(record, *words):
    return grader("mark", "a", *words, "--out", record.folder)


def give(record, student, value, **options):
    return decide(record, "a", lambda _: [Wish(student, "mark", "Q2", value, **options)], "Kim")


def test_a_decision_has_who_when_and_a_history(record):
    mark(record, "bo", "q2", "2,5", "--by", "Kim", "--comment", "Hard-coded \udcff")
    assert mark(record, "bo", "Q2", "0", "--by", "Lee").said == "bo: Q2 = 0. Now total 4, final.\n"
    assert marks_in(record.folder, "Q2")["bo"] == "0"
    mark(record, "bo", "Q2", "--clear", "--by", "Lee")
    assert marks_in(record.folder, "Q2")["bo"] == "6"
    lines = [
        line.partition("UTC  ")[2] for line in mark(record, "bo", "--history").said.splitlines()
    ]
    assert lines == ["Kim: Q2 = 2.5 (Hard-coded ?)", "Lee: Q2 = 0", "Lee: Q2 withdrawn"]
    assert abs(datetime.now(UTC) - record.decisions().history[0].at) < timedelta(hours=1)


@pytest.mark.parametrize(
    ("words", "why"),
    [
        ("bo Q2 6.01", "from 0 to 6"),
        ("bo Q2 -1", "from 0 to 6"),
        ("bo Q2 nan", "not a number"),
        ("bo Q2 1e0", "not a number"),
        ("bo Q3 1", "The parts are Q1, Q2"),
        ("boo Q2 1", "Did you mean bo?"),
        ("bo Q2", "Say what to decide"),
        ("bo --attempt 1 --clear", "Say what to decide"),
        ("bo --attempt 3", "no attempt 3"),
        ("bo --function doubel=x", "not a mandated function"),
        ("bo --file work.py=x.py", "has no 'x.py'"),
        ("bo --submitted 2027-03-02", "no time of day"),
    ],
)
def test_what_is_refused_is_not_stored(record, words, why):
    done = mark(record, *words.split())
    assert done.code == 2
    assert why in done.said
    assert record.decisions().history == []


def test_a_column_from_a_spreadsheet(record, tmp_path):
    text = (
        "Essay marks\n\nID;Q1;Q2;Comment\n42;1;0;\nbo;1;;\ncy;1;4,5;Good\ndi;1;4,50;\nMean;1;3;\n"
    )
    done = mark(record, "Q2", "--from", saved(tmp_path / "marks.csv", text.encode("utf-16")))
    assert "Read the column 'Q2'. Rows without a mark: 1." in done.said
    assert marks_in(record.folder, "total") == {"0042": "4", "bo": "10", "cy": "8.5", "di": "8.5"}
    assert record.decisions().current()["di"]["mark", "Q2"].comment == "Good"


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("id,mark\nbo,1\ncy,7", "row 3: 7 is out of range"),
        ("id,mark\nbo,1\nzed,2", "row 3: zed: not in this class"),
        ("id,mark\nbo,1\nbo,2", "fits 2 rows"),
        ("id,mark\ncy,1\ndi,2", "row 3: a second, different mark"),
        ("id,mark\nbo,1\n,2", "row 3 does not say whose"),
        ("id,mark\nbo,1,5", "more cells than the header"),
        ("id,mark,comment\nbo,1,5", "is the mark 1,5?"),
        ("id,mark,score\nbo,1,5", "--column"),
        ("id,mark\nbo,50%", "not a number"),
        ("id,mark\nbo,", "has no marks"),
        ('id,mark,comment\nbo,1,"Good\ncy,2,"Bad"\n', "row 2 opens a quote"),
    ],
)
def test_a_column_is_stored_whole_or_not_at_all(record, tmp_path, text, why):
    assert why in mark(record, "Q2", "--from", saved(tmp_path / "marks.csv", text)).said
    assert record.decisions().history == []


def test_a_marker_who_saw_an_older_state_is_told(record):
    give(record, "cy", "1", seen=0, work="w")
    with pytest.raises(Conflict, match="someone else"):
        give(record, "di", "2", seen=0)
    with pytest.raises(Conflict, match="regraded"):
        give(record, "di", "2", seen=1, work="older")
    assert marks_in(record.folder, "Q2")["di"] == "1"


def test_markers_at_once_lose_nothing(record):
    def by_command(student):
        return run_grader("mark", "a", student, "Q1", "1", "--out", record.folder).returncode

    with ThreadPoolExecutor(2) as pool:
        commands, count = [pool.submit(by_command, id) for id in ("0042", "bo")], 0
        while not count or not all(one.done() for one in commands):
            count += 1
            give(record, "bo", str(count % 6))
            time.sleep(0.1)
    assert [one.result() for one in commands] == [0, 0]
    give(record, "0042", "2")
    assert len(record.decisions().history) == count + 3
    assert marks_in(record.folder, "total")["bo"] == str(1 + count % 6)
    assert marks_in(record.folder, "total")["0042"] == "3"


def test_decisions_survive_regrading(course):
    where = ["--course", course.root]

    def after(*options):
        succeed("grade", "a", "--feedback", "reasons", *options, *where)
        return tuple(course.marks()["ada"][column] for column in ("Q2", "total", "status"))

    two = {"a/work.py": HALF, "b/work.py": RIGHT}
    course.hand_in(ada=HALF, bo=RIGHT.replace("double", "twice"), cy=two)
    after()
    succeed("mark", "a", "ada", "Q2", "5", "--comment", "Only a slip", *where)
    succeed("mark", "a", "bo", "--function", "double=twice", *where)
    succeed("mark", "a", "cy", "--file", "work.py=b/work.py", *where)
    for options in ([], ["--fresh"], ["--only", "Q1"], ["--only", "Q2"], ["--student", "bo"]):
        assert after(*options) == ("5", "9", "final")
        assert marks_in(course.out, "total") == {"ada": "9", "bo": "10", "cy": "10"}
        assert set(marks_in(course.out, "status").values()) == {"final"}
    assert "Only a slip" in course.sheet("ada")

    course.write({"rubrics/a.py": RUBRIC.replace("marks=4", "marks=8")})
    assert after() == ("5", "9", "provisional")
    course.write({"rubrics/a.py": RUBRIC.replace("marks=4", "marks=1")})
    assert after() == ("", "", "provisional")
    course.write({"rubrics/a.py": RUBRIC})
    assert after() == ("5", "9", "final")

    course.hand_in(ada=RIGHT)
    assert after("--only", "Q1") == ("5", "9", "provisional")
    assert after() == ("5", "9", "provisional")
    assert "The work has changed since" in course.sheet("ada", "staff")
    succeed("mark", "a", "ada", "Q2", "5", *where)
    assert course.marks()["ada"]["status"] == "final"


def start(course, command, *words):
    line = [sys.executable, "-m", "grader", command, "a", *words, "--course", course.root]
    return subprocess.Popen(line, stdout=subprocess.PIPE, text=True, start_new_session=True)


def test_two_runs_on_one_record_keep_each_others_work(course, tmp_path):
    course.hand_in(ada=RIGHT, bo=RIGHT)
    roster = saved(tmp_path / "roster.csv", "id,name\nada,Ada\nbo,Bo\n")
    runs = [
        start(course, "grade", "--only", "Q1", "--roster", roster),
        start(course, "grade", "--only", "Q2", "--deadline", "2027-03-02", "--zone", "UTC"),
    ]
    for run in runs:
        run.communicate(timeout=200)
        assert run.returncode == 0
    assert marks_in(course.out, "total") == {"ada": "10", "bo": "10"}
    settings = Record(course.out).settings()
    assert (len(settings.roster), settings.dates.zone) == (2, "UTC")


def test_kills_lose_no_decision_and_leave_every_file_whole(course):
    ids = [f"s{n}" for n in range(20)]
    course.hand_in(**dict.fromkeys(ids, RIGHT))
    course.grade()
    chance, record, acknowledged = random.Random(KILLS), Record(course.out), set()
    killed = 0
    for turn in range(5 * KILLS):
        note, id = f"turn {turn}", chance.choice(ids)
        succeed("mark", "a", id, "Q1", turn % 4, "--comment", note, "--course", course.root)
        acknowledged.add(note)
        words = ["mark", id, "Q2", str(turn % 6), "--comment", f"killed {turn}"]
        if turn % 3 == 2:
            words = ["grade", "--deadline", f"2027-03-{turn % 28 + 1:02}", "--zone", "UTC"]
        watched = course.out / ("decisions.json" if words[0] == "mark" else "class.json")
        stamp, run = watched.stat().st_mtime_ns, start(course, *words)
        # A moment drawn from the whole run would nearly always fall before the first write.
        while run.poll() is None and watched.stat().st_mtime_ns == stamp:
            if any(course.out.glob(".*.draft")):
                break
            time.sleep(0.002)
        time.sleep(chance.uniform(0, 0.4) ** 2)
        if run.poll() is None:
            os.killpg(run.pid, signal.SIGKILL)
        if "Q2 = " in run.communicate()[0]:
            acknowledged.add(f"killed {turn}")
        assert acknowledged <= {one.comment for one in record.decisions().history}
        assert len(record.results("a").students) == len(course.marks()) == 20
        assert json.loads((course.out / "class.json").read_bytes())["format"] == 1
        assert openpyxl.load_workbook(course.out / "marks.xlsx").active.max_row == 21
        for page in course.out.rglob("*.html"):
            assert page.read_text("utf-8").rstrip().endswith("</html>")
        killed += run.returncode == -signal.SIGKILL
        if killed == KILLS:
            break
    assert killed == KILLS
    course.grade()
    assert not list(course.out.rglob("*.draft"))
    for id, choices in record.decisions().current().items():
        for (_, part), decision in choices.items():
            assert course.marks()[id][part] == decision.value
            assert decision.comment in course.sheet(id)


@pytest.mark.parametrize(("room", "mark_after"), [(100, "1"), (1000, "2")])
def test_a_full_disk_is_named_and_loses_nothing(record, room, mark_after):
    give(record, "bo", "1")
    done = run_grader(
        *("mark", "a", "bo", "Q2", "2", "--out", record.folder),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
    )
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "File too large" in done.stderr
    assert ("decisions.json" if mark_after == "1" else "The decision is stored") in done.stderr
    assert not list(record.folder.rglob("*.draft"))
    give(record, "cy", "3")
    assert marks_in(record.folder, "Q2")["bo"] == mark_after
    assert f"{mark_after} / 6" in (record.folder / "sheets" / "bo.html").read_text("utf-8")
