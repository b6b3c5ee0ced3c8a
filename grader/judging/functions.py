"""Verdicts on a function, from the outcomes of all its cases."""

import math
from functools import partial
from typing import Any

from msgspec import msgpack, structs

from grader.cases.plan import TIMED_REPEATS, Planned
from grader.compare import forms
from grader.compare.base import Comparison, Difference, Undecided
from grader.compare.values import OtherZone
from grader.files import digest
from grader.judging.cases import answer_of, differ, evidence, expected_of, is_same
from grader.judging.doubts import Failure, Leads, first_doubt
from grader.judging.findings import PASS, Evidence, Expected, Ran, Verdict
from grader.judging.loading import Loading
from grader.judging.verdicts import verdict_on
from grader.judging.work import Work
from grader.rubric.criteria import Cases, Criterion, Speed
from grader.sandbox.protocol import Outcome
from grader.source.names import definitions
from grader.values.codec import pack, unpack
from grader.values.kinds import is_array, is_frame, is_series
from grader.values.show import clip

_MUCH_LARGER, _LARGE_BYTES, _SLOW_SHARE = 4, 2000, 0.1
_NOISE_SECONDS = 0.002
_AS_GOOD_AS_THE_REFERENCE = 3


class FunctionJudge:
    def __init__(
        self,
        planned: Planned,
        work: Work,
        ran: Ran,
        expected: Expected,
        leads: Leads,
        reshaped: int | None,
    ) -> None:
        self.planned, self.item, self.work = planned, planned.item, work
        self.outcomes, self.expected = ran.outcomes, expected
        self._leads, self._reshaped = leads, reshaped
        self._loading = {
            public: Loading(work, self.item, ran, is_public=public) for public in (True, False)
        }
        self._differences: dict[tuple[int, int, int], Difference | None] = {}
        self._is_excused = False

    def difference(self, case: int, comparison: Comparison, reading: int) -> Difference | None:
        outcome, reference = self.outcomes[case], self.expected.readings[reading][case]
        # The reference's own outcomes were judged right before any student's were looked at.
        if outcome is None or is_same(self.item, outcome, reference):
            return None
        key = (case, id(comparison), reading)
        if key not in self._differences:
            call = self.planned.call(case)
            found = differ(self.item, comparison, call, outcome, reference)
            arguments = dict(enumerate([*call.args, *call.kwargs.values()]))
            is_of_form = self._reshaped in arguments and outcome.kind == "returned"
            if is_of_form and isinstance(found, OtherZone | None):
                given = arguments[self._reshaped or 0]
                right = expected_of(self.item, call, reference)
                found = forms.form_difference(answer_of(self.item, outcome), right, given) or found
            self._differences[key] = found
        return self._differences[key]

    def meets(self, number: int, reading: int) -> bool:
        """Tell quickly whether every case of a criterion is right."""
        comparison = self.item.comparison(self.item.criteria[number])
        return all(
            self.outcomes[case] and not self.difference(case, comparison, reading)
            for case in self.planned.by_criterion[number]
        )

    def verdict(self, number: int, reading: int, mistaken: list[Outcome | None] | None) -> Verdict:
        """`mistaken` are the outcomes of the known mistake that the results match, if one does."""
        criterion, cases = self.item.criteria[number], self.planned.by_criterion[number]
        comparison = self.item.comparison(criterion)
        unsure: list[tuple[bool, int, Failure]] = []
        # One proven failure is enough. It should be one that can be shown, and a small one.
        for case in sorted(cases, key=self._rank):
            if found := self.difference(case, comparison, reading):
                failure = self._failure(case, found, criterion, reading)
                if mistaken:
                    failure = failure.as_known_mistake(mistaken[case])
                is_in_doubt = first_doubt(failure) is not None
                self._is_excused |= is_in_doubt and not isinstance(found, Undecided)
                if not is_in_doubt and failure.outcome.kind not in {"time", "memory"}:
                    return self._verdict_on(case, failure, reading)
                unsure.append((is_in_doubt, case, failure))
        if unsure:
            _, case, failure = min(unsure, key=lambda one: one[0])
            return self._verdict_on(case, failure, reading)
        if not all(self.outcomes[case] for case in cases):
            return Verdict("error", "Some of its cases were not run.")
        if isinstance(criterion.check, Speed):
            return self._speed(criterion.check, cases)
        return PASS

    def _rank(self, case: int) -> tuple[bool, int]:
        return not self.planned.cases[case].public, len(self.planned.cases[case].inputs)

    def _failure(self, case: int, found: Difference, criterion: Criterion, reading: int) -> Failure:
        outcome, call = self.outcomes[case], self.planned.call(case)
        assert outcome
        if outcome.kind == "missing":
            found = self._absence()
        elif len(passed := self.work.passed_for(self.item)) > 1:
            found = Undecided(
                f"Several functions could be {self.item.name}: {clip(', '.join(passed), 200)}."
            )
        is_slow = partial(self._may_only_be_slow, case, criterion, reading)
        loading = self._loading[self.planned.cases[case].public]
        return Failure(self.work, self.item, loading, call, outcome, found, self._leads, is_slow)

    def _verdict_on(self, case: int, failure: Failure, reading: int) -> Verdict:
        outcome, public = failure.outcome, self.planned.cases[case].public
        if outcome.kind == "missing":
            verdict = verdict_on(failure, Evidence(public))
            # Why a function is not there is told from the code alone.
            told = verdict.told if verdict.state == "person" else ""
            return structs.replace(verdict, evidence=None, remarks=self._where_written(), told=told)
        reference, detail = self.expected.readings[reading][case], failure.difference.detail
        shown = evidence(
            self.work, self.item, failure.call, outcome, reference, detail, public=public
        )
        return verdict_on(failure, shown)

    def _may_only_be_slow(self, case: int, criterion: Criterion, reading: int) -> bool:
        """Tell a function that is right but slow from one that never ends."""
        if not isinstance(criterion.check, Cases):
            return False
        answered = {n: one for n, one in enumerate(self.outcomes) if one and one.kind == "returned"}
        right = [n for n in answered if not self.difference(n, self.item.compare, reading)]
        if not right or len(right) < len(answered) / 2:
            return False
        size = len(self.planned.cases[case].inputs)
        largest = max(len(self.planned.cases[n].inputs) for n in right)
        return (
            criterion.check.large
            or size > max(_MUCH_LARGER * largest, _LARGE_BYTES)
            or max(answered[n].seconds for n in right) > _SLOW_SHARE * self.expected.seconds
        )

    def _absence(self) -> Difference:
        file, name, work = self.item.file, self.item.name, self.work
        for broken in work.programs[file].broken:
            if name in broken.names:
                return Difference(f"{name} is not valid Python: {clip(broken.message, 200)}.")
        if name in work.aliases(file):
            return Undecided(
                f"{name} was looked for as {clip(work.real_name(self.item), 80)}, in vain."
            )
        if written := definitions(work.programs[file]).get(name):
            skipped = self._loading[True].skipped
            # Its own fault is in the notes. Otherwise some other statement removed it.
            is_faulty = any((skip.file, skip.line) == (file, written.lineno) for skip in skipped)
            said = f"{name} is written, but was not there once {file} had loaded."
            return Difference(said) if is_faulty else Undecided(said)
        return Difference(f"{file} does not define {name}.")

    def _where_written(self) -> list[str]:
        file, name = self.item.file, self.item.name
        program = self.work.programs[file]
        lines = [broken.line for broken in program.broken if name in broken.names]
        lines += [node.lineno for own, node in definitions(program).items() if own == name]
        return [self.work.quote(file, line) for line in lines[:1]]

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
            return Verdict("fail", reason, shown, told=reason)
        if check.power and slower > _AS_GOOD_AS_THE_REFERENCE:
            larger = check.sizes[1] / check.sizes[0]
            if mine[1] / mine[0] > larger**check.power:
                reason = f"An input {larger:g} times as large takes over {larger**check.power:.0f} times as long."
                return Verdict("fail", reason, shown, told=reason)
        return PASS

    def ignores_its_input(self) -> str:
        """Say so if a function that should vary is a constant, or only hands an argument back."""
        outcomes = [one for one in self.outcomes if one]
        is_answering = all(one.kind == "returned" for one in outcomes)
        if self.item.probe or len(outcomes) < len(self.outcomes) or self._is_excused:
            return ""
        if self._leads != Leads() or not (is_answering or outcomes[0].raised):
            return ""
        if _is_constant(outcomes, self.item.prints) and not _is_constant(
            self.expected.readings[0], self.item.prints
        ):
            return "It gives the same result whatever its input."
        echoes = (
            one.value in map(pack, self.planned.call(case).args)
            for case, one in enumerate(outcomes)
        )
        return "It only returns its own input." if not self.item.prints and all(echoes) else ""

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
