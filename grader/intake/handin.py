"""What one student or group handed in, before any file is opened."""

import re
from dataclasses import dataclass, field
from datetime import datetime

from grader.intake.entries import Entry, with_zips_opened
from grader.intake.naming import without_copy_mark


@dataclass
class Attempt:
    files: dict[str, Entry] = field(default_factory=dict)
    time: datetime | None = None
    """Without a zone if the download gives none."""
    flagged_late: bool = False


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

    @property
    def has_files(self) -> bool:
        return any(attempt.files for attempt in self.attempts)

    def files(self, attempt: int) -> dict[str, Entry]:
        """Return each file's latest version, as of this attempt, counting from 1."""
        files: dict[str, Entry] = {}
        for one in self.attempts[:attempt]:
            newer = with_zips_opened(one.files)
            renewed = set(map(_identity, newer))
            files = {
                path: entry for path, entry in files.items() if _identity(path) not in renewed
            } | newer
        return files


def _identity(path: str) -> str:
    """Return what two versions of a file have in common, wherever each was put."""
    name = without_copy_mark(path.rpartition("/")[2]).casefold()
    return re.sub(r"(\.(py|ipynb|txt))+$", "", name)


@dataclass
class Download:
    kind: str
    handins: list[Handin]
    unplaced: list[str] = field(default_factory=list)
