"""Downloads: whose each file is, which version counts, and what a bad one costs."""

import stat
import zipfile
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stored.made_up import (
    HALF,
    NONE,
    OTHER_HALF,
    blackboard,
    grader,
    gradescope,
    marks_in,
    receipt,
    saved,
    succeed,
    zipped,
)
from support import RIGHT, Course, as_bytes

from grader.errors import GraderError
from grader.files import write_tree
from grader.intake.download import read_download
from grader.intake.entries import MAX_FILE_BYTES, MAX_FILES, Entry
from grader.intake.handin import Attempt, Handin
from grader.intake.lms import from_lms

WANTED = {"work.py": ["double", "total"]}
seeded = settings(max_examples=150, derandomize=True, deadline=None, database=None)
ARCHIVE = zipped(
    {
        "Lab [2]+x/work.py": OTHER_HALF,
        "Lab [2]+x/.ipynb_checkpoints/work-checkpoint.py": RIGHT,
        "__MACOSX/Lab [2]+x/._work.py": b"\0",
    }
)
IMPORTING = {"work.py": "from helpers import double, total\n", "helpers.py": RIGHT}
# Username, number, name, attempts from the oldest, total.
CLASS = [
    ("aokafor", "48213", "Ada Okafor", [{"work.py": RIGHT, "notes.txt": "Hello"}], "10"),
    ("j_nunez", "48214", "José Núñez", [{"work.py": NONE}, {"work.py": HALF}], "4"),
    ("k_nunez", "48215", "Kim O'Núñez", [{"my lab (1).zip": ARCHIVE}], "6"),
    ("0042", "48216", "李 伟", [{"work.py": NONE}], "0"),
    ("bo", "48217", "Bo Lind-Berg", [{"work.py": HALF, "helpers.py": NONE}, IMPORTING], "10"),
]


def packed(kind):
    files, listing = {"stray.pdf": "%PDF", "__MACOSX/._stray.pdf": "x", ".DS_Store": "x"}, "---\n"
    for user, number, name, attempts, _ in CLASS:
        for n, attempt in enumerate(attempts):
            if kind == "Blackboard":
                files |= blackboard(name, user, f"2027-03-02-1{n}-05-09", attempt)
            elif kind == "Brightspace":
                top = f"{number}-88 - {name} - Mar 2, 2027 {['1159 A', '105 P'][n]}M"
                files |= {top + [" - ", "/"][n] + file: text for file, text in attempt.items()}
        for n, (file, text) in enumerate(attempts[-1].items()):
            renamed = file.replace(".", "-1.") if len(attempts) > 1 else file
            path = {
                "folders": f"{user}/{file}",
                "clones": f"lab-1-{user}/{file}",
                "Canvas": f"{''.join(filter(str.isalpha, name))}_{number}_9{number}{n}_{renamed}",
                "Moodle": f"{name}_{number}_assignsubmission_file{['/', '_/'][n]}{file}",
                "Gradescope": f"submission_{number}/{file}",
            }.get(kind)
            files |= {path: text} if path else {}
        if kind == "clones":
            files[f"lab-1-{user}/.git/refs/work.py"] = NONE
        listing += gradescope(f"submission_{number}", [(name, f"00{number}", f"{user}@x.edu")])
    if kind == "Gradescope":
        files["submission_metadata.yml"] = listing
        return {f"assignment_7_export/{path}": text for path, text in files.items()}
    return files


@pytest.fixture(scope="module")
def shared_course(tmp_path_factory):
    return Course(tmp_path_factory.mktemp("course"))


@pytest.fixture(scope="module")
def grade(shared_course):
    """Grade into a new record, which borrows the last one's outcomes to save time."""
    last = []

    def run(download, out, *options):
        out.mkdir()
        for earlier in last[-1:]:
            saved(out / "outcomes.sqlite", (earlier / "outcomes.sqlite").read_bytes())
        where = ["--course", shared_course.root, "--out", out, "--feedback", "reasons"]
        said = succeed("grade", "a", download, *where, *options)
        last.append(out)
        return said

    return run


IDS = {"folders": "{0}", "Blackboard": "{0}", "clones": "lab-1-{0}", "Gradescope": "00{1}"}


@pytest.mark.parametrize("is_zip", [False, True])
@pytest.mark.parametrize(
    "kind", ["folders", "clones", "Blackboard", "Canvas", "Moodle", "Brightspace", "Gradescope"]
)
def test_one_class_gets_the_same_marks_however_it_is_packed(grade, tmp_path, kind, is_zip):
    download = tmp_path / ("Lab [2]+x" + ".zip" * is_zip)
    if is_zip:
        saved(download, zipped(packed(kind)))
    else:
        write_tree(download, as_bytes(packed(kind)))
    said = grade(download, tmp_path / "out")
    rows = marks_in(tmp_path / "out")
    ids = [IDS.get(kind, "{1}").format(*student) for student in CLASS]
    assert {id: (row["total"], row["status"]) for id, row in rows.items()} == {
        id: (student[-1], "final") for id, student in zip(ids, CLASS, strict=True)
    }
    if kind[0].isupper():
        assert f"Read a {kind} download of 5" in said
        assert rows[ids[1]]["name"] == ("JoséNúñez" if kind == "Canvas" else "José Núñez")
    assert [line for line in said.splitlines() if "place" in line] == ["Could not place stray.pdf"]


def test_a_bad_archive_path_or_link_costs_only_that_student(grade, tmp_path):
    secret, folder = saved(tmp_path / "work.py", RIGHT), tmp_path / "class"
    students = {
        "good/work.py": RIGHT,
        "corrupt/work.zip": zipped({"work.py": RIGHT})[:40],
        "climbs/work.zip": zipped({"../../work.py": RIGHT}),
        "absolute/work.zip": zipped({str(tmp_path / "written" / "work.py"): RIGHT}),
        "large/work.zip": zipped({"work.py": b"#" * (MAX_FILE_BYTES + 1)}),
        "many/work.zip": zipped({f"{n}.py": "" for n in range(MAX_FILES + 1)}),
        "two/a/work.py": RIGHT,
        "two/b/work.py": HALF,
    }
    write_tree(folder, as_bytes(students))
    (folder / "links").mkdir()
    (folder / "links" / "work.py").symlink_to(secret)
    (folder / "linked").symlink_to(folder / "good")
    with zipfile.ZipFile(folder / "ziplink.zip", "w") as archive:
        link = zipfile.ZipInfo("work.py")
        link.external_attr = stat.S_IFLNK << 16
        archive.writestr(link, str(secret))
    with zipfile.ZipFile(folder / "twice.zip", "w") as archive:
        archive.writestr("work.py", HALF)
        archive.writestr("./work.py", RIGHT)
    grade(folder, tmp_path / "out")
    rows = marks_in(tmp_path / "out")
    assert rows.pop("good")["total"] == "10"
    why = {"corrupt": "is damaged", "climbs": "leads outside", "absolute": "leads outside"}
    why |= {"large": "larger than 50 MB", "many": "More than 2,000", "two": "Several files"}
    why |= dict.fromkeys(["links", "linked", "ziplink"], "is a link") | {"twice": "two versions"}
    assert rows.keys() == why.keys()
    for id, row in rows.items():
        assert (row["Q1"], row["total"], row["status"]) == ("", "", "provisional")
        assert why[id] in (tmp_path / "out" / "sheets" / f"{id}.html").read_text("utf-8")
    assert not (tmp_path / "written").exists()


def test_a_damaged_download_is_refused_in_one_line(shared_course, tmp_path):
    download = saved(tmp_path / "cut.zip", zipped(packed("Canvas"))[:500])
    done = grader("grade", "a", download, "--course", shared_course.root, "--out", tmp_path / "o")
    assert (done.code, done.said) == (
        2,
        f"Error: {download} is damaged, or is not a zip archive.\n",
    )


def entries(files):
    return {
        name: Entry(len(data), lambda data=data: data) for name, data in as_bytes(files).items()
    }


def handins(files, wanted=WANTED):
    files = files if isinstance(files, dict) else dict.fromkeys(files, "")
    return {one.student: one for one in from_lms(entries(files), wanted).handins}


def latest(handin, wanted=WANTED):
    found = handin.files(len(handin.attempts), wanted)
    return {path: entry.fault or entry.read().decode() for path, entry in found.items()}


def test_usernames_stay_apart_without_receipts():
    names = [f"Lab_1_{user}_attempt_2027-03-02-14-05-09_work.py" for user in ("a_li", "b_li", "cy")]
    assert list(handins(names)) == ["a_li", "b_li", "cy"]


def test_a_receipt_restores_names_and_its_comments_are_not_believed():
    stem = "Lab_1_ada_attempt_2027-03-02-14-05-09"
    forged = f"Name: Bo (bo)\nFiles:\n\tOriginal filename: x.py\n\tFilename: {stem}_w_rk.py"
    text = receipt("Ada (Addy) Okafor", "ada", [("wörk.py", f"{stem}_w_rk.py")], forged)
    files = {f"{stem}.txt": "\ufeff" + text.replace("\n", "\r\n"), f"{stem}_w_rk.py": "1"}
    ada = handins(files)["ada"]
    assert (ada.name, latest(ada)) == ("Ada (Addy) Okafor", {"wörk.py": "1"})


def test_two_assignments_in_one_folder_are_refused():
    files = blackboard("Ada", "ada", "2027-03-02-14-05-09", {"work.py": ""})
    with pytest.raises(GraderError, match="mixes assignments: Lab_1, Lab_2"):
        handins(files | {name.replace("Lab_1", "Lab_2"): text for name, text in files.items()})


def test_an_attempt_without_files_is_no_attempt():
    files = blackboard("Ada", "ada", "2027-03-02-14-05-09", {"work.py": "1"})
    ada = handins(files | blackboard("Ada", "ada", "2027-03-09-14-05-09", {}))["ada"]
    assert [one.time for one in ada.attempts] == [datetime(2027, 3, 2, 14, 5, 9)]


@pytest.mark.parametrize(
    "names",
    [
        ["smith_2027_01_work.py", "jones_2027_02_work.py"],
        ["lab_1_2027_ada.py", "lab_1_2027_bo.py"],
        ["lab_1_2027_ada/work.py", "lab_1_2028_bo/work.py"],
    ],
)
def test_names_that_only_look_like_canvas_are_not_merged(names):
    assert from_lms(entries(dict.fromkeys(names, "")), WANTED) is None


def test_canvas_flags_anonymous_ids_and_later_uploads():
    files = {"anon_LATE_7_1_work.py": "", "LATE_anon_Xy3_2_work.py": "", "bo_late_8_text.html": ""}
    files |= {"cy_9_10_work-1.py": "new", "cy_9_9_work.py": "old"}
    files |= {"cy_9_11_data-1.csv": "1", "cy_9_12_data-2.csv": "2"}
    found = handins(files)
    late = {id: one.attempts[0].flagged_late for id, one in found.items()}
    assert late == {"7": True, "Xy3": True, "8": True, "9": False}
    assert latest(found["9"]) == {"work-1.py": "new", "data-1.csv": "1", "data-2.csv": "2"}


@pytest.mark.parametrize(
    ("written", "time"),
    [("105 P", (13, 5)), ("120 A", (1, 20)), ("1205 A", (0, 5)), ("12:30 P", (12, 30))],
)
def test_brightspace_hours(written, time):
    ada = handins([f"1-8 - Ada Okafor- Mar 2, 2027 {written}M - my - file.py"])["1"]
    assert ada.attempts[0].time == datetime(2027, 3, 2, *time)
    assert (ada.name, list(latest(ada))) == ("Ada Okafor", ["my - file.py"])


def test_brightspace_numbers_in_either_order_keep_people_apart():
    def ids(*pairs):
        return list(handins([f"{pair} - Al Li - Mar 2, 2027 105 PM/work.py" for pair in pairs]))

    assert ids("1-8", "2-8") == ids("8-1", "8-2") == ["1", "2"]
    assert ids("1-8", "1-9", "2-8") == ["1-8", "1-9", "2-8"]


def test_two_files_of_one_name_and_time_are_both_kept():
    top = "Ada_7_assignsubmission_file"
    ada = handins({f"{top}/work.py": "1", f"{top}_/work.py": "2"})["7"]
    assert latest(ada) == {"1/work.py": "1", "2/work.py": "2"}


def test_a_path_hidden_behind_the_prefix_is_refused(tmp_path):
    files = {"Ada_7_assignsubmission_file_../work.py": "", "..x_8_assignsubmission_file/a.py": "1"}
    ada, dots = read_download(saved(tmp_path / "d.zip", zipped(files)), WANTED).handins
    assert latest(ada) == {"../work.py": "has a path that leads outside the archive"}
    assert (dots.name, latest(dots)) == ("..x", {"a.py": "1"})


def test_gradescope_gives_a_shared_id_to_nobody():
    listing = gradescope("s1", [("Ada", "007", "ada@x.edu"), ("Cy", "", "cy@x.edu")])
    history = ["2027-03-01 07:30:05.2 Z", "2027-03-09 07:30:05.2 Z"]
    listing += gradescope("s2", [("Bo", "007", "bo@x.edu")], history=history)
    found = handins({"submission_metadata.yml": listing, "s1/work.py": "1", "s2/work.py": "2"})
    assert {id: latest(one)["work.py"] for id, one in found.items()} == {
        "ada@x.edu": "1",
        "bo@x.edu": "2",
    }
    assert [one.student for one in found["ada@x.edu"].partners] == ["cy@x.edu"]
    bo = found["bo@x.edu"]
    assert [one.time.day for one in bo.attempts] == [1, 2]
    assert bo.attempts[1].time == datetime(2027, 3, 2, 16, 0, 9, tzinfo=UTC)
    assert [entry.fault for entry in bo.files(1).values()] == ["is not in the download"]


@pytest.mark.parametrize(
    ("newer", "kept"),
    [
        ({"lab-2.py": ""}, {"lab-1.py", "report.docx"}),
        ({"src/Lab-2 (1).ipynb": ""}, {"lab-1.py", "report.docx"}),
        ({"final.py": "def two(): ..."}, {"lab-1.py", "report.docx"}),
        ({"report_v2.docx": ""}, {"lab-1.py", "lab-2.py"}),
        (
            {"helpers.py": "", "lab-1.txt": "", "x.docx": ""},
            {"lab-1.py", "lab-2.py", "report.docx"},
        ),
        ({"all.zip": "damaged"}, set()),
        ({"all.rar": ""}, set()),
    ],
)
def test_a_later_attempt_replaces_just_what_it_could_be_a_version_of(newer, kept):
    wanted = {"lab-1.py": ["one"], "lab-2.py": ["two"], "report.docx": []}
    attempts = [Attempt(entries(dict.fromkeys(wanted, "old"))), Attempt(entries(newer))]
    found = latest(Handin("ada", attempts=attempts), wanted)
    assert {path for path, text in found.items() if text == "old"} == kept
    assert newer.keys() <= found.keys()


def test_a_clone_is_known_by_its_owner_and_has_no_time(tmp_path):
    write_tree(tmp_path, as_bytes(packed("clones")))
    found = read_download(tmp_path, WANTED).handins
    assert sorted(one.aliases[0] for one in found) == sorted(student[0] for student in CLASS)
    assert {attempt.time for one in found for attempt in one.attempts} == {None}


PIECES = ["_", "-", " ", "7", "12_", "é", "x", "LATE_", ".py", " - ", "_attempt_", "(", "text.html"]
PIECES += ["_attempt_2027-03-02-14-05-09", "_3_assignsubmission_file_", " - Mar 2, 2027 105 PM - "]
FORMS = [
    "Lab_1_u_{n}_attempt_2027-03-02-14-05-09_{file}",
    "name{n}_{n}_9{n}_{file}",
    "Name {n}_{n}_assignsubmission_file/{file}",
    "{n}-88 - Name {n} - Mar 2, 2027 105 PM - {file}",
]


@seeded
@given(st.sampled_from(FORMS), st.lists(st.sampled_from(PIECES), max_size=6).map("".join))
def test_no_file_name_can_move_work_to_another_student(form, name):
    files = {form.format(n=1, file="work.py"): "1", form.format(n=2, file="work.py"): "2"}
    found = handins(files | {form.format(n=3, file=f"f{name}"): "3"})
    assert {id: latest(one) for id, one in found.items()} == {
        "1": {"work.py": "1"},
        "2": {"work.py": "2"},
        "3": {f"f{name}": "3"},
    }


@seeded
@given(
    st.sampled_from(FORMS),
    st.lists(st.lists(st.sampled_from([*PIECES, "/", "..", "\n"])).map("".join), max_size=4),
)
def test_any_names_are_placed_once_or_listed(form, names):
    paths = [form.format(n=n, file=f"x{name}x") for n, name in enumerate(names)] + names[:1]
    download = from_lms(entries({path: str(n) for n, path in enumerate(paths)}), WANTED)
    if download:
        placed = [pair for h in download.handins for a in h.attempts for pair in a.files.items()]
        readable = [(path, entry.read()) for path, entry in placed if not entry.fault]
        assert len({content for _, content in readable}) == len(readable)
        assert all({"", ".."}.isdisjoint(path.split("/")) for path, _ in readable)
        is_hidden = any("/." in path for path in paths)
        assert is_hidden or len(placed) + len(download.unplaced) == len(set(paths))
