"""The arguments of a library function, read as a C function of Lua's would read them."""

import math
import re
from collections.abc import Sequence

from lupa.lua51 import lua_type

from txshell.engine.arguments import INT64_MAX, INT64_MIN
from txshell.engine.lua.sandbox import LuaValue

_DECIMAL = re.compile(rb"[-+]?(?:(?:\d++\.?\d*+|\.\d++)(?:e[-+]?\d++)?|inf|infinity|nan)", re.I)
_HEXADECIMAL = re.compile(rb"[-+]?0x[0-9a-f]{1,200}", re.I)
_TYPE_NAMES = {type(None): "nil", bool: "boolean", bytes: "string", int: "number", float: "number"}


class LuaError(Exception):
    """Raises an error in the script, as a text that starts with the caller's line."""


def as_number(value: LuaValue) -> float | None:
    if type(value) in (int, float):
        return float(value)
    if isinstance(value, bytes):
        if _DECIMAL.fullmatch(value.strip()):
            return float(value)
        if _HEXADECIMAL.fullmatch(value.strip()):
            return float(int(value, 16))
    return None


def as_string(value: LuaValue) -> bytes | None:
    if type(value) in (int, float):
        return b"%.14g" % value
    return value if isinstance(value, bytes) else None


def truncated(number: float) -> int:
    """What C's cast to 64 bits gives on x86-64, where all that does not fit is the lowest value."""
    return int(number) if math.isfinite(number) and INT64_MIN <= number <= INT64_MAX else INT64_MIN


def signed_32(number: int) -> int:
    return (number + 2**31) % 2**32 - 2**31


class Arguments:
    """Positions count from 1, as in Lua's messages."""

    def __init__(self, full_name: bytes, values: Sequence[LuaValue]) -> None:
        self.full_name = full_name
        self.values = values

    @property
    def function(self) -> str:
        return self.full_name.decode().rpartition(".")[2]

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, position: int) -> LuaValue:
        return self.values[position - 1] if position <= len(self.values) else None

    def number(self, position: int) -> float:
        number = as_number(self[position])
        if number is None:
            raise self._wrong_type(position, "number")
        return number

    def integer(self, position: int) -> int:
        return signed_32(truncated(self.number(position)))

    def string(self, position: int) -> bytes:
        string = as_string(self[position])
        if string is None:
            raise self._wrong_type(position, "string")
        return string

    def bad(self, position: int, problem: str) -> LuaError:
        return LuaError(f"bad argument #{position} to '{self.function}' ({problem})")

    def _wrong_type(self, position: int, expected: str) -> LuaError:
        value = self[position]
        found = _TYPE_NAMES.get(type(value)) or lua_type(value)
        return self.bad(
            position, f"{expected} expected, got {found if position <= len(self) else 'no value'}"
        )
