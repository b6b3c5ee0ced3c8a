"""Reading who handed in what, and when, from the file names of an LMS's bulk download."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from grader.errors import GraderError
from grader.files import text_of
from grader.intake.entries import MAX_FILE_BYTES, Entry, Refused
from grader.intake.handin import Attempt, Download, Handin

GRADESCOPE_METADATA = "submission_metadata.yml"
_MAX_RECEIPT_BYTES = 1_000_000

_BLACKBOARD = re.compile(
    r"(?P<prefix>[^/]+?)_attempt_(?P<time>[0-9]{4}(?:-[0-9]{2}){5})(?:\.txt|_(?P<file>.+))", re.S
)
_CANVAS = re.compile(
    r"(?:(?P<late_anon>LATE_)?anon_(?P<anon>[A-Za-z0-9]+)|(?P<name>[^/]*?)_(?P<late>LATE_)?(?P<id>[0-9]+))"
    r"_(?:(?P<typed>(?:text|link)\.html)|(?P<upload>[0-9]+)_(?P<file>.+))",
    re.I | re.S,
)
_MOODLE = re.compile(
    r"(?P<name>[^_/]+)(?:_(?P<id>[0-9]+))?_assignsubmission_[a-z0-9]+(?:_?/|_)(?P<file>.+)", re.S
)
_BRIGHTSPACE = re.compile(
    r"(?P<id>[0-9]+)-(?P<folder>[0-9]+) - (?P<name>[^/]+?) ?- (?P<month>[A-Za-z]{3,9})\.? (?P<day>[0-9]{1,2}), "
    r"(?P<year>[0-9]{4}) (?P<hour>[0-9]{1,2})[:_]?(?P<minute>[0-9]{2})\s?(?P<half>[AP])M(?: - |/)(?P<file>.+)",
    re.S,
)
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]

Matches = dict[str, re.Match[str]]


@dataclass(frozen=True)
class Placed:
    student: str
    name: str
    file: str
    """Empty for an attempt without files."""
    time: datetime | None = None
    late: bool = False
    order: int = 0
    """Among files of one name in one attempt, the highest is the latest."""


def from_lms(entries: dict[str, Entry]) -> Download | None:
    """Return the download, if most of the names at its top are in one LMS's form."""
    if GRADESCOPE_METADATA in entries:
        return _gradescope(entries)
    tops = {path.partition("/")[0] for path in entries} - {"index.html"}
    for kind, (pattern, place) in _FORMS.items():
        matches = {path: found for path in entries if (found := pattern.fullmatch(path))}
        if matches and 2 * len({path.partition("/")[0] for path in matches}) >= len(tops):
            placed = place(matches, entries)
            unplaced = [path for path in entries if path not in placed and path != "index.html"]
            return Download(kind, _gathered(placed, entries), unplaced)
    return None


def _gathered(placed: dict[str, Placed], entries: dict[str, Entry]) -> list[Handin]:
    handins: dict[str, Handin] = {}
    for path, one in sorted(
        placed.items(), key=lambda pair: (pair[1].time or datetime.min, pair[1].order)
    ):
        handin = handins.setdefault(one.student, Handin(one.student))
        handin.name = one.name or handin.name
        if not handin.attempts or handin.attempts[-1].time != one.time:
            handin.attempts.append(Attempt(time=one.time))
        handin.attempts[-1].flagged_late |= one.late
        if one.file:
            handin.attempts[-1].files[one.file] = entries[path]
    return sorted(handins.values(), key=lambda handin: handin.student)


def _blackboard(matches: Matches, entries: dict[str, Entry]) -> dict[str, Placed]:
    people: dict[str, tuple[str, str]] = {}
    originals: dict[str, str] = {}
    for path, match in matches.items():
        if match["file"] is None:
            receipt = _receipt(entries[path])
            if person := re.match(r"[^:\n]*: *(.*?) *\(([^()\n]+)\) *$", receipt, re.M):
                people[match["prefix"]] = person[2], person[1]
            # Comments come earlier and may say anything, so only the last such heading counts.
            listing = receipt.rpartition("\nFiles:")[2]
            pairs = re.findall(r"Original filename: (.+)\n\s*Filename: (.+)", listing)
            own = path.removesuffix(".txt")
            originals |= {saved: name for name, saved in pairs if saved.startswith(own)}
    # Titles and usernames may both hold underscores. The receipts show where the title ends.
    titles = {
        prefix.removesuffix(user) for prefix, (user, _) in people.items() if prefix.endswith(user)
    }
    placed = {}
    for path, match in matches.items():
        prefix = match["prefix"]
        title = next((title for title in titles if prefix.startswith(title)), None)
        student, name = people.get(prefix) or (
            prefix.removeprefix(title) if title else prefix.rpartition("_")[2],
            "",
        )
        file = re.split(r"[\\/]", originals[path])[-1] if path in originals else match["file"]
        with suppress(ValueError):
            time = datetime(*map(int, match["time"].split("-")))  # type: ignore[arg-type]
            placed[path] = Placed(student, name, file or "", time)
    return placed


def _receipt(entry: Entry) -> str:
    with suppress(Refused, OSError, UnicodeError):
        if entry.size <= _MAX_RECEIPT_BYTES:
            return text_of(entry.read()).lstrip()
    return ""


def _canvas(matches: Matches, entries: dict[str, Entry]) -> dict[str, Placed]:
    return {
        path: Placed(
            match["id"] or match["anon"],
            match["name"] or "",
            match["file"] or match["typed"],
            late=bool(match["late"] or match["late_anon"]),
            order=int(match["upload"] or 0),
        )
        for path, match in matches.items()
    }


def _moodle(matches: Matches, entries: dict[str, Entry]) -> dict[str, Placed]:
    return {path: Placed(m["id"] or m["name"], m["name"], m["file"]) for path, m in matches.items()}


def _brightspace(matches: Matches, entries: dict[str, Entry]) -> dict[str, Placed]:
    # Sources disagree on which number is the student's. It is the one that varies.
    ids, folders = ({match[group] for match in matches.values()} for group in ("id", "folder"))
    student = "folder" if len(folders) > len(ids) else "id"
    placed = {}
    for path, match in matches.items():
        with suppress(ValueError):
            day = (
                int(match["year"]),
                _MONTHS.index(match["month"][:3].lower()) + 1,
                int(match["day"]),
            )
            hour = int(match["hour"]) % 12 + 12 * (match["half"] == "P")
            placed[path] = Placed(
                match[student],
                match["name"],
                match["file"],
                datetime(*day, hour, int(match["minute"])),
            )
    return placed


_FORMS: dict[
    str, tuple[re.Pattern[str], Callable[[Matches, dict[str, Entry]], dict[str, Placed]]]
] = {
    "Blackboard": (_BLACKBOARD, _blackboard),
    "Moodle": (_MOODLE, _moodle),
    "Brightspace": (_BRIGHTSPACE, _brightspace),
    "Canvas": (_CANVAS, _canvas),
}


def _gradescope(entries: dict[str, Entry]) -> Download:
    import yaml

    listing = entries[GRADESCOPE_METADATA]
    try:
        if listing.size > 10 * MAX_FILE_BYTES:
            raise Refused("it is too large")
        # Every value as text, so that an id keeps its leading zeros even where it is not quoted.
        metadata = yaml.load(listing.read(), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        handins = {key: _gradescope_handin(key, record) for key, record in metadata.items()}
    except (yaml.YAMLError, Refused, AttributeError, TypeError, KeyError, ValueError) as error:
        raise GraderError(
            f"The download's {GRADESCOPE_METADATA} cannot be read: {error}"
        ) from error
    unplaced = []
    for path, entry in entries.items():
        key, _, file = path.partition("/")
        if key in handins:
            handins[key].attempts[0].files[
                file or metadata[key].get(":original_filename") or key
            ] = entry
        elif path != GRADESCOPE_METADATA:
            unplaced.append(path)
    unique: dict[str, Handin] = {}
    for key, handin in handins.items():
        # Two people with one id must not be merged into one mark.
        own = replace(handin, student=key) if handin.student in unique else handin
        unique[own.student] = own
    return Download("Gradescope", sorted(unique.values(), key=lambda one: one.student), unplaced)


def _gradescope_handin(key: str, record: dict[str, Any]) -> Handin:
    people = [
        Handin(
            one.get(":sid") or one.get(":email") or key,
            one.get(":name", ""),
            aliases=[one.get(":email", "")],
        )
        for one in record.get(":submitters") or [{}]
    ]
    written = record.get(":created_at")
    time = datetime.fromisoformat(re.sub(r" (?=Z|[-+]\d\d:)", "", written)) if written else None
    return replace(people[0], attempts=[Attempt(time=time)], partners=people[1:])
