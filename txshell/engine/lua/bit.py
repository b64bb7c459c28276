"""The `bit` library: operations on signed 32-bit numbers."""

import operator
import struct
from collections.abc import Callable
from functools import reduce

from txshell.engine.lua.arguments import Arguments, signed_32

# Adding this leaves the rounded number in the low bits of a double.
_ROUNDER = 2.0**52 + 2.0**51


def _bits(arguments: Arguments, position: int) -> int:
    if type(value := arguments[position]) is int and abs(value) < 2**51:
        return value % 2**32
    return int.from_bytes(struct.pack("<d", arguments.number(position) + _ROUNDER)[:4], "little")


def _unary(operation: Callable[[int], int]) -> Callable[[Arguments], int]:
    return lambda arguments: signed_32(operation(_bits(arguments, 1)))


def _folding(operation: Callable[[int, int], int]) -> Callable[[Arguments], int]:
    def fold(arguments: Arguments) -> int:
        positions = [1, *range(len(arguments), 1, -1)]  # the order in which Redis finds a bad one
        return signed_32(reduce(operation, (_bits(arguments, at) for at in positions)))

    return fold


def _shifting(operation: Callable[[int, int], int]) -> Callable[[Arguments], int]:
    return lambda arguments: signed_32(operation(_bits(arguments, 1), _bits(arguments, 2) % 32))


def _to_hex(arguments: Arguments) -> bytes:
    value = _bits(arguments, 1)
    width = signed_32(_bits(arguments, 2)) if len(arguments) > 1 else 8
    digits = (b"%08X" if width < 0 else b"%08x") % value
    return digits[max(8 - abs(width), 0) :]


FUNCTIONS: dict[bytes, Callable[[Arguments], int | bytes]] = {
    b"bit.tobit": _unary(int),
    b"bit.bnot": _unary(operator.invert),
    b"bit.bswap": _unary(lambda value: int.from_bytes(value.to_bytes(4, "little"), "big")),
    b"bit.band": _folding(operator.and_),
    b"bit.bor": _folding(operator.or_),
    b"bit.bxor": _folding(operator.xor),
    b"bit.lshift": _shifting(operator.lshift),
    b"bit.rshift": _shifting(operator.rshift),
    b"bit.arshift": _shifting(lambda value, by: signed_32(value) >> by),
    b"bit.rol": _shifting(lambda value, by: value << by | value >> 32 - by),
    b"bit.ror": _shifting(lambda value, by: value >> by | value << 32 - by),
    b"bit.tohex": _to_hex,
}
