"""Recognising what the instructor gave us: an LMS's download, or a folder or file to a student."""

import os
from collections.abc import Collection
from pathlib import Path, PurePosixPath

from grader.errors import GraderError
from grader.intake.entries import Entry, Refused, file_entry, is_clutter, list_folder, list_zip
from grader.intake.handin import Attempt, Download, Handin
from grader.intake.lms import from_lms

MAX_STUDENTS = 100_000
FOLDERS = "folders"


def read_download(path: Path, wanted: Collection[str]) -> Download:
    if not path.exists():
        raise GraderError(f"There is no folder or file {path}.")
    if path.is_dir():
        entries, empty = _list_class(path)
    elif path.suffix.lower() == ".zip":
        try:
            entries, empty = list_zip(path), []
        except Refused as error:
            raise GraderError(f"{path} {error}.") from error
    else:
        entries, empty = {path.name: file_entry(path.resolve())}, []
    inner = _unwrapped(entries)
    if download := from_lms(entries, wanted) or (inner is not entries and from_lms(inner, wanted)):
        return download
    if _is_one_submission(entries, wanted):
        student = path.resolve().name if path.is_dir() else path.stem
        return Download(FOLDERS, [Handin(student, attempts=[Attempt(entries)])])
    # Zipping a class's folder puts that folder at the top.
    is_wrapped = not path.is_dir() and not _is_one_submission(inner, wanted)
    download = _from_folders(inner if is_wrapped else entries, empty, wanted)
    if not download.handins:
        raise GraderError(f"{path} holds no submission. Give each student a folder, or one file.")
    _add_clone_owners(path, download.handins)
    return download


def _add_clone_owners(folder: Path, handins: list[Handin]) -> None:
    """Classroom tools call each clone `ASSIGNMENT-USERNAME`, and a roster has the username."""
    clones = [one for one in handins if os.path.lexists(folder / one.student / ".git")]
    shared = os.path.commonprefix([one.student for one in clones])  # noqa: RUF071
    if len(clones) > 1 and (length := shared.rfind("-") + 1):
        for one in clones:
            one.aliases.append(one.student[length:])


def _list_class(folder: Path) -> tuple[dict[str, Entry], list[str]]:
    entries, empty = {}, []
    names = sorted(name for name in os.listdir(folder) if not is_clutter(name))  # noqa: PTH208
    if len(names) > 10 * MAX_STUDENTS:
        raise GraderError(f"{folder} holds more than {10 * MAX_STUDENTS:,} entries.")
    for name in names:
        child, shown = folder / name, name.encode(errors="replace").decode()
        if child.is_symlink() or not child.is_dir():
            entries[shown] = file_entry(child)
        # A lone folder may be a whole download, unpacked.
        elif (
            own := list_folder(child, 10 * MAX_STUDENTS) if len(names) == 1 else list_folder(child)
        ):
            entries |= {f"{shown}/{path}": entry for path, entry in own.items()}
        else:
            empty.append(shown)
    return entries, empty


def _unwrapped(entries: dict[str, Entry]) -> dict[str, Entry]:
    is_wrapped = len({path.partition("/")[:2] for path in entries}) == 1 and "/" in next(
        iter(entries)
    )
    return (
        {path.partition("/")[2]: entry for path, entry in entries.items()}
        if is_wrapped
        else entries
    )


def _is_one_submission(entries: Collection[str], wanted: Collection[str]) -> bool:
    in_folders = (path.partition("/")[2] for path in entries)
    return any(file in entries for file in wanted) and not any(
        path in wanted for path in in_folders
    )


def _from_folders(entries: dict[str, Entry], empty: list[str], wanted: Collection[str]) -> Download:
    files: dict[str, dict[str, Entry]] = {student: {} for student in empty}
    endings = {".zip", ".py", ".ipynb", *(PurePosixPath(file).suffix.lower() for file in wanted)}
    unplaced = []
    for path, entry in entries.items():
        student, is_folder, inside = path.partition("/")
        loose = PurePosixPath(path.removesuffix(".txt") if path.endswith(".py.txt") else path)
        if is_folder and student not in {"", ".."}:
            files.setdefault(student, {})[inside] = entry
        elif not is_folder and path != ".." and (loose.suffix.lower() in endings or entry.fault):
            files.setdefault(loose.stem, {}).setdefault(path, entry)
        else:
            unplaced.append(path)
    handins = [Handin(student, attempts=[Attempt(own)]) for student, own in sorted(files.items())]
    return Download(FOLDERS, handins, unplaced)
