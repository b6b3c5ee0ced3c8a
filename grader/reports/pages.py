"""HTML pages, each complete in one file."""

from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import msgpack

from grader.marking.disclosure import for_student, notes_of
from grader.marking.results import ItemResult, Outline, StudentResult, plain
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
    pages.filters.update(
        plain=plain,
        printable=printable,
        notes=notes_of,
        item=lambda item: _item(msgpack.encode(item)),
    )
    return pages


@lru_cache(maxsize=2000)
def _item(packed: bytes) -> Any:
    """Render a function's criteria once for all the sheets on which they are the same."""
    macros: Any = environment().get_template("criteria.html").module
    return macros.items([msgpack.decode(packed, type=ItemResult)])


def render(template: str, **values: Any) -> str:
    return environment().get_template(template).render(**values)


def sheet(student: StudentResult, outline: Outline, *, staff: bool = False) -> str:
    shown = student if staff else for_student(student, outline.feedback)
    return render("sheet.html", student=shown, outline=outline, staff=staff)
