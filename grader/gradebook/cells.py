"""Numbers and dates as people type them. What could mean two things is refused by name."""

import re
from datetime import UTC, datetime, tzinfo
from decimal import Decimal
from zoneinfo import ZoneInfo

from grader.errors import GraderError


def number(text: str, where: str) -> Decimal:
    written = text.strip().lstrip("'").replace("\u2212", "-")
    if not re.fullmatch(
        r"[-+]?([0-9]{1,9}([.,][0-9]{0,20})?|[.,][0-9]{1,20})([eE][-+]0?[0-9])?", written
    ):
        raise GraderError(f"{where}: {text!r} is not a number.")
    return Decimal(written.replace(",", ".")) + 0  # Adding turns -0 into 0.


def maximum(text: str, where: str) -> Decimal:
    """Read what a column is out of, which unlike a mark may be in the thousands."""
    if re.fullmatch(r"[1-9][.,][0-9]{3}", text):
        raise GraderError(f"{where}: {text!r} is ambiguous. Give it plainly with --out-of.")
    return number(re.sub(r"(?<=[0-9])[.,](?=[0-9]{3}[.,][0-9]+$)", "", text), where)


def zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError) as error:
        raise GraderError(
            f"{name!r} is not a time zone. Use a name such as Europe/London."
        ) from error


def moment(text: str, where: str, *, is_deadline: bool = True) -> datetime:
    """Read a date and time. A deadline lasts to the end of the minute, or day, that it names."""
    from dateutil import parser

    def refuse(why: str) -> GraderError:
        return GraderError(f"{where}: {text!r} {why}. Write it like 2027-03-02 17:00.")

    def known_zone(name: str | None, offset: int | None) -> tzinfo | int | None:
        if name and name.upper() not in {"UTC", "Z", "GMT"}:
            raise refuse(f"names the zone {name}, which means different things in different places")
        if re.search(r"(?i)(UTC|GMT) ?[-+]", text):
            raise refuse("has an offset that programs read in opposite ways")
        return UTC if name else offset

    year_first = re.match(r"\s*[0-9]{4}(?:[-/.]([0-9]+))?", text)
    if not re.search(r"(?<![0-9:+-])[0-9]{4}|[/.-][0-9]{4}\b", text):
        raise refuse("is ambiguous without a year of four digits")
    if re.search(r"(?<![0-9.:])[0-9]{1,2}[.,][0-9]{2}(?![0-9.])", text):
        raise refuse("needs a colon in its time")
    if re.search(r":[0-9]{2} ?- ?[0-9]", text) and not year_first:
        raise refuse("could be a span of time or an offset")
    try:
        # What the text leaves out shows as a difference between the two defaults.
        readings = [
            parser.parse(
                text,
                default=datetime(2000, month, day, hour, 0, 59 * is_deadline),
                dayfirst=first and not year_first,
                tzinfos=known_zone,
            )
            for first in (False, True)
            for month, day, hour in ((1, 1, 0), (3, 2, 1))
        ]
        readings[0].utcoffset()
    except (ValueError, ArithmeticError) as error:
        raise refuse("is not a date") from error
    found, days = readings[0], sorted({one.date() for one in readings})
    if len(days) > 1:
        raise refuse("is ambiguous: " + " or ".join(f"{one:%d %B %Y}" for one in days[:2]))
    if not 2000 <= found.year < 2200 or (year_first and int(year_first[1] or 0) > 12):
        raise refuse("is not a date")
    weekday = re.search(r"(?i)\b(mon|tue|wed|thu|fri|sat|sun)", text)
    if weekday and parser.parserinfo().weekday(weekday[1]) != found.weekday():
        raise refuse(f"falls on a {found:%A}")
    if found.hour == readings[1].hour:
        return found
    if not is_deadline:
        raise refuse("has no time of day")
    return found.replace(hour=23, minute=59)
