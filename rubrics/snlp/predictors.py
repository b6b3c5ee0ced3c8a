"""predictors: the most useful bigrams of models whose weights are known."""

import random

from hypothesis import strategies as st

from grader import Function, Mistake, Part, Reading, call, fixed, generated

from .models import run_print_predictors
from .reports import same_predictors
from .words import table_for

LETTERS = "jqvwxz"
"""No two of these make a word that a heading might hold."""
TABLE = table_for([first + second for first in LETTERS for second in LETTERS])
BIGRAMS = TABLE["bigrams"]
GROUP = 12
PUBLIC, HIDDEN = ["deu", "rus", "spa"], ["ces", "kat", "ukr"]


def counts(rng, codes):
    """Some bigrams are frequent in every language, and some in one alone.

    The latter have the same count in all other languages, so every log ratio ranks them alike.
    """
    bigrams = iter(rng.sample(BIGRAMS, len(BIGRAMS)))
    frequent = zip(*(rng.sample(range(200, 400, 5), GROUP) for _ in codes), strict=True)
    table = {next(bigrams): list(own) for own in frequent}
    for code in codes:
        for count in rng.sample(range(30, 120, 3), GROUP):
            table[next(bigrams)] = [count if other == code else 1 for other in codes]
    return table


def weights(rng, codes):
    """No two of a language's weights have the same size."""
    sizes = [rng.sample(range(5, 300, 3), len(BIGRAMS)) for _ in codes]
    return {
        bigram: [rng.choice([-1, 1]) * size / 100 for size in own]
        for bigram, *own in zip(BIGRAMS, *sizes, strict=True)
    }


def case(model_type, language, seed, **options):
    codes = PUBLIC if language in PUBLIC else HIDDEN
    make = counts if model_type == "nb" else weights
    return call(model_type, language, codes, make(random.Random(seed), codes), TABLE, **options)


@st.composite
def drawn(draw, model_type):
    return case(model_type, draw(st.sampled_from(HIDDEN)), draw(st.integers(0, 10_000)))


def predictors_of(model_type, name, reading):
    return Function(
        "a3.py",
        "print_predictors",
        fixed(
            f"Is right on an example of {name}", case(model_type, "rus", 0), marks=0.1, public=True
        ),
        generated(
            f"Is right for any language, with {name}", drawn(model_type), marks=0.25, count=5
        ),
        fixed(
            f"Prints n bigrams, with {name}",
            case(model_type, "ces", 1, n=3),
            case(model_type, "ukr", 2, n=GROUP),
            marks=0.15,
        ),
        probe=run_print_predictors,
        prints=True,
        compare=same_predictors,
        readings=[reading],
        mistakes=[
            Mistake("You always print ten bigrams. Print n.", {"[:n]": "[:10]"}),
            Mistake("You print every bigram. Print only the n most useful.", {"[:n]": ""}),
            Mistake(
                "You print the least useful bigrams. argsort puts the smallest values first.",
                {"argsort(-evidence": "argsort(evidence"},
            ),
        ],
    )


PREDICTORS = Part(
    "predictors",
    "Looking inside a model",
    predictors_of(
        "nb", "naive Bayes", Reading("Log probability", {" - logsumexp(others, axis=0)": ""})
    ),
    predictors_of(
        "lr",
        "logistic regression",
        Reading("Absolute weight", {"return model.coef_[row]": "return np.abs(model.coef_[row])"}),
    ),
)
