"""What a session needs from whatever runs its commands."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from txshell.engine.client import Client
from txshell.engine.events import Event, Step
from txshell.errors import UserError
from txshell.i18n import Text
from txshell.protocol.replies import Argv


class ConnectionLost(UserError):
    """From `execute`: the client's connection is closed, and its command has no reply."""

    def __init__(self, text: Text, state: tuple[int, bool]) -> None:
        super().__init__(text)
        self.state = state  # the client's database, and whether it was inside MULTI


class Backend(Protocol):
    @property
    def description(self) -> Text:
        """For the banner. It never holds a password."""

    @property
    def first_database(self) -> int:
        """The one that a new connection starts in."""

    @property
    def clients(self) -> Mapping[str, Client]:
        """The open connections, by name. Only for looking."""

    def connect(self, name: str) -> Client: ...

    def execute(self, name: str, argv: Argv, now: int, number: int) -> Step:
        """Send as `name`, connecting first if need be."""

    def disconnect(self, name: str) -> None: ...

    def wait(self, milliseconds: int) -> None:
        """Let real time pass, if the server lives in it."""

    def settle(self, now: int) -> Sequence[Event]:
        """Catch up with the clock, and hand over the events that no command has claimed."""

    def reset(self) -> None:
        """No keys and no connections. A real server may refuse, with UserError."""

    def interrupt(self) -> None:
        """Cut short the command in progress. This alone is called from another thread."""

    def close(self) -> None: ...
