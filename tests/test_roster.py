"""Rosters, pairs and teams: a mark reaches the people who earned it, and nobody else."""

import pytest
from stored.made_up import HALF, NONE, gradescope, marks_in, saved, succeed, zipped
from support import RIGHT

from grader.errors import GraderError
from grader.gradebook.people import Known, match, read_people
from grader.intake.entries import Entry
from grader.intake.handin import Attempt, Download, Handin
from grader.pipeline.classroom import apply_roster, entrants_of


@pytest.fixture
def people(tmp_path):
    return lambda text: read_people(saved(tmp_path / "roster.csv", text))[1]


MOODLE = "Identifier,Full name,Group\nParticipant 12,Ada O'Neil,Red\nParticipant 13,Bo Lind,Red\n"
CANVAS = 'Student,ID,SIS User ID,Section\n"Okafor, Ada",5,006,X\n"Lind, Bo",6,005,X\n'
TWINS = "Username,First Name,Last Name\n#wl1,Wei,Li\n#wl2,Wei,Li\n#ao,Ada,Okafor\n"


@pytest.mark.parametrize(
    ("table", "student", "rows", "doubted"),
    [
        (CANVAS, Known("5", "okaforada", "Canvas"), [1], []),
        (CANVAS, Known("005", "Bo Lind", "Gradescope"), [2], []),
        (CANVAS, Known("6", "Cy Young", "Gradescope"), [], [1, 2]),
        (CANVAS, Known("5", "Cy Young", "Brightspace"), [], []),
        (MOODLE, Known("12", "Ada ONeil", "Moodle"), [1], []),
        (MOODLE, Known("12", "", "Moodle"), [1], []),
        (MOODLE, Known("12", "Red", "Moodle"), [1, 2], []),
        (MOODLE, Known("12", "Blue", "Moodle"), [], [1]),
        ("id,name\n12,Bo Lind\n99,Ada Okafor\n", Known("12", "Ada Okafor", "Moodle"), [2], [1]),
        ("id,group\n1,C\n2,C++\n", Known("7", "C", "Moodle"), [], [1, 2]),
        (TWINS, Known("1", "Wei Li", "Brightspace"), [], [1, 2]),
        (TWINS, Known("1", "wl2 Wei Li", "Brightspace"), [2], []),
        (TWINS, Known("1", "Ada Okafor", "Brightspace"), [3], []),
        ("student,username\n2,wl1\n1,wl2\n", Known("1", "Wei Li", "Brightspace"), [2], []),
        ("Username\n#ao\n", Known("1", "ao Ada Okafor", "Brightspace"), [1], []),
        ("id\n42\n", Known("0042"), [1], []),
        ("id\n42\n0042\n", Known("0042"), [2], []),
        ("student\nwei_li\n", Known("li_wei"), [], []),
        ("student,email\nao,ao@x.edu\n", Known("ao", "Ada Okafor", "Blackboard"), [1], []),
        ("username,name\nmean,Sam Mean\n", Known("mean"), [1], []),
        ("identifier\nc12\nd12\n", Known("d12"), [2], []),
    ],
)
def test_who_is_which_row(people, table, student, rows, doubted):
    matching = match(people(table), [student])
    assert sorted(matching.students | matching.teams) == rows
    assert sorted(matching.ambiguous) == doubted


def test_two_students_of_one_name_do_not_share_a_row(people):
    twins = [Known(id, "Ada Okafor", "Brightspace") for id in "12"]
    matching = match(people(TWINS), twins)
    assert (matching.students, matching.ambiguous) == ({}, {3: "it fits 1 and 2"})


def whose_work(roster, handed_in, others=""):
    handins = [
        Handin(id, attempts=[Attempt({"work.py": Entry(1, text.encode)})])
        for id, text in handed_in.items()
    ]
    entrants = entrants_of(Download("folders", handins), "here")
    rows = apply_roster(entrants, roster, list(map(Known, others)), print)
    return {one.known.id: (one.handin and one.handin.student, "".join(one.team)) for one in rows}


def grouped(people, heading, *groups):
    rows = (f"{id},{n}\n" for n, group in enumerate(groups, 1) for id in group)
    return people(f"id,{heading}\n" + "".join(rows))


def test_pairs_share_one_piece_of_work_but_not_two(people):
    roster = grouped(people, "pair", "ab", "cd", "ef", "gh", "ij")
    found = whose_work(
        roster, {"b": "1", "c": "2", "d": "3", "e": "4", "f": "5", "g": "6", "h": "6"}
    )
    assert found["a"] == found["b"] == ("b", "ab")
    assert (found["c"], found["d"]) == (("c", ""), ("d", ""))
    assert (found["g"], found["h"]) == (("g", "gh"), ("h", "gh"))
    assert found["i"] == found["j"] == (None, "")


def test_an_absentee_gets_no_mark_from_a_tutorial_group(people):
    roster = grouped(people, "group", "abc", "def", "gh")
    assert whose_work(roster, {id: id for id in "abdeg"})["h"] == (None, "")
    assert whose_work(roster, {"b": "late"}, others="adeg")["c"] == (None, "")
    assert whose_work(grouped(people, "group", "abcdefghi"), {"a": "early"})["b"] == (None, "")


@pytest.mark.parametrize("placeholder", ["-", "none", "N/A", "0", "Individual"])
def test_those_without_a_team_are_not_one(people, placeholder):
    roster = people(f"id,team\na,{placeholder}\nb,{placeholder}\n")
    assert whose_work(roster, {"a": "1"}) == {"a": ("a", ""), "b": (None, "")}


def test_a_teams_name_may_be_typed_loosely(people):
    roster = people("id,team\na,Team 1\nb,team1.\nc,Team 11\n```\n")
    assert whose_work(roster, {"a": "1"}) == {"a": ("a", "ab"), "b": ("a", "ab"), "c": (None, "")}


def test_one_id_for_two_people_is_refused(people):
    with pytest.raises(GraderError, match="b is the id of two different people"):
        whose_work(people("id,name\na,Ada\nb,Bo\nb,Bea\n"), {"a": "1"})


def test_a_roster_through_a_term(course, tmp_path):
    where = ["--course", course.root]
    first = saved(tmp_path / "1.zip", zipped({"ada/work.py": HALF, "guest/work.py": RIGHT}))
    succeed("grade", "a", first, "--feedback", "reasons", *where)
    succeed("mark", "a", "ada", "Q2", "1", *where)
    text = "id;name;pair\nada;Ada Okafor;1\nbo;Bo Lind;1\ncy;Cy Young;\ndi;Di Ng;\ndi;Di Ng;\n"
    said = succeed("grade", "a", "--roster", saved(tmp_path / "roster.csv", text), *where)
    assert "not on the roster: guest" in said
    assert marks_in(course.out, "total") == {
        "ada": "5",
        "bo": "5",
        "cy": "",
        "di": "",
        "guest": "10",
    }
    cy = course.marks()["cy"]
    assert (cy["name"], cy["Q1"], cy["status"]) == ("Cy Young", "", "missing")
    assert "Nothing was handed in" in course.sheet("cy")

    succeed("mark", "a", "bo", "Q2", "2", *where)
    late = saved(tmp_path / "2.zip", zipped({"cy/work.py": NONE}))
    expected = {"ada": "6", "bo": "6", "cy": "0", "di": "", "guest": "10"}
    for download in ([late], []):
        succeed("grade", "a", *download, *where)
        assert marks_in(course.out, "total") == expected

    succeed("grade", "a", saved(tmp_path / "3.zip", zipped({"bo/work.py": RIGHT})), *where)
    succeed("mark", "a", "ada", "Q2", "3", *where)
    assert (course.marks()["bo"]["Q2"], course.marks()["bo"]["status"]) == ("2", "provisional")


def test_moodle_teams_whose_numbers_are_also_participants(course, tmp_path):
    where = ["--course", course.root]
    rows = MOODLE + "Participant 14,Cy Young,Blue\nParticipant 15,Di Ng,Green\n"
    files = {"Red_14_assignsubmission_file/work.py": HALF}
    first = zipped(files | {"Blue_12_assignsubmission_file/work.py": NONE})
    roster = ["--roster", saved(tmp_path / "sheet.csv", rows), "--feedback", "reasons"]
    succeed("grade", "a", saved(tmp_path / "1.zip", first), *roster, *where)
    assert marks_in(course.out, "total") == {"12": "4", "13": "4", "14": "0", "15": ""}
    again = saved(tmp_path / "2.zip", zipped({"Blue_12_assignsubmission_file/work.py": RIGHT}))
    for download in ([again], []):
        succeed("grade", "a", *download, *where)
        assert marks_in(course.out, "total") == {"12": "4", "13": "4", "14": "10", "15": ""}


def test_gradescope_partners_share_marks_and_decisions(course, tmp_path):
    listing = gradescope("s1", [("Ada", "01", "ada@x.edu"), ("Bo", "02", "bo@x.edu")])
    files = zipped({"submission_metadata.yml": listing, "s1/work.py": RIGHT})
    succeed("grade", "a", saved(tmp_path / "d.zip", files), "--course", course.root)
    succeed("mark", "a", "02", "Q1", "0", "--course", course.root)
    assert marks_in(course.out, "total") == {"01": "6", "02": "6"}
