"""What one student or group handed in, before any file is opened."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import PurePosixPath

from grader.files import digest
from grader.intake.entries import MAX_FILES, Entry, Refused, refused, with_zips_opened
from grader.intake.naming import without_copy_mark

Wanted = Mapping[str, list[str]]
"""The mandated files, each with its functions."""

_CODE = re.compile(r"(\.(py|ipynb))+(\.txt|\.json)?$")
_OTHER_ARCHIVES = (".7z", ".rar", ".tar", ".tgz", ".gz", ".bz2", ".xz")
_PEEK_BYTES = 10_000_000


@dataclass
class Attempt:
    files: dict[str, Entry] = field(default_factory=dict)
    time: datetime | None = None
    """Without a zone if the download gives none."""
    flagged_late: bool = False
    is_downloaded: bool = True
    """Gradescope lists earlier attempts, but leaves their files out."""


@dataclass
class Handin:
    student: str
    name: str = ""
    attempts: list[Attempt] = field(default_factory=list)
    """Oldest first."""
    partners: list["Handin"] = field(default_factory=list)
    """The others who share its mark."""
    aliases: list[str] = field(default_factory=list)
    """Other ids of the student's, by which a roster may know them."""
    notes: list[str] = field(default_factory=list)

    @property
    def has_files(self) -> bool:
        return any(attempt.files for attempt in self.attempts)

    @cached_property
    def edition(self) -> str:
        """Name everything that was handed in, and when."""
        pieces: list[str | bytes] = []
        for one in self.attempts:
            pieces.append(f"{one.time} {one.flagged_late}")
            budget = _PEEK_BYTES
            for path in sorted(one.files, key=lambda p: (one.files[p].size, p))[:MAX_FILES]:
                entry = one.files[path]
                budget -= entry.size
                pieces += [path, digest(_peek(entry)) if budget > 0 else str(entry.size)]
        return digest(*pieces)[:12]

    def files(self, attempt: int, wanted: Wanted | None = None) -> dict[str, Entry]:
        """Return each file's latest version, as of this attempt, counting from 1."""
        if not self.attempts[attempt - 1].is_downloaded:
            return {f"Attempt {attempt}": refused("is not in the download")}
        files: dict[str, Entry] = {}
        wanted = wanted or {}
        for one in self.attempts[:attempt]:
            newer = with_zips_opened(one.files)
            if files:
                renewed = {name for pair in newer.items() for name in _renews(*pair, wanted)}
                files = {p: e for p, e in files.items() if _identity(p, wanted) not in renewed}
            files |= newer
        return files


def _peek(entry: Entry) -> bytes:
    with suppress(Refused, OSError):
        if entry.size <= _PEEK_BYTES:
            return entry.read()
    return b""


def _form(name: str) -> tuple[str, str]:
    """Split a name into its stem and ending. A notebook and a script have the same ending."""
    name = name.rpartition("/")[2].casefold()
    if code := _CODE.search(name):
        return name[: code.start()], ".py"
    return PurePosixPath(name).stem, PurePosixPath(name).suffix


def _identity(path: str, wanted: Wanted) -> str:
    """Return what two versions of a file have in common: the mandated name, if it has one."""
    stem, ending = _form(path)
    fits = [
        (path.casefold().endswith(PurePosixPath(file).suffix.casefold()), len(file), file)
        for file, (own, own_ending) in ((file, _form(file)) for file in wanted)
        if ending == own_ending and stem.startswith(own) and not without_copy_mark(stem[len(own) :])
    ]
    # Longest first, since `lab-1.py` may be mandated as well as `lab.py`.
    if fits:
        return max(fits)[2]
    return "/" + (without_copy_mark(stem) if ending == ".py" else stem) + ending


def _renews(path: str, entry: Entry, wanted: Wanted) -> list[str]:
    """Return the files of which this may be a later version, under whatever name."""
    identity = _identity(path, wanted)
    if identity in wanted:
        return [identity]
    if entry.fault or path.lower().endswith(_OTHER_ARCHIVES):
        return [identity, *wanted]  # It could hold anything, so a person has to look.
    stem, ending = _form(path)
    renewed = [identity]
    for file, functions in wanted.items():
        own, own_ending = _form(file)
        if ending != own_ending:
            continue
        is_named = "test" not in stem and re.search(rf"(?<![^\W_]){re.escape(own)}(?![^\W_])", stem)
        code = _peek(entry) if functions else b""
        defines = any(f"def {name}(".encode() in code for name in functions)
        if defines or (is_named and not functions):
            renewed.append(file)
    return renewed


@dataclass
class Download:
    kind: str
    handins: list[Handin]
    unplaced: list[str] = field(default_factory=list)
