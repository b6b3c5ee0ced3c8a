"""What a kit knows of an assignment: its public side, with the answers worked out."""

from dataclasses import dataclass

from grader.cases.plan import Plan, Planned
from grader.judging.findings import Expected
from grader.judging.key import Mistaken
from grader.sandbox.jobs import Setting

FOLDER = ".grader"
FILE = "kit.pickle"
"""Written by the instructor and read only by the engine that lies beside it."""


@dataclass(frozen=True)
class Signature:
    text: str
    parameters: list[str]
    """Each is marked `*` if it takes many, and `=` if it has a default."""


@dataclass
class StoredKey:
    setting: Setting
    answers: dict[str, Expected]
    id: str = "kit"

    def expected(self, planned: Planned) -> Expected:
        return self.answers.get(planned.id) or Expected([], 0, 0)

    def mistaken(self, planned: Planned, reading: int) -> Mistaken:
        return []


@dataclass
class Kit:
    name: str
    plan: Plan
    key: StoredKey
    hidden: dict[str, list[str]]
    """For each part, the sentences of what only the real marking tests."""
    signatures: dict[str, dict[str, Signature]]
    modules: frozenset[str]
    """What can be imported in the real marking."""
    versions: dict[str, str]
