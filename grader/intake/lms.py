"""Reading who handed in what, and when, from the file names of an LMS's bulk download."""

import re
from collections import Counter
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from os.path import commonprefix
from typing import Any

from grader.errors import GraderError
from grader.files import text_of
from grader.intake.entries import MAX_FILE_BYTES, OUTSIDE, Entry, Refused, is_clutter, refused
from grader.intake.handin import Attempt, Download, Handin

GRADESCOPE_METADATA = "submission_metadata.yml"
_MAX_RECEIPT_BYTES = 1_000_000

_BLACKBOARD = re.compile(
    r"(?P<prefix>[^/]+?)_attempt_(?P<time>2[0-9]{3}(?:-[0-9]{2}){5})(?:\.txt|_(?P<file>.+))", re.S
)
_CANVAS = re.compile(
    r"(?:(?P<late_anon>LATE_)?anon_(?!LATE_)(?P<anon>[A-Za-z0-9]+)|(?P<name>[^/]*?)_(?P<late>LATE_)?(?P<id>[0-9]+))"
    r"_(?:(?P<typed>(?:text|link)\.html)|(?P<upload>[0-9]{1,20})_(?P<file>[^/]+))",
    re.I | re.S,
)
_CANVAS_SUFFIX = re.compile(
    r"-(?:[0-9]+|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=(?:\.[A-Za-z0-9]+)*$)"
)
_MOODLE = re.compile(
    r"(?P<name>[^_/]+)(?:_(?P<id>[0-9]+))?_assignsubmission_[a-z0-9]+(?:_?/|_)(?P<file>.+)", re.S
)
_BRIGHTSPACE = re.compile(
    r"(?P<id>[0-9]+)-(?P<folder>[0-9]+) - (?P<name>[^/]+?) ?- (?P<month>[A-Za-z]{3,9})\.? (?P<day>[0-9]{1,2}), "
    r"(?P<year>2[0-9]{3}) (?P<hour>1[0-2]|0?[0-9])[:_]?(?P<minute>[0-9]{2})\s?(?P<half>[AP])M(?: - |/)(?P<file>.+)",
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


def from_lms(entries: dict[str, Entry], wanted: Collection[str]) -> Download | None:
    """Return the download, if most of the names at its top are in one LMS's form."""
    if GRADESCOPE_METADATA in entries:
        return _gradescope(entries)
    tops = {path.partition("/")[0] for path in entries} - {"index.html"}
    for kind, (pattern, place) in _FORMS.items():
        matches = {path: found for path in entries if (found := pattern.fullmatch(path))}
        is_most = 2 * len({path.partition("/")[0] for path in matches}) >= len(tops)
        if matches and is_most and (placed := place(matches, entries)):
            unplaced = [path for path in entries if path not in placed and path != "index.html"]
            handins = _gathered(placed, entries)
            for handin in handins if kind == "Canvas" else ():
                _keep_latest_uploads(handin, wanted)
            return Download(kind, handins, unplaced)
    return None


def _gathered(placed: dict[str, Placed], entries: dict[str, Entry]) -> list[Handin]:
    handins: dict[str, Handin] = {}
    copies = Counter((one.student, one.time, one.order, one.file) for one in placed.values())
    for path, one in sorted(
        placed.items(), key=lambda pair: (pair[1].time or datetime.min, pair[1].order)
    ):
        handin = handins.setdefault(one.student, Handin(one.student))
        handin.name = one.name or handin.name
        file, parts = one.file, one.file.split("/")
        if not file or any(map(is_clutter, parts)):
            continue
        if not handin.attempts or handin.attempts[-1].time != one.time:
            handin.attempts.append(Attempt(time=one.time))
        attempt = handin.attempts[-1]
        attempt.flagged_late |= one.late
        if copies[one.student, one.time, one.order, file] > 1:
            file = f"{len(attempt.files) + 1}/{file}"  # Neither is the later, so a person chooses.
        attempt.files.pop(file, None)
        # Taking the LMS's prefix off can uncover a `..` that the archive's own check did not see.
        attempt.files[file] = refused(OUTSIDE) if {"", ".", ".."} & {*parts} else entries[path]
    return sorted(handins.values(), key=lambda handin: handin.student)


def _keep_latest_uploads(handin: Handin, wanted: Collection[str]) -> None:
    """Canvas calls a second `work.py` `work-1.py`. The files are in the order of their upload."""
    for attempt in handin.attempts:
        names, latest = list(attempt.files), dict[str, str]()
        for name in names:
            first = name if name in wanted else _CANVAS_SUFFIX.sub("", name, 1)
            if first in wanted or (first in names and first.endswith(".py")):
                if older := latest.get(first):
                    del attempt.files[older]
                    handin.notes.append(f"{name} was uploaded after {older}, and took its place.")
                latest[first] = name


def _blackboard(matches: Matches, entries: dict[str, Entry]) -> dict[str, Placed]:
    people: dict[str, tuple[str, str]] = {}
    originals: dict[str, str] = {}
    for path, match in matches.items():
        if match["file"] is None:
            receipt = _receipt(entries[path])
            if person := re.fullmatch(
                r"[^:]*:(.*)\(([^()]+)\)\s*", receipt[:999].partition("\n")[0]
            ):
                people[match["prefix"]] = person[2], person[1].strip()
            # Comments come earlier and may say anything, so only the last such heading counts.
            listing = receipt.rpartition("\nFiles:")[2]
            pairs = re.findall(r"Original filename: (.+)\n\s*Filename: (.+)", listing)
            own = path.removesuffix(".txt")
            originals |= {saved: name for name, saved in pairs if saved.startswith(own)}
    usernames = _usernames({match["prefix"] for match in matches.values()}, people)
    placed = {}
    for path, match in matches.items():
        prefix = match["prefix"]
        file = re.split(r"[\\/]", originals.get(path, ""))[-1] or match["file"] or ""
        with suppress(ValueError):
            time = datetime(*map(int, match["time"].split("-")))  # type: ignore[arg-type]
            placed[path] = Placed(usernames[prefix], people.get(prefix, ("", ""))[1], file, time)
    return placed


def _usernames(prefixes: set[str], people: dict[str, tuple[str, str]]) -> dict[str, str]:
    """Split each `title_username`. Both may hold underscores, but receipts show where."""
    titles = {p.removesuffix(user) for p, (user, _) in people.items() if p.endswith(f"_{user}")}
    if len(titles) > 1:
        listed = ", ".join(title[:-1] for title in sorted(titles)[:5])
        raise GraderError(f"The download mixes assignments: {listed}. Give one at a time.")
    shared = commonprefix(list(prefixes))  # noqa: RUF071
    title = titles.pop() if titles else shared[: shared.rfind("_") + 1]
    found = {p: people[p][0] if p in people else p.removeprefix(title) or p for p in prefixes}
    counts = Counter(found.values())
    return {p: user if counts[user] == 1 else p for p, user in found.items()}


def _receipt(entry: Entry) -> str:
    with suppress(Refused, OSError, UnicodeError):
        if entry.size <= _MAX_RECEIPT_BYTES:
            return text_of(entry.read()).lstrip()
    return ""


def _canvas(matches: Matches, entries: dict[str, Entry]) -> dict[str, Placed]:
    # `ada_2027_01_lab.py` only looks like Canvas, where ids are personal and uploads unique.
    names = {(match["id"], match["name"]) for match in matches.values() if match["id"]}
    uploads = [(m["id"] or m["anon"], m["upload"]) for m in matches.values() if m["upload"]]
    if len(dict(names)) < len(names) or len(set(uploads)) < len(uploads):
        return {}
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
    # Blind marking calls everyone "Participant", in the site's language.
    people = {(match["id"], match["name"]) for match in matches.values()}
    names = {name for _, name in people}
    is_blind = names == {"Participant"} or len(names) == 1 < len(people)
    return {
        path: Placed(m["id"] or m["name"], "" if is_blind else m["name"], m["file"])
        for path, m in matches.items()
    }


def _brightspace(matches: Matches, entries: dict[str, Entry]) -> dict[str, Placed]:
    # Sources disagree on which number is the student's. It is the one that varies.
    ids, folders = ({match[group] for match in matches.values()} for group in ("id", "folder"))
    groups = ["id"] if len(folders) == 1 else ["folder"] if len(ids) == 1 else ["id", "folder"]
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
                "-".join(match[group] for group in groups),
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
            original = re.split(r"[\\/]", str(metadata[key].get(":original_filename", "")))[-1]
            handins[key].attempts[-1].files[file or original.strip(".") or key] = entry
        elif path != GRADESCOPE_METADATA:
            unplaced.append(path)
    # Of two people with one id, neither may keep it: the mark could reach the other.
    people = [(key, one) for key, handin in handins.items() for one in [handin, *handin.partners]]
    ids = Counter(id for _, one in people for id in {one.student, *one.aliases})
    for number, (key, one) in enumerate(people):
        one.aliases = [id for id in one.aliases if id and ids[id] == 1]
        if ids[one.student] > 1:
            one.student = next(iter(one.aliases), f"{key}-{number}")
    return Download("Gradescope", sorted(handins.values(), key=lambda one: one.student), unplaced)


def _gradescope_handin(key: str, record: dict[str, Any]) -> Handin:
    people = [
        Handin(
            one.get(":sid", "").strip() or one.get(":email", "").strip() or key,
            one.get(":name", "").strip(),
            aliases=[one.get(":email", "").strip()],
        )
        for one in record.get(":submitters") or [{}]
    ]
    active = _gradescope_time(record)
    history = filter(None, map(_gradescope_time, record.get(":history") or []))
    earlier = [
        Attempt(time=t, is_downloaded=False) for t in sorted(history) if active and t < active
    ]
    return replace(people[0], attempts=[*earlier, Attempt(time=active)], partners=people[1:])


def _gradescope_time(record: dict[str, Any]) -> datetime | None:
    if not (written := record.get(":created_at")):
        return None
    time = datetime.fromisoformat(re.sub(r" (?=Z|[-+]\d\d:)", "", written))
    return time.replace(microsecond=0, tzinfo=time.tzinfo or UTC)
