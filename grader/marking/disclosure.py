"""What a student may be shown of their result. Every student-facing report starts here."""

from msgspec.structs import replace

from grader.marking.results import CriterionResult, ItemResult, StudentResult

_UNTOLD = {"fail": "It failed on a hidden case.", "person": "A person will decide this."}


def disclosed(one: CriterionResult) -> CriterionResult:
    """Of a hidden case, leave only the verdict and the kind of failure."""
    if one.evidence is None or one.evidence.public:
        return replace(one, reason=one.told or one.reason)
    return replace(one, reason=one.told or _UNTOLD.get(one.state, ""), evidence=None)


def for_student(result: StudentResult, feedback: str) -> StudentResult:
    def criterion(one: CriterionResult) -> CriterionResult:
        if feedback == "marks":
            return replace(one, reason="", told="", evidence=None, remarks=[])
        return disclosed(one)

    def item(one: ItemResult) -> ItemResult:
        return replace(
            one,
            criteria=list(map(criterion, one.criteria)),
            advice="" if feedback == "marks" else one.advice,
            counterexample=one.counterexample if feedback == "counterexamples" else None,
            group="",
        )

    parts = {
        id: replace(
            part, items=list(map(item, part.items)), notes=[] if feedback == "marks" else part.notes
        )
        for id, part in result.parts.items()
    }
    return replace(result, parts=parts)


def notes_of(result: StudentResult) -> list[str]:
    return list(
        dict.fromkeys([*result.notes, *(n for part in result.parts.values() for n in part.notes)])
    )
