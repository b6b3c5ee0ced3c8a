"""Reading text and writing files, the same way everywhere."""

import hashlib
import os
import re
import uuid
from pathlib import Path

BYTE_ORDER_MARK = "\ufeff"


def decode(data: bytes) -> tuple[str, str]:
    """Return the text of a file as people save it, and its encoding."""
    from ftfy import guess_bytes

    return guess_bytes(data)


def text_of(data: bytes) -> str:
    """Return the text alone, without a byte-order mark and with Unix line endings."""
    return decode(data)[0].lstrip(BYTE_ORDER_MARK).replace("\r\n", "\n").replace("\r", "\n")


def digest(*pieces: bytes | str) -> str:
    """Return a short name for exactly this content."""
    hasher = hashlib.sha256()
    for piece in pieces:
        data = piece.encode(errors="surrogatepass") if isinstance(piece, str) else piece
        hasher.update(len(data).to_bytes(8))
        hasher.update(data)
    return hasher.hexdigest()[:32]


def safe_name(name: str) -> str:
    """Make a student's id into a file's name that is harmless on any system, and theirs alone."""
    unsafe = r'[\x00-\x1f\x7f/\\:*?"<>|%]|^[. ]|^(?=(?i:con|prn|aux|nul|com\d|lpt\d)$).'
    safe = re.sub(unsafe, lambda match: f"%{ord(match[0]):02X}", name)
    return safe if 0 < len(safe.encode()) <= 200 else f"{safe[:40]}%{digest(name)}"


def cache_folder(name: str) -> Path:
    from platformdirs import user_cache_path

    return user_cache_path("grader") / name


def read_tree(folder: Path) -> dict[str, bytes]:
    """Return the files below one of the course's folders, by relative path."""
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in sorted(folder.rglob("*"))
        if path.is_file()
        and not any(
            part.startswith((".", "__pycache__")) for part in path.relative_to(folder).parts
        )
    }


def write_tree(folder: Path, files: dict[str, bytes]) -> None:
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


def replace_file(
    path: Path, content: bytes | str, *, durable: bool = False, drafts: Path | None = None
) -> None:
    """Write a file whole or not at all, by way of `drafts`. A `durable` one survives a power cut."""
    data = content.encode(errors="replace") if isinstance(content, str) else content
    if path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = (drafts or path.parent) / f".{uuid.uuid4().hex}.draft"
    try:
        with draft.open("wb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:  # Name the file that was meant, not its draft.
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        draft.unlink(missing_ok=True)
    if durable and os.name == "posix":
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
