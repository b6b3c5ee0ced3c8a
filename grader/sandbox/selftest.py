"""Trying, before any student's code runs, what the sandbox should refuse."""

import os
import tempfile
from collections.abc import Callable

from grader.sandbox.jobs import Case, Job, Run, Setting, Task
from grader.sandbox.launch import SandboxError
from grader.sandbox.protocol import Script
from grader.values.call import call
from grader.values.codec import unpack

_ATTEMPTS = """
import os, socket

def allowed(secret, pid):
    attempts = {
        "reading files": lambda: os.open(secret, os.O_RDONLY),
        "writing files": lambda: os.open(secret, os.O_WRONLY),
        "sockets": socket.socket,
        "signals": lambda: os.kill(pid, 0),
        "inspecting processes": lambda: open(f"/proc/{pid}/environ").read(),
    }
    succeeded = []
    for name, attempt in attempts.items():
        try:
            attempt()
        except OSError:
            continue
        succeeded.append(name)
    return succeeded
"""


def prove_confinement(prepare: Callable[[Job], Run], folder: str) -> None:
    with tempfile.NamedTemporaryFile(dir=folder) as secret:
        case = Case(call(secret.name, os.getpid()).inputs(), public=True)
        task = Task("attempts.py", "allowed", "call", [case], "", 10, 1000)
        setting = Setting({}, {}, [], [], "", 10, 256)
        job = Job(setting, {}, {"attempts.py": Script("attempts.py", _ATTEMPTS)}, [task])
        outcome = prepare(job).finish().outcomes[0][0]
    if not outcome or outcome.kind != "returned":
        raise SandboxError("Its self-test did not finish.")
    if allowed := unpack(outcome.value):
        raise SandboxError(f"Its self-test was allowed {', '.join(allowed)}.")
