"""Searching a kit for anything of the reference, the known mistakes or the hidden cases."""

import ast
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress

from grader.judging.answers import number_of
from grader.pipeline.engine import Engine
from grader.rubric.items import Answer
from grader.source.names import bound_names, definitions
from grader.source.program import Unreadable, parse
from grader.source.project import CODE_SUFFIXES
from grader.source.reading import read_program
from grader.values.call import Call
from grader.versions import engine_files

_SHORTEST_CODE = 12
_SHORTEST_VALUE = 24


def _squeezed(data: bytes) -> bytes:
    """Drop layout and quoting, so that code is found in a notebook or after reformatting."""
    return re.sub(rb"\\[nrt]|[\s\\\"',()]", b"", data)


def leaks(engine: Engine, files: dict[str, bytes], starter: dict[str, bytes]) -> list[str]:
    own_code = set(engine_files().values())
    searched = {name: content for name, content in files.items() if content not in own_code}
    pieces, values = dict(_code(engine, starter)), dict(_values(engine))
    found = []
    for name, content in searched.items():
        squeezed = _squeezed(content)
        for what, lines in pieces.items():
            if lines and 2 * sum(line in squeezed for line in lines) > len(lines):
                found.append(f"{name} holds {what}.")
        found += [f"{name} holds {what}." for value, what in values.items() if value in content]
    return list(dict.fromkeys(found))


def _lines(*nodes: ast.AST) -> set[bytes]:
    lines = (line for node in nodes for line in ast.unparse(node).encode().splitlines())
    return {squeezed for line in lines if len(squeezed := _squeezed(line)) >= _SHORTEST_CODE}


def _body(node: ast.AST) -> set[bytes]:
    """Return the lines of a function or class, less the signatures and docstrings that students get."""
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return set().union(*map(_body, node.body[bool(ast.get_docstring(node)) :]))
    return _lines(node)


def _code(engine: Engine, starter: dict[str, bytes]) -> Iterator[tuple[str, set[bytes]]]:
    assignment, given = engine.plan.assignment, set[str]()
    for name, content in (starter | engine.rubric.course.public_data).items():
        with suppress(Unreadable):
            if name.endswith(CODE_SUFFIXES):
                given |= definitions(read_program(content)).keys()
    answers = {item.name for item in assignment.items if isinstance(item, Answer)}
    reference = engine.reference.submission.files
    for file in (file for file in reference if file.endswith(CODE_SUFFIXES)):
        program = read_program(reference[file])
        mandated = assignment.functions().get(file, [])
        for name, node in definitions(program).items():
            if name in mandated or name not in given:
                yield f"the reference's code for {name}", _body(node)
        for statement in parse(program.text).body:
            for name in bound_names(statement) & answers:
                yield f"the reference's code for {name}", _lines(statement)
    for item in assignment.items:
        for number, mistake in enumerate(item.mistakes, 1):
            what = f"known mistake {number} of {item.name}"
            if isinstance(mistake.change, Mapping):
                new = {_squeezed(text.encode()) for text in mistake.change.values()}
                yield what, {text for text in new if len(text) >= 2 * _SHORTEST_CODE}
            else:
                sliced = engine.rubric.sources.files_for([mistake.change]).values()
                nodes = (node for code in sliced for node in parse(code.decode()).body)
                yield (
                    what,
                    set().union(
                        *(
                            _body(n)
                            for n in nodes
                            if getattr(n, "name", "") == mistake.change.__name__
                        )
                    ),
                )


def _values(engine: Engine) -> Iterator[tuple[bytes, str]]:
    course, plan = engine.rubric.course, engine.plan
    for name, content in course.hidden_data.items():
        if len(content) >= _SHORTEST_VALUE and content != course.public_data.get(name):
            yield content, f"the hidden file {name}"
    public = b"".join(case.inputs for one in plan.planned for case in one.cases if case.public)
    public += b"".join(course.public_data.values())
    public_code = b"".join(
        repr(Call.unpacked(case.inputs).args).encode()
        for one in plan.planned
        for case in one.cases
        if case.public
    )
    shared = {
        number_of(engine.key.expected(one).readings[0][0])
        for one in plan.planned
        if one.kind == "read" and one.cases[0].public
    }
    for planned in plan.planned:
        what = f"a hidden case of {planned.item.name}"
        for case in (case for case in planned.cases if not case.public):
            texts = [
                arg.encode(errors="replace")
                for arg in Call.unpacked(case.inputs).args
                if isinstance(arg, str)
            ]
            # As source, too: a comparison may have drawn a table of the rubric's along with it.
            spelled = (
                repr(arg).encode()
                for arg in Call.unpacked(case.inputs).args
                if isinstance(arg, list | dict)
            )
            for value in [
                case.inputs,
                *(code for code in spelled if code not in public_code),
                *(text for text in texts if len(text) >= 2 * _SHORTEST_VALUE),
            ]:
                if len(value) >= _SHORTEST_VALUE and value not in public:
                    yield value, what
        if planned.kind == "read" and not planned.cases[0].public:
            outcome = engine.key.expected(planned).readings[0][0]
            digits = repr(number_of(outcome)).lstrip("-0.")[:8]
            if len(digits) == 8 and number_of(outcome) not in shared:
                yield digits.encode(), f"the answer {planned.item.name}"
                yield outcome.value, f"the answer {planned.item.name}"
