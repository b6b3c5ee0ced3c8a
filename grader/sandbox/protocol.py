"""The messages between the grader and a sandboxed process, each sent after its length."""

from typing import Literal

from msgspec import Struct, msgpack

HEADER_BYTES = 4
MAX_PRINTED = 64_000
MAX_SHOWN = 1_000_000
END_OF_PRINT = "\x1e"
"""Follows each `print` or cell's result in what a file shows while it loads."""
END_OF_STATEMENT = "\x1d"
FIXTURES = ".fixtures"
"""The folder in scratch for the rubric's probes, which are named as `module:function`."""

Confinement = Literal["landlock", "user", "none"]
Undo = Literal["", "files", "everything"]
Renewal = Literal["", "load", "restart"]
Stop = Literal["time", "idle", "memory", "disk", "processes", "large", "died", "garbled"]
"""The ways in which code ends without an answer."""


class Script(Struct, frozen=True):
    path: str
    """Where its text lies in the working folder."""
    text: str
    imports: list[str] = []
    cell_starts: list[int] = []
    is_main: bool = False
    """Whether it runs as `python file.py` or Jupyter would run it, and not as an import."""
    is_notebook: bool = False
    order: list[int] | None = None
    """Which of its top-level statements run, if not all in turn."""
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
    skip: list[tuple[str, int]]
    setup: str
    processes: bool
    is_forgiving: bool
    """Whether a path or a locale of the student's own machine is taken for what it is here."""
    reseeds: bool
    shown_from: list[str]
    """The files whose answers may be shown and not named."""
    methods: list[str]
    """Report the type of each object on which a method of one of these names is used."""


class Load(Struct, tag=True):
    file: str


class Calls(Struct, tag=True):
    file: str
    name: str
    probe: str
    inputs: list[bytes]
    reply_bytes: int
    undo: Undo = ""
    """What of their doings later calls must not see. If anything, `Done` follows the outcomes."""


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
    name: str = ""
    """The variable, attribute, module or file that was not found."""
    owner: str = ""
    """The library's module or class that lacks the attribute, or else the one that was called."""
    lookalike: str = ""
    """An attribute of the owner's that is one slip of the finger from the missing one."""


class Event(Struct, tag=True, frozen=True, omit_defaults=True):
    """Something that happened while code ran, and that its result does not show."""

    kind: Literal[
        "caught", "refused", "misplaced", "redirected", "absent", "ignored", "drew", "method"
    ]
    detail: str = ""
    raised: Raised | None = None
    file: str = ""
    line: int = 0
    """The top-level statement that was running, if any. The grader fills this in, and the rest."""
    hidden: bool = False


class Outcome(Struct, tag=True, omit_defaults=True):
    kind: Literal["returned", "raised", "missing"] | Stop
    value: bytes = b""
    """For a variable that is missing, the numbers that the file's other variables hold."""
    printed: str = ""
    raised: Raised | None = None
    is_cut: bool = False
    """Whether more was printed than is kept."""
    events: list[Event] = []
    detail: str = ""
    seconds: float = 0.0
    hidden: bool = False


class Skipped(Struct, tag=True):
    """A top-level statement that did not finish."""

    file: str
    line: int
    raised: Raised | None = None
    stop: Stop | None = None
    hidden: bool = False


class Progress(Struct, tag=True):
    """The top-level statement now running. No file means none."""

    file: str = ""
    line: int = 0


class Importing(Struct, tag=True):
    """A library's import begins or ends. Its time is not the student's."""

    has_begun: bool


class Done(Struct, tag=True):
    problem: str = ""
    next: Renewal = ""
    """What it takes for the next calls to find things as they were after loading."""


Request = Begin | Load | Calls | Read
Reply = Outcome | Skipped | Event | Progress | Importing | Done


def framed(message: object) -> bytes:
    body = msgpack.encode(message)
    return len(body).to_bytes(HEADER_BYTES) + body
