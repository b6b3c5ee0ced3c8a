"""Writing to the terminal. Nothing written here is read as markup or as a control code."""

import sys
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING, TypeVar

from grader.values.show import printable

if TYPE_CHECKING:
    from rich.console import Console
    from rich.text import Text

Item = TypeVar("Item")


@cache
def console() -> "Console":
    from rich.console import Console

    return Console(markup=False, highlight=False, emoji=False, soft_wrap=True)


def inert(text: str) -> str:
    """Break what GitHub Actions would take for a command, wherever it comes in a line or starts one."""
    lines = printable(text).replace("##[", "## [").split("\n")
    return "\n".join(
        line.replace("::", ": :", 1) if line.lstrip().startswith("::") else line for line in lines
    )


def say(text: str, style: str = "") -> None:
    console().print(inert(text), style=style)


def show(lines: Iterable["Text"]) -> None:
    for line in lines:
        line.plain = inert(line.plain)
        console().print(line)


def complain(text: str) -> None:
    print(f"Error: {inert(text)}", file=sys.stderr)


def track(items: Iterable[Item], title: str, count: int) -> Iterable[Item]:
    if not console().is_terminal:
        yield from items
        return
    from rich import progress

    columns = (
        progress.TextColumn(title),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
    )
    with progress.Progress(
        *columns, console=console(), transient=True, refresh_per_second=4
    ) as bar:
        yield from bar.track(items, total=count)
