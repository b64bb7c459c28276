"""Puts a session's engine on the network.

    with Listener(Session(clock=Clock(running=True))) as listener:
        redis.from_url(listener.url).ping()

One thread serves all the connections, a command at a time, as Redis does.
"""

import asyncio
import errno
import socket
from collections.abc import Callable
from ipaddress import ip_address
from threading import Thread
from typing import Any, Self

from txshell.errors import UserError
from txshell.files import MEGABYTE, reason_for
from txshell.i18n import Text, msg, sentences
from txshell.protocol.replies import to_text
from txshell.server.connection import Connection
from txshell.server.guest import Guest
from txshell.server.waiting import Wait
from txshell.session.core import Session

MAX_CONNECTIONS = 500
MAX_BUFFERED_BYTES = 256 * MEGABYTE  # unfinished requests and unread replies, of all clients

_READ_BYTES = 256 * 1024
_SECONDS_BETWEEN_ROUNDS = 0.1


class Listener:
    """Port 0 picks a free one. Whoever else uses `session` meanwhile must hold its lock.

    `recorded` puts the clients' steps on the timeline. `tell` hears of connections as they come
    and go, on the listener's thread.
    """

    def __init__(
        self,
        session: Session,
        host: str = "127.0.0.1",
        port: int = 0,
        *,
        password: bytes | None = None,
        recorded: bool = False,
        tell: Callable[[Text], None] = lambda text: None,
    ) -> None:
        self.lock = session.lock
        self.waiting: dict[Connection, Wait] = {}  # in blocking commands, the earliest first
        self._session = session
        self._password = password
        self._recorded = recorded
        self._tell = tell
        self._connections: set[Connection] = set()
        self._connections_made = 0
        self.read_buffer = memoryview(bytearray(_READ_BYTES))  # each read is copied out at once
        self._socket = _listening_socket(host, port, has_password=password is not None)
        self.host, self.port = self._socket.getsockname()[:2]
        self._stopping = False
        self._thread = Thread(target=lambda: asyncio.run(self._serve()), daemon=True)

    @property
    def url(self) -> str:
        return f"redis://{_address((self.host, self.port))}"

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stopping = True
        while self._thread.is_alive():
            self._session.backend.interrupt()
            self._thread.join(_SECONDS_BETWEEN_ROUNDS)

    def admit(self, connection: Connection, peer: Any, local: Any) -> bool:
        if len(self._connections) >= MAX_CONNECTIONS:
            self._tell(msg("A connection was refused: {limit} are open.", limit=MAX_CONNECTIONS))
            return False
        self._connections_made += 1
        name, addresses = f"c{self._connections_made}", (_address(peer), _address(local))
        connection.guest = Guest(self._session, name, addresses, self._password, self._recorded)
        self._connections.add(connection)
        self._tell(msg("{client} connected from {address}.", client=name, address=addresses[0]))
        return True

    def release(self, connection: Connection) -> None:
        if connection not in self._connections:
            return
        self._connections.remove(connection)
        with self.lock:
            connection.guest.leave()
        gone = msg("{client} disconnected.", client=connection.guest.client.name)
        self._tell(sentences(gone, connection.reason_for_closing))

    def begin_wait(self, connection: Connection, wait: Wait) -> None:
        self.waiting[connection] = wait
        if self._recorded:
            name, command = connection.guest.client.name, to_text(wait.argv[0]).upper()
            self._tell(
                msg("{client} is waiting for data in {command}.", client=name, command=command)
            )

    def end_waits(self) -> None:
        """From the earliest again after each, since a BLMOVE may bring another its data."""
        while self.waiting and any(
            each.end_wait_if_ready(wait) for each, wait in list(self.waiting.items())
        ):
            pass

    async def _serve(self) -> None:
        server = await asyncio.get_running_loop().create_server(
            lambda: Connection(self), sock=self._socket, backlog=MAX_CONNECTIONS
        )
        while not self._stopping:
            self._do_the_rounds()
            await asyncio.sleep(_SECONDS_BETWEEN_ROUNDS)
        server.close()
        for connection in self._connections:
            connection.drop()
        await asyncio.sleep(0)  # the sockets close on the loop's next turn

    def _do_the_rounds(self) -> None:
        with self.lock:
            self.end_waits()
            for connection in self._connections:
                if connection.guest.is_welcome():
                    connection.deliver_outbox()
                else:
                    connection.close()
        held = {connection: connection.bytes_held for connection in self._connections}
        total = sum(held.values())
        for connection in sorted(held, key=held.__getitem__, reverse=True):
            if total <= MAX_BUFFERED_BYTES:
                break
            connection.drop(msg("The buffers were full, and it held the most."))
            total -= held[connection]


def _listening_socket(host: str, port: int, has_password: bool) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        address = socket.getaddrinfo(host or None, port, family, flags=socket.AI_PASSIVE)[0][4]
        if not has_password and not ip_address(address[0]).is_loopback:
            raise UserError(
                msg(
                    "Other machines could reach {host}, so it needs a password: add `--password`.",
                    host=address[0],
                )
            )
        return socket.create_server(address, family=family, backlog=MAX_CONNECTIONS)
    except (OSError, UnicodeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            problem = msg(
                "Port {port} is in use. Choose another with `--port`; 0 picks a free one.",
                port=port,
            )
        else:
            problem = msg(
                "Cannot listen on {address}: {reason}.",
                address=_address((host, port)),
                reason=reason_for(error),
            )
        raise UserError(problem) from None


def _address(end: tuple[str, int] | None) -> str:
    """A client that has gone again by the time it is accepted has none."""
    host, port = end[:2] if end else ("?", 0)
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
