"""Who is in the class: downloads, the roster, teams and deadlines put together."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path
from zoneinfo import ZoneInfo

from grader.errors import GraderError
from grader.gradebook import cells
from grader.gradebook.columns import read_extensions
from grader.gradebook.people import Known, Person, match, read_people
from grader.intake.handin import Download, Handin
from grader.pipeline.engine import Say
from grader.record.folder import ClassSettings

_LARGEST_TEAM = 8


@dataclass
class Entrant:
    """One row of the marks. Members of a team share a handin."""

    known: Known
    handin: Handin | None
    source: str = ""
    team: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class ClassOptions:
    """What the command line gave. Whatever it left out is remembered from the last run."""

    roster: Path | None = None
    deadline: str | None = None
    zone: str | None = None
    extensions: Path | None = None
    feedback: str | None = None


def update_settings(settings: ClassSettings, options: ClassOptions, say: Say) -> None:
    dates = settings.dates
    settings.feedback = options.feedback or settings.feedback
    if options.zone:
        dates.zone = cells.zone(options.zone).key
    if options.deadline:
        dates.deadline = (
            None if options.deadline == "none" else cells.moment(options.deadline, "--deadline")
        )
    if dates.deadline and not dates.zone:
        raise GraderError(
            "A deadline needs the time zone that the LMS shows, as in --zone Europe/London."
        )
    if dates.deadline and not dates.deadline.tzinfo:
        local = dates.deadline.replace(tzinfo=ZoneInfo(dates.zone))
        if local.utcoffset() != local.replace(fold=1).utcoffset():
            raise GraderError(
                f"The clocks in {dates.zone} skip or repeat {local:%Y-%m-%d %H:%M}. "
                "Add an offset to the deadline, such as +01:00."
            )
    if options.extensions and not dates.deadline:
        raise GraderError("Extensions need a deadline. Give it with --deadline and --zone.")
    # The files are read at every run, so that editing one is enough.
    if roster := _current(options.roster, settings.roster_file, say):
        people = {(*one.ids.values(), one.name, one.group): one for one in read_people(roster)[1]}
        settings.roster, settings.roster_file = list(people.values()), str(roster.resolve())
    if extensions := _current(options.extensions, settings.extensions_file, say):
        settings.extensions_file = str(extensions.resolve())
        if dates.deadline:
            settings.extensions = read_extensions(extensions, dates)
            say(f"Extensions read from {extensions.name}: {len(settings.extensions)}.")


def _current(given: Path | None, remembered: str, say: Say) -> Path | None:
    if given or not remembered:
        return given
    if Path(remembered).is_file():
        return Path(remembered)
    say(f"{remembered} is gone, so the record's copy of it is used.")
    return None


def grant_extensions(settings: ClassSettings, students: list[Known], say: Say) -> None:
    dates = settings.dates
    matching = match([person for person, _ in settings.extensions], students, repeats=True)
    dates.extensions = {}
    # A student may have been granted several, and then the latest holds.
    for person, until in sorted(settings.extensions, key=lambda pair: dates.instant(pair[1])):
        if student := matching.students.get(person.row) or matching.teams.get(person.row):
            dates.extensions[student] = until
        else:
            why = matching.ambiguous.get(person.row, "no such id")
            say(f"The extension for {person} matches no student: {why}.")
        if dates.deadline and dates.instant(until) < dates.instant(dates.deadline):
            say(f"The extension for {person} ends before the deadline, so the deadline holds.")


def say_what_lateness_lacks(
    download: Download, has_deadline: bool, has_policy: bool, say: Say
) -> None:
    attempts = [attempt for handin in download.handins for attempt in handin.attempts]
    has_times = any(one.time for one in attempts)
    if has_deadline and not has_times:
        say("This download has no submission times, so lateness cannot be worked out from it.")
    elif has_policy and not has_deadline and (has_times or any(a.flagged_late for a in attempts)):
        say("No deadline is set, so nobody loses marks for lateness. Give --deadline and --zone.")


def entrants_of(download: Download, source: str) -> list[Entrant]:
    entrants = []
    for handin in download.handins:
        members = [handin, *handin.partners]
        team = [member.student for member in members] if handin.partners else []
        for member in members:
            known = Known(
                member.student, member.name, download.kind, tuple(filter(None, member.aliases))
            )
            entrants.append(Entrant(known, handin, source, team))
    return entrants


def apply_roster(
    entrants: list[Entrant], roster: list[Person], others: list[Known], say: Say
) -> list[Entrant]:
    """Add names, teams and rows for those who handed in nothing. `others` are already in the record."""
    by_id = {entrant.known.id: entrant for entrant in entrants}
    matching, before = match(roster, (one.known for one in entrants)), match(roster, others)
    elsewhere = {*before.students, *before.teams, *before.ambiguous}
    matched = {*matching.students.values(), *matching.teams.values()}
    if strangers := [id for id in by_id if id not in matched]:
        say(f"Graded, but not on the roster: {', '.join(strangers)}")
    rows: dict[int, Entrant] = {}
    for person in roster:
        own, team = matching.students.get(person.row), matching.teams.get(person.row)
        known = Known(person.id, person.name, "", tuple(person.ids.values()))
        if person.row in matching.ambiguous:
            say(f"The roster's {person} is ambiguous: {matching.ambiguous[person.row]}.")
        elif own in by_id:
            old = by_id[own].known
            aliases = tuple(dict.fromkeys([*old.aliases, *known.aliases]))
            rows[person.row] = replace(
                by_id[own], known=Known(old.id, person.name or old.name, old.intake, aliases)
            )
        elif team in by_id:
            rows[person.row] = replace(by_id[team], known=known)
        elif person.row not in elsewhere:
            rows[person.row] = Entrant(known, None)
    _share_within_teams(roster, rows, say)
    listed = [*rows.values(), *(by_id[id] for id in strangers)]
    absent = {one.known.id for one in listed if one.handin is None}
    ids = Counter(
        [*(one.known.id for one in listed), *(one.id for one in others if one.id in absent)]
    )
    if clashes := [id for id, count in ids.items() if count > 1]:
        raise GraderError(
            f"{clashes[0]} is the id of two different people or teams. Check that the roster "
            "has each person once, with their name as in the LMS and their group."
        )
    return listed


def _share_within_teams(roster: list[Person], rows: dict[int, Entrant], say: Say) -> None:
    groups = defaultdict[str, list[Person]](list)
    for person in roster:
        if person.group:
            groups[person.group_key].append(person)
    authors = {name: _authors(people, rows) for name, people in groups.items()}
    # A member without a row here handed in with another download, or could not be told apart.
    crowds = {
        name
        for name, people in groups.items()
        if len(authors[name]) + sum(person.row not in rows for person in people) > 1
    }
    teams = [name for name in groups if authors[name] and name not in crowds]
    # Tutorial groups are large or hand in many times, and there an absentee must get no mark.
    are_classes = not any(person.is_in_team for person in roster) and (
        len(crowds) > len(teams) or any(len(one) > _LARGEST_TEAM for one in groups.values())
    )
    if are_classes:
        say("The roster's groups look like classes. If they are teams, call their column `team`.")
    for name in teams:
        members, author = [rows[person.row] for person in groups[name]], authors[name][0]
        if len(members) == 1 or (
            are_classes and any(m.handin is not author.handin for m in members)
        ):
            continue
        team = [member.known.id for member in members]
        for member in members:
            # A copy that a member handed in keeps its own id, and has the same files and time.
            if not (member.handin and member.handin.has_files):
                member.handin, member.source = author.handin, author.source
            member.team, member.notes = team, [f"This is the work of the team {', '.join(team)}."]
    for name in () if are_classes else sorted(crowds):
        if authors[name]:
            say(
                f"Team {groups[name][0].group} handed in more than once, so its marks are not shared."
            )


def _authors(people: list[Person], rows: dict[int, Entrant]) -> list[Entrant]:
    """Return one member for each different piece of work that a group handed in."""
    members = [rows[person.row] for person in people if person.row in rows]
    return list({m.handin.edition: m for m in members if m.handin and m.handin.has_files}.values())
