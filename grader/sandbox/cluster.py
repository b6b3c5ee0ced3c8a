"""The same jobs on the workers of a Dask cluster, each with its own sandbox and no shared files."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Self

from msgspec import msgpack, structs

from grader.errors import GraderError
from grader.sandbox.host import Sandbox
from grader.sandbox.jobs import Job, Report, Setting
from grader.sandbox.protocol import Confinement
from grader.versions import engine_digest, versions

_CONNECT_SECONDS = 15
_WAIT_FOR_WORKERS_SECONDS = 600
_POLL_SECONDS = 2
_MAX_LOSSES = 5

_sandboxes: dict[Confinement, Sandbox] = {}
_starting = threading.Lock()


def _own_sandbox(confinement: Confinement) -> Sandbox:
    """Return this worker's sandbox. Its warm process cleans up when the worker ends."""
    with _starting:
        if confinement not in _sandboxes:
            _sandboxes[confinement] = Sandbox(confinement)
        return _sandboxes[confinement]


def _identity() -> dict[str, str]:
    python = versions()["Python"].rpartition(".")[0]
    return versions() | {"Python": python, "the grader's code": engine_digest()[:8]}


def _objection(wanted: dict[str, str], confinement: Confinement) -> str:
    """Say why this worker must not grade, if so."""
    own = _identity()
    if different := [name for name in wanted if own.get(name) != wanted[name]]:
        return "; ".join(
            f"{name} is {own.get(name, 'absent')}, not {wanted[name]}" for name in different
        )
    try:
        _own_sandbox(confinement).start()
    except GraderError as error:
        return str(error).partition("\n")[0]
    return ""


def _run(setting: bytes, job: bytes, confinement: Confinement) -> bytes:
    whole = structs.replace(
        msgpack.decode(job, type=Job), setting=msgpack.decode(setting, type=Setting)
    )
    return msgpack.encode(_own_sandbox(confinement).run(whole))


class Cluster:
    """Workers get submissions and inputs. Expected values and judging stay on this machine."""

    def __init__(self, address: str, confinement: Confinement, say: Callable[[str], None]) -> None:
        try:
            import distributed
        except ImportError as error:
            raise GraderError("--scheduler needs Dask: pip install 'grader[cluster]'.") from error
        self.confinement, self._say = confinement, say
        self._lock = threading.Lock()
        self._objections: dict[str, str] = {}
        self._settings: dict[int, tuple[Setting, Any]] = {}
        self._is_closed = False
        connect: Any = distributed.Client
        try:
            self._client = connect(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError) as error:
            raise GraderError(f"Cannot reach the scheduler at {address}: {error}") from error
        try:
            # Twice the threads, so that no worker waits while this machine judges.
            self.slots = 2 * sum(self._fit_workers().values())
        except BaseException:
            self._client.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._is_closed = True
        self._client.close()

    def _fit_workers(self) -> dict[str, int]:
        """Return the threads of each worker that may grade. Wait for one, if there is none yet."""
        with self._lock:
            for waited in range(0, _WAIT_FOR_WORKERS_SECONDS, _POLL_SECONDS):
                threads = self._client.nthreads()
                for worker in threads.keys() - self._objections.keys():
                    self._vet(worker)
                vetted = {
                    worker: self._objections[worker]
                    for worker in threads
                    if worker in self._objections
                }
                if fit := {worker: threads[worker] for worker, why in vetted.items() if not why}:
                    return fit
                if vetted:
                    raise GraderError(f"No worker is fit to grade: {next(iter(vetted.values()))}")
                if not waited:
                    self._say("Waiting for a worker to join the cluster.")
                time.sleep(_POLL_SECONDS)
        raise GraderError(
            f"The cluster has had no worker for {_WAIT_FOR_WORKERS_SECONDS // 60} minutes."
        )

    def _vet(self, worker: str) -> None:
        # As a task, since starting a sandbox would hold up the worker's event loop.
        asked = self._client.submit(
            _objection, _identity(), self.confinement, workers=[worker], pure=False
        )
        while worker in self._client.nthreads():
            try:
                self._objections[worker] = asked.result(_POLL_SECONDS)
            except TimeoutError:
                continue
            except Exception as error:  # Such as a worker that cannot import the grader.
                self._objections[worker] = f"{type(error).__name__}: {error}"
            if self._objections[worker]:
                self._say(f"Refused the worker {worker}: {self._objections[worker]}")
            return

    def _shared(self, setting: Setting) -> Any:
        """Send the data once. As a task's result, unlike scattered data, it outlives a worker."""
        with self._lock:
            if id(setting) not in self._settings:
                sent = self._client.submit(bytes, msgpack.encode(setting), pure=False)
                self._settings[id(setting)] = setting, sent
            return self._settings[id(setting)][1]

    def run(self, job: Job) -> Report:
        from concurrent.futures import CancelledError

        from distributed import KilledWorker

        bare = structs.replace(job.setting, public_data={}, hidden_data={})
        packed = msgpack.encode(structs.replace(job, setting=bare))
        for _ in range(_MAX_LOSSES):
            workers = set(self._fit_workers())
            arguments = self._shared(job.setting), packed, self.confinement
            future = self._client.submit(_run, *arguments, workers=sorted(workers), pure=False)
            # Dask moves a lost worker's job to another of these. If none is left, we choose again.
            with suppress(KilledWorker, CancelledError):
                while not self._is_closed and workers & self._client.nthreads().keys():
                    with suppress(TimeoutError):
                        return msgpack.decode(future.result(_POLL_SECONDS), type=Report)
            if self._is_closed:
                break
            future.cancel()
        raise GraderError(
            "The cluster kept losing the workers that ran a job. Run again to resume."
        )
