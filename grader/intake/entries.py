"""The files in a folder or an archive, listed without following anything that leads outside."""

import io
import os
import re
import stat
import threading
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

MAX_FILES = 2_000
MAX_FILE_BYTES = 50_000_000
MAX_SUBMISSION_BYTES = 200_000_000
MAX_FOLDER_DEPTH = 20
MAX_ZIP_NESTING = 2

_CLUTTER = {"__MACOSX", "__pycache__", "node_modules", "site-packages", "Thumbs.db", "desktop.ini"}
# A person's name or an assignment's title may start with a dot, too.
_LMS_NAME = re.compile(r"(?!\._).*(_assignsubmission_|_attempt_[0-9]{4}-)")
_ZIP_MEMBER = b"PK\x01\x02"
OUTSIDE = "has a path that leads outside the archive"


class Refused(Exception):
    """A submission cannot be opened; the message tells a person why."""


@dataclass(frozen=True)
class Entry:
    size: int
    read: Callable[[], bytes]
    fault: str = ""
    """Why it must not be read, if so."""


def is_clutter(name: str) -> bool:
    """Hidden files, checkpoints, Word's lock files, environments and the like."""
    if name.startswith((".", "~$")):
        return name not in {".", ".."} and not _LMS_NAME.match(name)
    return name in _CLUTTER


def refused(fault: str) -> Entry:
    return Entry(0, bytes, fault)


def file_entry(path: Path) -> Entry:
    status = path.lstat()
    if not stat.S_ISREG(status.st_mode):
        return refused("is a link or a special file, which is not followed")
    return Entry(status.st_size, path.read_bytes)


def list_folder(folder: Path, most: int = MAX_FILES) -> dict[str, Entry]:
    """List up to one file more than `most`, by relative path."""
    entries: dict[str, Entry] = {}
    pending = [(folder, "")]
    while pending and len(entries) <= most:
        current, prefix = pending.pop()
        try:
            with os.scandir(current) as listing:
                children = [child for child in listing if not is_clutter(child.name)]
            if prefix and any(child.name == "pyvenv.cfg" for child in children):
                continue
            for child in children:
                name = prefix + _mended(child.name)
                if not child.is_dir(follow_symlinks=False):
                    entries[name] = file_entry(Path(child.path))
                elif prefix.count("/") < MAX_FOLDER_DEPTH:
                    pending.append((Path(child.path), f"{name}/"))
                else:
                    entries[name] = refused(f"lies more than {MAX_FOLDER_DEPTH} folders deep")
        except OSError as error:
            entries[f"{prefix}*"] = refused(f"cannot be read ({error.strerror})")
    return dict(sorted(entries.items()))


def _mended(name: str) -> str:
    """Replace the bytes of a file's name that are not text."""
    return name.encode(errors="replace").decode()


def list_zip(source: Path | bytes) -> dict[str, Entry]:
    # Counted first, since zipfile builds its whole directory. An environment needs the room.
    if isinstance(source, bytes) and source.count(_ZIP_MEMBER) > 50 * MAX_FILES:
        raise Refused(f"holds more than {MAX_FILES:,} files")
    try:
        archive = zipfile.ZipFile(io.BytesIO(source) if isinstance(source, bytes) else source)
    except Exception as error:  # zipfile raises half a dozen kinds for a damaged directory.
        raise Refused("is damaged, or is not a zip archive") from error
    lock = threading.Lock()
    entries, checksums = {}, dict[str, int]()
    for member in archive.infolist():
        name = _name_of(member).replace("\\", "/")
        parts = [part for part in name.split("/") if part not in {"", "."}]
        if name.endswith("/") or not parts or any(map(is_clutter, parts)):
            continue
        path = "/" * name.startswith("/") + "/".join(parts)
        if ".." in parts or name.startswith("/") or name[1:3] == ":/":
            entry = refused(OUTSIDE)
        elif checksums.setdefault(path, member.CRC) != member.CRC:
            entry, checksums[path] = refused("is in the archive twice, in two versions"), -1
        elif stat.S_ISLNK(member.external_attr >> 16):
            entry = refused("is a link, which is not followed")
        else:
            entry = Entry(member.file_size, partial(_read_member, archive, member, lock))
        entries[path] = entry
    return dict(sorted(entries.items()))


def _name_of(member: zipfile.ZipInfo) -> str:
    if member.flag_bits & 0x800 or member.filename.isascii():
        return member.filename
    # macOS writes UTF-8 without saying so, and zipfile then reads the format's old default.
    try:
        return member.filename.encode("cp437").decode()
    except UnicodeError:
        return member.filename


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, lock: threading.Lock) -> bytes:
    # zipfile bounds what it inflates at a time only for these two methods.
    if member.compress_type not in {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
        raise Refused("is compressed by an unusual method")
    try:
        with lock, archive.open(member) as file:
            return file.read(member.file_size + 1)
    except Exception as error:
        raise Refused("is damaged or has a password") from error


def with_zips_opened(entries: dict[str, Entry]) -> dict[str, Entry]:
    """Put the contents of a student's own archives in their place."""
    entries, budget = dict(entries), MAX_SUBMISSION_BYTES
    for _ in range(MAX_ZIP_NESTING):
        for path in [p for p, e in entries.items() if p.lower().endswith(".zip") and not e.fault]:
            entry = entries.pop(path)
            budget -= entry.size
            try:
                if len(entries) > MAX_FILES:
                    raise Refused(f"is past the limit of {MAX_FILES:,} files")
                if budget < 0:
                    raise Refused(f"is past the limit of {MAX_SUBMISSION_BYTES // 10**6} MB")
                entries |= {f"{path}/{name}": one for name, one in list_zip(entry.read()).items()}
            except (Refused, OSError) as error:
                entries[path] = refused(str(error))
    return entries
