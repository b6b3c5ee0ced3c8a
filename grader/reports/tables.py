"""`marks.csv` and `marks.xlsx`."""

import csv
import io
from collections.abc import Iterable, Sequence
from decimal import Decimal

from grader.marking.results import Results, plain
from grader.values.show import printable

Cell = str | Decimal | None
_STATUS_COLOURS = {"provisional": "#FFF3CD", "missing": "#E9ECEF", "error": "#F8D7DA"}


def as_csv(rows: Iterable[Sequence[Cell]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_csv_cell, row) for row in rows)
    return text.getvalue()


def _csv_cell(cell: Cell) -> str:
    if not isinstance(cell, str):
        return plain(cell)
    # A spreadsheet would take these for the start of a formula.
    return "'" * cell.lstrip().startswith(("=", "+", "-", "@")) + printable(cell)


def _rows(results: Results, has_deadline: bool) -> list[list[Cell]]:
    parts = [part.id for part in results.assignment.parts]
    rows: list[list[Cell]] = [["student", "name", *parts, "so_far", "total", "band", "status"]]
    rows[0] += ["penalty", "late"] * has_deadline
    for student in results.students:
        now = student.standing
        assert now
        marks = [now.parts[part].mark for part in parts]
        rows.append(
            [student.student, student.name, *marks, now.so_far, now.total, now.band, now.status]
        )
        rows[-1] += [now.penalty, now.late] * has_deadline
    return rows


def marks_csv(results: Results, has_deadline: bool) -> str:
    return as_csv(_rows(results, has_deadline))


def marks_workbook(results: Results, has_deadline: bool) -> bytes:
    import xlsxwriter

    rows = _rows(results, has_deadline)
    rows[0].append("waiting for")
    for row, student in zip(rows[1:], results.students, strict=True):
        row.append(" ".join(student.standing.waiting) if student.standing else "")
    content = io.BytesIO()
    book = xlsxwriter.Workbook(content, {"in_memory": True})
    sheet = book.add_worksheet("Marks")
    heading = book.add_format({"bold": True, "bg_color": "#1F3A5F", "font_color": "white"})
    undecided, bold = book.add_format({"bg_color": "#FFF3CD"}), book.add_format({"bold": True})
    statuses = {
        name: book.add_format({"bg_color": colour}) for name, colour in _STATUS_COLOURS.items()
    }
    total, status = (rows[0].index(name) for name in ("total", "status"))
    for number, row in enumerate(rows):
        for column, cell in enumerate(row):
            if isinstance(cell, str):
                look = heading if number == 0 else statuses.get(cell) if column == status else None
                if cell:
                    # XlsxWriter takes text between <r> and </r> for markup of its own.
                    text = printable(cell) + " " * cell.endswith("</r>")
                    sheet.write_string(number, column, text, look)
            elif cell is None:
                sheet.write_blank(number, column, None, undecided if column <= total else None)
            else:
                sheet.write_number(number, column, float(cell), bold if column == total else None)
    for column, cells in enumerate(zip(*rows, strict=True)):
        widest = max(len(cell) if isinstance(cell, str) else 4 for cell in cells)
        sheet.set_column(column, column, min(widest + 4, 60))
    sheet.freeze_panes(1, 1)
    sheet.autofilter(0, 0, len(rows) - 1, len(rows[0]) - 1)
    book.close()
    return content.getvalue()
