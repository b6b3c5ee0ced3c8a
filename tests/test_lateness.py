"""Deadlines, extensions and penalties."""

from datetime import UTC, datetime, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stored.made_up import (
    HALF,
    LATE_RUBRIC,
    blackboard,
    marks_in,
    result,
    saved,
    succeed,
    zipped,
)
from support import RIGHT

from grader.errors import GraderError
from grader.gradebook.people import Known
from grader.marking.lateness import Deadlines, lateness, penalty
from grader.marking.results import AttemptInfo, LatePolicy
from grader.pipeline.classroom import ClassOptions, grant_extensions, update_settings
from grader.record.folder import ClassSettings

LONDON = "Europe/London"
DEADLINE = ["--deadline", "2027-03-02 17:00", "--zone", LONDON]
seeded = settings(max_examples=150, derandomize=True, deadline=None, database=None)


def dates_of(deadline, extensions=None):
    found, options = ClassSettings(1), ClassOptions(None, deadline, LONDON, extensions)
    update_settings(found, options, print)
    grant_extensions(found, [Known("ada", aliases=("ada@x.edu",))], print)
    return found.dates


def late_by(time, dates, policy=None):
    return lateness(result("ada", attempts=[AttemptInfo(time)], attempt=1), {}, policy, dates).by


@pytest.mark.parametrize(
    ("deadline", "time", "seconds"),
    [
        ("2027-03-02 17:00", "2027-03-02 17:00:59", 0),
        ("2027-03-02 17:00", "2027-03-02 17:01:00", 1),
        ("2027-03-02", "2027-03-02 23:59:59", 0),
        ("2027-03-27 17:00:00", "2027-03-28 17:00", 23 * 3600),
        ("2027-10-30 17:00:00", "2027-10-31 17:00", 25 * 3600),
        ("2027-06-01 17:00:00", "2027-06-01 16:30Z", 1800),
        ("2027-10-31 01:15:00", None, None),
        ("2027-03-28 01:15:00", None, None),
        ("2027-10-31 01:45:00+01:00", "2027-10-31 01:30", 0),
    ],
)
def test_lateness_is_real_time_across_summer_time(deadline, time, seconds):
    if time is None:
        with pytest.raises(GraderError, match="skip or repeat"):
            dates_of(deadline)
    else:
        assert late_by(datetime.fromisoformat(time), dates_of(deadline)).total_seconds() == seconds


@pytest.mark.parametrize(
    ("table", "until"),
    [
        ("id,days\nada,2", "2027-03-29 17:00"),
        ("id,hours\nada,48", "2027-03-29 18:00"),
        ("id;days;hours\nada;1,5;1", "2027-03-29 06:00"),
        ("id,deadline,new deadline\nada,2027-03-27 17:00,2027-04-01 09:00", "2027-04-01 09:00"),
        ("id,date,days\nada,2027-05-01,2", "2027-03-29 17:00"),
        ("id,days\nada,3\nADA,1\nada@x.edu,4\nbo,9", "2027-03-31 17:00"),
        ("id,until\nada,1 March 2027", "2027-03-27 17:00"),
    ],
)
def test_extensions(tmp_path, table, until):
    dates = dates_of("2027-03-27 17:00", saved(tmp_path / "extensions.csv", table))
    assert late_by(datetime.fromisoformat(until) + timedelta(minutes=1), dates).total_seconds() == 1


def test_an_ambiguous_extension_is_refused_by_name(tmp_path):
    with pytest.raises(GraderError, match=r"row 2: '04/05/2027' is ambiguous: 05 April.*04 May"):
        dates_of("2027-03-27", saved(tmp_path / "extensions.csv", "id,deadline\nada,04/05/2027"))


marks = st.integers(0, 10_000).map(lambda n: Decimal(n) / 100)
seconds = st.integers(0, 10 * 86_400) | st.sampled_from([1, 86_400, 86_401, 172_800])
policies = st.builds(LatePolicy, st.none() | marks, marks, st.just(0), st.sampled_from([None, 48]))


@seeded
@given(marks, seconds, seconds, policies)
def test_a_penalty_follows_the_policy_and_never_shrinks_with_time(raw, first, more, policy):
    kept = raw
    for _ in range(0, first, 86_400):
        kept = max(kept - policy.per_day, 0)
    if first and policy.cap is not None:
        kept = min(kept, policy.cap)
    if policy.zero_after_hours and first > 48 * 3600:
        kept = 0
    lost, later = (penalty(raw, timedelta(seconds=by), policy) for by in (first, first + more))
    assert lost == raw - kept
    assert 0 <= lost <= later <= raw


@seeded
@given(
    st.datetimes(datetime(2027, 3, 1), datetime(2027, 11, 30)),
    st.integers(-200_000, 200_000),
    st.integers(0, 60),
    st.sampled_from([LONDON, "America/New_York", "Australia/Lord_Howe", "Asia/Kathmandu"]),
)
def test_lateness_is_the_same_in_every_zone(due, after, grace, zone):
    due = due.replace(tzinfo=UTC)
    clock = (due + timedelta(seconds=after)).astimezone(ZoneInfo(zone)).replace(tzinfo=None)
    by = late_by(clock, Deadlines(due, zone), LatePolicy(grace_minutes=grace))
    assert by.total_seconds() == (after if after > 60 * grace else 0)


def test_penalties_are_worked_out_afresh(course, tmp_path):
    course.write({"rubrics/a.py": LATE_RUBRIC})
    files, where = {}, ["--course", course.root]
    for id, time, work in [
        ("grace", "02-17-05-59", RIGHT),
        ("late", "03-17-30-00", RIGHT),
        ("both", "02-09-00-00", HALF),
        ("both", "02-19-00-00", RIGHT),
    ]:
        files |= blackboard(id, id, f"2027-03-{time}", {"work.py": work})
    download = saved(tmp_path / "d.zip", zipped(files))
    assert "No deadline is set" in succeed("grade", "a", download, "--feedback", "reasons", *where)
    assert "both timely and late" in succeed("grade", "a", *DEADLINE, *where)
    assert marks_in(course.out, "total") == {"grace": "10", "late": "8", "both": ""}
    row = course.marks()["late"]
    assert (row["so_far"], row["penalty"], row["late"]) == ("10", "2", "1 d 30 min")
    assert "Late by 1 d 30 min" in course.sheet("late")

    succeed("mark", "a", "both", "--attempt", "1", *where)
    assert course.marks()["both"]["status"] == "provisional"
    table = saved(tmp_path / "extensions.csv", "username,days\nlate,1\nnobody,1\n")
    assert "nobody matches no student" in succeed("grade", "a", "--extensions", table, *where)
    assert marks_in(course.out, "total") == {"grace": "10", "late": "9", "both": "4"}
    assert course.marks()["both"]["status"] == "final"

    saved(download, zipped(files | blackboard("both", "both", "2027-03-04-09-00-00", {"x": ""})))
    succeed("grade", "a", "--deadline", "2027-03-03 17:00", *where)
    assert (course.marks()["late"]["total"], course.marks()["late"]["penalty"]) == ("10", "0")
    assert "Late by" not in course.sheet("late")
    assert (course.marks()["both"]["total"], course.marks()["both"]["status"]) == (
        "4",
        "provisional",
    )


def test_canvas_has_a_flag_and_no_time(course, tmp_path):
    course.write({"rubrics/a.py": LATE_RUBRIC})
    files, where = (
        {"ada_1_8_work.py": RIGHT, "bo_LATE_2_9_work.py": RIGHT},
        ["--course", course.root],
    )
    succeed("grade", "a", saved(tmp_path / "d.zip", zipped(files)), *where)
    assert marks_in(course.out, "late") == {"1": "", "2": "flagged late by the LMS"}
    assert "no submission times" in succeed("grade", "a", *DEADLINE, *where)
    assert marks_in(course.out, "total") == {"1": "10", "2": ""}
    succeed("mark", "a", "2", "--submitted", "2027-03-05 09:00", *where)
    assert (course.marks()["2"]["total"], course.marks()["2"]["status"]) == ("7", "final")
