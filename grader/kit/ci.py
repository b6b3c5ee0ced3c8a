"""A check's results in the forms that CI services read."""

import html
import json
import math
import os
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from xml.etree import ElementTree as xml

from grader.kit.checker import Checked, Checkup
from grader.marking.results import plain
from grader.reports.terminal import SIGNS, evidence_text
from grader.source.names import definitions
from grader.values.show import printable

_MAX_ANNOTATIONS = 10
"""GitHub drops the rest of a step's."""


def explanation(checked: Checked) -> str:
    one = checked.criterion
    shown = evidence_text(one.evidence) if one.evidence else ""
    return printable("\n".join(filter(None, [one.reason, *one.remarks, shown])))


def _marks(checkup: Checkup) -> tuple[Decimal, Decimal]:
    criteria = [checked.criterion for checked in checkup]
    return sum((one.earned or Decimal(0) for one in criteria), Decimal(0)), sum(
        (one.marks for one in criteria), Decimal(0)
    )


def _place(checkup: Checkup, checked: Checked) -> tuple[str, int]:
    """Return the line that is most to blame: where it raised, or else where it is defined."""
    one, file = checked.criterion, checked.item.file
    for text in [*reversed(one.evidence.trace if one.evidence else []), *one.remarks]:
        if found := re.match(r"(.+?), line ([0-9]+):", text):
            if found[1] in checkup.work.programs:
                return found[1], int(found[2])
    program = checkup.work.programs.get(file)
    node = definitions(program).get(checked.item.name) if program and not program.cells else None
    return file, node.lineno if node else 1


def annotations(checkup: Checkup, folder: Path) -> Iterator[str]:
    def escaped(text: str, also: str = "") -> str:
        return re.sub(
            f"[%\r\n{also}]",
            lambda found: f"%{ord(found[0]):02X}",
            printable(text).replace("##[", "## ["),
        )

    firsts = {id(one.item): one for one in reversed(list(checkup)) if one.is_failure}
    for checked in list(reversed(firsts.values()))[:_MAX_ANNOTATIONS]:
        file, line = _place(checkup, checked)
        path = Path(os.path.relpath(folder / file, os.environ.get("GITHUB_WORKSPACE"))).as_posix()
        title = escaped(f"{checked.part} {checked.title}", ":,")
        yield f"::error file={escaped(path, ':,')},line={line},title={title}::{escaped(explanation(checked))}"
    yield from (f"::warning::{escaped(warning)}" for warning in checkup.warnings[:_MAX_ANNOTATIONS])


def summary(checkup: Checkup) -> str:
    """Return Markdown. It is all one HTML block, in which nothing of a student's is markup."""

    def text(value: str) -> str:
        return html.escape(printable(value)).replace("\n", "&#10;")

    earned, marks = _marks(checkup)
    rows = []
    for checked in checkup:
        one = checked.criterion
        why = f"<pre>{text(explanation(checked))}</pre>" if checked.is_failure else ""
        cells = [
            SIGNS[one.state][0],
            text(checked.part),
            text(checked.title) + why,
            f"{plain(one.earned) or '-'} / {plain(one.marks)}",
        ]
        rows.append(f"<tr>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>")
    return "\n".join(
        [
            f"<h2>{text(checkup.kit.plan.assignment.title)}: {plain(earned)} of {plain(marks)} public marks</h2>",
            *(f"<p>⚠ <code>{text(warning)}</code></p>" for warning in checkup.warnings),
            "<table><tr><th></th><th>Part</th><th>Check</th><th>Marks</th></tr>",
            *rows,
            "</table><p>The real marking also uses hidden cases.</p>\n",
        ]
    )


def unique_titles(titles: list[str]) -> list[str]:
    return [title + f" ({n + 1})" * (titles.count(title) > 1) for n, title in enumerate(titles)]


def junit(checkup: Checkup) -> bytes:
    checks = list(checkup)
    counts = {
        "name": checkup.kit.name,
        "tests": str(len(checks)),
        "failures": str(sum(one.is_failure for one in checks)),
        "errors": "0",
        "skipped": str(sum(one.is_postponed for one in checks)),
    }
    root = xml.Element("testsuites", counts)
    suite = xml.SubElement(root, "testsuite", counts)
    properties = xml.SubElement(suite, "properties")
    for name, value in zip(("score", "max_score"), _marks(checkup), strict=True):
        xml.SubElement(properties, "property", name=name, value=plain(value))
    for checked, title in zip(checks, unique_titles([one.title for one in checks]), strict=True):
        file, line = _place(checkup, checked)
        where = {
            "classname": f"{checkup.kit.name}.{checked.part}",
            "file": printable(file),
            "line": str(line),
        }
        case = xml.SubElement(suite, "testcase", where, name=title)
        if checked.criterion.state != "pass":
            kind = "skipped" if checked.is_postponed else "failure"
            xml.SubElement(
                case, kind, message=printable(checked.criterion.reason)
            ).text = explanation(checked)
    xml.indent(root)
    return bytes(xml.tostring(root, "utf-8", xml_declaration=True))


def classroom50(checkup: Checkup) -> str:
    """Its scores are whole numbers, so all marks are multiplied by the least that makes them so."""
    scale = math.lcm(*(Fraction(one.criterion.marks).denominator for one in checkup))
    scores = [
        (one, int((one.criterion.earned or 0) * scale), int(one.criterion.marks * scale))
        for one in checkup
    ]
    variables = {
        "classroom": "CLASSROOM",
        "assignment": "ASSIGNMENT",
        "submission": "SUBMISSION_TAG",
    }
    variables |= {"commit": "COMMIT_URL", "release": "RELEASE_URL", "review": "REVIEW_URL"}
    given = {name: os.environ.get(variable, "") for name, variable in variables.items()}
    result = {
        "schema": "classroom50/result/v1",
        **given,
        "review": given["review"] or given["commit"],
        "datetime": f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}",
        "score": sum(score for _, score, _ in scores),
        "max-score": sum(most for _, _, most in scores),
        "tests": [
            {
                "test-name": f"{one.part} {one.title}",
                "passed": one.criterion.state == "pass",
                "score": score,
                "max-score": most,
            }
            for one, score, most in scores
        ],
    }
    return json.dumps(result, indent=1)
