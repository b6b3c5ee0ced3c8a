"""Standard output that keeps its beginning and lets the rest go."""

import io
import sys
from typing import Any

from grader.sandbox.protocol import END_OF_PRINT, END_OF_STATEMENT


class _Capped(io.BytesIO):
    room = 0
    marks_prints = False

    def write(self, data: Any) -> int:
        if self.room > 0:
            super().write(data[: self.room])
            if self.marks_prints and data[-1:] == b"\n":
                self.room -= super().write(END_OF_PRINT.encode())
        self.room -= len(data)
        return len(data)

    def fileno(self) -> int:
        return 1  # It leads nowhere.

    def close(self) -> None:
        """Stay open, whatever wrapper of the student's is thrown away."""


class Output:
    def __init__(self) -> None:
        self._kept = _Capped()
        self._streams = [_text_stream(self._kept), _text_stream(_Capped())]

    def start(self, room: int, *, marks_prints: bool = False) -> None:
        self._kept.seek(0)
        self._kept.truncate()
        self._kept.room, self._kept.marks_prints = room, marks_prints
        if any(stream.buffer is None for stream in self._streams):  # The student detached it.
            self._streams = [_text_stream(self._kept), _text_stream(_Capped())]
        # The same objects each time, because a module may have kept hold of them.
        sys.stdout, sys.stderr = self._streams
        sys.stdin = io.StringIO()

    def end_statement(self) -> None:
        if self._kept.marks_prints:
            self._kept.write(END_OF_STATEMENT.encode())

    @property
    def is_cut(self) -> bool:
        return self._kept.room < 0

    def text(self) -> str:
        return self._kept.getvalue().decode(errors="replace")


def _text_stream(buffer: _Capped) -> io.TextIOWrapper:
    return io.TextIOWrapper(buffer, "utf-8", "backslashreplace", newline="\n", write_through=True)
