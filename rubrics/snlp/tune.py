"""tune: judged by the fits that `cross_validate` makes, with held-out words as a floor."""

import numpy as np
from hypothesis import strategies as st

from grader import Function, Limits, Mistake, Part, call, fixed, generated

from . import fits
from .watching import watch_tuning
from .words import sample, table_for


def case(model_type, rows, new=(), known=None, **options):
    """With `known`, the function is given an encoder that was fitted on only so many words."""
    words, languages = map(list, zip(*rows, strict=True))
    table = table_for(words[:known], [*words, *(word for word, _ in new)])
    options |= {"new": new} if new else {}
    options |= {"give_encoder": True} if known else {}
    return call(model_type, words, languages, table, **options)


def example(model_type):
    rows = sample("public", {"deu": 50, "rus": 50, "spa": 50}, seed=0)
    return case(model_type, rows[:75], new=rows[75:])


def unbalanced(model_type, sizes, seed, **options):
    return case(model_type, sample("hidden", sizes, seed), **options)


@st.composite
def small(draw, model_type="nb", kinds=None, **options):
    """Drawn from the public words, since a counterexample shows them."""
    codes = draw(st.permutations(["afr", "bul", "ell", "hat", "nan"]))[:3]
    rows = sample("public", dict.fromkeys(codes, 12), draw(st.integers(0, 1000)))
    made = case(model_type, rows, **options)
    if not kinds:
        return made
    _, words, languages, table = made.args
    first, second = ({"tuple": tuple, "array": np.array}[kind] for kind in kinds)
    return call(model_type, first(words), second(languages), table)


# Found by a search over sizes and seeds: on these, for most grids and most ways of cutting the
# folds, accuracy, weighted F1 or one fold alone picks another alpha than macro F1 does.
UNBALANCED = {
    "nb": [
        unbalanced("nb", {"slk": 110, "dan": 6, "bel": 10, "nan": 6, "nob": 12}, 86),
        unbalanced("nb", {"dan": 110, "min": 8, "kat": 6, "nno": 8}, 96, k=2),
        unbalanced("nb", {"bel": 80, "min": 12, "nan": 6, "dan": 12, "ukr": 12}, 29, k=4),
        unbalanced("nb", {"nno": 110, "ind": 6, "dan": 12}, 80, k=5),
    ],
    "lr": [unbalanced("lr", {"ces": 50, "kat": 10, "ukr": 8, "slk": 12}, 66, k=2)],
}


def criteria(model_type, name):
    public, hidden = example(model_type), UNBALANCED[model_type]
    return [
        fixed(
            f"Returns a {name} that predicts new words, and its encoder",
            public,
            marks=0.2,
            public=True,
            compare=fits.predicts_well,
        ),
        fixed(
            f"Tries several values of {fits.TUNED[model_type]}",
            public,
            marks=0.3,
            public=True,
            compare=fits.tries_several,
        ),
        fixed(
            f"Scores each {name} on k held-out folds",
            *hidden,
            marks=0.25,
            compare=fits.uses_k_folds,
            large=True,
        ),
        fixed(
            f"Returns the {name} with the best macro F1",
            *hidden,
            marks=0.35,
            compare=fits.picks_the_best,
            large=True,
        ),
        fixed(
            f"Fits the final {name} on all the words",
            hidden[0],
            marks=0.2,
            compare=fits.fits_all_words,
            large=True,
        ),
    ]


SEARCH = 'search = GridSearchCV(model, grid, scoring="f1_macro", cv=k, error_score="raise")'
FIT = "search.fit(encoder.transform(words), np.asarray(languages))"
FIXED = "One fixed alpha is not tuning, however well it scores. Compare several values."
PART_OF = "Your final model is fitted on only part of the words. Fit it again on all of them."

TUNE = Part(
    "tune",
    "Choosing a model's setting",
    Function(
        "a3.py",
        "cross_validate",
        *criteria("nb", "naive Bayes model"),
        *criteria("lr", "logistic regression"),
        generated(
            "Uses a given encoder as it is",
            small(known=24),
            marks=0.3,
            count=1,
            compare=fits.keeps_the_encoder,
        ),
        generated(
            "Takes tuples and arrays",
            small(kinds=("array", "tuple")),
            marks=0.1,
            count=1,
            minor=True,
        ),
        probe=watch_tuning,
        compare=fits.returns_a_model,
        limits=Limits(seconds=15),
        mistakes=[
            Mistake(FIXED, {'{"alpha": GRID}': '{"alpha": [0.1]}'}),
            Mistake(
                FIXED,
                {
                    SEARCH: 'if model_type == "nb": return MultinomialNB(alpha=0.1).fit('
                    f"encoder.transform(words), languages), encoder\n    {SEARCH}"
                },
            ),
            Mistake(
                PART_OF,
                {
                    FIT: f"{FIT}; part = len(words) * 3 // 5; search.best_estimator_.fit("
                    "encoder.transform(words[:part]), languages[:part])"
                },
            ),
            Mistake(
                'You compare the settings by accuracy. Pass scoring="f1_macro".',
                {'scoring="f1_macro", ': ""},
            ),
            Mistake("You always make three folds. Make k.", {"cv=k": "cv=3"}),
        ],
    ),
)
