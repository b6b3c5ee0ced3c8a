"""Keeping the figures that a student's code draws, even those that it closes or clears."""

import io
import re
import sys
from bisect import bisect_right
from contextlib import suppress
from pathlib import Path
from typing import Any

MAX_FIGURES = 24
_LONGEST_SIDE = 1100
_DOTS_PER_INCH = 110


class Gallery:
    """Made before the student's file is loaded. Text that matches `names` is drawn as `mask`."""

    def __init__(self, file: str, cell_starts: list[int], names: str, mask: str) -> None:
        self.file, self.cell_starts, self.names, self.mask = file, cell_starts, names, mask
        self.open: dict[Any, int] = {}
        """Each figure not yet drawn, with the line that began it."""
        self.drawn: list[tuple[int, bytes]] = []
        self.count = 0
        self.cell = 0
        self._watch()

    def pictures(self) -> tuple[list[tuple[int, bytes]], int]:
        """Return the PNGs with their lines, and how many figures there were in all."""
        for figure in list(self.open):
            self._draw(figure)
        return sorted(self.drawn, key=lambda one: one[0]), self.count

    def _watch(self) -> None:
        from matplotlib import pyplot
        from matplotlib.figure import Figure

        clear, current = Figure.clear, pyplot.gcf

        def keep_and_clear(figure: Any, *args: Any, **kwargs: Any) -> None:
            # A new figure clears itself, so this sees those too.
            self._draw(figure)
            self.cell = bisect_right(self.cell_starts, line := self._line())
            self.open[figure] = line
            clear(figure, *args, **kwargs)

        def current_in_this_cell() -> Any:
            # A notebook closes its figures at the end of each cell.
            if bisect_right(self.cell_starts, self._line()) != self.cell:
                pyplot.close("all")
            return current()

        Figure.clear = keep_and_clear  # type: ignore[method-assign, assignment]
        pyplot.gcf = current_in_this_cell
        pyplot.show = lambda *args, **kwargs: pyplot.close("all")

    def _line(self) -> int:
        """Return the top-level line of the student's file that is running."""
        line, frame = 0, sys._getframe().f_back
        while frame:
            if Path(frame.f_code.co_filename).name == self.file:
                line = frame.f_lineno
            frame = frame.f_back
        return line

    def _draw(self, figure: Any) -> None:
        from matplotlib.text import Text

        line = self.open.pop(figure, None)
        if line is None or not (figure.axes or figure.images or figure.texts):
            return
        self.count += 1
        if len(self.drawn) >= MAX_FIGURES:
            return
        # A figure that cannot be drawn stays in the count, and costs the others nothing.
        with suppress(Exception):
            for text in figure.findobj(Text) if self.names else ():
                text.set_text(re.sub(self.names, self.mask, text.get_text()))
            dots = min(_DOTS_PER_INCH, _LONGEST_SIDE / max(figure.get_size_inches()))
            picture = io.BytesIO()
            figure.savefig(picture, format="png", dpi=dots, bbox_inches="tight")
            self.drawn.append((line, picture.getvalue()))
