"""What happened, while a file loaded, to the statements that one function or answer rests on."""

import re
from functools import cached_property

from grader.judging.findings import Ran
from grader.judging.other_versions import Change, changes_in
from grader.judging.work import Work
from grader.rubric.items import Answer, Item
from grader.sandbox.protocol import Event, Skipped
from grader.source.names import is_placeholder
from grader.source.program import Broken
from grader.source.steps import Step

_OF_A_LOCALE = {"locale", "strftime", "strptime", "to_datetime", "month_name", "day_name"}


class Loading:
    def __init__(self, work: Work, item: Item, ran: Ran, *, is_public: bool) -> None:
        self._work, self._item = work, item
        seen = ran.publicly() if is_public else ran
        self._skipped, self._events = seen.skipped, seen.events

    @cached_property
    def is_unnamed(self) -> bool:
        """Whether this is an answer that no statement sets, so that any statement might show it."""
        work, item = self._work, self._item
        setters = work.flow(item.file).binders.get(work.real_name(item), ())
        return isinstance(item, Answer) and all(is_placeholder(step.node) for step in setters)

    @cached_property
    def steps(self) -> dict[str, list[Step]]:
        work, file = self._work, self._item.file
        if not self.is_unnamed:
            return work.needed_for(file, work.names_for(self._item), self._skipped)
        flow = work.flow(file)
        data = flow.binders.keys() - flow.code_names
        working = [
            step
            for step in work.order(file)
            if not (step.is_import or step.is_definition)
            if step.binds or flow.with_callees(step.now.reads) & data or self._calls_own(step)
        ]
        found = work.needed_for(
            file, set().union(*(one.now.reads for one in working)), self._skipped
        )
        return found | {file: list(dict.fromkeys([*found[file], *working]))}

    def _calls_own(self, step: Step) -> bool:
        binders = self._work.flow(self._item.file).binders
        return any(one.is_definition for name in step.now.calls for one in binders.get(name, ()))

    @cached_property
    def names(self) -> set[str]:
        """All that the needed statements mention."""
        steps = (step for own in self.steps.values() for step in own)
        mentioned = (one.now.reads | one.later.reads | one.attributes for one in steps)
        return set(self._work.names_for(self._item)).union(*mentioned)

    @cached_property
    def changed_idioms(self) -> list[tuple[Change, str]]:
        """The needed code that does something else in other versions, each with its line."""
        return [
            (change, self._work.quote(file, line))
            for file, steps in self.steps.items()
            for change, line in changes_in(steps, self._work.programs[file].text)
        ]

    @cached_property
    def own_names(self) -> set[str]:
        """The student's modules, functions, classes and methods."""
        programs = self._work.programs
        defined = (re.findall(r"\b(?:def|class) +(\w+)", one.text) for one in programs.values())
        return {re.split("[./]", file)[0] for file in programs}.union(*defined)

    @cached_property
    def undefined(self) -> set[str]:
        """The names that a notebook's needed statements read, and that none of its statements sets."""
        work, file = self._work, self._item.file
        steps = self.steps[file] if work.programs[file].is_notebook else []
        read = set().union(*(step.now.reads | step.later.reads for step in steps))
        return read - work.flow(file).binders.keys()

    def _touches_the_data(self, event: Event) -> bool:
        """An ignored assignment shows that a statement meant to change a table, by whatever name."""
        flow, needed = self._work.flow(event.file), self.steps.get(event.file, [])
        is_too_late = isinstance(self._item, Answer) and all(
            one.line < event.line for one in needed
        )
        data = self.names - flow.code_names
        steps = (step for step in flow.steps if step.holds(event.line))
        return not is_too_late and any(
            step.now.reads & data & flow.binders.keys() for step in steps
        )

    def _is_needed(self, file: str, line: int) -> bool:
        return any(step.holds(line) for step in self.steps.get(file, ()))

    @cached_property
    def skipped(self) -> list[Skipped]:
        return [one for one in self._skipped if self._is_needed(one.file, one.line)]

    @cached_property
    def events(self) -> list[Event]:
        return [
            one
            for one in self._events
            if self._is_needed(one.file, one.line)
            or (one.kind == "ignored" and self._touches_the_data(one))
            or (one.detail == "a locale" and self.names & _OF_A_LOCALE)
        ]

    @cached_property
    def broken(self) -> list[tuple[str, Broken]]:
        """The invalid code that might have been needed, with its file."""
        return [
            (file, broken)
            for file, program in self._work.programs.items()
            for broken in program.broken
            if file in self.steps and self._may_be_needed(file, broken)
        ]

    def _may_be_needed(self, file: str, broken: Broken) -> bool:
        if self.is_unnamed or self.names.intersection(broken.names):
            return True
        if broken.code.lstrip().startswith(("def ", "@")):
            classes = (one for one in self.steps[file] if one.line < broken.line)
            return not broken.names and any(one.is_definition for one in classes)
        flow = self._work.flow(file)
        data = self.names - flow.code_names
        words = re.findall(r"\w+", broken.code)
        return words[:1] != ["print"] and not data.isdisjoint(words)
