"""All that Redis remembers about one connection."""

from dataclasses import dataclass, field

from txshell.engine.events import Queued, QueueSpoiled, WatchBroken
from txshell.protocol.replies import Reply


@dataclass(eq=False, slots=True)
class Client:
    name: str  # as the prompt shows it
    id: int = 0
    database: int = 0
    protocol: int = 2
    closing: bool = False  # it has sent QUIT
    waiting: bool = False  # for a script that has not ended; the reply will come by the outbox
    blocked: bool = False  # a real client whose BLPOP, or the like, waits for data
    replays: bool = False  # it stands for a log being loaded, or for a replica's primary
    connected_at: int = 0
    last_active: int = 0
    last_command: str = ""
    slot_key: bytes | None = None  # in a cluster, the key that fixes its request's slot

    given_name: bytes = b""  # by CLIENT SETNAME
    library_name: bytes = b""
    library_version: bytes = b""
    address: str = ""  # `host:port` for a real client, and empty for one that is typed here
    local_address: str = ""  # the server's end of that connection
    # What it has to give with AUTH. Only a real client can have one.
    password: bytes | None = field(default=None, repr=False)
    authenticated: bool = True
    # What it is to be sent unasked, as MONITOR's lines are. Whoever delivers them empties it.
    outbox: list[Reply] = field(default_factory=list)
    lines_missed: int = 0  # because the outbox was full

    # None outside MULTI.
    queue: list[Queued] | None = None
    # Redis keeps one flag for each of the next two. We keep the reasons, to explain them.
    spoiled: QueueSpoiled | None = None
    broken: dict[tuple[int, bytes], WatchBroken] = field(default_factory=dict)
    # (database, key), with the step of its WATCH.
    watches: dict[tuple[int, bytes], int] = field(default_factory=dict)

    @property
    def peer(self) -> str:
        """Its address in MONITOR and CLIENT LIST. Tools expect a port, so a typed one has 0."""
        return self.address or f"{self.name}:0"

    @property
    def in_transaction(self) -> bool:
        return self.queue is not None

    @property
    def dirty(self) -> bool:
        return bool(self.broken)
