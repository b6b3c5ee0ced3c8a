"""Making draws repeatable, without changing those that the student's own seed decides."""

import random
import sys
from collections.abc import Callable
from functools import wraps
from typing import Any


class Randomness:
    """The shared generators of `random` and numpy."""

    def __init__(self, is_students: Callable[[], bool]) -> None:
        self.is_seeded = False
        """Whether the student's top-level code has seeded one."""
        self._is_students = is_students
        self._entropy = random.Random()
        self._seeders: list[Callable[[int], object]] = [self._entropy.seed]
        self._watch(random)

    def watch_numpy(self) -> None:
        import numpy.random

        self._watch(numpy.random)
        self._seeders[-1](0)
        # Where a generator without a seed gets its entropy.
        numpy.random.bit_generator.randbits = self._entropy.getrandbits  # type: ignore[attr-defined]

    def _watch(self, module: Any) -> None:
        real = module.seed

        @wraps(real)
        def seed(*args: Any, **kwargs: Any) -> Any:
            self.is_seeded |= self._is_students()
            return real(*args, **kwargs)

        module.seed = seed
        self._seeders.append(real)

    def seed(self) -> None:
        for seeder in self._seeders:
            seeder(0)

    def state(self) -> tuple[Any, ...]:
        numpy = sys.modules.get("numpy.random")
        own = (
            [one.tolist() if hasattr(one, "tolist") else one for one in numpy.get_state()]
            if numpy
            else []
        )
        return random.getstate(), self._entropy.getstate(), tuple(own)

    def restore(self, state: tuple[Any, ...]) -> None:
        random.setstate(state[0])
        self._entropy.setstate(state[1])
        if state[2]:
            sys.modules["numpy.random"].set_state(state[2])
