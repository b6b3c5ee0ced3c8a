"""What students' code may use."""

from dataclasses import dataclass

from grader.errors import RubricError

MAX_PROCESSES = 64
"""Threads count too."""
MAX_DISK_MB = 256
MAX_FILES = 10_000
MAX_OPEN_FILES = 256
IMPORT_SECONDS = 60.0
MIN_REPLY_BYTES = 4_000_000
REPLY_FACTOR = 20


@dataclass(frozen=True, kw_only=True)
class Limits:
    """A call may take `seconds` of CPU time, or `slower` times the reference's if that is more."""

    seconds: float = 3.0
    slower: float = 50.0
    memory_mb: int = 1024

    def __post_init__(self) -> None:
        if min(self.seconds, self.slower, self.memory_mb) <= 0:
            raise RubricError("limits must be positive")

    def cpu(self, reference_seconds: float) -> float:
        return max(self.seconds, self.slower * reference_seconds)


def idle_seconds(cpu_seconds: float) -> float:
    """How long code may sleep or wait. Waiting for a busy CPU does not count."""
    return 3 * cpu_seconds
