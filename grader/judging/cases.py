"""Whether one outcome is right, and the evidence if it is not."""

from typing import Any

from grader.compare.base import Comparison, Difference, apply
from grader.judging.findings import Evidence
from grader.judging.wording import STOPS, error_kind, error_text
from grader.judging.work import Work
from grader.rubric.items import Item
from grader.sandbox.protocol import Outcome
from grader.values.call import Call
from grader.values.codec import Garbled, unpack
from grader.values.show import clip, show

_NONE = b"\xc0"


def answer_of(item: Item, outcome: Outcome) -> Any:
    return outcome.printed if item.prints else unpack(outcome.value)


def is_same(item: Item, a: Outcome, b: Outcome) -> bool:
    """Tell, without decoding, that two outcomes cannot be judged differently."""
    if a.kind != "returned" or b.kind != "returned":
        return False
    return a.printed == b.printed if item.prints else a.value == b.value


def expected_of(item: Item, call: Call, reference: Outcome) -> Any:
    return call.stated[0] if call.stated else answer_of(item, reference)


def differ(
    item: Item, comparison: Comparison, call: Call, outcome: Outcome, reference: Outcome
) -> Difference | None:
    """Compare an outcome with what the call should have done."""
    if outcome.kind == "raised" and outcome.raised:
        if call.error and call.error in outcome.raised.kinds:
            return None
        instead = " where it should raise another exception" if call.error else ""
        return Difference(f"It raised {error_kind(outcome.raised)}{instead}.")
    if outcome.kind != "returned":
        return Difference(f"It {STOPS.get(outcome.kind, 'is not there')}.")
    if call.error:
        return Difference("It returned where it should raise an exception.")
    try:
        got = answer_of(item, outcome)
    except Garbled:
        return Difference(f"It {STOPS['garbled']}.")
    expected = expected_of(item, call, reference)
    if got is None and expected is not None:
        return _nothing_returned(comparison, expected, call, outcome.printed)
    if item.prints and not got.strip() and expected.strip():
        was_returned = outcome.value != _NONE and not item.probe
        return Difference(
            "The result was returned but not printed." if was_returned else "Nothing was printed."
        )
    return apply(comparison, got, expected, call)


def _nothing_returned(
    comparison: Comparison, expected: Any, call: Call, printed: str
) -> Difference | None:
    try:
        if not apply(comparison, None, expected, call):
            return None
    except (TypeError, AttributeError, ValueError):
        pass  # An author's comparison need not be ready for None.
    if printed.strip():
        return Difference("It returned None: a result may have been printed but not returned.")
    return Difference("It returned None.")


def evidence(
    work: Work,
    item: Item,
    call: Call,
    outcome: Outcome,
    reference: Outcome,
    detail: str,
    *,
    public: bool,
) -> Evidence:
    name = item.probe.__name__ if item.probe else item.name
    files = "".join(
        f"\n# {file} holds {show(content.decode(errors='replace'), 600)}"
        for file, content in call.files.items()
    )
    shown = clip if item.prints else show
    expected = f"raises {call.error}" if call.error else shown(expected_of(item, call, reference))
    trace = []
    if outcome.raised:
        got = error_text(outcome.raised)
        trace = [
            work.quote(frame.file, frame.line) for frame in work.own_frames(outcome.raised.frames)
        ]
    elif outcome.kind == "returned":
        try:
            got = shown(answer_of(item, outcome))
        except Garbled:
            got = ""
    else:
        got, detail = "", outcome.detail and f"stopped: {outcome.detail}"
    printed = "" if item.prints else clip(outcome.printed.strip(), 1000)
    return Evidence(
        public, clip(call.text(name) + files, 4000), expected, got, clip(detail), printed, trace
    )
