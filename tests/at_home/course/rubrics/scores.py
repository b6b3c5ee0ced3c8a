"""Six small questions, which the made-up programs beside this course answer."""

import pandas as pd

from grader import Answer, Assignment, Function, Limits, Part, call, fixed

TABLE = pd.DataFrame({"id": [1, 2, 3], "score": [55.5, None, 70.0]})
CALLS = {
    "accuracy": [(3, 4), (0, 0), (7, 8)],
    "summarise": [([1.5, 2.5, 7.0, 9.0],), ([4.0, 4.0, 5.0],)],
    "fill_scores": [(TABLE,), (TABLE.assign(score=[None, 1.0, None]),)],
    "grade_of": [(70,), (59.9,), (12,)],
}
ANSWERS = ["mean_score", "total_weight"]


def function(name):
    calls = [call(*args) for args in CALLS[name]]
    public = fixed("Is right on the examples", *calls, marks=1, public=True)
    return Part(name, name, Function("work.py", name, public, fixed("Is right", *calls, marks=1)))


def answer(name):
    public = Answer("work.py", name, "Is right on the public data", marks=1, public=True)
    return Part(name, name, public, Answer("work.py", name, "Is right", marks=1))


FUNCTIONS, LIMITS = list(map(function, CALLS)), Limits(seconds=5)
assignment = Assignment("Scores", *FUNCTIONS, *map(answer, ANSWERS), limits=LIMITS)
