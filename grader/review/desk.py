"""What every request needs: the record, the rubric, and how this marker wants names shown."""

from base64 import b64encode
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from flask import abort, current_app, g, request
from jinja2 import Environment, FileSystemLoader

from grader.marking.results import PartOutline, StudentResult
from grader.reports import pages
from grader.review.live import LiveRecord
from grader.review.rerun import Reruns
from grader.review.snapshot import Snapshot
from grader.review.veil import Veil
from grader.rubric.course import Rubric
from grader.rubric.items import Item
from grader.values.show import printable


@dataclass(frozen=True)
class Desk:
    live: LiveRecord
    rubric: Rubric
    reruns: Reruns
    by: str

    def by_person(self, file: str, part: str | None) -> Item | None:
        """Return the rubric's item that says how a person reads this file."""
        parts = sorted(self.rubric.assignment.parts, key=lambda one: one.id != part)
        items = (item for one in parts for item in one.items)
        return next((item for item in items if item.is_by_person and item.file == file), None)


class View:
    """One request's view of the record."""

    def __init__(self) -> None:
        self.desk: Desk = current_app.extensions["desk"]
        self.now: Snapshot = self.desk.live.now()
        self.hides = request.cookies.get("grader-names") == "hidden"
        self.root = request.script_root

    @property
    def students(self) -> list[StudentResult]:
        # The alphabet would give hidden names away.
        return self.now.graded.shuffled if self.hides else self.now.graded.by_name

    def student(self, handle: str) -> StudentResult:
        return self.now.graded.by_handle.get(handle) or abort(404)

    def part(self, id: str) -> PartOutline:
        return self.now.parts.get(id) or abort(404)

    def handle(self, student: StudentResult) -> str:
        return self.now.graded.handles[student.student]

    def label(self, student: StudentResult) -> str:
        if self.hides:
            return f"Student {self.handle(student)[:6].upper()}"
        return printable(student.name or student.student)

    def veil(self, student: StudentResult) -> Veil:
        g.veil = veil = Veil(self.now.graded, student, hides=self.hides)  # For error messages too.
        return veil

    def render(self, template: str, **values: Any) -> str:
        page = environment().get_template(template)
        return page.render(view=self, now=self.now, root=self.root, **values)


@cache
def environment() -> Environment:
    folders = [Path(__file__).with_name("templates"), pages.TEMPLATES]
    own = pages.environment().overlay(loader=FileSystemLoader(folders))
    own.filters = own.filters | {"base64": lambda data: b64encode(data).decode("ascii")}
    return own
