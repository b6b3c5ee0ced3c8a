"""A table as people save it, with its header found and, if it is text, its bytes kept."""

import csv
import io
import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime, time
from functools import cached_property
from pathlib import Path
from typing import Any

from grader.errors import GraderError
from grader.files import BYTE_ORDER_MARK, decode

MAX_BYTES = 50_000_000
MAX_ROWS = 200_000
_ROWS_ABOVE_HEADER = 30
_SEPARATORS = ",;\t|"


def label(heading: str) -> str:
    """Reduce a heading to its letters and digits, so that `Student ID` is `student_id`."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", heading)).casefold()


@dataclass
class Table:
    path: Path
    rows: list[list[str]]
    header_at: int
    separator: str = ""
    raw_rows: list[str] = field(default_factory=list)
    lead: str = ""
    encoding: str = ""

    @cached_property
    def header(self) -> list[str]:
        return [cell.strip() for cell in self.rows[self.header_at]]

    def column(self, *labels: str) -> int | None:
        """Return the first of these columns that the table has."""
        own = list(map(label, self.header))
        found = next((wanted for wanted in labels if wanted in own), None)
        if found and own.count(found) > 1:
            raise GraderError(
                f"{self.path} has two columns called {self.header[own.index(found)]!r}."
            )
        return own.index(found) if found else None

    def body(self) -> Iterator[int]:
        for row in range(self.header_at + 1, len(self.rows)):
            if (
                any(cell.strip() for cell in self.rows[row])
                and self.rows[row] != self.rows[self.header_at]
            ):
                if any(cell.strip() for cell in self.rows[row][len(self.header) :]):
                    raise GraderError(
                        f"{self.where(row)} has more cells than the header. "
                        f"Is there a {self.separator!r} in a cell without quotes?"
                    )
                yield row

    def cell(self, row: int, column: int | None) -> str:
        return (
            self.rows[row][column].strip()
            if column is not None and column < len(self.rows[row])
            else ""
        )

    def where(self, row: int) -> str:
        return f"{self.path}, row {row + 1}"

    def edited(self, changes: dict[tuple[int, int], str]) -> bytes:
        """Return the file with these cells changed, and every other byte as it was."""
        if not self.raw_rows:
            raise GraderError(f"{self.path} is a workbook. Use the file just as the LMS gave it.")
        separator = re.escape(self.separator)
        cell = re.compile(rf'(?:^|(?<={separator}))(?: *"(?:[^"]|"")*")?[^{separator}]*')
        rows = list(self.raw_rows)
        quotes_all = all(one.startswith('"') for one in cell.findall(rows[self.header_at]))
        for (row, column), value in changes.items():
            line = rows[row].rstrip("\r\n")
            cells = cell.findall(line)
            if len(cells) != len(self.rows[row]):
                raise GraderError(f"{self.where(row)} has stray quotes. Download the file again.")
            is_quoted = quotes_all and all(one.startswith('"') for one in cells if one)
            cells += [""] * (column + 1 - len(cells))
            if (
                is_quoted
                or cells[column].startswith('"')
                or re.search(rf'["\r\n{separator}]', value)
            ):
                value = '"' + value.replace('"', '""') + '"'
            cells[column] = value
            rows[row] = self.separator.join(cells) + rows[row][len(line) :]
        return (self.lead + "".join(rows)).encode(self.encoding, "xmlcharrefreplace")


def read_table(path: Path, is_header: Callable[[list[str]], object], wanted: str) -> Table:
    """Read the table whose header passes the test. `wanted` says what was looked for."""
    if not path.is_file():
        raise GraderError(f"There is no file {path}.")
    if path.stat().st_size > MAX_BYTES:
        raise GraderError(f"{path} is larger than {MAX_BYTES // 10**6} MB.")
    data = path.read_bytes()
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise GraderError(f"{path} is an old Excel workbook. Save it as .xlsx or CSV.")
    found = []
    for table in (
        _worksheets(path, data) if data.startswith(b"PK\x03\x04") else _readings(path, data)
    ):
        if (header_at := _find_header(table.rows, is_header)) is not None:
            table.header_at = header_at
            found.append(table)
    if not found:
        raise GraderError(f"{path} has no header row with {wanted}.")
    if len(found) > 1 and not found[0].raw_rows:
        raise GraderError(
            f"{path} has {len(found)} sheets with {wanted}. Save the right one by itself."
        )
    table = max(found, key=lambda one: len(one.header))
    if len(table.rows) > MAX_ROWS:
        raise GraderError(f"{path} has more than {MAX_ROWS:,} rows.")
    for row, raw in enumerate(table.raw_rows):
        # A quote left open swallows the rows after it, up to the next quote.
        if any("\n" in cell or "\r" in cell for cell in table.rows[row]):
            try:
                list(
                    csv.reader([raw], delimiter=table.separator, skipinitialspace=True, strict=True)
                )
            except csv.Error as error:
                raise GraderError(
                    f"{table.where(row)} opens a quote that is never closed."
                ) from error
    return table


def _find_header(rows: list[list[str]], is_header: Callable[[list[str]], object]) -> int | None:
    """A title or a person's role may hold a heading's word too. The first wide row is the header."""
    best, widest = None, 0
    for number, row in enumerate(rows[:_ROWS_ABOVE_HEADER]):
        cells = [cell.strip() for cell in row]
        width = sum(map(bool, cells))
        is_data = widest > 1 and any(re.fullmatch(r"[0-9.,]+|\S+@\S+", cell) for cell in cells)
        if width > widest and not is_data and is_header(cells):
            best, widest = number, width
    return best


def _readings(path: Path, data: bytes) -> Iterator[Table]:
    try:
        text, encoding = decode(data)
    except UnicodeError as error:
        raise GraderError(f"{path} is not text, or is cut short.") from error
    if encoding == "utf-16":  # Written back in the same byte order, with its mark.
        text, encoding = BYTE_ORDER_MARK + text, "utf-16-le" if data[0] == 0xFF else "utf-16-be"
    body = text.lstrip(BYTE_ORDER_MARK)
    lines = list(io.StringIO(body, newline=""))
    for separator in _SEPARATORS:
        table = Table(
            path,
            [],
            0,
            separator,
            [],
            text[: len(text) - len(body)],
            encoding.removesuffix("-variants"),
        )
        reader, start = csv.reader(lines, delimiter=separator, skipinitialspace=True), 0
        try:
            for row in reader:
                table.rows.append(row)
                table.raw_rows.append("".join(lines[start : reader.line_num]))
                start = reader.line_num
        except csv.Error:
            continue
        yield table


def _worksheets(path: Path, data: bytes) -> Iterator[Table]:
    import openpyxl

    try:
        if (
            sum(one.file_size for one in zipfile.ZipFile(io.BytesIO(data)).infolist())
            > 10 * MAX_BYTES
        ):
            raise ValueError("it unpacks to too much")
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # Some programs state too few rows.
        sheets = [
            [
                list(map(_as_text, row))
                for row, _ in zip(sheet.iter_rows(), range(MAX_ROWS + 1), strict=False)
            ]
            for sheet in book.worksheets
            if sheet.sheet_state == "visible"
        ]
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise.
        raise GraderError(f"{path} cannot be read as an .xlsx workbook: {error}") from error
    return (Table(path, rows, 0) for rows in sheets)


def _as_text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime):
        return value.date().isoformat() if value.time() == time() else value.isoformat(" ")
    if isinstance(value, int | float) and not isinstance(value, bool):
        if "%" in cell.number_format:
            return f"{value * 100:.12g}%"
        # A format of zeros is how a spreadsheet shows an id's leading ones.
        width = len(cell.number_format) if set(cell.number_format) == {"0"} else 0
        return f"{value:.15g}".zfill(width)
    return "" if value is None else str(value)
