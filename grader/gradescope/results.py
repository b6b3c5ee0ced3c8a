"""Marks as Gradescope's `results.json`."""

import json
from collections.abc import Iterator
from typing import Any

from grader.kit.checker import Checkup
from grader.marking.disclosure import disclosed
from grader.marking.results import CriterionResult, ItemResult, PartResult, plain
from grader.reports.terminal import evidence_text
from grader.rubric.assignment import Assignment
from grader.values.show import clip

_WAITING = "A person will decide this. It is not a zero."


def results_json(
    assignment: Assignment, parts: dict[str, PartResult], public: Checkup | None, remark: str = ""
) -> str:
    """Text of the student's comes only from `public`, which ran before any hidden case existed.

    Without Landlock, a process can leave a hidden input in /tmp for a later one to print.
    """
    tests = []
    for part in assignment.parts:
        if part.id not in parts:
            tests.append(
                {
                    "name": f"{part.id} {part.title}",
                    "output": f"Not graded. {_WAITING}",
                    "status": "failed",
                }
            )
            continue
        shown = public.parts[part.id].items if public else []
        for item, seen in zip(parts[part.id].items, shown, strict=True):
            tests += _tests(part.id, item, seen, assignment.feedback)
    lines = [remark, *(public.warnings if public else [])]
    if any("score" not in test for test in tests):
        lines.append("Some marks wait for a person, and are not in the score.")
    results = {
        "score": float(sum(part.so_far for part in parts.values())),
        "output": clip("\n".join(filter(None, lines)), 10_000),
        **dict.fromkeys(("output_format", "test_output_format", "test_name_format"), "text"),
        "visibility": "visible",
        "stdout_visibility": "hidden",
        "tests": tests,
    }
    return json.dumps(results, indent=1)


def _tests(
    part: str, item: ItemResult, seen: ItemResult, feedback: str
) -> Iterator[dict[str, Any]]:
    publicly = iter(seen.criteria)
    for one in item.criteria:
        lines = (
            _explanation(one, next(publicly) if one.public else None) if feedback != "marks" else []
        )
        if item.advice and one.state == "fail" and not one.public and feedback != "marks":
            lines.append(f"A likely cause: {item.advice}")
        test: dict[str, Any] = {
            "name": f"{part} {item.name}: {one.sentence}",
            "status": "passed" if one.state == "pass" else "failed",
            "visibility": "visible" if one.public else "after_published",
        }
        if one.earned is None:
            lines.append(f"{_WAITING} It is worth {plain(one.marks)}.")
        else:
            test |= {"score": float(one.earned), "max_score": float(one.marks)}
        yield test | {"output": clip("\n".join(filter(None, lines)), 10_000)}


def _explanation(criterion: CriterionResult, publicly: CriterionResult | None) -> list[str]:
    evidence = publicly.evidence if publicly and criterion.state != "pass" else None
    told = disclosed(publicly if publicly and criterion.evidence else criterion)
    return [told.reason, *told.remarks, evidence_text(evidence) if evidence else ""]
