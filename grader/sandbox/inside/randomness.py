"""Making draws repeatable, without changing those that the student's own seed decides."""

import random
import sys
from collections.abc import Callable

_entropy = random.Random(0)


def seed() -> None:
    random.seed(0)
    _entropy.seed(0)
    if "numpy" in sys.modules:
        seed_numpy()


def seed_numpy() -> None:
    import numpy.random

    numpy.random.seed(0)
    # Where a generator without a seed gets its entropy.
    numpy.random.bit_generator.randbits = _entropy.getrandbits  # type: ignore[attr-defined]


def bookmark() -> Callable[[], None]:
    """Return a function that puts the shared generators back to where they are now."""
    numpy = sys.modules.get("numpy.random")
    states = random.getstate(), _entropy.getstate(), numpy and numpy.get_state(legacy=False)

    def restore() -> None:
        random.setstate(states[0])
        _entropy.setstate(states[1])
        if numpy:
            numpy.set_state(states[2])

    return restore
