"""Tables, numbers and dates as people save and type them."""

import csv
import io
from contextlib import suppress
from datetime import datetime
from decimal import Decimal

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stored.made_up import saved

from grader.errors import GraderError
from grader.gradebook import cells
from grader.gradebook.columns import read_marks
from grader.gradebook.people import Known, read_people

seeded = settings(max_examples=150, derandomize=True, deadline=None, database=None)
TEXT = "Student ID,Name,Mark\n0042,José Núñez,7.5\n0043,Bo Lind,0\n"


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("tables") / "table.csv"


def marks(path):
    rows, _ = read_marks(path, "Q1", None, [Known("0042"), Known("0043"), Known("44")])
    return {row.student: row.marks for row in rows}


@pytest.mark.parametrize(
    "content",
    [
        TEXT,
        TEXT.encode("utf-8-sig"),
        TEXT.encode("cp1252"),
        TEXT.replace("\n", "\r").encode("macroman"),
        TEXT.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        "sep=;\n" + TEXT.replace(",", ";").replace(".", ","),
        TEXT.replace("7.5", '"7,5"').replace(",", ", ").replace(", 5", ",5"),
        "Student,,\nLab 1: marks,,\n\n" + TEXT + ",,\nTotal,,7.5\n",
        TEXT.replace("004", "4"),
        TEXT.replace("7.5", "7.50E+00"),
        TEXT.replace("0042", '="0042"').replace("0043", "'0043"),
        "ID,Name,Mark,,\n0042,José Núñez,7.5,Student,x\n0043,Bo Lind,0,Student,y\n",
    ],
)
def test_one_table_however_it_is_saved(path, content):
    assert marks(saved(path, content)) == {"0042": Decimal("7.5"), "0043": 0}
    assert [person.name for person in read_people(path)[1]] == ["José Núñez", "Bo Lind"]


def test_a_workbook(path):
    book = openpyxl.Workbook()
    for row in [["Lab 1"], [], ["id", "mark"], [42, 0.1 + 0.2], ["0043", 0]]:
        book.active.append(row)
    book.active["A4"].number_format = "0000"
    book.save(path)
    assert marks(path) == {"0042": Decimal("0.3"), "0043": 0}
    assert read_people(path)[1][0].id == "0042"
    book.active["B4"] = datetime(2027, 5, 7)  # What a spreadsheet can make of 7.5.
    book.save(path)
    with pytest.raises(GraderError, match="row 4: '2027-05-07' is not a number"):
        marks(path)
    book.copy_worksheet(book.active)
    book.save(path)
    with pytest.raises(GraderError, match="has 2 sheets"):
        marks(path)


@pytest.mark.parametrize(
    ("content", "why"),
    [
        (b"", "no header row"),
        (b"PK\x03\x04 cut", "cannot be read as an .xlsx"),
        (b"\xd0\xcf\x11\xe0", "old Excel"),
        (TEXT.encode("utf-16")[:-1], "cut short"),
        ("id,mark,Mark\n44,1,2", "--column"),
        ("id,ID,mark\n44,42,2", "two columns called"),
    ],
)
def test_what_cannot_be_read_is_named(path, content, why):
    with pytest.raises(GraderError, match=why):
        marks(saved(path, content))


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("2027-03-02 17:00", "2027-03-02 17:00:59"),
        ("2027-03-02T17:00:05-05:00", "2027-03-02 17:00:05-05:00"),
        ("2027-03-02 17", "2027-03-02 17:00:59"),
        ("2027-03-02 00:00", "2027-03-02 00:00:59"),
        ("2027/03/02", "2027-03-02 23:59:59"),
        ("13/03/2027 5pm", "2027-03-13 17:00:59"),
        ("13.03.2027", "2027-03-13 23:59:59"),
        ("03/03/2027", "2027-03-03 23:59:59"),
        ("Tuesday, 2 March 2027, 2:05 PM", "2027-03-02 14:05:59"),
    ],
)
def test_dates(text, meant):
    assert cells.moment(text, "here") == datetime.fromisoformat(meant)


@pytest.mark.parametrize(
    "text",
    [
        *("02/03/2027", "2.3.2027 17:00", "13/03/27", "March 2027", "2 March", "2027-13-02"),
        *("2027-02-30", "2027-03-02 17.30", "2027-03-02 17:00 BST", "2027-03-02 17:00 UTC+1"),
        *("46448", "0001-01-01", "2027-03-02 17:00+99:00", "Friday 2 March 2027"),
    ],
)
def test_doubtful_dates_are_refused_by_name(text):
    with pytest.raises(GraderError) as error:
        cells.moment(text, "row 3")
    assert str(error.value).startswith(f"row 3: {text!r}")


@seeded
@given(st.lists(st.sampled_from([*"-/:.,+ TZ1309", "2027", "03", "May", "pm"])).map("".join))
def test_any_text_is_a_sane_date_or_refused(text):
    with suppress(GraderError):
        assert 2000 <= cells.moment(text, "here").year < 2200


PIECES = [*b',;\t"\n\r \x00\xff\xed', b"id", b"mark", b"44", b"1,5", b"\xff\xfe", b"id,mark\n"]


@seeded
@given(st.lists(st.sampled_from([p if isinstance(p, bytes) else bytes([p]) for p in PIECES])))
def test_any_bytes_are_read_or_refused_and_written_back_unchanged(path, pieces):
    with suppress(GraderError):
        assert read_people(saved(path, b"".join(pieces)))[0].edited({}) == path.read_bytes()
        marks(path)


cell = st.text(',;\t"\n é1x', max_size=5).map(lambda text: f"x{text}")


@seeded
@given(
    st.lists(st.lists(cell | st.just(""), min_size=3, max_size=3), min_size=1, max_size=4),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
    st.tuples(st.integers(0, 3), st.integers(0, 2), cell),
)
def test_an_edit_changes_one_cell(path, body, separator, quoting, edit):
    rows, text = [["id", "name", "mark"], *body], io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting).writerows(rows)
    table = read_people(saved(path, text.getvalue()))[0]
    assert table.rows == rows
    row, column, value = 1 + edit[0] % len(body), *edit[1:]
    rows[row][column] = value
    edited = table.edited({(row, column): value}).decode()
    assert list(csv.reader(io.StringIO(edited, newline=""), delimiter=separator)) == rows


def test_an_edit_after_a_spaced_quote_lands_in_its_own_cell(path):
    table = read_people(saved(path, 'id, name, mark\n1, "Lind, Bo", 3\n'))[0]
    assert table.edited({(1, 2): "4"}) == b'id, name, mark\n1, "Lind, Bo",4\n'
