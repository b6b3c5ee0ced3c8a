"""Further ways to run work that failed, each as it may have run at its author's home.

Help is only tried after a failure, so it never changes the result of code that works.
"""

from collections.abc import Callable

from msgspec.structs import replace

from grader.judging.findings import Help, Ran
from grader.judging.work import Work
from grader.rubric.items import Answer, Item
from grader.sandbox.protocol import Event, Outcome, Skipped
from grader.source import ordering

Helper = Callable[[Work, Item, Ran], Help | None]
_OF_A_NOTEBOOK = {"display", "get_ipython"}


def with_all_that_is_there(work: Work, item: Item, ran: Ran) -> Help | None:
    """Stand in for their machine, and run code that they ran but we did not, or not in time."""
    outcomes = list(filter(None, ran.outcomes))
    events = [*ran.events, *(event for outcome in outcomes for event in outcome.events)]
    sources: list[Skipped | Outcome | Event] = [*ran.skipped, *outcomes, *events]
    errors = [one.raised for one in sources if one.raised]
    unknown = {one.name for one in errors if "NameError" in one.kinds}
    is_forgiving = (
        any(event.kind == "misplaced" for event in events)
        or bool(unknown & _OF_A_NOTEBOOK)
        or any("ImportError" in one.kinds and work.has_module(one.name) for one in errors)
    )
    woken = work.helped(Help(wakes=True))
    wakes = any(
        one.text != woken.programs[file].text
        for file, one in work.programs.items()
        if file in woken.programs
    )
    whole = woken if wakes else work
    flow = whole.flow(item.file)
    needed = flow.needs(whole.names_for(item), flow.steps)
    as_main = not whole.is_main(item.file) and any(
        step.is_guarded or "__name__" in step.now.reads | step.later.reads for step in needed
    )
    is_early = wakes or bool(unknown & flow.binders.keys())
    program = whole.programs[item.file]
    reorders = is_early and ordering.definitions_first(program, flow, flow.steps) != flow.steps
    help = Help(is_forgiving, wakes, as_main, reorders)
    return help if help != Help() else None


def stopping_at_errors(work: Work, item: Item, ran: Ran) -> Help | None:
    """At home an exception ends its cell, and `sys.exit()` the script. We went on past them."""
    program = work.programs[item.file]
    ends = tuple(
        skip.line
        for skip in ran.skipped
        if skip.file == item.file and skip.raised and not skip.hidden
        if program.cells or "SystemExit" in skip.raised.kinds
    )
    if not ends:
        return None
    order, names, flow = work.order(item.file), work.names_for(item), work.flow(item.file)
    needed, kept = (
        flow.needs(names, one) for one in (order, ordering.stopping(program, order, ends))
    )
    is_still_written = any(step.binds & set(names) for step in kept)
    return replace(work.help, ends=ends) if kept != needed and is_still_written else None


def without_scratch_code(work: Work, item: Item, ran: Ran) -> Help | None:
    """Leave out what the function or answer does not need, in case that spoils it."""
    flow, names = work.flow(item.file), work.names_for(item)
    order = work.order(item.file)
    kept = set(ordering.only_for(work.programs[item.file], flow, order, names))
    if not any(step.binds & set(names) for step in kept):
        return None
    # An answer is computed where it stands, so only what comes before can spoil it.
    if isinstance(item, Answer):
        order = order[
            : max(n for n, step in enumerate(order) if step in kept and step.binds & set(names))
        ]
        matters = any(flow.spoils(step) for step in order)
    else:
        matters = any(ordering.may_matter(step, flow, names) for step in order if step not in kept)
    return replace(work.help, only_for=tuple(names)) if matters else None


HELPERS: tuple[Helper, ...] = (with_all_that_is_there, stopping_at_errors, without_scratch_code)
