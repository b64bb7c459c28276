"""The way to the server: pipelines, and a count of round trips. Latency is only added up."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from txshell.engine.events import Event
from txshell.labs.events import Pipelined, RoundTrip
from txshell.protocol.replies import Argv


@dataclass(slots=True)
class Pipeline:
    commands: list[Argv] = field(default_factory=list)
    arrived: int = 0  # once any has, the batch is on its way, and takes no more

    @property
    def remaining(self) -> list[Argv]:
        return self.commands[self.arrived :]


class Network:
    def __init__(self) -> None:
        self.latency: float | None = None  # milliseconds for a round trip; None counts nothing
        self.trips: Counter[str] = Counter()
        self.pipelines: dict[str, Pipeline] = {}

    def set_latency(self, latency: float | None) -> None:
        self.latency = latency
        self.trips.clear()

    def time_of(self, name: str) -> float:
        return self.trips[name] * (self.latency or 0)

    def carry(self, name: str) -> Iterator[Event]:
        """A command of this client has arrived. A whole pipeline makes one trip."""
        if pipeline := self.pipelines.get(name):
            pipeline.arrived += 1
            yield Pipelined(pipeline.arrived, len(pipeline.commands))
            if pipeline.arrived < len(pipeline.commands):
                return
            del self.pipelines[name]
        if self.latency is not None:
            self.trips[name] += 1
            yield RoundTrip(self.trips[name], self.time_of(name))
