"""What the labs add to a step's events. A write is known by the number of its step."""

from typing import Literal

from txshell.engine.events import Event
from txshell.records import record


@record
class Gathered(Event):
    """A command was put in its client's pipeline, and not sent."""

    position: int


@record
class Pipelined(Event):
    """The command is number `position` in a batch of `size`."""

    position: int
    size: int


@record
class RoundTrip(Event):
    """One is complete, while a latency is set. These are the client's totals."""

    trips: int
    milliseconds: float


@record
class OnReplica(Event):
    """The replica answered, while it lacked so many of the primary's writes."""

    behind: int


@record
class Waited(Event):
    """WAIT has moved the clock."""

    milliseconds: int


@record
class Crashed(Event):
    """`dropped` counts the bytes of an incomplete entry at the end of the log."""

    kind: Literal["process", "power"]
    source: Literal["aof", "snapshot", "nothing"]
    lost: tuple[int, ...]
    dropped: int


@record
class FailedOver(Event):
    lost: tuple[int, ...]
