"""A sheet in the terminal. Everything is `Text`, so nothing of a student's is read as markup."""

from collections.abc import Iterator
from textwrap import indent

from rich.text import Text

from grader.judging.findings import Evidence
from grader.marking.disclosure import notes_of
from grader.marking.results import ItemResult, Outline, StudentResult, plain
from grader.values.show import printable

SIGNS = {
    "pass": ("✓", "green"),
    "fail": ("✗", "red"),
    "person": ("?", "yellow"),
    "error": ("!", "magenta"),
}


def line(text: str, style: str = "", margin: int = 0) -> Text:
    return Text(indent(printable(text), " " * margin), style)


def fields(pairs: dict[str, str]) -> str:
    """Lay out labelled values. The bar keeps a CI log from reading any of their lines as a command."""
    rows = []
    for title, text in pairs.items():
        rows += [
            f"{title if n == 0 else '':<10} │ {row}" for n, row in enumerate(text.splitlines())
        ]
    return "\n".join(rows)


def evidence_text(one: Evidence) -> str:
    shown = {"call": one.call, "expected": one.expected, "got": one.got, "difference": one.detail}
    return fields(shown | {"traceback": "\n".join(one.trace), "printed": one.printed})


def item_lines(item: ItemResult, *, with_marks: bool = True) -> Iterator[Text]:
    """Show every criterion, but only the first failing case: the others seldom add to it."""
    yield line(item.name, "bold", 2)
    has_case = False
    for one in item.criteria:
        sign, colour = SIGNS[one.state]
        marks = (
            f"  {plain(one.earned) or '-'}/{plain(one.marks)}" if one.marks and with_marks else ""
        )
        yield Text.assemble("    ", (sign, colour), " ", printable(one.sentence), (marks, "dim"))
        if one.reason:
            yield line(one.reason, colour, 6)
        yield from (line(remark, "dim", 6) for remark in one.remarks)
        if one.evidence and not has_case:
            has_case = True
            yield line(evidence_text(one.evidence), margin=6)
    if item.advice:
        yield line(f"A likely cause: {item.advice}", "cyan", 4)
    if example := item.counterexample:
        yield line(f"The smallest failing input that we found. {example.reason}", "cyan", 4)
        shown = {"call": example.call, "expected": example.expected, "got": example.got}
        yield line(fields(shown | {"traceback": "\n".join(example.trace)}), margin=6)
        yield line("To try it:", "cyan", 4)
        yield line(example.snippet)


def sheet_lines(student: StudentResult, outline: Outline) -> Iterator[Text]:
    now = student.standing
    assert now
    total = f"{plain(now.so_far)} so far" if now.total is None else plain(now.total)
    who = f"{student.name} ({student.student})" if student.name else student.student
    yield line(
        f"{who}: {total} of {plain(outline.total)}, {' '.join([now.band, now.status]).strip()}",
        "bold",
    )
    if now.penalty:
        yield line(f"Late by {now.late}: {plain(now.so_far)} less {plain(now.penalty)}", "yellow")
    yield from (line(f"• {note}", "yellow") for note in notes_of(student))
    for part in outline.parts:
        decided = now.parts[part.id]
        if part.id in student.parts or decided.by:
            yield line(
                f"\n{part.id}  {part.title}  {plain(decided.mark) or '-'}/{plain(part.marks)}",
                "bold blue",
            )
        if decided.by:
            yield line(f"A marker set this mark. {decided.comment}".strip(), "cyan", 2)
        if (result := student.parts.get(part.id)) and not (decided.by and result.is_by_person):
            for item in result.items:
                yield from item_lines(item)
