"""HTML pages, each complete in one file."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from grader.marking.disclosure import for_student, notes_of
from grader.marking.results import Outline, StudentResult, plain
from grader.values.show import printable

if TYPE_CHECKING:
    from jinja2 import Environment

TEMPLATES = Path(__file__).with_name("templates")


@cache
def environment() -> "Environment":
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    pages = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters.update(plain=plain, printable=printable, notes=notes_of)
    return pages


def render(template: str, **values: Any) -> str:
    return environment().get_template(template).render(**values)


def sheet(student: StudentResult, outline: Outline, *, staff: bool = False) -> str:
    shown = student if staff else for_student(student, outline.feedback)
    return render("sheet.html", student=shown, outline=outline, staff=staff)
