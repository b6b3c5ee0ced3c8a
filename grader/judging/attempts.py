"""Running work plainly, and then with each kind of help, to find the way that does it justice."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from grader.cases.plan import Plan, Planned
from grader.judging.doubts import ANSWERED_BY_HELP, OF_THE_CODE_ITSELF, Leads
from grader.judging.findings import Finding, Help, Ran
from grader.judging.helping import HELPERS, Helper
from grader.judging.items import Judge
from grader.judging.key import Key
from grader.judging.running import Outcomes, task_for
from grader.judging.work import Work
from grader.sandbox.jobs import Task
from grader.sandbox.protocol import Outcome, Skipped

_NO_LEADS = Leads()


@dataclass(frozen=True)
class Attempt:
    """One way of running the work for an item, and what came of it."""

    planned: Planned
    work: Work
    ran: Ran | None
    finding: Finding

    @cached_property
    def score(self) -> tuple[int, int]:
        """Under the best reading, how many criteria with cases are met, and how many are not lost."""
        readings = (
            [one.state for one, cases in zip(own, self.planned.by_criterion, strict=True) if cases]
            for own in self.finding.readings
        )
        return max((own.count("pass"), len(own) - own.count("fail")) for own in readings)

    @property
    def passes(self) -> int:
        return self.score[0]

    @property
    def doubts(self) -> set[str]:
        return {verdict.doubt for own in self.finding.readings for verdict in own if verdict.doubt}

    @property
    def has_failed(self) -> bool:
        return bool(self.ran) and self.passes < sum(map(bool, self.planned.by_criterion))


class Attempter:
    def __init__(self, plan: Plan, key: Key, outcomes: Outcomes) -> None:
        self.key, self.outcomes, self._judge = key, outcomes, Judge(plan, key)

    def best(self, work: Work, items: list[Planned]) -> list[Attempt]:
        best = {one.planned: one for one in self.once(work, items, [])}
        for helper in HELPERS:
            groups: dict[tuple[str, Help], list[Attempt]] = defaultdict(list)
            for one in best.values():
                item = one.planned.item
                if one.ran and one.has_failed and (help := helper.suggest(one.work, item, one.ran)):
                    groups[item.file, help].append(one)
            for (_, help), group in groups.items():
                # Waking cells moves the lines.
                stalls = group[0].finding.stalls if help.wakes == group[0].work.help.wakes else []
                for new in self.once(work.helped(help), [one.planned for one in group], stalls):
                    if _replaces(new, best[new.planned], helper):
                        best[new.planned] = new
        return list(best.values())

    def once(self, work: Work, items: list[Planned], stalls: list[Skipped]) -> list[Attempt]:
        tasks = {p: self._task(work, p) for p in items if p.cases and p.item.file in work.programs}
        ran = self.outcomes.of(work, self.key.setting, tasks, stalls=stalls) if tasks else {}
        attempts = (self.judged(planned, work, ran.get(planned)) for planned in items)
        return [self._confirmed(one) if one.has_failed else one for one in attempts]

    def judged(
        self, planned: Planned, work: Work, ran: Ran | None, leads: Leads = _NO_LEADS
    ) -> Attempt:
        return Attempt(planned, work, ran, self._judge.finding(planned, work, ran, leads))

    def _confirmed(self, attempt: Attempt) -> Attempt:
        """Repeat a failure alone, if another function's calls had run in its process."""
        planned, work, ran = attempt.planned, attempt.work, attempt.ran
        if not ran or ran.is_isolated or all(map(_is_unwritten, ran.outcomes)):
            return attempt
        task = {planned: self._task(work, planned)}
        alone = self.outcomes.of(work, self.key.setting, task, again=True, stalls=ran.stalls)
        return self.judged(planned, work, alone[planned])

    def _task(self, work: Work, planned: Planned) -> Task:
        expected = self.key.expected(planned)
        is_traceless = planned.kind == "call" and work.leaves_no_trace(planned.item)
        return task_for(planned, expected.seconds, expected.reply_bytes, is_traceless)


def _replaces(new: Attempt, old: Attempt, helper: Helper) -> bool:
    if new.passes == old.passes and helper.leaves_out:
        # Leaving code out must not raise a doubt by itself.
        is_there = new.ran and not any(map(_is_unwritten, new.ran.outcomes))
        return bool(is_there) and new.score > old.score and new.doubts <= OF_THE_CODE_ITSELF
    if new.score > old.score:
        return True
    if not helper.is_nearer_home or new.passes < old.passes or not old.ran:
        return False
    if new.score < old.score:
        # What is still wrong once their machine is stood in for is proven wrong.
        return old.doubts <= ANSWERED_BY_HELP
    # Only the notes would differ, so hidden data must have no say in it.
    return helper.suggest(old.work, old.planned.item, old.ran.publicly()) == new.work.help


def _is_unwritten(outcome: Outcome | None) -> bool:
    raised = outcome.raised.kinds[:1] if outcome and outcome.raised else []
    return bool(outcome and outcome.kind == "missing") or raised == ["NotImplementedError"]
