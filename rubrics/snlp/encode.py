"""encode: reading the data, bigrams, and the encoder up to a permutation of its columns."""

import gzip
from collections import Counter
from pathlib import Path

import numpy as np
from hypothesis import strategies as st

from grader import Difference, Function, Mistake, Part, avoids, call, equal, fixed, generated
from grader.strategies import calls

from .encoders import dense, shared_state_undone
from .words import sample

SEQUENCE = equal(any_container=True)


def read_rows(a3, rows, **options):
    """Write the rows to a gzipped file, and have `read_data` read it."""
    path = Path("rows.tsv.gz")
    path.write_bytes(gzip.compress("".join(f"{word}\t{code}\n" for word, code in rows).encode()))
    return a3.read_data(path.name, **options)


def rows_of(got):
    """Return the rows in a pair of sequences of strings, or None if it is no such pair."""
    try:
        words, languages = got
        rows = list(zip(words, languages, strict=True))
    except (TypeError, ValueError):
        return None
    return rows if all(isinstance(cell, str) for row in rows for cell in row) else None


def same_rows(got, expected, call):
    rows, written = rows_of(got), call.args[0]
    if rows is None:
        return Difference("The result is not two sequences of strings, of the same length.")
    if len(rows) != len(written):
        return Difference("It does not give an entry for every row.", f"{len(rows)} entries")
    if wrong := Counter(rows) - Counter(written):
        return Difference("A word or its language is not as in the file.", repr(next(iter(wrong))))
    return None


def in_order(got, expected, call):
    if difference := same_rows(got, expected, call):
        return difference
    return rows_of(got) == call.args[0] or Difference("The rows are not in the file's order.")


def shuffled(got, expected, call):
    """A first row that was taken for a header costs marks under the other criteria."""
    rows, written = rows_of(got), call.args[0]
    if rows is None or len(rows) < len(written) - 1:
        return same_rows(got, expected, call)
    if not set(rows) <= set(written):
        return Difference("After shuffling, words no longer have their own languages.")
    places = [written.index(row) for row in rows]
    orders = [sorted(places), sorted(places, reverse=True)]
    if places in orders or rows == sorted(rows):
        return Difference("The rows are not in random order.")
    return None


def fitted_encoder(a3, fits):
    """Each fit is a sequence of words, or a dict of `fit`'s arguments."""
    encoder = a3.BigramEncoder()
    for one in fits:
        if isinstance(one, dict):
            encoder.fit(one["words"], overwrite=one["overwrite"])
        else:
            encoder.fit(one)
    return encoder


def fit_and_transform(a3, fits, words, other_encoder=None):
    with shared_state_undone(a3):
        encoder = fitted_encoder(a3, fits)
        if other_encoder:
            fitted_encoder(a3, [other_encoder])
        encoder.transform(words)  # It must learn nothing from this.
        matrix = encoder.transform(words)
        return dense(matrix) if hasattr(matrix, "shape") else matrix


def look_up(a3, fits, words, one_hot=None, beyond=()):
    """Return each column's bigram with the words that have it, and what other numbers give.

    `beyond` counts on from the last column, or is a negative number.
    """
    with shared_state_undone(a3):
        encoder = fitted_encoder(a3, fits)
        columns = dense(encoder.transform(words)).T
        found = []
        for number, column in enumerate(columns):
            if one_hot:
                kind = {"list": list, "tuple": tuple, "array": np.array}[one_hot]
                vector = kind([int(other == number) for other in range(len(columns))])
                bigram = encoder.inv_transform(vector, one_hot=True)
            else:
                bigram = encoder.inv_transform(number)
            found.append((bigram, [word for word, has in zip(words, column, strict=True) if has]))
        absent = []
        for step in beyond:
            try:
                absent.append(encoder.inv_transform(step if step < 0 else len(columns) + step))
            except (LookupError, ValueError) as error:
                absent.append({"raises": type(error).__name__})
        return {"columns": found, "no column": absent}


def same_cells(got, expected):
    if not isinstance(got, np.ndarray) or got.ndim != 2 or got.dtype.kind not in "biuf":
        return Difference("transform does not give a two-dimensional array of numbers.")
    if got.shape != expected.shape:
        return Difference(
            "The array does not have a row for each word and a column for each known bigram.",
            f"its shape is {got.shape}, not {expected.shape}",
        )
    if sorted(got.T.tolist()) != sorted(expected.T.tolist()):
        return Difference("No order of the columns makes the array right.")
    return None


def same_pattern(got, expected):
    """Counts in place of ones cost only the criterion that is about them."""
    is_numeric = isinstance(got, np.ndarray) and got.dtype.kind in "biuf"
    return same_cells(got != 0 if is_numeric else got, expected != 0)


def same_bigrams(got, expected):
    """A spare column costs marks under `transform`, so one that has no bigram is passed over."""

    def used(found):
        return sorted(repr(one) for one in found["columns"] if one[0] is not None or one[1])

    return used(got) == used(expected) or Difference(
        "inv_transform does not give the bigram that each column stands for."
    )


def none_beyond(got, expected):
    return all(one is None for one in got["no column"]) or Difference(
        "inv_transform does not give None for a number that no column has."
    )


def nothing_stale(got, expected):
    """Goes by the student's own columns, since a wrong `fit` costs marks under `transform`."""
    right = dict(expected["columns"])
    named = {bigram: words for bigram, words in got["columns"] if isinstance(bigram, str) and words}
    is_right = named and all(right.get(bigram) == words for bigram, words in named.items())
    if not is_right or len(named) < sum(bool(words) for _, words in got["columns"]):
        return Difference("After another fit, inv_transform names the wrong bigrams.")
    if any(isinstance(one, str) for one in got["no column"]):
        return Difference("After another fit, inv_transform still names columns that are gone.")
    return None


def words_of(letters, least=1, most=4):
    return st.lists(st.text(letters, min_size=1, max_size=6), min_size=least, max_size=most)


@st.composite
def one_fit(draw, **options):
    words = draw(words_of("abcяßé", least=2))
    return call([words], words, **options)


@st.composite
def with_unknown(draw):
    known = draw(words_of("abcя"))
    return call([known], [*draw(words_of("abxyя")), *known, "q"])


@st.composite
def two_fits(draw, overwrite):
    first, second = draw(words_of("abcя")), draw(words_of("bcdé"))
    again = {"words": second, "overwrite": overwrite} if overwrite else second
    return call([first, again], first + second)


CODES = st.sampled_from(["deu", "ell", "rus", "spa"])
WORDS = st.text("abeSßяЖςé語", min_size=1, max_size=6)
FILES = st.lists(st.tuples(WORDS, CODES), min_size=1, max_size=8, unique_by=lambda row: row[0])
MANY = sample("hidden", {"ces": 15, "hye": 15, "ukr": 15}, seed=1)
MANY = [row for row in MANY if row[0] == row[0].casefold()]
OLD, NEW = ["dům", "voda", "мова"], ["vor", "ум"]
AFRESH = [OLD, {"words": NEW, "overwrite": True}]
BY_HAND = avoids(
    "Uses no ready-made feature extractor or encoder",
    *("sklearn.feature_extraction", "MultiLabelBinarizer", "LabelBinarizer", "OneHotEncoder"),
    "pandas.get_dummies",
    forfeits="function",
)
ROWS = 'rows = [line.rstrip("\\n").split("\\t") for line in lines if line.strip()]'
PANDAS = 'import pandas; rows = pandas.read_csv(lines, sep="\\t", header=None){}.values.tolist()'
NAN = "pandas takes nan and null for missing values. Pass keep_default_na=False, or split by hand."

READ_DATA = Function(
    "a3.py",
    "read_data",
    fixed(
        "Reads a small file",
        call([("Haus", "deu"), ("дом", "rus"), ("casa", "spa")], shuffle=False),
        marks=0.15,
        public=True,
    ),
    generated("Keeps every word's spelling", calls(FILES, shuffle=False), marks=0.15, count=12),
    fixed(
        "Reads nan and null as text",
        call([("lâng", "nan"), ("nan", "min"), ("null", "nob"), ("vann", "nob")], shuffle=False),
        marks=0.15,
    ),
    fixed(
        "Keeps every row of a word that has several languages",
        call([("og", "dan"), ("og", "nob"), ("rett", "nno"), ("og", "nno")], shuffle=False),
        marks=0.15,
    ),
    fixed(
        "Shuffles by default, and keeps each word with its language",
        call(MANY),
        call(MANY, shuffle=True),
        marks=0.3,
        compare=shuffled,
    ),
    probe=read_rows,
    compare=in_order,
    mistakes=[
        Mistake(NAN, {ROWS: PANDAS.format("")}),
        Mistake(NAN, {ROWS: PANDAS.format(".dropna()")}),
        Mistake(
            "A dict keeps one language for each word. Keep every row, in a list.",
            {"    if shuffle:": "    rows = list(dict(rows).items())\n    if shuffle:"},
        ),
        Mistake(
            "You shuffle the words and the languages apart. Shuffle whole rows.",
            {
                "random.shuffle(rows)": "rows = list(zip(*(random.sample(c, len(c)) for c in zip(*rows))))"
            },
        ),
    ],
)

GET_BIGRAMS = Function(
    "a3.py",
    "get_bigrams",
    fixed("Is right on the brief's example", call("papa"), marks=0.15, public=True),
    generated("Gives every bigram, in order and with repeats", WORDS, marks=0.2, count=15),
    fixed(
        "Uses the boundary symbols that it is given",
        call("я", bow="^", eow="$"),
        call("dům", "#", "#"),
        call("voda", eow="_"),
        marks=0.15,
    ),
    BY_HAND,
    compare=SEQUENCE,
    mistakes=[
        Mistake(
            "You leave out the boundary symbols. Put bow before the word and eow after it.",
            {"[bow, *word, eow]": "word"},
        ),
        Mistake(
            "You always use < and >. Use the arguments bow and eow.",
            {"[bow, *word, eow]": '["<", *word, ">"]'},
        ),
    ],
)

TRANSFORM = Function(
    "a3.py",
    "BigramEncoder",
    fixed("Encodes the brief's example", call([["papa"]], ["papa", "spa"]), marks=0.2, public=True),
    fixed(
        "Gives 1 however often a word has the bigram",
        call([["banana", "жжж", "ban"]], ["жжж", "banana", "ban"]),
        marks=0.2,
        compare=same_cells,
    ),
    generated("Ignores unknown bigrams, and learns none", with_unknown(), marks=0.2, count=10),
    generated("Adds to the known bigrams in a second fit", two_fits(False), marks=0.15, count=8),
    generated("Starts afresh with overwrite", two_fits(True), marks=0.15, count=8),
    fixed("Shares nothing with other encoders", call([OLD], OLD, other_encoder=NEW), marks=0.05),
    fixed(
        "Takes tuples and arrays of words",
        call([tuple(OLD)], np.array(OLD)),
        call([np.array(OLD)], tuple(OLD)),
        marks=0.05,
    ),
    BY_HAND,
    probe=fit_and_transform,
    compare=same_pattern,
    mistakes=[
        Mistake(
            "Every fit forgets the earlier ones. Forget them only with overwrite=True.",
            {"if overwrite:": "if True:"},
        ),
        Mistake(
            "You ignore overwrite. With it, forget the known bigrams first.",
            {"if overwrite:": "if False:"},
        ),
        Mistake(
            "Your cells count a bigram's occurrences. They should be 1 or 0.",
            {
                "self._column_of.keys() & get_bigrams(word)": "[b for b in get_bigrams(word) if b in self._column_of]"
            },
        ),
    ],
)

INVERSE = Function(
    "a3.py",
    "BigramEncoder",
    fixed("Names the columns of the example", call([["papa"]], ["papa"]), marks=0.1, public=True),
    generated("Gives each column's bigram", one_fit(), marks=0.1, count=8),
    fixed(
        "Gives None for a number that no column has",
        call([OLD], OLD, beyond=[0, 1, 100, -1]),
        marks=0.1,
        compare=none_beyond,
        minor=True,
    ),
    fixed(
        "Takes a one-hot vector in place of a number",
        *(call([OLD], OLD, one_hot=kind) for kind in ("list", "tuple", "array")),
        marks=0.15,
    ),
    fixed(
        "Names only the present columns after another fit",
        call(AFRESH, NEW, beyond=[0, 1]),
        call([OLD, NEW], OLD + NEW, beyond=[0]),
        marks=0.15,
        compare=nothing_stale,
    ),
    probe=look_up,
    compare=same_bigrams,
    mistakes=[
        Mistake(
            "You ignore one_hot. With it, find the position of the 1 first.",
            {"np.argmax(bigram_id) if one_hot else bigram_id": "bigram_id"},
        ),
        Mistake(
            "After overwrite=True, inv_transform still knows old bigrams. Clear that mapping too.",
            {"self._bigram_at = {column:": "self._bigram_at |= {column:"},
        ),
    ],
)

ENCODE = Part("encode", "From a file to vectors", READ_DATA, GET_BIGRAMS, TRANSFORM, INVERSE)
