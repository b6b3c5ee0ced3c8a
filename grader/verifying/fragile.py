"""Cases whose answer changes when their input changes at the level of rounding."""

import math
import zlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from struct import pack as pack_bytes
from typing import Any

from msgspec import structs

from grader.cases.plan import Planned, fill
from grader.judging.cases import differ
from grader.pipeline.engine import Engine
from grader.values.call import Call
from grader.values.codec import pack, unpack
from grader.values.kinds import is_array, is_frame, is_series

_NUDGE = 2e-15


def _with_floats(value: Any, change: Callable[[float], float]) -> Any:
    if type(value) is float:
        return change(value) if math.isfinite(value) else value
    if type(value) in (list, tuple):
        return type(value)(_with_floats(item, change) for item in value)
    if isinstance(value, dict):
        return {key: _with_floats(item, change) for key, item in value.items()}
    if is_frame(value):
        value = value.copy()
        for column in range(value.shape[1]):
            value.isetitem(column, _with_floats(value.iloc[:, column], change))
    elif (is_array(value) or is_series(value)) and value.dtype == "float64":
        cells = (value.to_numpy() if is_series(value) else value).copy()
        cells.flat = _with_floats(cells.ravel().tolist(), change)
        return type(value)(cells, value.index, name=value.name) if is_series(value) else cells
    return value


def fragile_cases(engine: Engine, planned: Planned) -> Iterator[str]:
    originals: dict[float, float] = {}

    def nudge(number: float) -> float:
        # Equal values get equal nudges: a tie that the author wrote is no accident of rounding.
        moved = number * (1 + _NUDGE * (zlib.crc32(pack_bytes("d", number)) / 2**31 - 1))
        originals[moved] = number
        return moved

    calls = [planned.call(case) for case in range(len(planned.calls))]
    moved = [
        Call(_with_floats(c.args, nudge), _with_floats(c.kwargs, nudge), c.files) for c in calls
    ]
    if not originals:
        return
    twin = replace(planned)
    # The number keeps apart two cases that differed only in what they expect.
    packed = [call.returns(number).packed() for number, call in enumerate(moved)]
    fill(twin, [[packed[case] for case in cases] for cases in planned.by_criterion])
    item, expected = planned.item, engine.key.expected(planned).readings[0]
    outcomes = engine.key.run(engine.key.variant(planned, []), [twin])[twin].outcomes
    for criterion, cases in zip(item.criteria, planned.by_criterion, strict=True):
        for case in cases:
            outcome = outcomes[case]
            if outcome and outcome.kind == "returned":
                # An input that is merely handed back has not changed the answer.
                value = _with_floats(
                    unpack(outcome.value), lambda number: originals.get(number, number)
                )
                outcome = structs.replace(outcome, value=pack(value))
            if outcome and (
                found := differ(
                    item, item.comparison(criterion), calls[case], outcome, expected[case]
                )
            ):
                yield f"{criterion.sentence}: {calls[case].text(item.name):.300}\n    {found.summary} {found.detail}"
                break
