"""Numbers and dates as people type them. What could mean two things is refused by name."""

import re
from datetime import UTC, datetime, tzinfo
from decimal import Decimal
from zoneinfo import ZoneInfo

from grader.errors import GraderError


def number(text: str, where: str) -> Decimal:
    written = text.strip().lstrip("'")
    if not re.fullmatch(r"[-+]?([0-9]{1,9}([.,][0-9]{0,20})?|[.,][0-9]{1,20})", written):
        raise GraderError(f"{where}: {text!r} is not a number.")
    return Decimal(written.replace(",", ".")) + 0  # Adding turns -0 into 0.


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

    is_year_first = bool(re.match(r"\s*[0-9]{4}", text))
    if not re.search(r"(?<![0-9:+-])[0-9]{4}|[/.-][0-9]{4}\b", text):
        raise refuse("is ambiguous without a year of four digits")
    has_time = re.search(r"(?i)[0-9]:[0-9]|[0-9] ?[ap]\.?m|[0-9]T[0-9]|[0-9]h", text)
    rest = ((0 if has_time else 23), (0 if has_time else 59), 59 * is_deadline)
    try:
        readings = {
            parser.parse(
                text,
                default=datetime(2000, *day, *rest),
                dayfirst=first and not is_year_first,
                tzinfos=known_zone,
            )
            for first in (False, True)
            for day in ((1, 1), (3, 2))
        }
    except (ValueError, OverflowError) as error:
        raise refuse("is not a date") from error
    if len(readings) > 1:
        raise refuse(
            "is ambiguous: " + " or ".join(f"{one:%d %B %Y}" for one in sorted(readings)[:2])
        )
    if not has_time and not is_deadline:
        raise refuse("has no time of day")
    return readings.pop()
