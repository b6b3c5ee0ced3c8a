"""Telling a student how their check went, and what to do next."""

from collections.abc import Iterator

from rich.text import Text

from grader.kit.checker import Checkup
from grader.marking.results import CriterionResult, ItemResult
from grader.reports.terminal import item_lines, line


def _is_unwritten(item: ItemResult) -> bool:
    tried = [one.evidence for one in item.criteria if one.evidence]
    return bool(tried) and all(one.got.startswith("NotImplementedError") for one in tried)


def _has_more_to_show(criterion: CriterionResult) -> bool:
    shown = criterion.evidence
    return bool(criterion.remarks or (shown and (shown.got or "(" in shown.call)))


def checkup_lines(checkup: Checkup, *, show_hidden: bool) -> Iterator[Text]:
    yield line(checkup.kit.plan.assignment.title, "bold")
    yield from (line(f"! {warning}", "yellow") for warning in checkup.warnings)
    titles = {part.id: part.title for part in checkup.kit.plan.assignment.parts}
    for id, part in checkup.parts.items():
        if part.criteria:
            yield line(f"{id}  {titles[id]}", "bold blue")
        for item in (item for item in part.items if item.criteria):
            reasons = {one.reason for one in item.criteria}
            if all(one.state == "pass" for one in item.criteria):
                count = len(item.criteria)
                yield line(f"✓ {item.name} ({count} check{'s' * (count > 1)})", "green", 2)
            elif _is_unwritten(item):
                yield line(f"· {item.name} is not written yet", "yellow", 2)
            elif len(reasons) == 1 and not any(map(_has_more_to_show, item.criteria)):
                yield line(
                    f"✗ {item.name}: {reasons.pop().removeprefix(item.name).lstrip()}", "red", 2
                )
            else:
                yield from item_lines(item, with_marks=False)
    yield from _closing(checkup, show_hidden)


def _closing(checkup: Checkup, show_hidden: bool) -> Iterator[Text]:
    checks = list(checkup)
    failures = [one for one in checks if one.is_failure]
    passed = sum(one.criterion.state == "pass" for one in checks)
    yield line(
        f"\n{passed} of {len(checks)} public checks pass.",
        "bold yellow" if failures else "bold green",
    )
    if failures:
        first = failures[0]
        task = "write" if _is_unwritten(first.item) else "work on"
        yield line(f"Next: {task} {first.item.name}, then run: python check.py --only {first.part}")
    hidden = {id: checkup.kit.hidden[id] for id in checkup.parts if checkup.kit.hidden[id]}
    count = sum(map(len, hidden.values()))
    if count and (show_hidden or (not failures and count <= 12)):
        yield line("Only the real marking tests these, so try them on inputs of your own:")
        yield from (line(f"{id}  {sentence}", "dim", 2) for id in hidden for sentence in hidden[id])
    elif count:
        yield line(
            f"The real marking tests {count} more things, on other inputs. To list them, add --hidden."
        )
