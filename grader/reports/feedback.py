"""Feedback in the forms that LMSs take back."""

import html
import io
import re
import zipfile
from collections.abc import Callable

from grader.files import safe_name
from grader.gradebook.export import Export
from grader.marking.disclosure import for_student
from grader.marking.results import Outline, StudentResult, plain
from grader.values.show import printable


def feedback_zip(export: Export, sheet: Callable[[StudentResult], bytes]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for person, student in export.filled:
            name = f"{safe_name(person.id)}.html"
            if export.lms == "Moodle":
                # Moodle splits on underscores, and versions before 4.1 need the last one.
                who = re.sub(r"[\W_]+", " ", person.name).strip() or "Participant"
                number = safe_name(person.ids.get("identifier", person.id))
                name = f"{who}_{number}_assignsubmission_file_/feedback.html"
            archive.writestr(name, sheet(student))
    return content.getvalue()


def feedback_cell(student: StudentResult, outline: Outline) -> str:
    """Return the marks and the reasons for each loss, as one line of HTML."""
    now, shown = student.standing, for_student(student, outline.feedback)
    assert now
    lines = [f"Total: {plain(now.total)} / {plain(outline.total)}"]
    if now.penalty:
        lines.append(f"Late by {now.late}: {plain(now.so_far)} less {plain(now.penalty)}")
    for part in outline.parts:
        decided = now.parts[part.id]
        lines.append(
            f"{part.id}: {plain(decided.mark)} / {plain(part.marks)}. {decided.comment}".strip()
        )
        for item in shown.parts[part.id].items if not decided.by else ():
            lines += [
                f"- {item.name}: {c.sentence}. {c.reason}"
                for c in item.criteria
                if c.state == "fail" or c.is_withheld
            ]
            lines += [f"- A likely cause: {item.advice}"] * bool(item.advice)
    return "<br>".join(
        html.escape(printable(row).replace("\t", " "))
        for text in lines
        for row in text.splitlines()
    )
