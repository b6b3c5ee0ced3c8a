"""evaluate: macro scores, confused pairs and a baseline, for models whose predictions are known."""

import numpy as np
from hypothesis import strategies as st

from grader import Function, Mistake, Part, call, fixed, generated

from . import reports
from .models import run_evaluate
from .words import table_for

PUBLIC = ["afr", "bul", "deu", "ell", "heb", "rus", "spa"]
HIDDEN = ["bel", "ces", "hye", "kat", "nob", "slk", "ukr"]
LETTERS = "abcdefg"
SIZES = [72, 52, 36, 26, 20, 16, 14]
BATCH = 400
APART = 0.016
"""Two numbers so far apart differ when rounded, or cut off, at two decimals."""


def scores_of(confusions):
    """For a stack of confusion matrices, return the accepted scores and the weighted averages."""
    hits, true, guessed = confusions.diagonal(0, 1, 2), confusions.sum(2), confusions.sum(1)
    measures = np.array([hits / np.maximum(guessed, 1), hits / true, 2 * hits / (true + guessed)])
    p, r, f1 = measures.mean(2)
    return np.array([p, r, f1, 2 * p * r / (p + r)]), measures @ SIZES / sum(SIZES)


def are_apart(some, others):
    return (abs(some[:, None] - others) > APART).all((0, 1))


def top_ten(counts):
    return {frozenset(divmod(cell, len(SIZES))) for cell in np.argsort(-counts, None)[:10]}


def tells_pairs_apart(confusion):
    up, down = np.triu(confusion, 1), np.tril(confusion, -1)
    ranked = np.sort(up + down.T, None)[::-1]
    is_untied = ranked[9] > ranked[10] and ranked[14] > 0
    return is_untied and top_ten(up + down.T) not in map(top_ten, (up, down, up + down))


def draw_confusion(rng, skill, least, most):
    """Draw a confusion matrix on which every known mistake would print something else."""
    diagonal = np.eye(len(SIZES))
    while True:
        pull = rng.random((BATCH, *diagonal.shape)) ** 2 + 0.1
        # Words are drawn to the largest languages, which parts precision from recall.
        pull[:, :, :2] += rng.random((BATCH, 1, 2))
        pull *= 1 - diagonal
        right = (skill - 0.06 * np.arange(len(SIZES)))[:, None]
        shares = right * diagonal + (1 - right) * pull / pull.sum(2, keepdims=True)
        confusions = rng.multinomial(SIZES, shares)
        accepted, weighted = scores_of(confusions)
        every = np.vstack([accepted, weighted])
        is_telling = (
            (every.min(0) > least)
            & (every.max(0) < most)
            & (abs(accepted[0] - accepted[1]) > 0.06)
            & are_apart(accepted, weighted)
            & are_apart(accepted[2:3], accepted[:2])
            # 0.5 may stand for 0.50, so a score of one decimal must not be right.
            & (abs(accepted[0] - accepted[0].round(1)) > APART)
        )
        for confusion in filter(tells_pairs_apart, confusions[is_telling]):
            return confusion


def case(codes, seed):
    """The first model goes by a word's first letter, and the second by its last."""
    rng = np.random.default_rng(seed)
    languages = np.arange(len(SIZES))
    matrices = draw_confusion(rng, 0.64, 0.42, 0.58), draw_confusion(rng, 0.82, 0.6, 0.8)
    guesses = [
        np.concatenate([rng.permutation(languages.repeat(row)) for row in confusion])
        for confusion in matrices
    ]
    truth, first, second = rng.permutation([languages.repeat(SIZES), *guesses], axis=1)
    names = rng.permutation(codes).tolist()
    words = [LETTERS[a] + LETTERS[b] for a, b in zip(first, second, strict=True)]

    def weights(bigram):
        return {
            bigram.format(letter): [5 * (code == name) for code in codes]
            for letter, name in zip(LETTERS, names, strict=True)
        }

    # The test words have bigrams that the encoder does not know, so a refit would show.
    table = table_for([letter * 2 for letter in LETTERS], sorted(set(words)))
    models = [("nb", weights("<{}")), ("lr", weights("{}>"))]
    return call(words, [names[number] for number in truth], models, table)


@st.composite
def drawn(draw):
    return case(HIDDEN, draw(st.integers(0, 10_000)))


EXAMPLE = case(PUBLIC, 1)
CASES = drawn()
PAIR = "tuple(sorted((language, prediction)))"

EVALUATE = Part(
    "evaluate",
    "Reporting on the test words",
    Function(
        "a3.py",
        "evaluate",
        fixed("Prints the example's macro precision and recall", EXAMPLE, marks=0.2, public=True),
        generated("Prints each model's macro precision and recall", CASES, marks=0.5, count=3),
        fixed("Prints the example's macro F1", EXAMPLE, marks=0.2, public=True, compare=reports.f1),
        generated("Prints each model's macro F1", CASES, marks=0.4, count=3, compare=reports.f1),
        fixed(
            "Prints the example's ten most confused pairs",
            EXAMPLE,
            marks=0.3,
            public=True,
            compare=reports.confused_pairs,
        ),
        generated(
            "Prints each model's ten most confused pairs",
            CASES,
            marks=0.8,
            count=3,
            compare=reports.confused_pairs,
        ),
        fixed(
            "Prints the score of a random baseline",
            EXAMPLE,
            marks=0.5,
            public=True,
            compare=reports.baseline,
        ),
        fixed(
            "Takes tuples and arrays, and a single model",
            call(*EXAMPLE.args, kind="array"),
            call(*EXAMPLE.args[:2], EXAMPLE.args[2][:1], EXAMPLE.args[3], kind="tuple"),
            marks=0.1,
            compare=reports.reports_something,
            minor=True,
        ),
        probe=run_evaluate,
        prints=True,
        compare=reports.precision_and_recall,
        mistakes=[
            Mistake(
                'Your scores are weighted by the languages\' sizes. Use average="macro".',
                {'average="macro"': 'average="weighted"'},
            ),
            Mistake(
                'Your scores are micro-averaged, which makes each the accuracy. Use average="macro".',
                {'average="macro"': 'average="micro"'},
            ),
            Mistake(
                "Your precision and recall are swapped. The true languages come first.",
                {"languages, predictions, average": "predictions, languages, average"},
            ),
            Mistake(
                "You count the two directions of a pair apart. Add them up.",
                {PAIR: "(language, prediction)"},
            ),
            Mistake(
                "You print every confused pair. Print only the top ten.",
                {"most_common(CONFUSED_PAIRS_SHOWN)": "most_common()"},
            ),
            Mistake(
                "You pass labels to confusion_matrix by position, which scikit-learn no longer "
                "takes. Write labels=.",
                {
                    '    print("  most confused pairs:")': "    from sklearn.metrics import confusion_matrix\n"
                    "    confusion_matrix(languages, predictions, sorted(set(languages)))"
                },
            ),
        ],
    ),
)
