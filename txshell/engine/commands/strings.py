"""Strings and counters."""

from txshell.engine.call import Call
from txshell.engine.registry import command
from txshell.i18n import msg
from txshell.protocol.replies import Reply


@command("GET key", msg("Read a string. A missing key gives nil."), "SET name ann\nGET name")
def get(call: Call, key: bytes) -> Reply:
    return call.db.read_string(key)
