"""What a marker does. Each answer is sent only once the decision is on disk."""

import subprocess
import sys
from collections.abc import Iterator
from typing import Any, Literal, TypeVar

import msgspec
from flask import Blueprint, abort, request
from msgspec import Struct

from grader.errors import GraderError
from grader.files import text_of
from grader.marking.results import plain
from grader.record.deciding import Conflict, Wish
from grader.review.choices import Choice, choices_for
from grader.review.desk import View
from grader.review.groups import group_wishes
from grader.review.snapshot import Snapshot
from grader.review.work import files_of

routes = Blueprint("actions", __name__)
Form = TypeVar("Form")


class MarkForm(Struct):
    mark: str
    comment: str
    seen: int
    work: str
    withdraw: bool = False


class GroupForm(Struct):
    mark: str
    comment: str
    tickets: list[str]


class ChoiceForm(Struct):
    kind: Literal["function", "file", "attempt", "time"]
    subject: str
    value: str
    seen: int


class ToolForm(Struct):
    file: str
    part: str
    tool: str
    text: str


class Overtaken(Conflict):
    """A conflict that the marker may settle in their own favour, now that they know of it."""

    def __init__(self, message: str, seen: int) -> None:
        super().__init__(message)
        self.seen = seen


def _form(kind: type[Form]) -> Form:
    try:
        return msgspec.json.decode(request.get_data(), type=kind, strict=False)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise GraderError(f"The request was not understood: {error}.") from error


@routes.post("/student/<handle>/mark/<id>")
def mark(handle: str, id: str) -> dict[str, Any]:
    view, form = View(), _form(MarkForm)
    student, part = view.student(handle), view.part(id)
    veil = view.veil(student)
    if not form.withdraw and not form.mark.strip():
        raise GraderError(f"Give a mark from 0 to {plain(part.marks)}.")

    def wishes(now: Snapshot) -> Iterator[Wish]:
        other = now.choices.get(student.student, {}).get(("mark", id))
        if (seen := now.version(student, "mark", id)) != form.seen:
            what = f"{other.by} gave {other.value}" if other else "its mark was withdrawn"
            said = f" Their comment: {other.comment}" if other and other.comment else ""
            raise Overtaken(f"Not saved: since this page was opened, {what}.{said}", seen)
        value, comment = "", ""
        if not form.withdraw:
            value = form.mark
            comment = veil.restored(form.comment.strip(), other.comment if other else "")
        yield Wish(student.student, "mark", id, value, comment, form.seen, id, form.work)

    now = view.desk.live.decide(wishes, view.desk.by)
    standing, given = now.standings[student.student], now.decided(student, id).mark
    what = "the mark was withdrawn" if form.withdraw else f"{plain(given)} / {plain(part.marks)}"
    return {
        "message": f"Saved. {view.label(student)}, {id}: {what}.",
        "seen": form.seen + 1,
        "mark": plain(given),
        "total": plain(standing.so_far if standing.total is None else standing.total),
    }


@routes.post("/group/<id>")
def answer_group(id: str) -> dict[str, Any]:
    view, form = View(), _form(GroupForm)
    tickets = set(form.tickets)
    view.desk.live.decide(
        lambda now: group_wishes(now, id, tickets, form.mark, form.comment.strip()), view.desk.by
    )
    return {"message": f"Saved for {len(tickets)} student{'s' * (len(tickets) != 1)}."}


@routes.post("/student/<handle>/choose")
def choose(handle: str) -> dict[str, Any]:
    view, form = View(), _form(ChoiceForm)
    student, value = view.student(handle), form.value
    view.veil(student)
    if value and form.kind != "time":
        offered = {
            Choice.key(option): option
            for choice in choices_for(view.now, student, files_of(view, student))
            if (choice.kind, choice.subject) == (form.kind, form.subject)
            for option in choice.options
        }
        if value not in offered:
            raise Conflict("That choice is no longer open. Reload the page.")
        value = offered[value]

    def wishes(now: Snapshot) -> Iterator[Wish]:
        if now.version(student, form.kind, form.subject) != form.seen:
            raise Conflict("Not saved: this was chosen elsewhere since the page was opened.")
        yield Wish(student.student, form.kind, form.subject, value, where=view.label(student))

    view.desk.live.decide(wishes, view.desk.by)
    return {"message": "Saved."} if form.kind == "time" else regrade(handle)


@routes.post("/student/<handle>/regrade")
def regrade(handle: str) -> dict[str, Any]:
    """Grade one student again, in a process of its own so that the pages stay quick."""
    view = View()
    student, desk = view.student(handle), view.desk
    view.veil(student)
    command = [sys.executable, "-P", "-m", "grader", "grade", f"--student={student.student}"]
    command += [f"--course={desk.rubric.course.root}", f"--out={desk.live.record.folder}"]
    command += ["--unconfined"] * (desk.reruns.runner.confinement == "none")
    ran = subprocess.run(
        [*command, "--", desk.live.assignment], stdin=subprocess.DEVNULL, capture_output=True
    )
    if ran.returncode:
        # Its message may list other students, whom this one's veil does not cover.
        why = "" if view.hides else text_of(ran.stderr).strip()[-500:]
        raise GraderError(f"Choices are kept, but grading failed. {why or 'Run `grader grade`.'}")
    return {"message": f"{view.label(student)} was graded again."}


@routes.post("/student/<handle>/tool")
def tool(handle: str) -> str:
    view, form = View(), _form(ToolForm)
    veil, item = view.veil(view.student(handle)), view.desk.by_person(form.file, form.part)
    if not item or form.tool not in item.tools:
        abort(404)
    rows, count = view.desk.reruns.rows(*item.tools[form.tool], form.text)
    return view.render("rows.html", rows=rows, count=count, veil=veil)
