"""Verdicts on a function, from the outcomes of all its cases."""

import math
import re
from typing import Any

from msgspec import msgpack

from grader.cases.plan import TIMED_REPEATS, Planned
from grader.compare.base import Comparison, Difference, Undecided
from grader.files import digest
from grader.judging.cases import differ, evidence, is_excused, is_same, verdict_on
from grader.judging.findings import PASS, Evidence, Expected, Ran, Verdict
from grader.judging.wording import EXCUSES
from grader.judging.work import Work
from grader.rubric.criteria import Cases, Criterion, Speed
from grader.sandbox.protocol import Outcome
from grader.source.names import definitions, is_stub
from grader.values.codec import pack, unpack
from grader.values.kinds import is_array, is_frame, is_series
from grader.values.show import clip

_MUCH_LARGER, _LARGE_BYTES, _SLOW_SHARE = 4, 2000, 0.1
_NOISE_SECONDS = 0.002
_AS_GOOD_AS_THE_REFERENCE = 3


class FunctionJudge:
    def __init__(self, planned: Planned, work: Work, ran: Ran, expected: Expected) -> None:
        self.planned, self.item, self.work = planned, planned.item, work
        self.outcomes, self.expected, self._skipped = ran.outcomes, expected, ran.skipped
        self._differences: dict[tuple[int, int, int], Difference | None] = {}

    def difference(self, case: int, comparison: Comparison, reading: int) -> Difference | None:
        outcome, reference = self.outcomes[case], self.expected.readings[reading][case]
        # The reference's own outcomes were judged right before any student's were looked at.
        if outcome is None or is_same(self.item, outcome, reference):
            return None
        key = (case, id(comparison), reading)
        if key not in self._differences:
            call = self.planned.call(case)
            self._differences[key] = differ(self.item, comparison, call, outcome, reference)
        return self._differences[key]

    def meets(self, number: int, reading: int) -> bool:
        """Tell quickly whether every case of a criterion is right."""
        comparison = self.item.comparison(self.item.criteria[number])
        return all(
            self.outcomes[case] and not self.difference(case, comparison, reading)
            for case in self.planned.by_criterion[number]
        )

    def verdict(self, number: int, reading: int) -> Verdict:
        criterion, cases = self.item.criteria[number], self.planned.by_criterion[number]
        comparison = self.item.comparison(criterion)
        wrong = {
            case: found for case in cases if (found := self.difference(case, comparison, reading))
        }
        if wrong:
            # A sure failure before a doubt, then one that can be shown, then the smallest.
            case = min(wrong, key=lambda n: (self._is_doubt(n, wrong[n]), *self._rank(n)))
            verdict = self._verdict_on(case, wrong[case], criterion, reading)
            return self._doubting_the_name(verdict)
        if not all(self.outcomes[case] for case in cases):
            return Verdict("error", "Some of its cases were not run.")
        if isinstance(criterion.check, Speed):
            return self._speed(criterion.check, cases)
        return PASS

    def _rank(self, case: int) -> tuple[bool, int]:
        return not self.planned.cases[case].public, len(self.planned.cases[case].inputs)

    def _is_doubt(self, case: int, difference: Difference) -> bool:
        outcome = self.outcomes[case]
        assert outcome
        return (
            isinstance(difference, Undecided)
            or is_excused(self.item, outcome)
            or outcome.kind in {"time", "memory"}
        )

    def _verdict_on(
        self, case: int, difference: Difference, criterion: Criterion, reading: int
    ) -> Verdict:
        outcome, reference = self.outcomes[case], self.expected.readings[reading][case]
        assert outcome
        if outcome.kind == "missing":
            return self._missing(outcome)
        public, call = self.planned.cases[case].public, self.planned.call(case)
        shown = evidence(
            self.work, self.item, call, outcome, reference, difference.detail, public=public
        )
        if self._lacks_a_default(outcome):
            return Verdict("person", "It requires an argument that the question leaves out.", shown)
        is_limit = outcome.kind in {"time", "memory"} and isinstance(criterion.check, Cases)
        if is_limit and self._may_only_be_slow(case, criterion, reading):
            return Verdict("person", f"It is right on smaller cases. {difference.summary}", shown)
        return verdict_on(self.work, self.item, outcome, difference, shown)

    def _lacks_a_default(self, outcome: Outcome) -> bool:
        """The call never entered the student's code, so nothing is known of whether that is right."""
        raised, own = outcome.raised, definitions(self.work.programs[self.item.file])
        if not raised or self.work.own_frames(raised.frames):
            return False
        named = re.match(r"(\w+)\(\) missing \d+ required", raised.message)
        return bool(named and named[1] in own and not is_stub(own[named[1]]))

    def _may_only_be_slow(self, case: int, criterion: Criterion, reading: int) -> bool:
        """Tell a function that is right but slow from one that never ends."""
        answered = {n: one for n, one in enumerate(self.outcomes) if one and one.kind == "returned"}
        right = [n for n in answered if not self.difference(n, self.item.compare, reading)]
        if not right or len(right) < len(answered) / 2:
            return False
        size = len(self.planned.cases[case].inputs)
        largest = max(len(self.planned.cases[n].inputs) for n in right)
        return (
            getattr(criterion.check, "large", False)
            or size > max(_MUCH_LARGER * largest, _LARGE_BYTES)
            or max(answered[n].seconds for n in right) > _SLOW_SHARE * self.expected.seconds
        )

    def _missing(self, outcome: Outcome) -> Verdict:
        file, name = self.item.file, self.item.name
        for broken in self.work.programs[file].broken:
            if name in broken.names:
                reason = f"{name} is not valid Python: {clip(broken.message, 200)}."
                return Verdict("fail", reason, remarks=[self.work.quote(file, broken.line)])
        if outcome.excuse:
            return Verdict("person", f"{name} could not be defined. {EXCUSES[outcome.excuse]}.")
        if name in self.work.scripts[file].aliases:
            return Verdict(
                "person",
                f"{name} was looked for as {clip(self.work.real_name(self.item), 80)}, in vain.",
            )
        if written := definitions(self.work.programs[file]).get(name):
            reason = f"{name} is written, but was not there once {file} had loaded."
            is_faulty = any(
                (skip.file, skip.line) == (file, written.lineno) for skip in self._skipped
            )
            # Its own fault is in the notes. Otherwise some other statement removed it.
            return Verdict(
                "fail" if is_faulty else "person",
                reason,
                remarks=[self.work.quote(file, written.lineno)],
            )
        return Verdict("fail", f"{file} does not define {name}.")

    def _doubting_the_name(self, verdict: Verdict) -> Verdict:
        """A failure is not sure if another of the student's functions may have been meant."""
        if verdict.state != "fail":
            return verdict
        for name in (self.item.name, *self.item.also):
            others = self.work.near_misses(self.item.file, name)
            if others == [name]:
                return Verdict("person", f"{name} is written, but not where it can be imported.")
            if others:
                return Verdict(
                    "person", f"{name} is missing. Is it {clip(' or '.join(others[:3]), 200)}?"
                )
        if len(passed := self.work.passed_for(self.item)) > 1:
            listed = clip(", ".join(passed), 200)
            return Verdict(
                "person",
                f"Several functions could be {self.item.name}: {listed}.",
                verdict.evidence,
            )
        return verdict

    def _speed(self, check: Speed, cases: list[int]) -> Verdict:
        mine, theirs = (_fastest(one, cases) for one in (self.outcomes, self.expected.readings[0]))
        slower = mine[-1] / theirs[-1]
        times = ", ".join(
            f"size {size}: {a:.3f} s against {b:.3f} s"
            for size, a, b in zip(check.sizes, mine, theirs, strict=True)
        )
        shown = Evidence(False, detail=times)
        if check.within and slower > check.within:
            reason = f"It takes more than {check.within:g} times as long as the reference."
            return Verdict("fail", reason, shown)
        if check.power and slower > _AS_GOOD_AS_THE_REFERENCE:
            larger = check.sizes[1] / check.sizes[0]
            if mine[1] / mine[0] > larger**check.power:
                reason = f"An input {larger:g} times as large takes over {larger**check.power:.0f} times as long."
                return Verdict("fail", reason, shown)
        return PASS

    def ignores_its_input(self) -> str:
        """Say so if a function that should vary is a constant, or only hands an argument back."""
        outcomes = [one for one in self.outcomes if one]
        if (
            self.item.probe
            or len(outcomes) < len(self.outcomes)
            or any(is_excused(self.item, one) for one in outcomes)
        ):
            return ""
        if _is_constant(outcomes, self.item.prints) and not _is_constant(
            self.expected.readings[0], self.item.prints
        ):
            if outcomes[0].kind == "missing":
                return f"{self.item.name} is missing."
            return "It gives the same result whatever its input."
        echoes = (
            one.value in map(pack, self.planned.call(case).args)
            for case, one in enumerate(outcomes)
        )
        return "It only returns its own input." if all(echoes) else ""

    def matches(self, mistaken: list[Outcome | None], *, in_form_too: bool) -> bool:
        """Tell whether the student's results are those of a known mistake, case by case."""
        for case, (mine, theirs) in enumerate(zip(self.outcomes, mistaken, strict=True)):
            if mine is None or theirs is None or mine.kind != theirs.kind:
                return False
            if mine.raised and theirs.raised and mine.raised.kinds[:1] != theirs.raised.kinds[:1]:
                return False
            if mine.kind == "returned" and not is_same(self.item, mine, theirs):
                if not self._agrees(case, mine, theirs, in_form_too):
                    return False
        return True

    def _agrees(self, case: int, mine: Outcome, theirs: Outcome, in_form_too: bool) -> bool:
        call = self.planned.call(case)
        call = type(call)(call.args, call.kwargs, call.files)
        for number in self.planned.cases[case].groups:
            criterion = self.item.criteria[number]
            is_ignored = criterion.is_of_form and not in_form_too
            comparison = self.item.compare if is_ignored else self.item.comparison(criterion)
            try:
                # Where a comparison goes by the call alone, wrong in the same words is the best match.
                own = differ(self.item, comparison, call, theirs, theirs)
                found = differ(self.item, comparison, call, mine, theirs)
            except Exception:  # A comparison need not be ready for a mistake as its expected value.
                return False
            if (own and own.summary) != (found and found.summary):
                return False
        return True

    def behaviour(self, reading: int) -> str:
        """Name the way in which the results are wrong, without regard to rounding."""
        wrong = sorted(
            {
                case
                for (case, _, own), found in self._differences.items()
                if found and own == reading
            }
        )
        return digest(*(msgpack.encode([case, self._gist(case)]) for case in wrong))[:10]

    def _gist(self, case: int) -> str:
        outcome = self.outcomes[case]
        assert outcome
        if outcome.kind != "returned":
            return "".join(outcome.raised.kinds[:1]) if outcome.raised else outcome.kind
        if self.item.prints:
            return " ".join(outcome.printed.split())
        try:
            return ascii(_rounded(unpack(outcome.value)))
        except Exception:  # Not every value that decodes can be written out.
            return "garbled"


def _is_constant(outcomes: list[Outcome], prints: bool) -> bool:
    gists = {
        (one.kind, one.printed if prints else one.value, one.raised and tuple(one.raised.kinds))
        for one in outcomes
    }
    return len(gists) == 1


def _fastest(outcomes: Any, cases: list[int]) -> list[float]:
    """Noise only ever adds time, so the least of the repeats is the best measure of each size."""
    seconds = [outcomes[case].seconds for case in cases]
    groups = (seconds[n : n + TIMED_REPEATS] for n in range(0, len(seconds), TIMED_REPEATS))
    return [max(min(group), _NOISE_SECONDS) for group in groups]


def _rounded(value: Any) -> Any:
    if is_frame(value) or is_series(value):
        value = value.to_numpy()
    if is_array(value):
        return _rounded(value.ravel()[:: math.ceil(value.size / 200) or 1].tolist())
    if isinstance(value, dict):
        return sorted(map(ascii, map(_rounded, value.items())))
    if isinstance(value, set | frozenset):
        return sorted(map(ascii, map(_rounded, value)))
    if isinstance(value, list | tuple):
        return [_rounded(item) for item in value]
    if isinstance(value, int):
        return hex(value)
    return f"{value:.5g}" if isinstance(value, float) else value
