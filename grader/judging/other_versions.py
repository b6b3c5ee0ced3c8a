"""Signs that code was written for another version of Python or of a library."""

import ast
import re
import sys
from collections.abc import Iterable
from functools import cache

from grader.sandbox.protocol import Raised
from grader.source.steps import Step

# Members that came or went, and that would otherwise pass for a slip or for another type's.
_CAME_OR_WENT = """
    append iteritems is_monotonic ix mad lookup applymap ptp itemset newbyteorder tostring bool first
    last view ravel swapaxes pad backfill format sort A A1 H in1d trapz product alltrue is_integer
    walk full_match int float object str long unicode complex mat NaN Inf infty NINF PINF interp
    simps cumtrapz stats np week
"""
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
    |does\ not\ support\ multiclass|unsupported\ pickle\ protocol|numpy\ boolean\ subtract""",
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
    if error.owner.startswith("pandas."):
        # A Series with labels once took a position too, and a mean once left out columns of text.
        if "KeyError" in error.kinds and re.fullmatch(r"-?\d", error.message):
            return True
        if error.message.startswith("could not convert string to float"):
            return True
    is_own = "AssertionError" in error.kinds or "NotImplementedError" in error.kinds
    return not is_own and bool(_SAID_OF_A_CHANGE.search(error.message))


def _may_have_existed(error: Raised, was_caught: bool) -> bool:
    module, _, kind = error.owner.partition(":")
    if _PLAIN_NUMBER_TYPES.match(error.owner):
        return False
    if error.name in _CAME_OR_WENT.split():
        return error.name != "append" or module.startswith("pandas")
    is_slip = error.lookalike and error.lookalike.casefold().strip(
        "_"
    ) != error.name.casefold().strip("_")
    if is_slip or not kind:
        return not is_slip
    if module.partition(".")[0] in sys.stdlib_module_names or was_caught:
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


def silent_change(steps: Iterable[Step]) -> ast.stmt | ast.expr | None:
    """Find code that pandas 3 runs without a word, but to another effect than pandas 2."""
    nodes = [node for step in steps for node in ast.walk(step.node)]
    columns = {
        node.targets[0].id
        for node in nodes
        if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name)
        if isinstance(node.value, ast.Subscript) and isinstance(node.value.slice, ast.Constant)
    }
    for node in nodes:
        match node:
            # A column that is changed in place was once a view of its table.
            case ast.Call(ast.Attribute(ast.Name(name)), _, keywords) if name in columns:
                if any(keyword.arg == "inplace" for keyword in keywords):
                    return node
            # Text was once of the dtype `object`.
            case ast.Compare(left, _, [ast.Name("object") | ast.Constant("object" | "O")]):
                if "dtype" in ast.unparse(left):
                    return node
    return None
