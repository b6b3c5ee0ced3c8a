"""Further ways to run work that failed, each as it may have run at its author's home.

Help is only tried after a failure, so it never changes the result of code that works.
"""

import ast
from collections.abc import Callable
from dataclasses import dataclass

from msgspec.structs import replace

from grader.judging.findings import Help, Ran
from grader.judging.work import Work
from grader.rubric.items import Answer, Item
from grader.source import ordering
from grader.source.names import bound_names, is_placeholder, written_names
from grader.source.steps import Step

_OF_A_NOTEBOOK = {"display", "get_ipython"}


def with_all_that_is_there(work: Work, item: Item, ran: Ran) -> Help | None:
    """Stand in for their machine, and run code that they ran but we did not, or not in time."""
    errors, flow = ran.errors, work.flow(item.file)
    unknown = {one.name for one in errors if "NameError" in one.kinds}
    help = Help(
        is_forgiving=any(event.kind == "misplaced" for event in ran.all_events)
        or bool(unknown & _OF_A_NOTEBOOK)
        or any("ImportError" in one.kinds and work.has_module(one.name) for one in errors),
        as_main=not work.is_main(item.file)
        and any(map(_depends_on_main, flow.needs(work.names_for(item), flow.steps))),
        reorders=bool(unknown & flow.binders.keys()) and _is_out_of_order(work, item.file),
    )
    return help if help != Help() else None


def with_dormant_code(work: Work, item: Item, ran: Ran) -> Help | None:
    if not work.programs[item.file].is_notebook:
        return None
    woken = work.helped(Help(wakes=True))
    if not _adds_to(work, woken, item):
        return None
    # Nothing is known yet of the paths that this code uses.
    return Help(is_forgiving=True, wakes=True, reorders=_is_out_of_order(woken, item.file))


def _is_out_of_order(work: Work, file: str) -> bool:
    flow = work.flow(file)
    return ordering.definitions_first(work.programs[file], flow, flow.steps) != flow.steps


def _adds_to(live: Work, woken: Work, item: Item) -> bool:
    """Tell whether the woken code bears on the item, without replacing a function that is there."""
    file, names = item.file, live.names_for(item)
    if live.programs[file].text == woken.programs[file].text:
        return False
    before, after = (
        [ast.dump(step.node) for step in one.flow(file).needs(names, one.order(file))]
        for one in (live, woken)
    )
    if not set(names) <= written_names(live.programs[file]):
        return before != after or isinstance(item, Answer)
    is_replaced = any(
        len(woken.flow(file).binders.get(name, ())) > len(live.flow(file).binders.get(name, ()))
        for name in names
    )
    return before != after and (isinstance(item, Answer) or not is_replaced)


def _depends_on_main(step: Step) -> bool:
    return step.is_guarded or "__name__" in step.now.reads | step.later.reads


def in_the_saved_order(work: Work, item: Item, ran: Ran) -> Help | None:
    """A notebook remembers in which order its cells were last run, and which never were."""
    program, flow, names = work.programs[item.file], work.flow(item.file), work.names_for(item)
    order = ordering.as_last_run(program, flow.steps)
    if order == flow.steps:
        return None
    is_named = any(step.binds & set(names) for step in flow.steps if not is_placeholder(step.node))
    differs = not is_named or flow.needs(names, order) != flow.needs(names, work.order(item.file))
    return replace(work.help, by_counts=True, reorders=True) if differs else None


def as_a_script(work: Work, item: Item, ran: Ran) -> Help | None:
    """Code under the main guard may set a function up in ways that reading it does not show."""
    if work.is_main(item.file) or not ran.was_found:
        return None
    flow, mandated = work.flow(item.file), {work.real_name(item), *work.wanted[item.file]}
    guarded = [step for step in flow.steps if _depends_on_main(step) and not step.is_definition]
    # Setting up comes before any use of the work, and what follows may be a long experiment.
    uses = (step for step in guarded if mandated & flow.with_callees(step.now.reads))
    until = next((step.line for step in uses if not flow.changes_a_setting(step)), 0)
    setting_up = [step for step in guarded if not 0 < until <= step.line]
    if any(flow.changed_by(step) or step.now.acts_on for step in setting_up):
        return replace(work.help, as_main=True, until=until)
    return None


def with_our_seed(work: Work, item: Item, ran: Ran) -> Help | None:
    """A seed that was set for a demo must not keep a function from drawing as the reference does."""
    has_drawn = any(event.kind == "drew" for event in ran.all_events)
    return replace(work.help, reseeds=True) if has_drawn else None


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
    """Leave out what may spoil it. A notebook's function counts as it was when its cell was run."""
    is_notebook = work.programs[item.file].is_notebook
    return _leaving_out(work, item, ran, as_written=is_notebook)


def before_later_lines(work: Work, item: Item, ran: Ran) -> list[Help]:
    """Return ways to undo lines that did run at home. So work that they mend is only in doubt."""
    if isinstance(item, Answer):
        name = work.real_name(item)
        setters = [
            one
            for one in work.order(item.file)
            if name in one.binds and not is_placeholder(one.node)
        ]
        # A line such as `share = share * 100` goes on with the answer, and does not reuse its name.
        reuses = [step.line for step in setters[1:] if not _builds_on(step, name)]
        return [replace(work.help, until=line) for line in dict.fromkeys(reuses[:1] + reuses[-1:])]
    if work.programs[item.file].is_notebook:
        return []
    help, milder = (_leaving_out(work, item, ran, as_written=one) for one in (True, False))
    if help is None:
        return []
    lines = [
        [step.line for step in work.helped(one).order(item.file)]
        for one in (help, milder or work.help)
    ]
    return [help] if lines[0] != lines[1] else []


def _builds_on(step: Step, name: str) -> bool:
    changes = (one for one in ast.walk(step.node) if isinstance(one, ast.Assign | ast.AugAssign))
    return any(
        isinstance(one, ast.AugAssign)
        or any(getattr(node, "id", "") == name for node in ast.walk(one.value))
        for one in changes
        if name in bound_names(one)
    )


def _leaving_out(work: Work, item: Item, ran: Ran, *, as_written: bool) -> Help | None:
    flow, names, order = work.flow(item.file), work.names_for(item), work.order(item.file)
    kept = set(ordering.only_for(work.programs[item.file], flow, order, names, as_written))
    setters = [n for n, step in enumerate(order) if step in kept and step.binds & set(names)]
    if not setters:
        return None
    if isinstance(item, Answer):
        # An answer is computed where it stands, so only what comes before can spoil it.
        matters = any(step not in kept for step in order[: setters[-1]])
    else:
        dropped = [step for step in order if step not in kept]
        # What a function's name stands for in the end is the student's answer, if it can be called.
        if ran.was_found and any(
            item.name in one.binds and not one.is_definition for one in dropped
        ):
            return None
        matters = any(ordering.may_matter(step, flow, names) for step in dropped)
    return replace(work.help, only_for=tuple(names), as_written=as_written) if matters else None


@dataclass(frozen=True)
class Helper:
    suggest: Callable[[Work, Item, Ran], Help | None]
    is_nearer_home: bool = False
    """Whether its run says more of the work than the plain one, even if no more is right."""
    leaves_out: bool = False


HELPERS = (
    Helper(with_all_that_is_there, is_nearer_home=True),
    Helper(with_dormant_code, is_nearer_home=True),
    Helper(in_the_saved_order, leaves_out=True),
    Helper(as_a_script),
    Helper(with_our_seed),
    Helper(stopping_at_errors, leaves_out=True),
    Helper(without_scratch_code, leaves_out=True),
)
