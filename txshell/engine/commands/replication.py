"""Replicas."""

from txshell.engine.arguments import integer
from txshell.engine.call import Call
from txshell.engine.failures import CommandError
from txshell.engine.registry import command
from txshell.i18n import msg
from txshell.protocol.replies import Reply


@command(
    "WAIT numreplicas timeout",
    msg("Count the replicas that have this client's writes. It undoes nothing."),
    "SET name ann\nWAIT 0 100",
)
def wait(call: Call, replicas: bytes, timeout: bytes) -> Reply:
    integer(replicas)
    if integer(timeout, "ERR timeout is not an integer or out of range") < 0:
        raise CommandError("ERR timeout is negative")
    return 0
