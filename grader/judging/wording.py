"""Sentences for what code did in place of answering."""

import builtins

from grader.judging.findings import Ran
from grader.judging.work import Work
from grader.sandbox.limits import MAX_DISK_MB, MAX_FILES, MAX_PROCESSES
from grader.sandbox.protocol import Raised, Skipped
from grader.values.show import clip

STOPS = {
    "time": "ran out of time",
    "idle": "waited too long without working",
    "memory": "ran out of memory",
    "disk": f"wrote more than {MAX_DISK_MB} MB or {MAX_FILES:,} files",
    "processes": f"started more than {MAX_PROCESSES} processes and threads",
    "large": "returned a value that is far too large, endless or nested too deeply",
    "died": "ended the Python process",
    "garbled": "gave a reply that could not be read",
}
EXCUSES = {
    "package": "It needs a package or module that is not installed here",
    "skipped": "It depends on a statement that was skipped",
    "unsupported": "It does something that the sandbox cannot run",
    "cut": "It printed more than the grader keeps",
}
# A class's name is text of the student's, so about hidden cases only these are repeated.
_KNOWN_ERRORS = {
    *(
        name
        for name, kind in vars(builtins).items()
        if isinstance(kind, type) and issubclass(kind, BaseException)
    ),
    "LinAlgError",
}
_MAX_NOTES = 12


def error_kind(raised: Raised) -> str:
    return next((kind for kind in raised.kinds if kind in _KNOWN_ERRORS), "an exception")


def error_text(raised: Raised) -> str:
    return clip(f"{''.join(raised.kinds[:1])}: {raised.message}".removesuffix(": "), 600)


def loading_notes(work: Work, file: str, ran: Ran | None) -> list[str]:
    """Say what of a file, and of its helpers, was skipped."""
    files = [file, *(other for other in work.programs if other not in work.wanted)]
    notes = [
        f"Skipped {work.quote(own, broken.line)} — not valid Python ({clip(broken.message, 200)})."
        for own in files
        for broken in work.programs[own].broken
    ]
    if ran:
        skipped = sorted(
            (one for one in ran.skipped if one.file in files), key=lambda one: one.line
        )
        notes += [_skip_note(work, one) for one in skipped]
        notes += [
            f"A path that does not exist here was taken to mean {name}." for name in ran.redirected
        ]
    if len(notes) > _MAX_NOTES:
        notes[_MAX_NOTES:] = [f"{len(notes) - _MAX_NOTES} more statements of {file} were skipped."]
    return notes


def _skip_note(work: Work, skip: Skipped) -> str:
    if skip.raised is None:
        cause = f"it {STOPS[skip.stop or 'died']}"
    elif skip.hidden:
        cause = f"it raised {error_kind(skip.raised)} on the hidden data"
    elif "EOFError" in skip.raised.kinds:
        cause = "it waits for typed input"
    else:
        cause = error_text(skip.raised)
    where = work.quote(skip.file, skip.line) if skip.line > 0 else f"the imports of {skip.file}"
    return f"Skipped {where} — {cause}."
