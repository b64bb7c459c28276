"""The backend that is our own engine."""

from collections.abc import Mapping, Sequence

from txshell.engine.client import Client
from txshell.engine.core import Engine
from txshell.engine.events import Event, Step
from txshell.i18n import Text, msg
from txshell.labs.deployment import Deployment
from txshell.protocol.replies import Argv


class LocalBackend:
    """All of its state can be pickled, which is how a session keeps checkpoints."""

    first_database = 0

    def __init__(self, now: int) -> None:
        self.labs = Deployment(now)

    @property
    def engine(self) -> Engine:
        """The primary's. A crash or a failover replaces it."""
        return self.labs.engine

    @property
    def description(self) -> Text:
        return msg("a local simulation of Redis 8.8")

    @property
    def clients(self) -> Mapping[str, Client]:
        return self.labs.clients

    def connect(self, name: str) -> Client:
        return self.clients.get(name) or self.engine.connect(name)

    def execute(self, name: str, argv: Argv, now: int, number: int) -> Step:
        return self.labs.execute(name, argv, now, number)

    def disconnect(self, name: str) -> None:
        self.labs.disconnect(name)

    def wait(self, milliseconds: int) -> None:
        """The engine's time is passed in, so there is nothing to wait for."""

    def advance(self, now: int) -> None:
        """Catch up with the clock, leaving the events for the next step."""
        self.labs.advance(now)

    def settle(self, now: int) -> Sequence[Event]:
        return self.labs.settle(now)

    def empty_outboxes(self) -> None:
        """After a replay, they hold what was delivered the first time."""
        for client in self.clients.values():
            client.outbox.clear()
            client.lines_missed = 0

    def reset(self) -> None:
        self.labs = Deployment(self.engine.now)

    def interrupt(self) -> None:
        """Only a script can take long enough to need it. Any thread or signal handler may call."""
        self.engine.interrupted = True
        if replica := self.labs.replica:
            replica.engine.interrupted = True

    def close(self) -> None:
        """It holds nothing but memory."""
