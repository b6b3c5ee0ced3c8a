"""Who is in the class: downloads, the roster, teams and deadlines put together."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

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


def update_settings(settings: ClassSettings, options: ClassOptions) -> None:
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
    if options.extensions and not dates.deadline:
        raise GraderError("Extensions need a deadline. Give it with --deadline and --zone.")
    # The files are read at every run, so that editing one is enough.
    if roster := _current(options.roster, settings.roster_file):
        settings.roster, settings.roster_file = read_people(roster)[1], str(roster.resolve())
    if extensions := _current(options.extensions, settings.extensions_file):
        settings.extensions_file = str(extensions.resolve())
        if dates.deadline:
            settings.extensions = read_extensions(extensions, dates.deadline)


def _current(given: Path | None, remembered: str) -> Path | None:
    return given or (Path(remembered) if remembered and Path(remembered).is_file() else None)


def grant_extensions(settings: ClassSettings, students: list[Known], say: Say) -> None:
    # A student may have been granted several, and then the latest holds.
    in_order = sorted(settings.extensions, key=lambda pair: settings.dates.instant(pair[1]))
    latest = {str(person): (person, until) for person, until in in_order}.values()
    matching = match([person for person, _ in latest], students)
    settings.dates.extensions = {}
    for person, until in latest:
        if student := matching.students.get(person.row) or matching.teams.get(person.row):
            settings.dates.extensions[student] = until
        else:
            say(
                f"The extension for {person} matches no student: {matching.ambiguous.get(person.row, 'no such id')}."
            )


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
    matching = match(roster, [*(entrant.known for entrant in entrants), *others])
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
        elif not own and not team:
            rows[person.row] = Entrant(known, None)
    _share_within_teams(
        [(person, rows[person.row]) for person in roster if person.row in rows], say
    )
    listed = {entrant.known.id: entrant for entrant in rows.values()}
    for id in strangers:
        if id in listed:
            raise GraderError(
                f"{id} is the id of a submission and of someone else on the roster. Add their group."
            )
        listed[id] = by_id[id]
    return list(listed.values())


def _share_within_teams(rows: list[tuple[Person, Entrant]], say: Say) -> None:
    groups = defaultdict(list)
    for person, entrant in rows:
        if person.group:
            groups[person.group.casefold()].append(entrant)
    handins = {
        name: list(
            {id(one.handin): one for one in members if one.handin and one.handin.has_files}.values()
        )
        for name, members in groups.items()
    }
    teams = [
        name for name in groups if len(handins[name]) == 1 and len(groups[name]) <= _LARGEST_TEAM
    ]
    crowds = [name for name in groups if len(handins[name]) > 1]
    # Where most groups hand in several times they are classes, and an absentee must get no mark.
    if len(crowds) > len(teams):
        say(
            "Most of the roster's groups handed in more than once, so they were not taken for teams."
        )
        return
    for name in teams:
        (author,), team = handins[name], [member.known.id for member in groups[name]]
        for member in groups[name] if len(team) > 1 else ():
            member.handin, member.source, member.team = author.handin, author.source, team
            member.notes = [f"This is the work of the team {', '.join(team)}."]
    for name in crowds:
        say(
            f"Group {name} handed in {len(handins[name])} times, so each has the mark of their own work."
        )
