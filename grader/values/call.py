"""One call of a student's function: its arguments, its files, and what it should do."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from msgspec import Raw, msgpack

from grader.errors import RubricError
from grader.values.codec import pack, unpack
from grader.values.show import show


@dataclass(frozen=True, eq=False)
class Call:
    args: tuple[Any, ...] = ()
    kwargs: dict[str, Any] = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict)
    stated: tuple[Any, ...] = ()
    """The right answer as its only item, if the rubric states one; None is a possible answer."""
    error: str = ""

    def returns(self, value: Any) -> "Call":
        """State the right answer, in place of asking the reference."""
        return replace(self, stated=(value,))

    def raises(self, error: type[BaseException]) -> "Call":
        """Expect this exception, or a subclass of it."""
        if not (isinstance(error, type) and issubclass(error, BaseException)):
            raise RubricError(f"raises() takes an exception class, not {error!r}")
        return replace(self, error=error.__name__)

    def with_files(self, files: Mapping[str, str | bytes]) -> "Call":
        """Put these files in the working folder for the length of the call."""
        contents = {
            name: content.encode() if isinstance(content, str) else content
            for name, content in files.items()
        }
        return replace(self, files=self.files | contents)

    def inputs(self) -> bytes:
        """Return all that the sandbox may know of the call."""
        return pack([self.args, self.kwargs, self.files])

    def packed(self) -> bytes:
        return pack([self.args, self.kwargs, self.files, self.stated, self.error])

    @classmethod
    def unpacked(cls, data: bytes) -> "Call":
        """Read what `inputs` or `packed` wrote."""
        return cls(*unpack(data))

    @staticmethod
    def inputs_of(packed: bytes) -> bytes:
        """Cut the expectation off a packed call, without building its arguments."""
        return msgpack.encode(msgpack.decode(packed, type=list[Raw])[:3])

    def text(self, function: str, spell: Callable[[Any], str] = show) -> str:
        arguments = [*map(spell, self.args), *(f"{k}={spell(v)}" for k, v in self.kwargs.items())]
        line = ", ".join(arguments)
        if len(arguments) > 1 and (len(line) > 90 or "\n" in line):
            line = (
                "".join("\n    " + text.replace("\n", "\n    ") + "," for text in arguments) + "\n"
            )
        return f"{function}({line})"


def call(*args: Any, **kwargs: Any) -> Call:
    """Describe a call by its arguments."""
    return Call(args, kwargs)
