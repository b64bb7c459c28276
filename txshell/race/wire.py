"""A real `redis.Redis` whose connections lead to a function instead of a socket."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

import redis

from txshell.protocol.replies import Argv, Error, Reply, Status, to_bytes

Replies: TypeAlias = tuple[Reply, ...]


class Request(NamedTuple):
    """One command, or MULTI to EXEC. A client's connections are numbered from 0."""

    connection: int
    commands: tuple[Argv, ...]


Answer: TypeAlias = Callable[[Request], Replies]


class Pool(redis.ConnectionPool):
    """Hands out the connection that was released last, as redis-py's own pool does."""

    def __init__(self) -> None:
        super().__init__(decode_responses=True, protocol=2, driver_info=None)
        self.lead_to(None)

    def lead_to(self, answer: Answer | None) -> None:
        """Start afresh, as a new client's pool. The old connections are dead from now on."""
        self.answer = answer
        self.opened = 0
        self.idle: list[Wire] = []

    def get_connection(self, *_: Any, **__: Any) -> "Wire":
        return self.idle.pop() if self.idle else Wire(self)

    def release(self, connection: object) -> None:
        if isinstance(connection, Wire) and connection.is_connected:
            self.idle.append(connection)

    def disconnect(self, inuse_connections: bool = True) -> None:
        self.idle.clear()


class Wire(redis.Connection):
    def __init__(self, pool: Pool) -> None:
        super().__init__(**pool.connection_kwargs)  # type: ignore[no-untyped-call]
        self._pool = pool
        self._answer = pool.answer
        self.number: int | None = None
        self.unread: deque[Reply] = deque()

    @property
    def is_connected(self) -> bool:
        return self._answer is not None and self._answer is self._pool.answer

    def connect(self) -> None:
        """The first command opens it."""

    def disconnect(self, *_: Any, **__: Any) -> None:
        self.number = None
        self.unread.clear()

    def send_command(self, *words: Any, **_: Any) -> None:
        self.send_packed_command(self.pack_commands([words]))

    def pack_commands(self, commands: Iterable[Sequence[Any]]) -> list[Argv]:
        encode: Callable[[object], bytes] = self.encoder.encode
        return [
            tuple(map(bytes, (*encode(name).split(), *map(encode, words))))
            for name, *words in commands
        ]

    def send_packed_command(self, command: list[Argv], check_health: bool = True) -> None:
        if not (self._answer and self.is_connected):
            raise redis.ConnectionError("This connection belongs to a run that is over.")
        if self.number is None:
            self.number, self._pool.opened = self._pool.opened, self._pool.opened + 1
        for commands in _grouped(command):
            self.unread += self._answer(Request(self.number, commands))

    def read_response(self, disable_decoding: bool = False, **_: Any) -> Any:
        if not self.unread:
            raise redis.TimeoutError("No reply is on its way.")
        response = self._parsed(self.unread.popleft(), not disable_decoding)
        if isinstance(response, redis.RedisError):
            try:
                raise response
            finally:
                del response  # a cycle through this frame would keep a pipeline alive
        return response

    def _parsed(self, reply: Reply, decoding: bool) -> Any:
        match reply:
            case bytes():
                return reply.decode() if decoding else reply
            case int():
                return reply
            case Status(text):
                return self._parsed(to_bytes(text), decoding)
            case Error(text):
                return self._parser.parse_error(text)
            case list():
                return [self._parsed(item, decoding) for item in reply]
        return None


def _grouped(commands: list[Argv]) -> Iterator[tuple[Argv, ...]]:
    transaction: list[Argv] = []
    for argv in commands:
        name = argv[0].upper()
        if not transaction and name != b"MULTI":
            yield (argv,)
            continue
        transaction.append(argv)
        if name in (b"EXEC", b"DISCARD", b"RESET"):
            yield tuple(transaction)
            transaction.clear()
    if transaction:
        yield tuple(transaction)
