"""Getting the outcomes of some items for one piece of work, from the store or the sandbox."""

from collections.abc import Iterable
from functools import cached_property

from grader.cases.plan import Plan, Planned
from grader.files import digest
from grader.judging.findings import Ran
from grader.judging.store import Store, engine_key
from grader.judging.work import Work
from grader.sandbox.host import Runner
from grader.sandbox.jobs import Setting, Task
from grader.sandbox.protocol import Skipped


def task_for(planned: Planned, seconds: float, reply_bytes: int) -> Task:
    item = planned.item
    return Task(
        item.file, item.name, planned.kind, planned.cases, planned.probe, seconds, reply_bytes
    )


class Outcomes:
    def __init__(self, plan: Plan, runner: Runner, store: Store) -> None:
        self.plan, self.runner, self.store = plan, runner, store

    @cached_property
    def environment_key(self) -> str:
        data = (self.plan.public_data, self.plan.hidden_data)
        trees = (digest(*(piece for pair in tree.items() for piece in pair)) for tree in data)
        return digest(engine_key(), self.runner.confinement, self.plan.setup, *trees)

    def of(
        self,
        work: Work,
        setting: Setting,
        tasks: dict[Planned, Task],
        *,
        again: bool = False,
        stalls: Iterable[Skipped] = (),
    ) -> dict[Planned, Ran]:
        """Run in one process whatever is not stored, or with `again` everything."""
        limits = repr(
            [
                setting.imports,
                setting.mains,
                setting.mandated,
                setting.statement_seconds,
                setting.memory_mb,
            ]
        )
        aliases = repr([script.aliases for script in work.scripts.values()])
        common = digest(self.environment_key, limits, work.submission.key, aliases)
        keys = {
            planned: digest("ran", common, planned.key, repr((task.seconds, task.reply_bytes)))
            for planned, task in tasks.items()
        }
        found = {p: ran for p in tasks if not again and (ran := self.store.get(keys[p], Ran))}
        new: dict[str, object] = {}
        left = [planned for planned in tasks if planned not in found]
        # A timed function has a process to itself, where no other's work can be remembered.
        groups = [[p for p in left if p.kind != "timed"], *([p] for p in left if p.kind == "timed")]
        for group in filter(None, groups):
            job = work.job(setting, [tasks[planned] for planned in group], stalls)
            report = self.runner.run(job)
            stalls = [stall for stall in report.stalls if not stall.hidden]
            for planned, outcomes in zip(group, report.outcomes, strict=True):
                ran = Ran(
                    outcomes,
                    job.is_isolated,
                    report.skipped,
                    report.redirected,
                    report.load_seconds,
                )
                found[planned] = ran
                if not was_killed(ran):
                    new[keys[planned]] = ran
        if new:
            self.store.put(new)
        return found


def was_killed(ran: Ran) -> bool:
    """Only the machine can send this signal, so another run may well end otherwise."""
    return any(outcome and outcome.detail == "SIGKILL" for outcome in ran.outcomes)
