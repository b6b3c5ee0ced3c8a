"""The eight numbers.

A right value shown beside a known mistake's goes to a person. So a mistake is listed only if right
work has little reason to show its value.
"""

from grader import Answer, Mistake, Reading

from .functions import FILE, SUMS_SWAPPED

# Another order of summing, or float32, moves an answer by less than this; no mistake does.
REL = 1e-5


def rerun(name, marks, *mistakes, readings=()):
    """The marks are for the hidden data. Students can check the same code on the public data."""
    return [
        Answer(
            FILE,
            name,
            "Is right on the public matrices",
            marks=0,
            rel=REL,
            public=True,
            readings=readings,
        ),
        Answer(
            FILE,
            name,
            "Is right on the hidden matrices",
            marks=marks,
            rel=REL,
            readings=readings,
            mistakes=mistakes,
        ),
    ]


def toy_distance(name, rows):
    similarity = Mistake(
        "This is the Dice similarity. The distance is 1 minus that.",
        {f"{name} = ": f"{name} = 1 - "},
    )
    return Answer(
        FILE,
        name,
        f"Is the distance between {rows}",
        marks=0.5,
        rel=REL,
        needs="dice",
        mistakes=[similarity],
    )


DICE = [toy_distance("dice_ab", "A and B"), toy_distance("dice_bc", "B and C")]

TTEST = rerun(
    "ttest_superb_movie",
    1,
    SUMS_SWAPPED,
    Mistake(
        'You read row movie, column superb. df["a"]["b"] takes the column first; use df.loc[row, column].',
        {'.loc["superb", "movie"]': '.loc["movie", "superb"]'},
    ),
    Mistake("You reweight imdb20. The question is about imdb5.", {"ttest(imdb5)": "ttest(imdb20)"}),
)

UNIT_ROWS = "imdb5.apply(vsm.length_norm, axis=1)"
REWEIGHTING = [
    *rerun(
        "r_pmi",
        1,
        Mistake(
            "This is the correlation with positive PMI, which vsm.pmi gives by default. "
            "Pass positive=False to keep the negative values.",
            {"vsm.pmi(imdb5, positive=False)": "vsm.pmi(imdb5)"},
        ),
    ),
    *rerun(
        "r_ppmi",
        1,
        Mistake(
            "This is the correlation with plain PMI. In positive PMI, negative values become 0.",
            {"(imdb5, imdb5_ppmi)": "(imdb5, vsm.pmi(imdb5, positive=False))"},
        ),
    ),
    *rerun(
        "r_length_norm",
        1,
        Mistake(
            "You divide the whole matrix by one length, so r is 1. Divide each row by its own.",
            {UNIT_ROWS: "vsm.length_norm(np.ravel(imdb5))"},
        ),
        Mistake(
            "You normalise the columns. Pass axis=1 to normalise the rows.",
            {UNIT_ROWS: "imdb5.apply(vsm.length_norm)"},
        ),
        Mistake(
            "You divide column j by the length of row j. Keep the lengths as a column: keepdims=True.",
            {UNIT_ROWS: "imdb5 / np.linalg.norm(imdb5, axis=1)"},
        ),
        Mistake(
            "You divide each row by its sum. Divide it by its L2 norm.",
            {UNIT_ROWS: "imdb5.div(imdb5.sum(axis=1), axis=0)"},
        ),
    ),
]

GLOVE = rerun(
    "r_glove",
    1,
    Mistake(
        "Your fit runs for 100 iterations, the default. Pass max_iter=10.",
        {"max_iter=10": "max_iter=100"},
    ),
    Mistake("Your vectors have 100 dimensions, the default. Pass n=20.", {"n=20": "n=100"}),
    Mistake(
        "You correlate the dot products with plain PMI. Use positive PMI.",
        {"(imdb5_ppmi, word_vectors": "(vsm.pmi(imdb5, positive=False), word_vectors"},
    ),
    readings=[Reading("GloVe fitted to positive PMI", {".fit(imdb5.": ".fit(imdb5_ppmi."})],
)

SUBWORD = rerun(
    "cosine_cool",
    2,
    Mistake(
        "You use the row of the word cool. Represent it, too, as the sum of its 4-grams.",
        {'vsm.character_level_rep("cool", four_grams, n=4)': 'imdb20.loc["cool"]'},
    ),
    Mistake(
        "You use the row of the one 4-gram cool. Sum the rows of all the word's 4-grams.",
        {'vsm.character_level_rep("cool", four_grams, n=4)': 'four_grams.loc["cool"]'},
    ),
    Mistake(
        "You build the 4-grams from imdb5. The question is about imdb20.",
        {"ngram_vsm(imdb20": "ngram_vsm(imdb5"},
    ),
    Mistake(
        "This is the cosine similarity. The distance is 1 minus that.",
        {"cosine_cool = ": "cosine_cool = 1 - "},
    ),
    Mistake(
        "You count a repeated 4-gram once. Count it each time that it occurs.",
        {
            'vsm.character_level_rep("cooooool", four_grams, n=4)': "four_grams.filter("
            'set(vsm.get_character_ngrams("cooooool", 4)), axis=0).sum()'
        },
    ),
)
