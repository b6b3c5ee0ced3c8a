"""From a failure to its verdict: a lost mark if no doubt applies, and otherwise a person's."""

from grader.judging.doubts import Failure, first_doubt
from grader.judging.findings import Evidence, Verdict
from grader.judging.wording import kind_of_failure


def verdict_on(failure: Failure, shown: Evidence) -> Verdict:
    work, outcome, leads = failure.work, failure.outcome, failure.leads
    if found := first_doubt(failure):
        doubt, cause = found
        told = "" if shown.public else doubt.told
        if cause == leads.other_name:
            # Hidden cases had a part in choosing the name, whichever case this is.
            told = leads.plainly or doubt.told
        return Verdict("person", cause, shown, told=told, doubt=doubt.name)
    reason = failure.difference.summary
    if outcome.raised and (frames := work.own_frames(outcome.raised.frames)):
        reason = f"{reason[:-1]} at {work.place(frames[-1].file, frames[-1].line)}."
    told = "" if shown.public else kind_of_failure(failure.item.name, outcome)
    return Verdict("fail", reason, shown, told=told)
