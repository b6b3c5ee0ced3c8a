"""The checks of Q2.py as the peers run them. It is copied beside their tests, and needs only numpy.

Run as a script on a class's folder, it is the floor: the same calls in one process, unchecked.
"""

import copy
import pickle
import runpy
import sys
from pathlib import Path

import numpy as np

CASES = pickle.loads(Path(__file__).with_name("cases.pickle").read_bytes())
"""For each check: the function's name, its arguments, its keywords and the expected result."""


def result(namespace, number):
    name, arguments, keywords, _ = CASES[number]
    return namespace[name](*copy.deepcopy(arguments), **keywords)


def check(namespace, number):
    assert_close(result(namespace, number), CASES[number][-1])


def assert_close(got, expected):
    if isinstance(expected, tuple | list):
        for one, other in zip(got, expected, strict=True):
            assert_close(one, other)
    elif isinstance(expected, str):
        assert got == expected
    else:
        np.testing.assert_allclose(got, expected, rtol=1e-6)


if __name__ == "__main__":
    for path in sorted(Path(sys.argv[1]).glob("*/Q2.py")):
        functions = runpy.run_path(str(path))
        for case in range(len(CASES)):
            result(functions, case)
