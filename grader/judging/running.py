"""Getting the outcomes of some items for one piece of work, from the store or the sandbox."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from msgspec import msgpack, structs

from grader.cases.plan import Plan, Planned
from grader.files import digest
from grader.judging.findings import Ran
from grader.judging.store import Store, engine_key
from grader.judging.work import Work
from grader.sandbox.host import Runner
from grader.sandbox.jobs import Setting, Task
from grader.sandbox.protocol import Skipped


def task_for(
    planned: Planned, seconds: float, reply_bytes: int, leaves_no_trace: bool = False
) -> Task:
    item = planned.item
    return Task(
        item.file,
        item.name,
        planned.kind,
        planned.cases,
        planned.probe,
        seconds,
        reply_bytes,
        leaves_no_trace,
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
        """Run whatever is not stored, or with `again` everything."""
        limits = [setting.imports, setting.shown_from, setting.statement_seconds, setting.memory_mb]
        groups: dict[object, list[Planned]] = defaultdict(list)
        for planned in tasks:
            # A timed function has a process to itself, where no other's work can be remembered.
            groups[planned if planned.kind == "timed" else planned.item.file].append(planned)
        found: dict[Planned, Ran] = {}
        new: dict[str, object] = {}
        stalls = list(stalls)
        for group in groups.values():
            job = work.job(setting, [tasks[planned] for planned in group], stalls)
            how = msgpack.encode([limits, job.scripts, job.is_forgiving, job.methods, job.reseeds])
            common = digest(self.environment_key, work.submission.key, how)
            keys = {
                p: digest("ran", common, p.key, repr((tasks[p].seconds, tasks[p].reply_bytes)))
                for p in group
            }
            found |= {p: ran for p in group if not again and (ran := self.store.get(keys[p], Ran))}
            if not (left := [planned for planned in group if planned not in found]):
                continue
            report = self.runner.run(structs.replace(job, tasks=[tasks[one] for one in left]))
            stalls = [stall for stall in report.stalls if not stall.hidden]
            for n, planned in enumerate(left):
                ran = Ran(
                    report.outcomes[n],
                    report.is_isolated[n],
                    report.skipped,
                    report.events,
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
