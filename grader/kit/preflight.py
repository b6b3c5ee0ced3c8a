"""The slips that cost students most, looked for before any code runs."""

import ast
from collections.abc import Iterator

from grader.judging.misnamed import Names
from grader.judging.work import Work
from grader.kit.contents import Kit, Signature
from grader.source.names import definitions
from grader.source.statements import Definition
from grader.versions import MARKING_LIBRARIES, versions


def signature_of(node: Definition | None) -> Signature | None:
    if not isinstance(node, ast.FunctionDef):
        return None
    args = node.args
    positional = [*args.posonlyargs, *args.args]
    defaults = [None] * (len(positional) - len(args.defaults)) + [*args.defaults, *args.kw_defaults]
    spelled = [
        arg.arg if default is None else f"{arg.arg}={ast.unparse(default)}"
        for arg, default in zip([*positional, *args.kwonlyargs], defaults, strict=True)
    ]
    spelled[len(positional) : len(positional)] = [f"*{args.vararg.arg}"] if args.vararg else []
    # The name of a required parameter is the student's to choose, so only its place is kept.
    kinds = [text if "=" in text else "*" * text.startswith("*") for text in spelled]
    return Signature(f"{node.name}({', '.join(spelled)})", kinds)


def warnings_on(kit: Kit, work: Work, files: set[str]) -> Iterator[str]:
    yield from work.submission.notes
    for file in (file for file in work.wanted if file in files):
        if file in work.doubts:
            yield f"{work.doubts[file]} Hand in one readable file called {file}."
        elif file not in work.submission.files:
            yield f"There is no {file}. It must have exactly that name."
        elif file in work.programs:
            yield from _on_functions(kit, work, file)
    for file in work.programs:
        roots = {name.partition(".")[0] for name in work.libraries(file)}
        for root in sorted(roots - kit.modules) if file in files or file not in work.wanted else ():
            yield f"{file} imports {root}, which the real marking does not have. Do without it."
    own = versions()
    for name in MARKING_LIBRARIES:
        if name in own and own[name] != kit.versions.get(name, own[name]):
            yield (
                f"You have {name} {own[name]}, and marking uses {kit.versions[name]}. "
                "To match it: pip install -r requirements.txt"
            )


def _on_functions(kit: Kit, work: Work, file: str) -> Iterator[str]:
    program, names = work.programs[file], Names(work, file)
    for name in work.wanted[file]:
        wanted, own = kit.signatures[file].get(name), signature_of(definitions(program).get(name))
        if names.is_lacking(name) and (others := [one for one in names.alike(name) if one != name]):
            yield f"{file} has no working {name}. If {others[0]} is meant for it, rename it."
        elif names.is_lacking(name) and name not in work.flow(file).binders:
            yield f"{file} does not define {name} at its top level."
        elif wanted and own and not _takes_the_same(own, wanted):
            yield f"You wrote {own.text}, but it is called as {wanted.text}."


def _takes_the_same(own: Signature, wanted: Signature) -> bool:
    """More parameters, or more defaults, do no harm."""
    if "*" in own.parameters or "*" in wanted.parameters:
        return "*" in own.parameters
    pairs = zip(own.parameters, wanted.parameters, strict=False)
    extra = own.parameters[len(wanted.parameters) :]
    is_long_enough = len(own.parameters) >= len(wanted.parameters)
    return (
        is_long_enough
        and all(extra)
        and all(mine == theirs or not theirs for mine, theirs in pairs)
    )
