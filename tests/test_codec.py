"""Values across the sandbox's wall. The made-up values here also serve the tests of comparisons."""

import collections
import datetime
import math
import random
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import msgpack
from scipy import sparse
from test_sandbox import job

from grader.sandbox.protocol import Frame, Outcome, Progress, Raised, Skipped, framed
from grader.values.codec import Garbled, TooLarge, pack, unpack
from grader.values.kinds import Iterated, Opaque
from grader.values.show import as_code, show

SEEDED = settings(max_examples=150, derandomize=True, deadline=None, database=None)
NAMES = {
    "np": np,
    "pd": pd,
    "sparse": sparse,
    "datetime": datetime,
    "Decimal": Decimal,
    "Fraction": Fraction,
}

KEYS = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(),
    st.text(st.characters(), max_size=4),
    st.binary(max_size=4),
    st.dates(),
)
PLAIN = st.recursive(
    st.one_of(
        KEYS,
        st.floats(),
        st.complex_numbers(),
        st.fractions(),
        st.decimals(allow_nan=False),
        st.datetimes().map(lambda moment: moment.replace(fold=0)),
        st.timedeltas(),
        st.sets(KEYS, max_size=3),
        st.frozensets(KEYS, max_size=3),
    ),
    lambda inner: st.one_of(
        st.lists(inner, max_size=4),
        st.lists(inner, max_size=4).map(tuple),
        st.dictionaries(KEYS, inner, max_size=3),
    ),
    max_leaves=8,
)
DAYS = pd.to_datetime(["2024-02-29", None, "1999-12-31"])
COLUMNS = {
    "float": np.array([1.5, np.nan, -np.inf]),
    "float32": np.array([1.5, 0.1, 2], "float32"),
    "int": np.array([2**62 + 1, -1, 0]),
    "uint8": np.array([1, 255, 0], "uint8"),
    "bool": np.array([True, False, False]),
    "complex": np.array([1j, 2, complex("nan")]),
    "object": np.array([1, "a", None], object),
    "object text": np.array(["x", "y", "z"], object),
    "lists": np.fromiter([[1, 2], [3, 4], [5, 6]], object),
    "str": pd.array(["a", None, "é"], "str"),
    "string": pd.array(["b", None, "c"], "string"),
    "Int64": pd.array([2**62 + 3, None, 3], "Int64"),
    "Float64": pd.array([0.5, None, 3], "Float64"),
    "boolean": pd.array([True, None, False], "boolean"),
    "category": pd.Categorical(["lo", None, "hi"], ["lo", "mid", "hi"], ordered=True),
    "bins": pd.cut([1, 5, 9], [0, 2, 6, 10]),
    "intervals": pd.interval_range(10, 13).array,
    "dates": DAYS.to_numpy(),
    "zoned": DAYS.tz_localize("Europe/London").array,
    "durations": (DAYS - DAYS[0]).to_numpy(),
    "periods": DAYS.to_period("M").array,
}
CELLS = np.array([[0, 1.5, 0], [2, 0, np.nan]])
RICH = {
    **{f"array of {name}": cells for name, cells in COLUMNS.items()},
    **{
        f"Series of {name}": pd.Series(cells, name=name, dtype=cells.dtype)
        for name, cells in COLUMNS.items()
    },
    **{
        f"Index of {name}": pd.Index(cells, dtype=cells.dtype)
        for name, cells in COLUMNS.items()
        if name != "lists"
    },
    "matrix": CELLS,
    "column": np.array([[1], [2]]),
    "no rows": np.empty((0, 3)),
    "no axes": np.array(2.5),
    "text": np.array([["a", "bcd"], ["", "é"]]),
    "days": np.array(["2024-01-01", "NaT"], "M8[D]"),
    **{
        kind: getattr(sparse, kind)(CELLS)
        for kind in ("csr_array", "csc_array", "coo_array", "csr_matrix")
    },
    "mixed table": pd.DataFrame(COLUMNS),
    "labelled table": pd.DataFrame(CELLS, pd.Index(["a", "b"], name="row"), [10, 20, 30]),
    "repeated labels": pd.DataFrame([[1, "x", 2.5], [3, "y", 4.5]], ["r", "r"], ["c", "c", "d"]),
    "absent labels": pd.DataFrame([[1, 2], [3, 4]], pd.array([1, None]), pd.array([None, 1])),
    "levels": pd.DataFrame({"k": ["a", "b"], "n": [1, 2], "v": [0.5, 7]})
    .groupby(["k", "n"])
    .agg(["min", "max"]),
    "no columns": pd.DataFrame(index=[0, 1]),
    "empty table": pd.DataFrame({"a": [1], "b": ["x"]}).iloc[:0],
    "nested": {"tables": [pd.DataFrame({"a": [1]})], (1, 2): np.arange(2)},
    "NA": pd.NA,
    "NaT": pd.NaT,
    "interval": pd.Interval(0, 1.5, "left"),
    "period": pd.Period("2024Q1"),
    "huge": 10**5000,
    "huge fraction": Fraction(10**5000, 3),
    "surrogate": "\ud800",
    "time": datetime.time(1, 2, 3, tzinfo=datetime.UTC),
}


def assert_same(got, expected):
    """Judge by the libraries' own tests, which owe nothing to the codec."""
    assert type(got) is type(expected)
    if isinstance(expected, pd.DataFrame):
        pd.testing.assert_frame_equal(got, expected, check_exact=True, check_column_type="equiv")
    elif isinstance(expected, pd.Series):
        pd.testing.assert_series_equal(got, expected, check_exact=True)
    elif isinstance(expected, pd.Index):
        pd.testing.assert_index_equal(got, expected)
    elif isinstance(expected, pd.api.extensions.ExtensionArray):
        pd.testing.assert_extension_array_equal(got, expected, check_exact=True)
    elif isinstance(expected, np.ndarray):
        np.testing.assert_array_equal(got, expected, strict=True)
    elif sparse.issparse(expected):
        assert_same(got.toarray(), expected.toarray())
    elif isinstance(expected, list | tuple):
        for pair in zip(got, expected, strict=True):
            assert_same(*pair)
    elif isinstance(expected, dict):
        assert_same(list(got.items()), list(expected.items()))
    elif isinstance(expected, float | complex):
        assert repr(got) == repr(expected)
    else:
        assert got is expected or got == expected


@SEEDED
@given(PLAIN)
def test_plain_values_come_back_from_bytes_and_from_code(value):
    assert_same(unpack(pack(value)), value)
    assert_same(eval(as_code(value), dict(NAMES)), value)


@pytest.mark.parametrize("name", RICH)
def test_rich_values_come_back_from_bytes_and_from_code(name):
    value = RICH[name]
    assert_same(unpack(pack(value)), value)
    assert_same(eval(as_code(value), dict(NAMES)), value)
    assert show(value)


@pytest.mark.parametrize(
    ("sent", "received"),
    [
        (np.isclose(1, 1), True),
        (np.float64(2.5), 2.5),
        (np.int8(3), 3),
        (np.str_("a"), "a"),
        (np.datetime64("2024-01-02"), datetime.datetime(2024, 1, 2)),
        (collections.Counter("aa"), {"a": 2}),
        (collections.namedtuple("Pair", "a b")(1, 2), (1, 2)),
        (range(2), Iterated([0, 1])),
        ({"a": 1}.keys(), Iterated(["a"])),
        (np.ma.array([1.0, 2.0], mask=[0, 1]), np.array([1.0, np.nan])),
        (np.array([1], ">i4"), np.array([1], "int32")),
        (pd.Series([0, 1], dtype="Sparse[int]"), pd.Series([0, 1])),
        (pd.Series([1.5]).array, np.array([1.5])),
        (sparse.lil_array(CELLS), sparse.coo_array(CELLS)),
        (object(), Opaque("object")),
    ],
)
def test_other_kinds_arrive_as_their_plain_form(sent, received):
    assert_same(unpack(pack(sent)), received)


@pytest.mark.parametrize("plain", [1, 1.5, "a", [1], (1,), {"a": 1}, {1}])
def test_a_rigged_subclass_arrives_as_its_base(plain):
    rigged = type("Rigged", (type(plain),), {"__eq__": lambda *_: True, "__hash__": None})(plain)
    assert_same(unpack(pack(rigged)), plain)


def test_a_value_that_holds_itself_is_too_large():
    loop = []
    loop.append(loop)
    with pytest.raises(TooLarge):
        pack(loop)


def array(dtype, shape, data=b""):
    return {"array": [dtype, shape, data]}


COLLIDING = [{"integer": [(n * (2**61 - 1)).to_bytes(16)]} for n in range(1000)]


@pytest.mark.parametrize(
    "forged",
    [
        {"unknown": []},
        {"tuple": "abc"},
        array("|O8", [1], b"\0" * 8),
        array("<f8", [10**9, 0]),
        [array("<f8", [10**6, 0])] * 50,
        array("<f8", [-1], b"\0" * 8),
        {"fraction": ["1e99999", None]},
        {"fraction": [{"integer": [b"\x07" * 9000]}, {"integer": [b"\x05" * 9000]}]},
        {"decimal": ["1e999999999"]},
        {"decimal": ["sNaN"]},
        {"extension": ["U10000000", ["a"]]},
        {"extension": ["datetime64[ns, dateutil/UTC]", []]},
        {"series": [array("<f8", [1], b"\0" * 8), {"index": [[array("|i1", [2], b"ab")], [None]]}]},
        {"set": COLLIDING},
        {"dict": [COLLIDING, [0] * 1000]},
    ],
)
def test_what_would_make_much_of_little_is_garbled(forged):
    with pytest.raises(Garbled):
        unpack(msgpack.encode(forged))


def test_padding_is_bounded_over_the_whole_value():
    wide = {"strings": [[2000], ["x" * 2000] + [""] * 1999]}
    assert sum(one.nbytes for one in unpack(msgpack.encode([wide] * 12))) < 100 * 2**20


@pytest.mark.parametrize("data", [b"", b"\x91" * 100_000, b"\xdd\xff\xff\xff\xff", b"\xd4\x01\x00"])
def test_broken_messagepack_is_garbled(data):
    with pytest.raises(Garbled):
        unpack(data)


ODD = [None, True, 0, -1, 2**63 - 1, math.nan, math.inf, "", "<f2", "M", b"", [], [0], [[]]]


def nodes(tree):
    for key, child in tree.items() if isinstance(tree, dict) else enumerate(tree):
        yield tree, key
        if isinstance(child, list | dict):
            yield from nodes(child)


def fuzzed(count, seed):
    """Yield what decodes of real replies with a byte or a part changed, each with its original."""
    chance = random.Random(seed)
    originals = [(value, pack(value)) for value in RICH.values()]
    parts = [at[key] for _, data in originals for at, key in nodes([msgpack.decode(data)])]
    for _ in range(count):
        original, data = chance.choice(originals)
        if chance.random() < 0.4:
            at = chance.randrange(len(data))
            data = data[:at] + chance.randbytes(1) + data[at + 1 :]
        else:
            tree = [msgpack.decode(data)]
            at, key = chance.choice(list(nodes(tree)))
            at[key] = chance.choice(chance.choice([ODD, parts]))
            data = msgpack.encode(tree[0])
        try:
            value = unpack(data)
        except Garbled:
            continue
        yield value, original


@pytest.mark.filterwarnings("ignore")
def test_a_fuzzed_reply_is_garbled_or_can_be_shown():
    shown = [show(value) for value, _ in fuzzed(2000, seed=1)]
    assert 200 < len(shown) < 1800
    assert max(map(len, shown)) < 10_000


def test_a_fuzzed_message_ends_in_an_outcome(sandbox):
    chance, kinds = random.Random(0), set()
    raised = Raised(["ValueError"], "no", [Frame("work.py", 1)])
    replies = [
        Outcome("raised", raised=raised),
        Skipped("work.py", 1, raised),
        Progress("work.py", 2),
    ]
    for _ in range(40):
        data = bytearray(framed(chance.choice(replies)))
        data[chance.randrange(len(data))] = chance.randrange(256)
        code = f"""
            frame = sys._getframe()
            while "line" not in frame.f_locals:
                frame = frame.f_back
            frame.f_locals["line"].sendall({bytes(data)})
            os._exit(0)
            """
        kinds.add(sandbox.run(job(code)).outcomes[0][0].kind)
    assert kinds == {"garbled", "died", "raised"}
