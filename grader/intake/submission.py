"""A student's files, read and under their mandated names."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath

from grader.files import digest
from grader.intake import naming
from grader.intake.entries import (
    MAX_FILE_BYTES,
    MAX_FILES,
    MAX_SUBMISSION_BYTES,
    Entry,
    Refused,
)
from grader.source.project import CODE_SUFFIXES

EXPECTED_MARKS = "expected.toml"
"""A sample submission's own record of the marks that it should get."""
_MAX_NAME_BYTES = 255
_MAX_RIVALS = 3


@dataclass
class Submission:
    files: dict[str, bytes] = field(default_factory=dict)
    doubts: dict[str, str] = field(default_factory=dict)
    """Mandated files that a person must sort out, and why."""
    notes: list[str] = field(default_factory=list)
    aliases: dict[str, str] = field(default_factory=dict)
    """Mandated functions that a marker has accepted under another name."""
    handed_in: list[str] = field(default_factory=list)
    rivals: dict[str, dict[str, bytes]] = field(default_factory=dict)
    """For a mandated file, those that were passed over although their names fit too."""

    @property
    def is_empty(self) -> bool:
        return not self.handed_in and not self.doubts

    @cached_property
    def key(self) -> str:
        named = (piece for name in sorted(self.files) for piece in (name, self.files[name]))
        rivals = (piece for own in self.rivals.values() for pair in own.items() for piece in pair)
        choices = repr(sorted(self.aliases.items())), repr(sorted(self.doubts.items()))
        return digest(*named, *choices, *rivals)


def open_submission(
    entries: dict[str, Entry],
    wanted: dict[str, list[str]],
    provided: frozenset[str] = frozenset(),
    choices: Mapping[str, str] | None = None,
) -> Submission:
    """Read a student's files. `provided` names the course's own; `choices` are a marker's."""
    entries = {path: entry for path, entry in entries.items() if path != EXPECTED_MARKS}
    submission = Submission(handed_in=list(entries)[:MAX_FILES])
    if len(entries) > MAX_FILES:
        submission.doubts = dict.fromkeys(wanted, f"More than {MAX_FILES:,} files were handed in.")
        return submission
    contents, faults = _read(entries, wanted)
    submission.notes += [f"{path} was left out: it {fault}." for path, fault in faults.items()][:20]
    # A copy of the course's data would stand in for the hidden data.
    paths = [p for p in contents if PurePosixPath(p).name not in provided or p.endswith(".py")]
    own = [p for p in paths if PurePosixPath(p).name not in provided]
    found = naming.candidates(own, wanted, contents.__getitem__)
    found |= {
        file: [path]
        for file, path in (choices or {}).items()
        if path in contents and file in wanted
    }
    chosen = {file: options[0] for file, options in found.items() if len(options) == 1}
    unclaimed = [path for path in own if not any(path in options for options in found.values())]
    for file, options in found.items():
        if len(options) > 1:
            submission.doubts[file] = f"Several files could be {file}: {', '.join(options)}."
        elif options:
            submission.notes += _notes_on(file, options[0], own)
            rivals = naming.rivals(own, file, options[0]) if file not in (choices or {}) else []
            others = {p: contents[p] for p in rivals if contents[p] != contents[options[0]]}
            if others and file.endswith(CODE_SUFFIXES):
                submission.rivals[file] = dict(list(others.items())[:_MAX_RIVALS])
        elif doubt := _doubt_on_absence(file, faults, unclaimed):
            submission.doubts[file] = doubt
        elif holders := naming.holders(own, wanted[file], contents.__getitem__):
            submission.doubts[file] = f"{file} was not found, but its work is in {holders[0]}."
    submission.files = _arranged({path: contents[path] for path in paths}, chosen, wanted)
    return submission


def _read(
    entries: dict[str, Entry], wanted: Mapping[str, object]
) -> tuple[dict[str, bytes], dict[str, str]]:
    contents, faults = {}, {}
    budget = MAX_SUBMISSION_BYTES
    # Mandated files first and then the smallest, so that a pile of data crowds out no code.
    order = sorted(entries, key=lambda p: (PurePosixPath(p).name not in wanted, entries[p].size))
    for path in order:
        entry = entries[path]
        try:
            if entry.fault:
                raise Refused(entry.fault)
            if entry.size > MAX_FILE_BYTES:
                raise Refused(f"is larger than {MAX_FILE_BYTES // 10**6} MB")
            if entry.size > budget:
                raise Refused(f"is past the limit of {MAX_SUBMISSION_BYTES // 10**6} MB in all")
            if (
                any(len(part.encode()) > _MAX_NAME_BYTES for part in path.split("/"))
                or len(path) > 900
            ):
                raise Refused("has too long a name")
            contents[path] = entry.read()
            budget -= entry.size
        except Refused as error:
            faults[path] = str(error)
        except OSError as error:
            faults[path] = f"cannot be read ({error.strerror})"
    return dict(sorted(contents.items())), dict(sorted(faults.items()))


def _notes_on(file: str, path: str, paths: list[str]) -> list[str]:
    notes = [f"{path} was taken for {file}."] if path != file else []
    if others := naming.rivals(paths, file, path):
        notes.append(f"{path} was marked, and not {', '.join(others[:5])}.")
    return notes


def _doubt_on_absence(file: str, faults: dict[str, str], unclaimed: list[str]) -> str:
    """A file is only surely absent if nothing else that was handed in could be it."""
    if faults:
        path, fault = next(iter(faults.items()))
        return f"{file} was not found, and {path} {fault}."
    if unclaimed:
        return f"{file} was not found. Is it one of these: {', '.join(unclaimed[:8])}?"
    return ""


def _arranged(
    contents: dict[str, bytes], chosen: dict[str, str], wanted: Mapping[str, object]
) -> dict[str, bytes]:
    """Lay the files out as if the student had handed in the folder that holds their work."""
    files: dict[str, bytes] = {}
    folders = sorted({PurePosixPath(path).parent for path in chosen.values()}, reverse=True)
    helpers = {p: content for p, content in contents.items() if p not in chosen.values()}
    for folder in [*folders, PurePosixPath()]:
        for path in list(helpers):
            with suppress(ValueError):
                files.setdefault(str(PurePosixPath(path).relative_to(folder)), helpers[path])
                del helpers[path]
    for name in [name for name in files if "/" not in name]:
        # An LMS renames a resubmitted helper, too, and the import must still work.
        files.setdefault(naming.without_copy_mark(name), files[name])
    files = {name: content for name, content in files.items() if name not in wanted}
    files |= {file: contents[path] for file, path in chosen.items()}
    # An archive can hold both `a` and `a/b`, which no folder can.
    taken = {*files, *(f"{PurePosixPath(file).stem}.py" for file in chosen)}
    return {n: c for n, c in files.items() if taken.isdisjoint(map(str, PurePosixPath(n).parents))}
