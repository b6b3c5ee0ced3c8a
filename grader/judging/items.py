"""The finding on one item, from its code and from what one run of it did."""

from functools import cache

from grader.cases.plan import Plan, Planned
from grader.errors import GraderError
from grader.files import digest
from grader.judging.answers import AnswerJudge, holds_answer, number_of
from grader.judging.doubts import Leads
from grader.judging.findings import PASS, Evidence, Finding, Ran, Verdict
from grader.judging.functions import FunctionJudge
from grader.judging.key import Key
from grader.judging.offers import Question
from grader.judging.reading_code import judge_style, judge_usage
from grader.judging.reshaping import reshaped_argument
from grader.judging.wording import loading_notes
from grader.judging.work import Work
from grader.rubric.criteria import Criterion, Style, Usage
from grader.values.show import clip

_BY_PERSON = Verdict("person", "A person marks this.")


class Judge:
    def __init__(self, plan: Plan, key: Key) -> None:
        self.plan, self.key = plan, key
        self._reshaped = cache(self._reshaped_argument)

    def finding(self, planned: Planned, work: Work, ran: Ran | None, leads: Leads) -> Finding:
        item = planned.item
        if item.is_by_person:
            absent = work.doubts.get(item.file) or f"{item.file} was not handed in."
            return Finding(
                [[_BY_PERSON if item.file in work.submission.files else Verdict("person", absent)]]
            )
        if item.file not in work.programs:
            doubt = work.doubts.get(item.file)
            verdict = (
                Verdict("person", clip(doubt))
                if doubt
                else Verdict("fail", f"{item.file} was not handed in.")
            )
            return Finding([[verdict] * len(item.criteria)])
        try:
            read = [_from_source(one, planned, work, ran, leads) for one in item.criteria]
            if ran is None:
                finding = Finding([[verdict or PASS for verdict in read]])
            elif planned.kind == "read":
                finding = self._answer(planned, work, ran, leads)
            else:
                finding = self._function(planned, work, ran, leads, read)
        except GraderError:
            raise
        except Exception as error:
            # One student's odd value must not stop the class, or cost marks.
            cause = Evidence(False, detail=clip(f"{type(error).__name__}: {error}"))
            said = "The grader could not judge this."
            finding = Finding([[Verdict("error", said, cause, told=said)] * len(item.criteria)])
        finding.stalls, finding.help = ran.stalls if ran else [], work.help
        finding.notes = loading_notes(work, item.file, ran)
        return finding

    def _function(
        self, planned: Planned, work: Work, ran: Ran, leads: Leads, read: list[Verdict | None]
    ) -> Finding:
        expected = self.key.expected(planned)
        judge = FunctionJudge(planned, work, ran, expected, leads, self._reshaped(planned))
        tested = [number for number, verdict in enumerate(read) if verdict is None]
        readings = range(len(expected.readings))

        def verdicts(reading: int, mistake: int | None = None) -> list[Verdict]:
            mistaken = None if mistake is None else self.key.mistaken(planned, reading)[mistake]
            return [one or judge.verdict(n, reading, mistaken) for n, one in enumerate(read)]

        for reading in readings:
            if all(judge.meets(number, reading) for number in tested):
                return Finding([verdicts(reading)])
        finding = Finding([])
        for reading in readings:
            mistake = self._mistake(planned, judge, tested, reading) if ran.was_found else None
            finding.readings.append(verdicts(reading, mistake))
            if mistake is not None:
                finding.mistakes[reading] = mistake
        if reason := judge.ignores_its_input():
            # What such a function gets right, or nearly right, it does by accident.
            idle = Verdict("fail", reason)
            for own in finding.readings:
                for number in (number for number in tested if own[number].state != "fail"):
                    own[number] = idle
        best = max(readings, key=lambda r: sum(v.state == "pass" for v in finding.readings[r]))
        finding.behaviour = judge.behaviour(best)
        return finding

    def _reshaped_argument(self, planned: Planned) -> int | None:
        same = [
            one
            for one in self.plan.planned
            if (one.item.file, one.item.name) == (planned.item.file, planned.item.name)
            if one.kind == "call" and one.cases and not (one.item.probe or one.item.prints)
        ]
        if planned not in same:
            return None
        return reshaped_argument({one: self.key.expected(one).readings[0] for one in same})

    def _mistake(
        self, planned: Planned, judge: FunctionJudge, tested: list[int], reading: int
    ) -> int | None:
        criteria = planned.item.criteria
        is_wrong = not all(judge.meets(n, reading) for n in tested if not criteria[n].is_of_form)
        # A student may make a known mistake and also give the result in the wrong form.
        matching = (
            number
            for in_form_too in ([True, False] if is_wrong else [True])
            for number, mistaken in enumerate(self.key.mistaken(planned, reading))
            if mistaken and judge.matches(mistaken, in_form_too=in_form_too)
        )
        return next(matching, None)

    def _answer(self, planned: Planned, work: Work, ran: Ran, leads: Leads) -> Finding:
        item, outcome, expected = planned.item, ran.outcomes[0], self.key.expected(planned)
        assert outcome
        if any(holds_answer(item, outcome, one) for (one,) in expected.readings):
            return Finding([[PASS]])
        answers = [
            one for one in self.plan.planned if one.kind == "read" and one.item.file == item.file
        ]
        names = dict.fromkeys(one.item.name for one in answers)
        questions = {
            name: self._question([p for p in answers if p.item.name == name]) for name in names
        }
        twins = [p for p in answers if p.item.name == item.name and p.cases and p.cases[0].public]
        on_public = [] if planned.cases[0].public else self._values(twins)
        question = questions.pop(item.name)
        judge = AnswerJudge(item, work, ran, leads, question, list(questions.values()), on_public)
        finding = Finding([])
        for reading, (reference,) in enumerate(expected.readings):
            mistakes = [
                number_of(one[0]) if one else None for one in self.key.mistaken(planned, reading)
            ]
            verdict, mistake = judge.verdict(reference, mistakes)
            finding.readings.append([verdict])
            if mistake is not None:
                finding.mistakes[reading] = mistake
        mine = number_of(outcome)
        finding.behaviour = "" if mine is None else digest(f"{mine:.5g}")[:10]
        return finding

    def _question(self, same: list[Planned]) -> Question:
        part = next(one for one in self.plan.assignment.parts if one.id == same[0].part)
        sentences = (criterion.sentence for one in same for criterion in one.item.criteria)
        return Question(
            same[0].item.name, part.id, " ".join([part.title, *sentences]), self._values(same)
        )

    def _values(self, answers: list[Planned]) -> list[float]:
        numbers = (number_of(own[0]) for one in answers for own in self.key.expected(one).readings)
        return [number for number in numbers if number is not None]


def _from_source(
    criterion: Criterion, planned: Planned, work: Work, ran: Ran | None, leads: Leads
) -> Verdict | None:
    if isinstance(criterion.check, Usage):
        return judge_usage(criterion.check, planned.item, work, ran, leads)
    if isinstance(criterion.check, Style):
        return judge_style(criterion.check, planned.item, work, leads)
    return None
