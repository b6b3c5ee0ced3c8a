"""Standard output that keeps its beginning and lets the rest go."""

import io
import sys
from typing import Any


class _Capped(io.BytesIO):
    room = 0

    def write(self, data: Any) -> int:
        if self.room > 0:
            super().write(data[: self.room])
        self.room -= len(data)
        return len(data)

    def close(self) -> None:
        """Stay open, whatever wrapper of the student's is thrown away."""


class Output:
    def __init__(self) -> None:
        self._kept = _Capped()
        self._streams = [_text_stream(self._kept), _text_stream(_Capped())]

    def start(self, room: int) -> None:
        self._kept.seek(0)
        self._kept.truncate()
        self._kept.room = room
        if any(stream.buffer is None for stream in self._streams):  # The student detached it.
            self._streams = [_text_stream(self._kept), _text_stream(_Capped())]
        # The same objects each time, because a module may have kept hold of them.
        sys.stdout, sys.stderr = self._streams
        sys.stdin = io.StringIO()

    @property
    def is_cut(self) -> bool:
        return self._kept.room < 0

    def text(self) -> str:
        return self._kept.getvalue().decode(errors="replace")


def _text_stream(buffer: _Capped) -> io.TextIOWrapper:
    return io.TextIOWrapper(buffer, "utf-8", "backslashreplace", newline="\n", write_through=True)
