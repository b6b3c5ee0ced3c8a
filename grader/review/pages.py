"""The pages: the class, the queue, a student, one question across the class, and groups."""

from collections import defaultdict
from typing import Any

from flask import Blueprint, abort, redirect, request, send_file
from markupsafe import Markup
from werkzeug.wrappers import Response

from grader.marking.results import PartOutline, Standing, StudentResult, plain
from grader.reports.pages import TEMPLATES
from grader.review.choices import choices_for
from grader.review.comments import reusable_comments
from grader.review.desk import View
from grader.review.groups import members_of, worth
from grader.review.work import files_of, shown_file

routes = Blueprint("pages", __name__)
_LISTED_IN_QUEUE = 100
_LISTED_GROUPS = 200


@routes.get("/base.css")
def shared_style() -> Response:
    return send_file(TEMPLATES / "base.css")


@routes.get("/")
def everyone() -> str:
    view = View()
    standings = [(one, view.now.standings[one.student]) for one in view.students]
    rows = [(one, now, _cells(view.now.outline.parts, now)) for one, now in standings]
    return view.render("class.html", rows=rows)


def _cells(parts: list[PartOutline], standing: Standing) -> Markup:
    """Made here because a template takes several times as long over a large class's cells."""
    cells = []
    for part in parts:
        one = standing.parts[part.id]
        if one.mark is None and standing.status == "missing":
            look, text = "soft", ""
        elif one.mark is None or one.flag:
            look, text = "waits", f"{plain(one.mark)}?"
        else:
            look = "set" if one.by else "soft" if one.mark == part.marks else "lost"
            text = plain(one.mark)
        cells.append(f'<td class="{look}">{text}</td>')
    return Markup("".join(cells))


@routes.get("/queue")
def queue() -> str:
    view = View()
    routine: dict[str, int] = defaultdict(int)
    questions: list[tuple[StudentResult, str, str]] = []
    for student in view.students:
        for line in view.now.standings[student.student].waiting:
            id, _, why = line.partition(": ")
            if id not in view.now.parts:
                questions.append((student, "", line))
            elif _is_routine(view, student, id):
                routine[id] += 1
            else:
                questions.append((student, id, why))
    listed = questions[:_LISTED_IN_QUEUE]
    return view.render("queue.html", routine=routine, questions=listed, count=len(questions))


def _is_routine(view: View, student: StudentResult, id: str) -> bool:
    part = student.parts.get(id)
    return not view.now.decided(student, id).by and (part is None or part.is_by_person)


def _about(view: View, student: StudentResult, part: str | None) -> dict[str, Any]:
    """Return what both pages about one student show."""
    files, veil = files_of(view, student), view.veil(student)
    parts = {id: one for id, one in student.parts.items() if part in {None, id}}
    automatic = [one for one in parts.values() if not one.is_by_person]
    items = [
        item for one in automatic or parts.values() for item in one.items if item.file in files
    ]
    flawed = [item for item in items if any(one.state != "pass" for one in item.criteria)]
    undecided = [item for item in flawed if any(one.earned is None for one in item.criteria)]
    focus = next(iter(undecided + flawed + items), None)
    first = focus.file if focus else next(iter(files))
    return {
        "student": student,
        "veil": veil,
        "results": veil.over(parts),
        "standing": veil.over(view.now.standings[student.student]),
        "files": files,
        "first": first,
        "focus": focus.name if focus and (part or flawed) else "",
        "shown": shown_file(view, student, first, part),
        "choices": choices_for(view.now, student, files),
    }


def _neighbours(order: list[StudentResult], student: StudentResult) -> dict[str, Any]:
    at = next(number for number, one in enumerate(order) if one is student)
    return {
        "place": at + 1,
        "count": len(order),
        "before": order[at - 1] if at else None,
        "after": order[at + 1] if at + 1 < len(order) else None,
    }


@routes.get("/student/<handle>")
def one_student(handle: str) -> str:
    view = View()
    student = view.student(handle)
    history = [one for one in view.now.history if one.student == student.student]
    values = _about(view, student, None) | _neighbours(view.students, student)
    return view.render("student.html", history=history, **values)


@routes.get("/part/<id>")
def resume(id: str) -> Response:
    """Go on from the given student, or else from the last whom this marker marked."""
    view = View()
    view.part(id)
    own = (
        one.student
        for one in reversed(view.now.history)
        if (one.kind, one.subject, one.by) == ("mark", id, view.desk.by)
    )
    after = request.args.get("after")
    last = view.student(after).student if after else next(own, None)
    start = next((n + 1 for n, one in enumerate(view.students) if one.student == last), 0)
    ahead, behind = view.students[start:], view.students[:start]
    waiting = (one for one in ahead + behind if view.now.waits(one, id))
    if request.args.get("only") == "waiting":
        found, only = next(waiting, None), "?only=waiting"
    else:
        everyone = ahead if after else ahead + behind
        found, only = next((one for one in everyone if not one.is_missing), None), ""
    if found is None:
        return redirect(f"{view.root}/queue")
    return redirect(f"{view.root}/part/{id}/{view.handle(found)}{only}")


@routes.get("/part/<id>/<handle>")
def question(id: str, handle: str) -> str:
    view = View()
    part, student = view.part(id), view.student(handle)
    order = [one for one in view.students if one is student or not one.is_missing]
    return view.render(
        "question.html",
        part=part,
        only_waiting=request.args.get("only") == "waiting",
        comments=reusable_comments(view.now, id),
        **_about(view, student, id),
        **_neighbours(order, student),
    )


@routes.get("/groups")
def groups() -> str:
    view = View()
    shared = [one for one in view.now.graded.groups.values() if len(one.students) > 1]
    rows = [
        (group, sum(bool(view.now.decided(one, group.part).by) for one in group.students))
        for group in shared[:_LISTED_GROUPS]
        if group.part in view.now.parts
    ]
    return view.render("groups.html", rows=rows, count=len(shared))


@routes.get("/group/<id>")
def group(id: str) -> str:
    view = View()
    found = view.now.graded.groups.get(id) or abort(404)
    part, student = view.part(found.part), found.students[0]
    by_id = {one.student.student: one for one in members_of(view.now, found)}
    members = [by_id[one.student] for one in view.students if one.student in by_id]
    values = _about(view, student, part.id) | {"focus": found.example.name}
    if found.example.file != values["first"] and found.example.file in values["files"]:
        file = found.example.file
        values |= {"first": file, "shown": shown_file(view, student, file, part.id)}
    return view.render(
        "group.html",
        group=found,
        part=part,
        members=sorted(members, key=lambda one: one.is_suggested),
        most=worth(found.example),
        **values,
    )
