"""Signs that code was written for another version of Python or of a library."""

import ast
import builtins
import re
import sys
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import accumulate

from grader.departed import DEPARTED
from grader.sandbox.protocol import Outcome, Raised
from grader.source.steps import Step

_TABLES = {"DataFrame", "Series", "DataFrameGroupBy"}
_PLAIN_NUMBER_TYPES = re.compile(r"builtins:(?!int$)|numpy:(?!ndarray)")
_SAID_OF_A_CHANGE = re.compile(
    r"""deprecated|no\ longer|(was|been|were)\ removed|renamed|in\ (a\ future\ )?version
    |unexpected\ keyword|invalid\ keyword|is\ an\ invalid\ keyword|Invalid\ frequency
    |takes\ (from\ \d\ to\ )?\d\ positional\ arguments?\ but
    |parameter\ of\ \w+\ must\ be|not\ a\ valid\ (package\ )?style
    |Invalid\ value\ .*\ for\ dtype|(destination|array)\ is\ read-only
    |only\ 0-dimensional\ arrays|setting\ an\ array\ element\ with\ a\ sequence\.$
    |cannot\ convert\ the\ series\ to|argument\ must\ be\ .*\ not\ 'Series'
    |Cannot\ perform\ reduction|dtype\ 'str'\ does\ not\ support|agg\ function\ failed
    |Could\ not\ convert\ .*\ to\ numeric|Cannot\ interpret\ '<\w*StringDtype
    |'\w*StringArray'|doesn't\ match\ format|Mixed\ timezones|Python\ integer\ .*\ out\ of\ bounds
    |Unable\ to\ avoid\ copy|Population\ must\ be\ a\ sequence|Cannot\ subset\ columns\ with\ a\ tuple
    |Passing\ a\ (set|dict)\ as\ an\ indexer|cast\ to\ numpy\ dtype\ of\ object
    |does\ not\ support\ multiclass|unsupported\ pickle\ protocol|numpy\ boolean\ subtract
    |passed\ to\ Fraction""",
    re.VERBOSE,
)


def sign_in(error: Raised, own_names: set[str], *, was_caught: bool) -> bool:
    """Tell whether an exception might not have been raised with other versions."""
    if "AttributeError" in error.kinds and error.name and error.owner:
        return _may_have_existed(error, was_caught)
    if "ImportError" in error.kinds:
        return error.name.partition(".")[0] not in own_names
    callee = re.match(r"[\w.<>]*?(\w+)(\.__init__)?\(\) ", error.message)
    if callee and callee[1] in own_names | {"<lambda>"}:
        return False
    built_in = re.search(r"keyword argument for (\w+)\(\)", error.message)
    if built_in and hasattr(builtins, built_in[1]):
        return False
    if error.owner.startswith("pandas."):
        # A Series with labels once took a position too, and a mean once left out columns of text.
        if "KeyError" in error.kinds and re.fullmatch(r"-?\d", error.message):
            return error.owner == "pandas.core.series"
        if error.message.startswith("could not convert string to float"):
            return True
    is_own = "AssertionError" in error.kinds or "NotImplementedError" in error.kinds
    return not is_own and bool(_SAID_OF_A_CHANGE.search(error.message))


def _may_have_existed(error: Raised, was_caught: bool) -> bool:
    module, _, kind = error.owner.partition(":")
    if _PLAIN_NUMBER_TYPES.match(error.owner):
        return False
    if error.name in DEPARTED:
        return error.name != "append" or module.startswith("pandas")
    # `np.float_`, `np.int0` and `np.NAN` are no slips of `float`, `int8` and `nan`.
    plain = {re.sub(r"[\d_]", "", name).casefold() for name in (error.name, error.lookalike)}
    is_slip = bool(error.lookalike) and len(plain) > 1
    if is_slip or not kind:
        return not is_slip
    # Any name may be meant for a table's column, so only those that are known to have gone count.
    if module.partition(".")[0] in sys.stdlib_module_names or was_caught or kind in _TABLES:
        return False
    # A model that was never fitted lacks its results, and one container is often taken for another.
    return not error.name.endswith("_") and error.name not in _members_of_containers()


@cache
def _members_of_containers() -> frozenset[str]:
    import numpy as np
    import pandas as pd
    from scipy.sparse import csr_matrix

    kinds = (str, list, dict, set, np.ndarray, pd.DataFrame, pd.Series, pd.Index, csr_matrix)
    return frozenset(name for kind in kinds for name in dir(kind))


@dataclass(frozen=True)
class Change:
    """An idiom that once did something else, and that now fails with no word of why."""

    what: str
    pattern: str
    error: str = ""
    """The exception that it now leads to. Without one, it gives another value."""


_COLUMN = r"\b(?P<column>\w+) = \w+\[['\w ]+\]\n(?s:.*?)(?<![\w.])(?P=column)"
_CHANGES = (
    Change("In pandas 3 a column is no view of its table", _COLUMN + r"\.\w+\(.*inplace=True"),
    Change(
        "In pandas 3 a column is no view of its table",
        _COLUMN + r"(\.i?loc)?\[~?\(?(?P=column)(\.\w+\(\)| [<>=!]).*\] = ",
    ),
    Change(
        "In pandas 3 text is not of the dtype object",
        r"dtypes?(\.name|\[.*?\]|\))? (==|!=|is) ('object'|'O'|(np\.)?object)|is_object_dtype",
    ),
    Change(
        "In pandas 3 times are not in nanoseconds",
        r"(to_datetime|parse_dates)(?s:.*?)\.astype\((np\.|')?int(64)?'?\) //? (10|1e)"
        r"|to_datetime\(.*\.astype\((np\.|')?int64'?\)(?!.*unit=)",
    ),
    Change(
        "In pandas 3 groups leave out empty categories",
        r"\.q?cut\((?s:.*?)groupby\((?!.*observed)|groupby\((?!.*observed).*\.q?cut\(",
    ),
    Change(
        "In pandas 2 str.replace takes no pattern by default",
        r"\.str\.replace\((?!.*regex)'[^']*(\\\\[A-Za-z$.]|\[.+\]|\|)",
    ),
    Change("In pandas 2 .loc keeps a column's dtype", r"\.i?loc\[:, .*\] = .*(astype|to_\w+)\("),
    Change("In pandas 3 apply lacks the grouping columns", r"groupby\(.*\)\.apply\(", "KeyError"),
    Change(
        "In pandas 2 value_counts names its columns otherwise",
        r"value_counts\(.*\)\.reset_index\((?s:.*?)'index'",
        "KeyError",
    ),
    Change("In SciPy 1.11 mode gives a number", r"\bmode\(.*\)(\[0\]|\.mode)\[0\]", "IndexError"),
)
_MAX_CHARACTERS_SEARCHED = 50_000


def changes_in(steps: list[Step], text: str) -> Iterator[tuple[Change, int]]:
    """Yield each such idiom in these statements, with the line of the statement in which it ends."""
    if not re.search("inplace|dtype|astype|groupby|replace|value_counts|mode|pandas", text):
        return
    pieces = [f"{ast.unparse(step.node)}\n" for step in steps]
    code, ends = "".join(pieces)[:_MAX_CHARACTERS_SEARCHED], list(accumulate(map(len, pieces)))
    for change in _CHANGES:
        if match := re.search(change.pattern, code):
            yield change, steps[bisect_left(ends, match.end())].line


def shows_numpy_types(outcome: Outcome, is_printed: bool) -> bool:
    """Tell whether text holds `np.float64(2.5)`, which numpy 1 wrote as `2.5`."""
    text = outcome.printed.encode() if is_printed else outcome.value
    return bool(re.search(rb"np\.(float\d+|int\d+|str_)\(|np\.(True|False)_", text))
