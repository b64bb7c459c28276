"""`math.random`: POSIX's 48-bit generator, so a script that seeds it gets Redis's numbers."""

import math
from collections.abc import Callable
from random import Random

from txshell.engine.lua.arguments import Arguments, LuaError

_LARGEST = 2**31 - 1


class Randomness:
    def __init__(self, engines_generator: Callable[[], Random]) -> None:
        self._engines_generator = engines_generator
        self._state: int | None = None  # drawn late, so that other scripts leave the engine alone

    def seed(self, arguments: Arguments) -> tuple[()]:
        self._state = arguments.integer(1) % 2**32 << 16 | 0x330E
        return ()

    def draw(self, arguments: Arguments) -> float:
        if self._state is None:
            self._state = self._engines_generator().getrandbits(48)
        self._state = (self._state * 0x5DEECE66D + 0xB) % 2**48
        fraction = (self._state >> 17) % _LARGEST / _LARGEST
        count = len(arguments)
        if count == 0:
            return fraction
        if count > 2:
            raise LuaError("wrong number of arguments")
        lowest, highest = arguments.integer(1) if count == 2 else 1, arguments.integer(count)
        if lowest > highest:
            raise arguments.bad(count, "interval is empty")
        return float(math.floor(fraction * (highest - lowest + 1)) + lowest)
