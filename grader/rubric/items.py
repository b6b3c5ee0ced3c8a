"""The things in a part that are marked: functions, answers, a file's quality, a person's reading."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

from grader.compare.base import Comparison
from grader.compare.numbers import Default
from grader.compare.values import close
from grader.rubric.criteria import (
    Cases,
    Criterion,
    Judgement,
    Marks,
    Speed,
    Style,
    Usage,
    Value,
    exact,
    names,
    require,
)
from grader.rubric.variants import Mistake, Reading
from grader.sandbox.limits import Limits
from grader.source.project import CODE_SUFFIXES

_CLOSE = close()
_ANSWER_REL = Default(1e-6)


@dataclass(frozen=True)
class Section:
    """How a Word report is divided: each heading that matches starts a section."""

    heading: str
    count: int
    words: int | None = None


@dataclass(eq=False)
class Item:
    file: str
    name: str
    criteria: tuple[Criterion, ...]
    compare: Comparison = _CLOSE
    probe: Callable[..., Any] | None = None
    prints: bool = False
    passed_to: str = ""
    also: tuple[str, ...] = ()
    readings: tuple[Reading, ...] = ()
    mistakes: tuple[Mistake, ...] = ()
    limits: Limits | None = None
    sections: Section | None = None
    tools: dict[str, tuple[str, str]] = field(default_factory=dict)
    other_names: tuple[str, ...] = ()

    def _validate(self, *checks: type, is_code: bool = True) -> None:
        require(
            isinstance(self.file, str) and isinstance(self.name, str), "give a file's name first"
        )
        path = PurePosixPath(self.file)
        require(path.name == self.file, f"{self.file!r} must be a file's name, without a folder")
        require(not is_code or path.suffix in CODE_SUFFIXES, f"{self.file!r} is not .py or .ipynb")
        require(
            not is_code or "." not in path.stem, f"{self.file!r} cannot be imported by its name"
        )
        for name in self.other_names:
            require(isinstance(name, str) and name.isidentifier(), f"{name!r} is not a name")
        require(self.criteria, f"{self.name} has no criteria")
        for one in self.criteria:
            require(
                isinstance(one, Criterion) and isinstance(one.check, checks),
                f"{type(self).__name__} cannot take {getattr(one, 'sentence', one)!r} as a criterion",
            )
        require(
            all(isinstance(one, Reading) for one in self.readings), "readings takes Reading(...)"
        )
        require(
            all(isinstance(one, Mistake) for one in self.mistakes), "mistakes takes Mistake(...)"
        )

    @property
    def is_by_person(self) -> bool:
        return self.has(Judgement)

    def has(self, check: type) -> bool:
        return any(isinstance(criterion.check, check) for criterion in self.criteria)

    def comparison(self, criterion: Criterion) -> Comparison:
        return getattr(criterion.check, "compare", None) or self.compare


class Function(Item):
    """A function or class of the student's, and the criteria that it is marked on."""

    def __init__(
        self,
        file: str,
        name: str,
        *criteria: Criterion,
        compare: Comparison = _CLOSE,
        probe: Callable[..., Any] | None = None,
        prints: bool = False,
        passed_to: str = "",
        also: str | Iterable[str] = (),
        other_names: str | Iterable[str] = (),
        readings: Iterable[Reading] = (),
        mistakes: Iterable[Mistake] = (),
        limits: Limits | None = None,
    ) -> None:
        super().__init__(file, name, criteria, compare, probe, prints, passed_to, names(also))
        self.readings, self.mistakes, self.limits = tuple(readings), tuple(mistakes), limits
        self.other_names = names(other_names)
        self._validate(Cases, Speed, Usage)
        require(name.isidentifier(), f"{name!r} is not the name of a function")
        for criterion in criteria:
            comparison = self.comparison(criterion)
            require(
                callable(comparison) and not isinstance(comparison, type),
                f"compare= of {name} takes a comparison, such as close(), with its brackets",
            )
        require(
            not (self.has(Speed) and self.has(Cases)),
            f"give the timed criteria of {name} a Function of their own",
        )
        require(
            not all(criterion.minor for criterion in criteria),
            f"{name} needs a criterion that tests what it does, or a stub would earn its marks",
        )


class Answer(Item):
    """A number that the student's file computes, as a variable or else as something that it shows."""

    def __init__(
        self,
        file: str,
        name: str,
        sentence: str,
        *,
        marks: Marks,
        rel: float = _ANSWER_REL,
        public: bool = False,
        needs: str | Iterable[str] = (),
        other_names: str | Iterable[str] = (),
        readings: Iterable[Reading] = (),
        mistakes: Iterable[Mistake] = (),
    ) -> None:
        criterion = Criterion(sentence, exact(marks), Value(rel), public, needs=names(needs))
        super().__init__(file, name, (criterion,), close(rel=rel, flat=True, any_container=True))
        self.readings, self.mistakes = tuple(readings), tuple(mistakes)
        self.other_names = names(other_names)
        self._validate(Value)
        require(name.isidentifier(), f"{name!r} is not the name of a variable")


class Quality(Item):
    """How well a file reads, scaled by the share of its mandated functions that were attempted."""

    def __init__(self, file: str, *criteria: Criterion) -> None:
        super().__init__(file, file, criteria)
        self._validate(Style)


class ByPerson(Item):
    """Marks that stay empty until a person gives them.

    `tools` gives the marker forms, each of which calls a function of the reference on typed text.
    """

    def __init__(
        self,
        file: str,
        sentence: str,
        *,
        marks: Marks,
        sections: Section | None = None,
        tools: dict[str, tuple[str, str]] | None = None,
    ) -> None:
        super().__init__(file, file, (Criterion(sentence, exact(marks), Judgement()),))
        self.sections, self.tools = sections, tools or {}
        self._validate(Judgement, is_code=False)
