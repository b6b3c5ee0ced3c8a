"""The reasons why a failure may not be the student's fault. A failure with none of them is proven.

Each rule can only send a failure to a person. `docs/loading.md` lists them in the same order.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from grader.compare.base import Difference, NearMiss, Undecided
from grader.compare.numbers import NOT_CLOSE_ENOUGH
from grader.judging import other_versions
from grader.judging.loading import Loading
from grader.judging.wording import STOPS, error_text
from grader.judging.work import Work
from grader.rubric.items import Answer, Item
from grader.sandbox.protocol import Event, Outcome, Raised, Skipped
from grader.source.linting import is_newer_syntax
from grader.source.names import definitions, is_stub
from grader.values.call import Call
from grader.values.show import clip

_CAPS = {"idle", "disk", "processes"}
_KILLED = {"SIGKILL", "SIGABRT", "SIGBUS"}
_SAID_OF_A_REFUSAL = re.compile(
    r"can't start new thread|shared memory object|Operation not permitted|Too many open files"
    r"|Function not implemented|failed to map segment|Cannot allocate memory|No space left"
    r"|Address family not supported|DataLoader worker"
)
_OF_A_SESSION = re.compile(r"spark|sc|dbutils|In|Out|_+i*\d*")
_OF_THEIR_MACHINE = {"OSError", "EOFError", "UsageError", "TclError", "OperationalError"}
_BAD_CALL = re.compile(r"(\w+)\(\) (missing \d+ required|got an unexpected keyword)")


@dataclass(frozen=True)
class Leads:
    """Where else right work was found, in words, by trying it."""

    other_name: str = ""
    plainly: str = ""
    """As much of that as the code alone shows, which hidden cases had no part in."""
    other_code: str = ""


@dataclass
class Failure:
    """One case that went wrong, and all that is known of it."""

    work: Work
    item: Item
    loading: Loading
    call: Call
    outcome: Outcome
    difference: Difference
    leads: Leads
    is_right_when_smaller: Callable[[], bool] = bool
    gives_public_answer: bool = False
    is_known_mistake: bool = False
    """Whether the rubric's author has called this very behaviour wrong."""

    @cached_property
    def events(self) -> list[Event]:
        return [*self.outcome.events, *self.loading.events]

    def errors(self) -> Iterator[tuple[Raised, bool]]:
        """Yield each exception that bears on it, and whether the student's code caught it."""
        uncaught = [self.outcome.raised, *(skip.raised for skip in self.loading.skipped)]
        yield from ((error, False) for error in uncaught if error)
        yield from ((event.raised, True) for event in self.events if event.raised)

    def as_known_mistake(self, mistaken: Outcome | None = None) -> "Failure":
        """A mistake settles a near miss. It settles other doubts only if it raises them too."""
        found = self.difference
        if isinstance(found, NearMiss):
            found = Difference(NOT_CLOSE_ENOUGH, found.detail)
        is_settled = bool(mistaken and _signs(mistaken)) and _signs(self.outcome) == _signs(
            mistaken
        )
        return replace(self, difference=found, is_known_mistake=is_settled)

    def told_of(self, kind: str) -> str:
        return next((event.detail for event in self.events if event.kind == kind), "")


def _signs(outcome: Outcome | None) -> set[str]:
    """An exception's type is too little to go by, since another version may raise the same."""
    if outcome is None:
        return set()
    errors = [outcome.raised, *(event.raised for event in outcome.events)]
    kinds = {event.kind for event in outcome.events} - {"method", "drew"}
    return {*kinds, *(error.message for error in errors if error)}


@dataclass(frozen=True)
class Doubt:
    name: str
    told: str
    """All that a student learns of it from a hidden case."""
    cause: Callable[[Failure], str]
    """Gives the particulars, or nothing if the rule does not apply."""


def _other_name(failure: Failure) -> str:
    return failure.leads.other_name


def _other_code(failure: Failure) -> str:
    return failure.leads.other_code


def _newer_python(failure: Failure) -> str:
    for file, broken in failure.loading.broken:
        if is_newer_syntax(broken.code):
            return f"It needs a newer Python, at {failure.work.quote(file, broken.line)}"
    return ""


def _missing_package(failure: Failure) -> str:
    names = [
        error.name or error.message
        for error, _ in failure.errors()
        if "ModuleNotFoundError" in error.kinds or error.message.startswith("Missing optional")
    ]
    listed = clip(", ".join(dict.fromkeys(names)), 200)
    return listed and f"It needs a package or module that is not installed here ({listed})."


def _other_version(failure: Failure) -> str:
    work, said = failure.work, "It may be written for another version of Python or of a library."
    if ignored := failure.told_of("ignored"):
        return f"{said} It makes {ignored}, which pandas 3 ignores."
    for error, was_caught in failure.errors():
        if other_versions.sign_in(error, failure.loading.own_names, was_caught=was_caught):
            return f"{said} {_located(work, error)}"
    kinds = {
        kind for error, was_caught in failure.errors() if not was_caught for kind in error.kinds
    }
    for change, line in failure.loading.changed_idioms:
        if change.error in kinds if change.error else not kinds:
            return f"{said} {change.what}: {line}"
    is_text_of_numpy = other_versions.shows_numpy_types(failure.outcome, failure.item.prints)
    return f"{said} numpy 2 writes a number with its type." if is_text_of_numpy else ""


def _refused(failure: Failure) -> str:
    outcome, said = failure.outcome, "It does something that the sandbox cannot run"
    if act := failure.told_of("refused"):
        return f"{said}: {act}."
    for error, _ in failure.errors():
        if {"Unsupported", "PermissionError"} & {*error.kinds} or _SAID_OF_A_REFUSAL.search(
            error.message
        ):
            return f"{said}. {_located(failure.work, error)}"
    if outcome.kind in _CAPS:
        return f"{said}: it {STOPS[outcome.kind]}."
    is_killed = outcome.kind == "died" and outcome.detail in _KILLED
    return "The machine ended it, perhaps for want of memory." if is_killed else ""


def _own_machine(failure: Failure) -> str:
    said = "It may rely on its author's machine."
    if given := sorted(filter(_OF_A_SESSION.fullmatch, failure.loading.undefined)):
        return f"{said} It uses {given[0]}, which their notebook's session gave it."
    absent = failure.told_of("absent")
    if absent and not _was_given(absent, failure.call):
        return f"{said} It looked in vain for {absent}."
    for error, _ in failure.errors():
        if "EOFError" in error.kinds:
            return f"{said} It waits for typed input."
        if _is_of_a_machine(error) and not _was_given(error.name, failure.call):
            return f"{said} {_located(failure.work, error)}"
    return ""


def _is_of_a_machine(error: Raised) -> bool:
    if "UnicodeDecodeError" in error.kinds:
        return "'utf-8'" in error.message
    is_of_the_system = error.owner in {"os", "locale", "getpass"} or "locale" in error.message
    return is_of_the_system or bool(_OF_THEIR_MACHINE & {*error.kinds})


def _was_given(path: str, call: Call) -> bool:
    """A file that the rubric names, and does not provide, is meant to be absent."""
    given = [*call.args, *call.kwargs.values()]
    return any(isinstance(one, str) and one and one[:2000] == path for one in given)


def _skipped_statement(failure: Failure) -> str:
    work, item, loading = failure.work, failure.item, failure.loading
    data = [
        one.line for one in loading.steps[item.file] if not (one.is_import or one.is_definition)
    ]
    if work.help.reorders and not work.help.by_counts and data != sorted(data):
        return "Its cells do not run from the top, and their order at home is not known."
    if isinstance(item, Answer):
        # An error in computing an answer is the student's, but not a check on the data that they had.
        places = [
            (skip.file, skip.line)
            for skip in loading.skipped
            if not skip.raised or (skip.hidden and "AssertionError" in skip.raised.kinds)
        ]
    else:
        own = definitions(work.programs[item.file]).get(work.real_name(item))
        lines = range(own.lineno, (own.end_lineno or 0) + 1) if own else range(0)
        places = [
            (one.file, one.line)
            for one in loading.skipped
            if not _is_own_fault(one, work, item.file, lines)
        ]
        places += [
            (file, broken.line)
            for file, broken in loading.broken
            if loading.names.intersection(broken.names) - {work.real_name(item)}
        ]
    return (
        f"It depends on a statement that was skipped, at {work.place(*places[0])}."
        if places
        else ""
    )


def _is_own_fault(skip: Skipped, work: Work, file: str, lines: range) -> bool:
    """Tell the failure of the function's own definition, or of a demo or test of it."""
    frames = work.own_frames(skip.raised.frames) if skip.raised else []
    places = [(skip.file, skip.line), *((frame.file, frame.line) for frame in frames)]
    is_a_test = bool(skip.raised and "AssertionError" in skip.raised.kinds)
    return is_a_test or any(own == file and line in lines for own, line in places)


def _other_parameters(failure: Failure) -> str:
    """The call never entered the student's code, so nothing is known of whether that is right."""
    raised, own = failure.outcome.raised, definitions(failure.work.programs[failure.item.file])
    named = (
        raised and not failure.work.own_frames(raised.frames) and _BAD_CALL.match(raised.message)
    )
    if not named or named[1] not in own or is_stub(own[named[1]]):
        return ""
    if named[2].startswith("missing"):
        return "It requires an argument that the question leaves out."
    return "It has another name for one of the question's parameters."


def _only_slow(failure: Failure) -> str:
    is_slow = failure.outcome.kind in {"time", "memory"} and failure.is_right_when_smaller()
    return f"It is right on smaller cases. {failure.difference.summary}" if is_slow else ""


def _cut_output(failure: Failure) -> str:
    outcome, item = failure.outcome, failure.item
    is_read = item.prints or (isinstance(item, Answer) and outcome.kind == "missing")
    return "It printed more than the grader keeps." if outcome.is_cut and is_read else ""


def _saved_result(failure: Failure) -> str:
    said = "It gives the public data's answer on the hidden data. Does it load a saved result?"
    return said if failure.gives_public_answer else ""


def _unclear_result(failure: Failure) -> str:
    return failure.difference.summary if isinstance(failure.difference, Undecided) else ""


def _located(work: Work, error: Raised) -> str:
    frames = work.own_frames(error.frames)
    where = f" ({work.place(frames[-1].file, frames[-1].line)})" if frames else ""
    return clip(error_text(error).partition("\n")[0], 200) + where


DOUBTS = (
    Doubt("Another name", "It may be written under another name.", _other_name),
    Doubt("Other code", "Another file or version of it may be the one that is meant.", _other_code),
    Doubt("Newer syntax", "It needs a newer Python.", _newer_python),
    Doubt("A missing package", "It needs a package that is not installed here.", _missing_package),
    Doubt("Another version", "It may be written for another version of a library.", _other_version),
    Doubt("Refused", "It does something that the sandbox cannot run.", _refused),
    Doubt("Their machine", "It may rely on its author's machine.", _own_machine),
    Doubt("A skipped statement", "It depends on a statement that was skipped.", _skipped_statement),
    Doubt("Other parameters", "Its parameters are not those of the question.", _other_parameters),
    Doubt("Only slow", "It is right on smaller cases.", _only_slow),
    Doubt("Cut output", "It printed more than the grader keeps.", _cut_output),
    Doubt("A saved result", "It may load a saved result.", _saved_result),
    Doubt("An unclear result", "It is not clear whether the result is right.", _unclear_result),
)


ANSWERED_BY_HELP = {
    doubt.name
    for doubt in DOUBTS
    if doubt.cause in {_missing_package, _own_machine, _skipped_statement}
}
OF_THE_CODE_ITSELF = {
    doubt.name
    for doubt in DOUBTS
    if doubt.cause in {_newer_python, _missing_package, _other_version, _unclear_result}
}
"""The rules that calling a function on another's arguments would not set off."""
_OF_ANY_WORK = {_other_name, _other_code, _cut_output, _unclear_result}
"""The rules that a known mistake does not answer."""


def first_doubt(failure: Failure) -> tuple[Doubt, str] | None:
    doubts = (one for one in DOUBTS if not failure.is_known_mistake or one.cause in _OF_ANY_WORK)
    return next(((doubt, cause) for doubt in doubts if (cause := doubt.cause(failure))), None)
