"""Gradebooks come back changed only where they should, and no name does any harm."""

import csv
import io
import zipfile

import openpyxl
import pytest
from stored.made_up import grader, gradescope, marks_in, record_of, result, saved, succeed, zipped
from support import RIGHT

from grader.marking.results import StudentResult
from grader.record.deciding import Wish, store

NAMES = ["Ada Okafor", "José Núñez", "Bo Lind", "Cy Young", "Di Ng"]
# Ada has 8.5 of 10, José a real 0, Bo is provisional, Cy missing, and Di is not in the record.
CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Quiz (55011),Sums (55012),Final Score
,,,,,,Manual Posting,
    Points Possible,,,,,5.00,20.00,(read only)
"Okafor, Ada",1,002,ao,DS,4.00,{},80
"Núñez, José",2,001,jn,DS,EX,{},N/A
"Lind, Bo",3,003,bl,DS,,12.00,
"Young, Cy",4,004,cy,DS,,,
"Ng, Di",5,005,dn,DS,,,
"Student, Test",6,,x,DS,,,
"""
MOODLE = """Identifier,"Full name",Grade,"Maximum grade","Last modified (grade)","Feedback comments"
"Participant 1","Ada Okafor",{},20.00,-,"Two
lines, ""quoted"" too"
"Participant 2","José Núñez",{},20.00,"Tuesday, 2 March 2027, 2:05 PM",
"Participant 3","Bo Lind",12.00,20.00,-,
"Participant 4","Cy Young",,20.00,-,
"Participant 5","Di Ng",,20.00,-,
"""
BLACKBOARD = """"Last Name","First Name","Username","Student ID","Sums [Total Pts: 20 Score] |409586"
"Okafor","Ada","1","002","{}"
"Núñez","José","2","001","{}"
"Lind","Bo","3","003","Needs Grading"
"Young","Cy","4","004",""
"Ng","Di","5","005",""
"""
BRIGHTSPACE = """OrgDefinedId,Last Name,First Name,Sums Points Grade <Numeric MaxPoints:20>,End-of-Line Indicator
#002,Okafor,Ada,{},#
#001,Núñez,José,{},#
#003,Lind,Bo,12,#
#004,Young,Cy,,#
#005,Ng,Di,,#"""
BOOKS = {"Canvas": CANVAS, "Moodle": MOODLE, "Blackboard": BLACKBOARD, "Brightspace": BRIGHTSPACE}
SHEETS = {
    "Canvas": ["1.html", "2.html"],
    "Blackboard": ["1.html", "2.html"],
    "Brightspace": ["002.html", "001.html"],
    "Moodle": [f"{NAMES[n]}_{n + 1}_assignsubmission_file_/feedback.html" for n in (0, 1)],
}
FORMS = {
    "plain": lambda text: text.encode(),
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "1252": lambda text: text.encode("cp1252"),
    "tabs": lambda text: text.replace(",", "\t").encode("utf-16"),
    "big-endian": lambda text: ("\ufeff" + text).encode("utf-16-be"),
}


def export(tmp_path, lms, content, *options, students=None):
    students = students or [
        result("1", NAMES[0], 2.5, intake=lms),
        result("2", NAMES[1], 0, 0, intake=lms),
        result("3", NAMES[2], 4, None, intake=lms),
        StudentResult("4", NAMES[3], is_missing=True, intake=lms),
        result("9", "Eve Stray", intake=lms),
    ]
    record_of(tmp_path / "out", *students)
    book, to = saved(tmp_path / "book.csv", content), tmp_path / "filled.csv"
    done = grader("export", "a", book, "--to", to, "--out", tmp_path / "out", *options)
    return done.said, to.read_bytes() if to.exists() else None


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("lms", BOOKS)
def test_only_the_meant_bytes_differ(tmp_path, lms, form):
    said, filled = export(tmp_path, lms, FORMS[form](BOOKS[lms].format("", "")))
    assert filled == FORMS[form](BOOKS[lms].format("17", "0"))
    for heading, who in [
        ("provisional", "Lind"),
        ("missing", "Young"),
        ("no student in the record", "Ng"),
        ("no row in the gradebook", "Eve Stray"),
    ]:
        assert who in said.partition(f"{heading} (1):\n")[2].splitlines()[0]
    with zipfile.ZipFile(tmp_path / "filled-feedback.zip") as sheets:
        assert sheets.namelist() == SHEETS[lms]
        for name, path in zip(NAMES, SHEETS[lms], strict=False):
            assert name in sheets.read(path).decode()


def test_grades_that_are_there_already(tmp_path):
    said, filled = export(tmp_path, "Canvas", CANVAS.format("17.00", "3.00"))
    assert filled.decode() == CANVAS.format("17.00", "0")
    assert "(2): 3.00 is now 0" in said
    said, filled = export(tmp_path, "Canvas", CANVAS.format("EX", ""))
    assert filled.decode() == CANVAS.format("EX", "0")
    assert "excused (1)" in said


def test_scaling_and_decimal_commas(tmp_path):
    book = CANVAS.replace(",", ";").replace(".00", ",00")
    filled = export(tmp_path, "Canvas", book.format("", ""), "--column", "Quiz")[1]
    assert filled.decode() == book.format("", "").replace("DS;4,00", "DS;4,25")
    book = MOODLE.replace("20.00", '"1,000.00"')
    assert export(tmp_path, "Moodle", book.format("", ""))[1].decode() == book.format("850", "0")
    filled = export(tmp_path, "Moodle", MOODLE.format("", ""), "--out-of", "0.1")[1]
    assert filled.decode() == MOODLE.format("0.09", "0")


@pytest.mark.parametrize(
    ("lms", "old", "new", "why"),
    [
        ("Canvas", "Sums", "Lab", "Say with --column"),
        ("Canvas", "20.00", "0.00", "--out-of"),
        ("Blackboard", "20 Score", "20 Percentage", "--out-of"),
        ("Blackboard", "20 Score", "1,000 Score", "'1,000' is ambiguous"),
        ("Brightspace", " <Numeric MaxPoints:20>", "", "--out-of"),
        ("Moodle", "Identifier", "Kennung", "gradebook in English"),
    ],
)
def test_a_doubtful_column_is_refused(tmp_path, lms, old, new, why):
    said, filled = export(tmp_path, lms, BOOKS[lms].format("", "").replace(old, new))
    assert why in said
    assert filled is None


def test_blackboard_takes_feedback_in_its_column(tmp_path):
    head = "Username,Sums [Total Pts: 10] |4,Grading Notes,Feedback to Learner,Feedback Format\n"
    filled = export(tmp_path, "Blackboard", head + "1,,Mine,,\n3,,,Old,HTML\n")[1]
    _, ada, bo = csv.reader(io.StringIO(filled.decode()))
    text = "Total: 8.5 / 10<br>Q1: 2.5 / 4.<br>- f: Is right. See &lt;this&gt;.<br>Q2: 6 / 6."
    assert (ada, bo) == (["1", "8.5", "Mine", text, "SMART_TEXT"], ["3", "", "", "Old", "HTML"])


def test_a_moodle_team_reaches_its_members_and_not_the_participant_of_its_number(tmp_path):
    book = "Identifier,Full name,Group,Grade,Maximum Grade,Grade can be changed\n"
    book += "Participant 1,Ada Okafor,Red,{0},10,Yes\nParticipant 2,Bo Lind,Red,{0},10,Yes\n"
    book += "Participant 3,Cy Young,Blue,,10,Yes\nParticipant 4,Di Ng,Red,,10,No\n"
    team = [result("3", "Red", intake="Moodle")]
    said, filled = export(tmp_path, "Moodle", book.format(""), students=team)
    assert filled.decode() == book.format("10")
    assert "locked the grade (1)" in said
    assert len(zipfile.ZipFile(tmp_path / "filled-feedback.zip").namelist()) == 2
    ungrouped = book.replace("Group", "Other").format("")
    assert export(tmp_path, "Moodle", ungrouped, students=team)[1].decode() == ungrouped


def test_the_only_column_is_taken_unless_it_holds_other_grades(tmp_path):
    book = "Username,Quiz [Total Pts: 10] |4\n1,{}\n"
    assert "Say with --column" in export(tmp_path, "Blackboard", book.format(3))[0]
    assert export(tmp_path, "Blackboard", book.format(""))[1].decode() == book.format(8.5)


def test_a_decision_that_a_kill_left_unpublished_is_exported(tmp_path):
    record = record_of(tmp_path / "out", result("1", intake="Canvas"))
    store(record, record.results("a"), [Wish("1", "mark", "Q2", "1", "Hard-coded")], "Kim")
    book, to = saved(tmp_path / "book.csv", CANVAS.format("", "")), tmp_path / "filled.csv"
    succeed("export", "a", book, "--to", to, "--out", record.folder)
    assert to.read_text("utf-8") == CANVAS.format("10", "")
    assert b"Hard-coded" in zipfile.ZipFile(tmp_path / "filled-feedback.zip").read("1.html")


def test_the_original_is_never_overwritten(tmp_path):
    book = saved(tmp_path / "book.csv", CANVAS)
    assert "another name" in grader("export", "a", book, "--to", book, "--out", tmp_path).said


def test_hostile_names_are_harmless_in_every_file(course, tmp_path):
    names = ["=1+1", "<script>x()</script>", "../x", "@SUM(1)", "<r><b</r>", "a\x1b[2J\rb", "CON"]
    quoted = ['"' + name.encode("unicode_escape").decode() + '"' for name in names]
    listing = "".join(gradescope(f"s{n}", [(one, one, "")]) for n, one in enumerate(quoted))
    files = {f"s{n}/work.py": RIGHT for n in range(len(names))}
    download = saved(tmp_path / "d.zip", zipped(files | {"submission_metadata.yml": listing}))
    where = ["--course", course.root]
    said = succeed("grade", "a", download, *where)
    for name in names:
        said += succeed("mark", "a", name, "Q1", "3", f"--comment={name}", f"--by={name}", *where)
    assert list(marks_in(course.out, "total").values()) == ["9"] * len(names)
    with (course.out / "marks.csv").open(encoding="utf-8", newline="") as file:
        assert not any(cell.startswith(("=", "@")) for row in csv.reader(file) for cell in row)
    cells = [
        cell for row in openpyxl.load_workbook(course.out / "marks.xlsx").active for cell in row
    ]
    assert {cell.data_type for cell in cells} == {"s", "n"}
    assert set(names[:5]) <= {str(cell.value).strip() for cell in cells}
    pages = [page.read_text("utf-8") for page in course.out.rglob("*.html")]
    assert len(pages) == 2 * len(names) + 1
    assert {page.parent.name for page in tmp_path.rglob("*.html")} == {"a", "sheets", "staff"}

    for head, row in [
        ("Username,Sums [Total Pts: 10] |4", '"{0}",'),
        ("Username,Sums [Total Pts: 10] |4,Feedback to Learner", '"{0}",,'),
        ("Identifier,Full name,Grade,Maximum grade", '"{0}","{0}",,10'),
    ]:
        book = saved(tmp_path / "book.csv", "\n".join([head, *map(row.format, names)]))
        to = tmp_path / "filled.csv"
        said += succeed("export", "a", book, "--to", to, *where)
        with to.open(encoding="utf-8", newline="") as file:
            rows = list(csv.DictReader(file))
        assert all("9" in one.values() for one in rows)
        pages += [one.get("Feedback to Learner", "") for one in rows]
        with zipfile.ZipFile(tmp_path / "filled-feedback.zip") as sheets:
            assert len(set(sheets.namelist())) == len(names)
            for path in sheets.namelist():
                assert path.count("/") == ("Identifier" in head)
                assert path[0] not in "./" and "<" not in path
                pages.append(sheets.read(path).decode())
    assert not any("<script>x" in page or "\x1b" in page for page in pages)
    assert "\x1b" not in said
