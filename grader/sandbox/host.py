"""The sandbox as the rest of the grader uses it: it takes jobs and gives back reports."""

import re
import sys
import tempfile
import threading
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Protocol, Self

from grader.errors import GraderError
from grader.sandbox import places
from grader.sandbox.jobs import Job, Report, Run, Setting
from grader.sandbox.launch import Forks, Interpreters, Launcher, SandboxError
from grader.sandbox.protocol import Confinement, Spawn
from grader.sandbox.selftest import prove_confinement
from grader.sandbox.session import Note, Session

# A student's import of one of these is done once, in the warm process, for the whole class.
_SAFE_TO_PRELOAD = re.compile(
    r"numpy|pandas|matplotlib(\.pyplot)?|statsmodels\.(formula\.)?api"
    r"|(scipy|sklearn)(\.(?!test|conftest|experimental)[a-z]\w{0,40})?"
)
# Importing the first must not work differently because some classmate imported the second.
_BRINGS = {"matplotlib": "matplotlib.pyplot", "statsmodels": "statsmodels.api"}
_WAYS_OUT = (
    "Students' code would run with all your rights, so nothing was run. You can:\n"
    "  - grade in WSL 2, or on any Linux from 5.13 that has Landlock and libseccomp;\n"
    "  - grade in a container, with the project's Dockerfile;\n"
    "  - pass --unconfined, if you trust every submission."
)


class Runner(Protocol):
    confinement: Confinement

    def run(self, job: Job) -> Report: ...


class Sandbox:
    """Starts on first use. `protected` are folders that students' code must not be able to read."""

    def __init__(
        self,
        confinement: Confinement = "landlock",
        protected: Iterable[Path] = (),
        *,
        fork: bool = sys.platform == "linux",
    ) -> None:
        self.confinement, self._fork = confinement, fork
        self._lock = threading.RLock()
        self._launcher: Launcher | None = None
        self._failure: SandboxError | None = None
        self._root = ""
        if confinement != "none" and not fork:
            self._failure = SandboxError(f"The sandbox needs Linux.\n{_WAYS_OUT}")
        self.protect(protected)

    def protect(self, folders: Iterable[Path]) -> None:
        if self.confinement == "landlock":
            _refuse_if_readable(folders)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:  # Another thread may be starting it.
            self._failure = SandboxError("The sandbox was closed.")
        if self._launcher:
            self._launcher.close()
            places.remove_folder(self._root)

    def run(self, job: Job) -> Report:
        return self.prepare(job).finish()

    def warm(self, imports: Iterable[str]) -> None:
        """Load libraries ahead of the first job. A failure is left for that job to report."""
        setting = Setting({}, {}, _preloadable(imports), [], "", 1, 256)
        with suppress(SandboxError, OSError):
            if self._fork:
                self.prepare(Job(setting, {}, {}, [])).open().close()

    def prepare(self, job: Job) -> Run:
        self.start()
        wanted = {name for script in job.scripts.values() for name in script.imports}
        return Run(job, self._open, [*job.setting.imports, *_preloadable(wanted)])

    def start(self) -> None:
        """Start the warm process, and prove that its forks are confined."""
        with self._lock:
            if self._failure:
                raise self._failure
            if self._launcher:
                return
            self._root = str(Path(tempfile.mkdtemp(prefix="grader-")).resolve())
            if self.confinement == "user":
                Path(self._root).chmod(0o711)
            self._launcher = (
                Forks(self.confinement, self._root) if self._fork else Interpreters(self._root)
            )
            if self.confinement == "none":
                return
            try:
                prove_confinement(lambda job: Run(job, self._open, []), self._root)
            except SandboxError as error:
                self._failure = SandboxError(
                    f"This machine cannot confine code. {error}\n{_WAYS_OUT}"
                )
                raise self._failure from error

    def _open(self, spawn: Spawn, data: dict[str, bytes], note: Note) -> Session:
        if self._failure or not self._launcher:
            raise self._failure or SandboxError("The sandbox has not started.")
        return Session(self._launcher, self._root, spawn, data, note)


def _preloadable(imports: Iterable[str]) -> list[str]:
    wanted = set(imports)
    wanted |= {_BRINGS[name] for name in wanted & _BRINGS.keys()}
    return sorted(name for name in wanted if _SAFE_TO_PRELOAD.fullmatch(name))[:200]


def _refuse_if_readable(protected: Iterable[Path]) -> None:
    readable = [Path(path).resolve() for path in places.readable()]
    for folder in protected:
        if open_one := next((p for p in readable if folder.resolve().is_relative_to(p)), None):
            raise GraderError(
                f"{folder} lies inside {open_one}, which students' code must be able to read. "
                "Move it somewhere else."
            )
