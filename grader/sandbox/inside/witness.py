"""Reporting what a result does not show: refusals, swallowed errors and the methods that are used."""

import ast
import builtins
import socket
import sys
from collections.abc import Collection
from types import FrameType
from typing import Any

from grader.sandbox.inside.channel import Channel
from grader.sandbox.inside.faults import describe

_NETWORK = frozenset({"socket.__new__", "socket.getaddrinfo", "socket.gethostbyname"})
_PROGRAMS = frozenset({"os.exec", "os.kill", "os.posix_spawn", "os.system", "subprocess.Popen"})
_REFUSED = _NETWORK | _PROGRAMS
_CAUGHT, _METHOD = "__grader_caught__", "__grader_method__"


class Witness(ast.NodeTransformer):
    def __init__(self, channel: Channel, scratch: str, methods: Collection[str]) -> None:
        self._channel, self._scratch, self._methods = channel, scratch, methods
        self._file = ""
        vars(builtins).update({_CAUGHT: self._caught, _METHOD: self._method})

    def watch_refusals(self) -> None:
        def heard(event: str, args: tuple[Any, ...]) -> None:
            if event not in _REFUSED:
                return
            if event in _PROGRAMS:
                # Libraries try programs such as `lscpu`, and do as well without.
                if self._is_students(sys._getframe(1)):
                    self._channel.tell("refused", "running a program")
            elif event != "socket.__new__" or args[1] in {socket.AF_INET, socket.AF_INET6}:
                self._channel.tell("refused", "using the network")

        sys.addaudithook(heard)

    def watch_pandas(self) -> None:
        """The warning is made before any filter is asked, so this hears of an ignored one too."""

        def made(warning: Warning, *args: Any) -> None:
            self._channel.tell("ignored", "a chained assignment")
            Warning.__init__(warning, *args)

        sys.modules["pandas"].errors.ChainedAssignmentError.__init__ = made

    def instrumented(self, tree: ast.Module, file: str, text: str) -> ast.Module:
        """Add calls that report to us, and that change no value."""
        if "except" not in text and not any(name in text for name in self._methods):
            return tree
        self._file = file
        try:
            self.visit(tree)
        except RecursionError:
            return ast.parse(text)
        return ast.fix_missing_locations(tree)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        is_compiled = any("jit" in ast.unparse(one) for one in node.decorator_list)
        return node if is_compiled else self.generic_visit(node)

    def visit_ExceptHandler(self, node: ast.ExceptHandler) -> ast.AST:
        self.generic_visit(node)
        report = ast.Expr(ast.Call(ast.Name(_CAUGHT, ast.Load()), [], []))
        node.body.insert(0, ast.copy_location(report, node.body[0]))
        return node

    def visit_match_case(self, node: ast.match_case) -> ast.AST:
        node.body = [self.visit(one) for one in node.body]  # A pattern can hold no call.
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        self.generic_visit(node)
        if node.attr in self._methods and isinstance(node.ctx, ast.Load):
            place = ast.Constant(f"{node.attr} {node.lineno} {self._file}")
            report = ast.Call(ast.Name(_METHOD, ast.Load()), [node.value, place], [])
            node.value = ast.copy_location(report, node.value)
        return node

    def _caught(self) -> None:
        error = sys.exception()
        if error and self._channel.is_news((type(error), sys._getframe(1).f_lineno)):
            self._channel.tell("caught", raised=describe(error, self._scratch))

    def _method(self, owner: Any, place: str) -> Any:
        kind = owner if isinstance(owner, type) else type(owner)
        if self._channel.is_news((kind, place)):
            name = place.partition(" ")[0]
            holder = next((base for base in kind.__mro__ if name in vars(base)), None)
            home = getattr(sys.modules.get(holder.__module__), "__file__", None) if holder else ""
            # A field, a module's function and a method of the student's own are no library's method.
            is_method = (
                holder
                and callable(getattr(kind, name, None))
                and not (home or "").startswith(self._scratch)
            )
            names = [
                f"{base.__module__.partition('.')[0]}.{base.__name__}" for base in kind.__mro__[:6]
            ]
            self._channel.tell("method", f"{place}\n{' '.join(names) if is_method else ''}")
        return owner

    def _is_students(self, frame: FrameType | None) -> bool:
        """Tell whether the nearest code outside Python's own library is the student's."""
        while frame:
            package = str(frame.f_globals.get("__name__")).partition(".")[0]
            if frame.f_code.co_filename.startswith(self._scratch):
                return True
            if package not in sys.stdlib_module_names or package == "platform":
                return False
            frame = frame.f_back
        return False
