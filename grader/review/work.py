"""The files that were graded, as pieces of a page."""

import re
from functools import lru_cache

from flask import Blueprint, Response, abort, request
from markupsafe import Markup

from grader.errors import GraderError
from grader.files import safe_name
from grader.marking.results import StudentResult
from grader.record.folder import Record
from grader.review.desk import View
from grader.review.listing import listing
from grader.source.document import read_document
from grader.source.program import Unreadable
from grader.source.project import CODE_SUFFIXES

routes = Blueprint("work", __name__)
_DRAWS = re.compile(r"matplotlib|pylab|seaborn|\bplt\b|plot\w*[.(]|\.hist\(|_viz\(")


@lru_cache(maxsize=8)
def _files(record: Record, work: str) -> dict[str, bytes]:
    return record.work(work)


def files_of(view: View, student: StudentResult) -> dict[str, bytes | None]:
    """Return the mandated files, present or not, and then the rest. Addresses use their numbers."""
    kept = _files(view.desk.live.record, student.work) if student.work else {}
    return {name: kept.get(name) for name in [*view.now.outline.files, *sorted(kept)]}


def _numbered(view: View, student: StudentResult, number: int) -> tuple[str, bytes | None]:
    files = list(files_of(view, student).items())
    if request.args.get("work", student.work) != student.work:
        raise GraderError("The work was regraded since this page was opened. Reload it.")
    return files[number] if number < len(files) else abort(404)


def shown_file(view: View, student: StudentResult, name: str, part: str | None = None) -> Markup:
    files, veil = files_of(view, student), view.veil(student)
    data, item = files.get(name), view.desk.by_person(name, part)
    address = f"{view.root}/student/{view.handle(student)}/file/{list(files).index(name)}"
    values = {"name": name, "address": address, "veil": veil, "student": student, "part": part}
    try:
        if data is None:
            return Markup(view.render("unshown.html", problem="", **values))
        if name.lower().endswith(".docx"):
            wanted = item.sections if item else None
            starter = view.desk.rubric.course.data / "starter" / name
            document = read_document(
                data,
                wanted.heading if wanted else "",
                wanted.count if wanted else 1,
                item.tools if item else (),
                starter.read_bytes() if item and starter.is_file() else None,
            )
            return Markup(view.render("document.html", document=document, item=item, **values))
        shown = listing(data, veil, is_python=name.endswith(CODE_SUFFIXES))
    except Unreadable as error:
        return Markup(view.render("unshown.html", problem=str(error), **values))
    runs = name in view.now.outline.files and name.endswith(CODE_SUFFIXES)
    draws = runs and bool(_DRAWS.search(shown.code))
    return Markup(
        view.render("code.html", shown=shown, runs=runs, draws=draws, item=item, **values)
    )


@routes.get("/student/<handle>/file/<int:number>")
def file(handle: str, number: int) -> str:
    view = View()
    student = view.student(handle)
    return shown_file(view, student, _numbered(view, student, number)[0], request.args.get("part"))


@routes.get("/student/<handle>/file/<int:number>/original")
def original(handle: str, number: int) -> Response:
    view = View()
    name, data = _numbered(view, view.student(handle), number)
    if view.hides:
        raise GraderError("Names cannot be hidden in an original file. Show them to download it.")
    response = Response(abort(404) if data is None else data, mimetype="application/octet-stream")
    plain = re.sub(r"[^\w.-]", "_", safe_name(name.rpartition("/")[2]), flags=re.ASCII)
    response.headers.set("Content-Disposition", "attachment", filename=plain)
    return response


@routes.post("/student/<handle>/file/<int:number>/figures")
def figures(handle: str, number: int) -> str:
    view = View()
    student = view.student(handle)
    veil, name = view.veil(student), _numbered(view, student, number)[0]
    drawn = view.desk.reruns.figures(student.work, name, veil.pattern)
    return view.render("figures.html", figures=drawn, veil=veil)
