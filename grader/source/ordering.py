"""Other orders in which a file's statements may have run at home."""

import ast
import re
from collections.abc import Collection

from grader.source.flow import BUILT_IN, Flow
from grader.source.names import is_placeholder
from grader.source.program import Program
from grader.source.steps import EVERYTHING, Step

_MAX_DEPTH = 50
_EMPTY = re.compile(r"\{\}|\[\]|[\w.]+\((list|int|set|dict)?\)")


def definitions_first(program: Program, flow: Flow, order: list[Step]) -> list[Step]:
    """Run a later cell before the first one that needs it, as its author must have done.

    A script only ever ran from top to bottom, so there only an import is moved.
    """
    placed: dict[Step, None] = {}
    bound: set[str] = set()
    waiting: set[Step] = set()
    first = {name: step for step in reversed(order) for name in step.binds if _gives(step, name)}

    def place(step: Step) -> None:
        if step in placed or step in waiting or len(waiting) > _MAX_DEPTH:
            return
        waiting.add(step)
        for name in sorted(flow.with_callees(step.now.reads) - bound - step.binds):
            if (source := first.get(name)) and (source.is_import or program.is_notebook):
                for one in _with_its_cell(program, source, order, step):
                    place(one)
        waiting.remove(step)
        placed[step] = None
        bound.update(step.binds)

    for step in order:
        place(step)
    return list(placed)


def _gives(step: Step, name: str) -> bool:
    return name not in step.now.reads and not isinstance(step.node, ast.Delete)


def _with_its_cell(program: Program, source: Step, order: list[Step], user: Step) -> list[Step]:
    cell = program.cell_index(source.line)
    if source.is_import or source.is_definition or cell == program.cell_index(user.line):
        return [source]
    return [step for step in order if program.cell_index(step.line) == cell]


def as_last_run(program: Program, order: list[Step]) -> list[Step]:
    """Return the cells that were run at home, in the order of their saved numbers."""

    def count(step: Step) -> int:
        return program.counts[program.cell_index(step.line)]

    return sorted(filter(count, order), key=count) if any(program.counts) else order


def stopping(program: Program, order: list[Step], ends: Collection[int]) -> list[Step]:
    """Leave out what follows these lines in their cells, or in the script, as an error would."""
    last = {program.cell_index(line): line for line in sorted(ends, reverse=True)}
    return [one for one in order if one.line <= last.get(program.cell_index(one.line), one.line)]


def only_for(
    program: Program, flow: Flow, order: list[Step], names: Collection[str], as_written: bool
) -> list[Step]:
    """Leave out the scratch code that may spoil these names, and what a function has no use for."""
    kept = [step for step in order if not flow.spoils(step)]
    written = [
        number
        for number, step in enumerate(kept)
        if step.is_definition and step.binds & set(names)
        if not (program.is_notebook and is_placeholder(step.node))
    ]
    if not written:
        return kept
    if as_written:
        before, after = kept[: written[-1] + 1], kept[written[-1] + 1 :]
        known = {
            name: step for step in before for name in step.binds if not is_placeholder(step.node)
        }
        kept = before + [one for one in after if not _disturbs(one, program, flow, known)]
    # Whatever so much as reads the function's data may have changed it.
    data = flow.with_callees(names) & flow.binders.keys() - flow.code_names
    touching = {step for step in kept if step.now.reads & data}
    needed = touching.union(flow.needs({*names}.union(*(one.now.reads for one in touching)), kept))
    # A function is cheap to define, and the rubric's probe may look for it.
    return [step for step in kept if step in needed or _prepares(step)]


def _disturbs(step: Step, program: Program, flow: Flow, known: dict[str, Step]) -> bool:
    """Tell whether a statement changes what a function had when it was written and tried."""
    if step.is_import and program.is_notebook and step.binds & BUILT_IN:
        return True  # As in `from numpy import max`.
    if step.is_definition or step.is_import:
        earlier = [known[name].node for name in step.binds & known.keys()]
        return program.is_notebook and any(ast.dump(one) != ast.dump(step.node) for one in earlier)
    changed = [known[name] for name in flow.changed_by(step) & known.keys()]
    is_filling = not step.binds & known.keys() and all(map(_is_empty, changed))
    return not step.is_guarded and bool(changed) and not is_filling


def _is_empty(step: Step) -> bool:
    """Tell `TABLE = {}`, which is there to be filled later."""
    value = getattr(step.node, "value", None)
    return value is not None and bool(_EMPTY.fullmatch(ast.unparse(value)))


def _prepares(step: Step) -> bool:
    is_search_path = "path" in step.attributes and "sys" in step.now.reads
    return step.is_import or step.is_definition or is_search_path or EVERYTHING in step.binds


def may_matter(step: Step, flow: Flow, names: Collection[str]) -> bool:
    """Tell whether leaving a statement out could change what these functions do."""
    return flow.changes_a_setting(step) or bool(flow.changed_by(step) & flow.with_callees(names))
