"""Looking for right work where it earns no marks by itself: under other names, and in other code."""

from dataclasses import replace

from grader.cases.plan import Planned
from grader.judging.attempts import Attempt, Attempter
from grader.judging.doubts import Leads
from grader.judging.findings import Help
from grader.judging.helping import before_later_lines
from grader.judging.misnamed import Trials
from grader.judging.work import Work
from grader.rubric.criteria import Style
from grader.source.names import written_names


def with_leads(attempter: Attempter, work: Work, attempts: list[Attempt]) -> list[Attempt]:
    """Judge again those items for which there is a lead."""
    trials = Trials(work, attempter)
    rivals = _better_files(attempter, work, [one for one in attempts if one.has_failed])
    judged = []
    for one in attempts:
        item, leads = one.planned.item, Leads()
        if one.has_failed:
            names = () if one.planned.kind == "read" else (item.name, *item.also)
            leads = next(filter(None, (trials.lead(item.file, name) for name in names)), leads)
            other_code = rivals.get(one.planned) or _changed_later(attempter, one)
            leads = replace(leads, other_code=other_code)
        elif item.has(Style) and item.file in work.programs:
            leads = _on_unclear_functions(work, trials, item.file)
        is_unchanged = leads == Leads()
        judged.append(
            one if is_unchanged else attempter.judged(one.planned, one.work, one.ran, leads)
        )
    return judged


def _on_unclear_functions(work: Work, trials: Trials, file: str) -> Leads:
    lacking = [name for name in work.wanted[file] if name not in written_names(work.programs[file])]
    woken = written_names(work.helped(Help(wakes=True)).programs[file]) if lacking else set()
    unclear = ", ".join(name for name in lacking if name in woken or trials.lead(file, name))
    return Leads(unclear and f"It is not clear whether {unclear} was attempted.")


def _better_files(attempter: Attempter, work: Work, failed: list[Attempt]) -> dict[Planned, str]:
    """Try the files that were passed over, such as the notebook beside its old export."""
    found = {}
    for file, rivals in work.submission.rivals.items():
        own = {one.planned: one for one in failed if one.planned.item.file == file}
        for path, content in rivals.items() if own else ():
            files = work.submission.files | {file: content}
            other = Work(replace(work.submission, files=files, rivals={}), work.plan)
            for attempt in attempter.best(other, list(own)):
                if attempt.passes > own[attempt.planned].passes:
                    found[attempt.planned] = f"It does better in {path}, which was not marked."
    return found


def _changed_later(attempter: Attempter, failed: Attempt) -> str:
    planned, work = failed.planned, failed.work
    for help in before_later_lines(work, planned.item, failed.ran) if failed.ran else ():
        (attempt,) = attempter.once(work.helped(help), [planned], failed.finding.stalls)
        if attempt.passes > failed.passes:
            return (
                "It does better where it is written, before later lines change it or what it uses."
            )
    return ""
