"""The backend that is our own engine."""

from collections.abc import Mapping, Sequence
from time import perf_counter_ns

from txshell.engine.client import Client
from txshell.engine.core import Engine
from txshell.engine.events import Event, Step
from txshell.i18n import Text, msg
from txshell.protocol.replies import Argv


def _stopwatch() -> int:
    # Pickle finds a function by name, and a race puts stand-ins under the names in `time`.
    return perf_counter_ns()


class LocalBackend:
    """All of its state can be pickled, which is how a session keeps checkpoints."""

    first_database = 0

    def __init__(self, now: int) -> None:
        self.engine = Engine(now, _stopwatch)

    @property
    def description(self) -> Text:
        return msg("a local simulation of Redis 8.8")

    @property
    def clients(self) -> Mapping[str, Client]:
        return self.engine.clients

    def connect(self, name: str) -> Client:
        return self.engine.clients.get(name) or self.engine.connect(name)

    def execute(self, name: str, argv: Argv, now: int, number: int) -> Step:
        return self.engine.execute(self.connect(name), argv, now, number)

    def disconnect(self, name: str) -> None:
        if client := self.engine.clients.get(name):
            self.engine.disconnect(client)

    def wait(self, milliseconds: int) -> None:
        """The engine's time is passed in, so there is nothing to wait for."""

    def advance(self, now: int) -> None:
        """Catch up with the clock, leaving the events for the next step."""
        self.engine.advance(now)

    def settle(self, now: int) -> Sequence[Event]:
        self.advance(now)
        _, events, _ = self.engine.journal.take()
        return events

    def reset(self) -> None:
        self.engine = Engine(self.engine.now, _stopwatch)

    def interrupt(self) -> None:
        """Only a script can take long enough to need it. Any thread or signal handler may call."""
        self.engine.interrupted = True

    def close(self) -> None:
        """It holds nothing but memory."""
