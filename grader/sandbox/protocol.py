"""The messages between the grader and a sandboxed process, each sent after its length."""

from typing import Literal

from msgspec import Struct, msgpack

HEADER_BYTES = 4
MAX_PRINTED = 64_000
MAX_SHOWN = 1_000_000
FIXTURES = ".fixtures"
"""The folder in scratch for the rubric's probes, which are named as `module:function`."""

Confinement = Literal["landlock", "user", "none"]
Stop = Literal["time", "idle", "memory", "disk", "processes", "large", "died", "garbled"]
"""The ways in which code ends without an answer."""


class Script(Struct, frozen=True):
    text: str
    imports: list[str]
    cell_starts: list[int] = []
    broken: dict[str, int] = {}
    """Names whose definitions did not parse, with the line."""
    aliases: dict[str, str] = {}
    """Mandated names, with the expression that the student's version goes by."""


class Spawn(Struct, tag=True):
    scratch: str
    memory_mb: int
    processes: bool
    imports: list[str]


class End(Struct, tag=True):
    pid: int
    wait: bool


class Begin(Struct, tag=True):
    files: dict[str, bytes]
    scripts: dict[str, Script]
    data_files: list[str]
    mains: list[str]
    mandated: list[str]
    skip: list[tuple[str, int]]
    setup: str
    processes: bool


class Replace(Struct, tag=True):
    """Overwrite these files, and forget everything that was loaded."""

    files: dict[str, bytes]


class Load(Struct, tag=True):
    file: str


class Calls(Struct, tag=True):
    file: str
    name: str
    probe: str
    inputs: list[bytes]
    reply_bytes: int


class Read(Struct, tag=True):
    file: str
    name: str
    reply_bytes: int


class Frame(Struct, frozen=True, array_like=True):
    file: str
    line: int


class Raised(Struct, frozen=True):
    kinds: list[str]
    """The exception's class, then its bases."""
    message: str
    frames: list[Frame]


class Outcome(Struct, tag=True, omit_defaults=True):
    kind: Literal["returned", "raised", "missing"] | Stop
    value: bytes = b""
    printed: str = ""
    raised: Raised | None = None
    excuse: Literal["", "package", "skipped", "unsupported", "cut"] = ""
    """Why a wrong outcome might not be the function's fault."""
    detail: str = ""
    seconds: float = 0.0


class Skipped(Struct, tag=True):
    """A top-level statement that did not finish."""

    file: str
    line: int
    raised: Raised | None = None
    stop: Stop | None = None
    hidden: bool = False


class Redirected(Struct, tag=True):
    """A path that does not exist here was taken to mean one of the course's data files."""

    file: str


class Progress(Struct, tag=True):
    """The top-level statement now running. Line 0 is the imports; no file means none."""

    file: str = ""
    line: int = 0


class Done(Struct, tag=True):
    problem: str = ""


Request = Begin | Replace | Load | Calls | Read
Reply = Outcome | Skipped | Redirected | Progress | Done


def framed(message: object) -> bytes:
    body = msgpack.encode(message)
    return len(body).to_bytes(HEADER_BYTES) + body
