"""Sentences for what code did in place of answering."""

import builtins

from grader.judging.findings import Help, Ran
from grader.judging.work import Work
from grader.sandbox.limits import MAX_DISK_MB, MAX_FILES, MAX_PROCESSES
from grader.sandbox.protocol import Outcome, Raised, Skipped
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
# A class's name is text of the student's, and students who fail alike should be told alike.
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


def kind_of_failure(name: str, outcome: Outcome) -> str:
    """Return all that a student is told of a hidden case that surely failed."""
    if outcome.kind in {"time", "memory"}:
        return f"It {STOPS[outcome.kind]}."
    kinds = {
        "returned": "A result is wrong.",
        "raised": "It raised an exception.",
        "missing": f"{name} is not set.",
    }
    return kinds.get(outcome.kind, "It was stopped.")


def loading_notes(work: Work, file: str, ran: Ran | None) -> list[str]:
    """Say what of a file, and of its helpers, was skipped. Nothing here has seen hidden data."""
    files = [file, *(other for other in work.programs if other not in work.wanted)]
    notes = [
        f"Skipped {work.quote(own, broken.line)} — not valid Python ({clip(broken.message, 200)})."
        for own in files
        for broken in work.programs[own].broken
    ]
    if ran:
        public = ran.publicly()
        skipped = (one for one in public.skipped if one.file in files)
        notes += [skip_note(work, one) for one in sorted(skipped, key=lambda one: one.line)]
        redirected = {one.detail for one in public.all_events if one.kind == "redirected"}
        notes += [
            f"A path that does not exist here was taken to mean {name}."
            for name in sorted(redirected & work.plan.public_data.keys())
        ]
    if len(notes) > _MAX_NOTES:
        notes[_MAX_NOTES:] = [f"{len(notes) - _MAX_NOTES} more statements of {file} were skipped."]
    return notes + _help_notes(work.help, file)


def _help_notes(help: Help, file: str) -> list[str]:
    notes = {
        "with the code that it holds as Markdown, as a comment or for another file": help.wakes,
        "with some later lines first, since earlier ones need them": help.reorders
        and not help.by_counts,
        "with its cells in the order in which they were last run": help.by_counts,
        "without the other code, which disturbs it": help.only_for,
    }
    what = ", ".join(help.only_for) or file
    return [f"{what} was marked {note}." for note, is_so in notes.items() if is_so]


def skip_note(work: Work, skip: Skipped) -> str:
    if skip.raised is None:
        cause = f"it {STOPS[skip.stop]}" if skip.stop else "too many statements had been stopped"
    elif "EOFError" in skip.raised.kinds:
        cause = "it waits for typed input"
    else:
        cause = error_text(skip.raised)
    return f"Skipped {work.quote(skip.file, skip.line)} — {cause.removesuffix('.')}."
