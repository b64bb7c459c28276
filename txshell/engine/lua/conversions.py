"""Replies into Lua values and back, by Redis's rules, and with a cap on their size."""

import math

from lupa.lua51 import lua_type

from txshell.engine.failures import CommandError, past_limit
from txshell.engine.lua import limits
from txshell.engine.lua.arguments import truncated
from txshell.engine.lua.sandbox import LuaValue, Sandbox, c_text
from txshell.protocol.replies import (
    BigNumber,
    Error,
    Map,
    Members,
    NullArray,
    Reply,
    Status,
    Verbatim,
    format_double,
    to_bytes,
)

_TABLE_BYTES = 8 * limits.ITEM_BYTES
_LINE_BREAKS_TO_SPACES = bytes.maketrans(b"\r\n", b"  ")


def as_word(value: LuaValue) -> bytes | None:
    """An argument of `redis.call` as the command receives it. None if it cannot be one."""
    if type(value) is bytes:
        return value
    if type(value) not in (int, float):
        return None
    if math.isnan(value):
        return b"-nan" if math.copysign(1, value) < 0 else b"nan"
    return format_double(float(value) + 0.0)  # adding zero turns -0 into 0


class Conversion:
    """One value's crossing. `protocol` is the script's own, as set by `redis.setresp`."""

    def __init__(self, sandbox: Sandbox, protocol: int) -> None:
        self._sandbox = sandbox
        self._protocol = protocol
        self.size = 0

    def count(self, size: int) -> None:
        self.size += size + limits.ITEM_BYTES
        if self.size > limits.MAX_MEMORY:
            raise limits.too_much_memory()

    def to_lua(self, reply: Reply) -> LuaValue:
        self.count(len(reply) if isinstance(reply, bytes) else 0)
        match reply:
            case bytes() | bool():
                return reply
            case int():
                return float(reply)
            case None | NullArray():
                return False if self._protocol == 2 else None
            case list() | tuple():
                return self._sandbox.runtime.table_from([self.to_lua(item) for item in reply])
        return self.table(self._fields(reply))

    def _fields(self, reply: Reply) -> dict[bytes, LuaValue]:
        match reply:
            case Status(text):
                return {b"ok": to_bytes(text)}
            case Error(text):
                return {b"err": to_bytes(text), b"ignore_error_stats_update": True}
            case float():
                return {b"double": reply}
            case BigNumber(digits):
                return {b"big_number": digits}
            case Verbatim(data, kind):
                return {b"verbatim_string": self.table({b"string": data, b"format": kind})}
            case Map(pairs):
                return {b"map": self.table({self.to_lua(k): self.to_lua(v) for k, v in pairs})}
            case Members(items):
                return {b"set": self.table({self.to_lua(item): True for item in items})}
        raise TypeError(reply)

    def table(self, fields: dict[LuaValue, LuaValue]) -> LuaValue:
        return self._sandbox.runtime.table_from(fields)

    def to_reply(self, value: LuaValue, depth: int = 0) -> Reply:
        self.count(len(value) if isinstance(value, bytes) else 0)
        match value:
            case bytes() | None:
                return value
            case bool():
                return value if self._protocol == 3 else 1 if value else None
            case int() | float():
                return truncated(value)
        if lua_type(value) != "table":
            return None
        if depth >= limits.MAX_REPLY_DEPTH:
            raise past_limit(f"the reply is cyclic, or over {limits.MAX_REPLY_DEPTH} tables deep")
        return self._table_to_reply(value, depth + 1)

    def _table_to_reply(self, table: LuaValue, depth: int) -> Reply:
        kind, inside = self._sandbox.shape(table)
        self.count(_TABLE_BYTES + (len(inside) if isinstance(inside, bytes) else 0))
        match kind:
            case b"err":
                return CommandError(c_text(inside).rstrip("\r\n")).reply
            case b"ok":
                return Status(c_text(inside.translate(_LINE_BREAKS_TO_SPACES)))
            case b"double":
                return float(inside)
            case b"big_number":
                return BigNumber(inside.translate(_LINE_BREAKS_TO_SPACES))
            case b"verbatim_string":
                self.count(len(inside[2]))
                return Verbatim(inside[2], inside[1].partition(b"\0")[0][:3].ljust(3))
            case b"map":
                pairs = inside.items()
                return Map([(self.to_reply(k, depth), self.to_reply(v, depth)) for k, v in pairs])
            case b"set":
                return Members([self.to_reply(member, depth) for member in inside])
        return [self.to_reply(item, depth) for item in inside.values()]
