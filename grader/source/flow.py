"""Which top-level statements of a file a name depends on."""

import ast
import builtins
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property, lru_cache

from grader.source.names import imports_in
from grader.source.program import parse
from grader.source.statements import Definition, top_level
from grader.source.steps import EVERYTHING, FILES, Step, step_of

BUILT_IN = frozenset(vars(builtins))
_IMMUTABLE = (ast.Constant, ast.Tuple, ast.UnaryOp, ast.BinOp, ast.operator, ast.unaryop, ast.Load)


class Flow:
    def __init__(self, text: str) -> None:
        self.steps = [step_of(*pair) for pair in top_level(parse(text))]
        self.binders: dict[str, list[Step]] = defaultdict(list)
        for step in self.steps:
            for name in step.binds:
                self.binders[name].append(step)
        self.binders = dict(self.binders)
        self._defined = {name for step in self.steps if step.is_definition for name in step.binds}
        self._classes = {one.node.name for one in self.steps if isinstance(one.node, ast.ClassDef)}
        self._with_callees: dict[str, set[str]] = {}
        self._changed: dict[Step, set[str]] = {}
        self._aliases: dict[str, set[str]] = {}
        for name, other in (pair for step in self.steps for pair in step.now.aliases):
            self._aliases.setdefault(name, set()).add(other)

    @cached_property
    def code_names(self) -> set[str]:
        """The names of functions, classes and imports, as opposed to those of data."""
        return {
            name
            for step in self.steps
            for name in (step.binds if step.is_definition else _imported_names(step))
        }

    def with_callees(self, names: Iterable[str]) -> set[str]:
        """Return the names, and all that is read by the functions and objects that they stand for."""
        return set().union(*map(self._behind, names))

    def _behind(self, name: str) -> set[str]:
        if name not in self._with_callees:
            found, pending = {name}, [name]
            while pending:
                for step in self.binders.get(pending.pop(), ()):
                    classes = step.now.reads & self._classes
                    new = step.later.reads.union(classes) - found
                    found |= new
                    pending += new
            self._with_callees[name] = found
        return self._with_callees[name]

    def changed_by(self, step: Step) -> set[str]:
        """Return the names to which a statement may give another value, by any means."""
        if step not in self._changed:
            now, (changes, acted_on) = step.now, self._effects_of(step.now.reads)
            passed = {name for callee, name in now.passes if callee in self._changing_arguments}
            acted_on |= now.acts_on | now.may_change | passed
            in_place = changes | now.changes | (acted_on - self.code_names - BUILT_IN)
            self._changed[step] = step.binds | self._with_aliases(in_place)
        return self._changed[step]

    def changes_a_setting(self, step: Step) -> bool:
        """Tell whether a statement may change the state of something imported."""
        changed, acted_on = self._effects_of(step.now.reads)
        touched = changed | acted_on | step.now.changes | step.now.acts_on
        return bool(touched & self.code_names - self._defined)

    def _effects_of(self, names: set[str]) -> tuple[set[str], set[str]]:
        """Return what the functions behind these names change, and what they may."""
        callees = [
            one for name in self.with_callees(names) & self.code_names for one in self.binders[name]
        ]
        changes = set().union(*(one.later.changes for one in callees))
        return changes, set().union(*(one.later.acts_on | one.later.may_change for one in callees))

    @cached_property
    def _changing_arguments(self) -> set[str]:
        """The functions and methods that may change what they are given."""
        nodes = (
            node for step in self.steps if step.changes_arguments for node in ast.walk(step.node)
        )
        return {node.name for node in nodes if isinstance(node, Definition)}

    def _with_aliases(self, names: set[str]) -> set[str]:
        pending = list(names)
        while pending:
            shared = self._aliases.get(pending.pop(), set()) - names
            names |= shared
            pending += shared
        return names

    def needs(
        self, names: Iterable[str], order: list[Step], unfinished: Collection[Step] = ()
    ) -> list[Step]:
        """Return those of the statements, run in this order, that the names' last values rest on."""
        wanted, found = self.with_callees(names), []
        for step in reversed(order):
            is_unexplained = (
                EVERYTHING in step.binds and wanted - BUILT_IN - {FILES} - self.binders.keys()
            )
            if is_unexplained or not wanted.isdisjoint(self.changed_by(step)):
                found.append(step)
                if step.replaces and step not in unfinished:
                    wanted -= step.binds
                wanted |= self.with_callees(step.now.reads)
        return found[::-1]

    def spoils(self, step: Step) -> bool:
        """Tell scratch code such as `sum = 0`, `fit = fit(X)`, `del fit` or `np.mean = 3`."""
        value = getattr(step.node, "value", None)
        if step.is_definition or _imported_names(step):
            return False
        # Another name for a function, or a wrapper round it, is no scratch code.
        own = (step.now.reads - step.now.calls) & self._defined
        if own or (isinstance(value, ast.Name) and value.id in self.code_names):
            return False
        targets = step.node.targets if isinstance(step.node, ast.Assign) else []
        is_member_set = any(isinstance(target, ast.Attribute) for target in targets)
        return bool(
            step.binds & self.code_names
            or step.binds & self._called_built_ins
            or (is_member_set and step.now.changes & self.code_names)
        )

    @cached_property
    def _called_built_ins(self) -> set[str]:
        called = (step.now.calls | step.later.calls for step in self.steps)
        return set().union(*called) & BUILT_IN

    def leaves_no_trace(self, name: str, own_modules: Collection[str]) -> bool:
        """Tell whether a function plainly has nothing to change but its arguments and files."""
        names = self.with_callees([name])
        set_from_afar = {name for step in self.steps for name in step.later.changes}
        if names & set_from_afar or name not in self.binders:
            return False
        steps = [step for one in {*names, EVERYTHING} for step in self.binders.get(one, ())]
        return all(self._is_inert(step, own_modules) for step in steps)

    def _is_inert(self, step: Step, own_modules: Collection[str]) -> bool:
        node = step.node
        is_local = any(
            module.partition(".")[0] in own_modules for module in imports_in([step.node])
        )
        if isinstance(node, ast.FunctionDef):
            defaults = filter(None, [*node.args.defaults, *node.args.kw_defaults])
            return (
                not (node.decorator_list or step.later.changes or step.sets_members or is_local)
                and all(map(_is_immutable, defaults))
                and step.later.acts_on <= self._defined
            )
        if isinstance(node, ast.Assign | ast.AnnAssign):
            return node.value is not None and _is_immutable(node.value)
        return step.is_import and not is_local


def _imported_names(step: Step) -> set[str]:
    """An import may also stand in a `try` or an `if`."""
    is_import = not isinstance(step.node, Definition) and imports_in([step.node])
    aliases = (node for node in ast.walk(step.node) if isinstance(node, ast.alias))
    return {one.asname or one.name.partition(".")[0] for one in aliases} if is_import else set()


def _is_immutable(value: ast.expr) -> bool:
    match value:
        case ast.Call(ast.Attribute(ast.Name("re"), "compile")):
            return True
    return all(isinstance(node, _IMMUTABLE) for node in ast.walk(value))


@lru_cache(maxsize=32)
def flow_of(text: str) -> Flow:
    return Flow(text)
