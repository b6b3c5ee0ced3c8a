"""Statistical NLP: a word's language from its bigrams. The brief is `data/snlp/brief.md`."""

from grader import Assignment, Equivalent

from .encode import ENCODE
from .evaluate import EVALUATE
from .predictors import PREDICTORS
from .tune import TUNE

assignment = Assignment(
    "Statistical NLP: which language is this word?",
    ENCODE,
    TUNE,
    EVALUATE,
    PREDICTORS,
    total=10,
    equivalent=[
        Equivalent("GRID = ", "The grid is the student's choice."),
        Equivalent("tol=0.02", "The solver's settings are the student's choice."),
        Equivalent("strict=False", "A model gives one prediction for each word."),
        Equivalent("verbose: bool = True", "What cross_validate prints earns and costs nothing."),
    ],
)
