"""Recognising a question that only asks for another form: a time zone, dtypes or an order."""

from collections import defaultdict

from grader.cases.plan import Planned
from grader.compare import forms
from grader.compare.base import apply
from grader.compare.values import OtherZone
from grader.judging.cases import expected_of
from grader.sandbox.protocol import Outcome
from grader.values.kinds import kind_of


def reshaped_argument(tested: dict[Planned, list[Outcome]]) -> int | None:
    """Return the argument that the comparison takes for the answer wherever it is of the same kind.

    `tested` are all the items of one function, with the reference's outcomes.
    """
    changes: dict[int, int] = defaultdict(int)
    ruled_out: set[int] = set()
    for planned, reference in tested.items():
        for case, outcome in enumerate(reference):
            item, call = planned.item, planned.call(case)
            if call.error or outcome.kind != "returned":
                continue
            expected, given = expected_of(item, call, outcome), [*call.args, *call.kwargs.values()]
            alike = {n for n, one in enumerate(given) if kind_of(one) == kind_of(expected)}
            for place in alike - ruled_out:
                try:
                    found = apply(item.compare, given[place], expected, call)
                except Exception:  # A comparison need not be ready for an argument.
                    ruled_out.add(place)
                    continue
                if isinstance(found, OtherZone | None):
                    changes[place] += len(
                        forms.changes(*map(forms.form_of, (given[place], expected)))
                    )
                else:
                    ruled_out.add(place)
            # Only an edge case, such as None, may have no argument like its result.
            is_edge = any(one is None for one in [*given, expected])
            if not is_edge and not alike - ruled_out:
                return None
    return min((place for place in changes.keys() - ruled_out if changes[place]), default=None)
