"""Putting a kit together, and proving it before anyone gets it."""

import io
import json
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable
from importlib.metadata import packages_distributions
from pathlib import Path
from string import Template
from typing import Any

from grader.errors import GraderError, RubricError
from grader.files import digest, read_tree, write_tree
from grader.kit import contents
from grader.kit.command import LIKELY_IMPORTS
from grader.kit.contents import Kit
from grader.kit.public import public_kit
from grader.kit.secrets import leaks
from grader.pipeline.engine import Engine
from grader.rubric.slicing import Sources
from grader.source.names import imported_modules
from grader.source.reading import read_program
from grader.versions import MARKING_LIBRARIES, engine_files, installed

_TEMPLATES = Path(__file__).with_name("files")
_MANIFEST = f"{contents.FOLDER}/manifest.json"
_ENGINE_NEEDS = (
    "ftfy",
    "ipython",
    "msgspec",
    "nbformat",
    "platformdirs",
    "psutil",
    "pytest",
    "rich",
)


def requirements(engine: Engine, *more: str) -> bytes:
    """Pin what marks depend on, whatever else the reference imports, and what the engine needs."""
    providers = packages_distributions()
    imported = (name.partition(".")[0] for name in engine.key.generous.imports)
    names = {
        *MARKING_LIBRARIES,
        *_ENGINE_NEEDS,
        *more,
        *(d for root in imported for d in providers.get(root, [])),
    }
    return "".join(
        f"{name}=={installed(name)}\n" for name in sorted(names - {"grader"}) if installed(name)
    ).encode()


def kit_files(engine: Engine) -> dict[str, bytes]:
    course, kit = engine.rubric.course, public_kit(engine)
    starter, brief = read_tree(course.data / "starter"), course.data / "brief.md"
    pickled, comparisons = _pickled(kit, engine.rubric.sources)
    inner = engine_files() | comparisons | {contents.FILE: pickled}
    words = {
        "title": kit.plan.assignment.title,
        "files": ", ".join(f"`{file}`" for file in kit.plan.assignment.functions()),
        "part": kit.plan.assignment.parts[0].id,
        "python": kit.versions["Python"].rpartition(".")[0],
    }
    files = {
        # A leading dot would keep a template out of the wheel, and `.py` would get it imported.
        name.removesuffix(".in").replace("dot-", "."): Template(content.decode())
        .safe_substitute(words)
        .encode()
        for name, content in read_tree(_TEMPLATES).items()
    }
    files |= {f"{contents.FOLDER}/{name}": content for name, content in inner.items()}
    files |= {
        "requirements.txt": requirements(engine),
        LIKELY_IMPORTS: _likely_imports(engine, starter),
    }
    files |= {"brief.md": brief.read_bytes()} if brief.is_file() else {}
    if clash := sorted(files.keys() & (starter | course.public_data).keys()):
        raise RubricError(f"The kit has its own {clash[0]}. Rename the one in {course.data}.")
    files |= course.public_data | starter
    if found := leaks(engine, files, starter):
        raise GraderError(
            "\n".join(["The kit would give away a secret, so it was not written.", *found[:10]])
        )
    _prove(files, course.reference)
    return files


def _likely_imports(engine: Engine, starter: dict[str, bytes]) -> bytes:
    """Name each part's libraries, for the kit to start loading at once."""
    provided = {name.removesuffix(".py") for name in engine.plan.public_data | starter}
    by_part: dict[str, list[str]] = {}
    for one in engine.plan.planned:
        found = (
            imported_modules(read_program(starter[one.item.file]))
            if one.cases and one.item.file in starter
            else set()
        )
        known = (name for name in found if name.partition(".")[0] not in provided)
        by_part[one.part] = sorted({*by_part.get(one.part, []), *known})
    return json.dumps(by_part).encode()


def _pickled(kit: Kit, sources: Sources) -> tuple[bytes, dict[str, bytes]]:
    """Return the kit, and the source of the rubric's functions that it refers to."""
    needed: list[Callable[..., Any]] = []

    class Collecting(pickle.Pickler):
        def reducer_override(self, thing: Any) -> Any:
            if hasattr(thing, "__qualname__") and sources.owns(thing):
                sources.address(thing)  # Refuses a lambda or an inner function, by name.
                needed.append(thing)
            return NotImplemented

    stream = io.BytesIO()
    try:
        Collecting(stream, 5).dump(kit)
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise RubricError(f"A public comparison cannot be put in the kit: {error}") from error
    return stream.getvalue(), sources.files_for(needed)


def _prove(files: dict[str, bytes], reference: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_tree(Path(folder), files)
        command = [sys.executable, "-B", "-X", "utf8", "check.py", str(reference.resolve())]
        done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    if done.returncode:
        raise RubricError(
            f"The reference does not pass the kit, so it was not written.\n{done.stdout}{done.stderr}"
        )


def write_kit(folder: Path, files: dict[str, bytes]) -> None:
    """Write the kit, over an earlier one if need be, but never over anything that someone changed."""
    manifest = folder / _MANIFEST
    earlier: dict[str, str] = json.loads(manifest.read_bytes()) if manifest.is_file() else {}
    present = {
        name: digest((folder / name).read_bytes())
        for name in {*files, *earlier}
        if (folder / name).is_file()
    }
    digests = {name: digest(content) for name, content in files.items()}
    for name in sorted(present.keys() & files.keys()):
        if present[name] not in {earlier.get(name), digests[name]}:
            raise GraderError(f"{folder / name} would be overwritten. Choose an empty folder.")
    for name in earlier.keys() - files.keys():
        if present.get(name) == earlier[name]:
            (folder / name).unlink()
    write_tree(folder, files | {_MANIFEST: json.dumps(digests, indent=0).encode()})
