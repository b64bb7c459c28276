"""Puts a program's requests to the engine, and refuses those that a race cannot judge."""

from collections.abc import Callable
from typing import TypeAlias

from txshell.engine.client import Client
from txshell.engine.core import Engine
from txshell.engine.events import Refused, Step
from txshell.i18n import msg
from txshell.protocol.layout import format_reply
from txshell.protocol.quoting import format_command
from txshell.protocol.replies import Argv, to_text
from txshell.race.runner import Sending, Status
from txshell.race.sources import Place
from txshell.race.wire import Request

# Sends as the named connection, opening it on first use.
Send: TypeAlias = Callable[[str, Argv], Step]

# These read or change the server's bookkeeping, which is no part of a race's state.
_NOT_EXPLORED = frozenset(
    b"AUTH BGSAVE CLIENT CONFIG HELLO INFO LASTSAVE MONITOR QUIT SAVE SLOWLOG".split()
)


def sender(engine: Engine) -> Send:
    def send(name: str, argv: Argv) -> Step:
        return engine.execute(engine.clients.get(name) or engine.connect(name), argv, engine.now)

    return send


def connection_name(client: str, connection: int) -> str:
    """A client that calls `r` while its pipeline is watching has a second connection: `A2`."""
    return f"{client}{connection + 1}" if connection else client


def serve(send: Send, client: str, request: Request, place: Place) -> list[Step]:
    steps = []
    for argv in request.commands:
        if (name := argv[0].upper()) in _NOT_EXPLORED:
            problem = msg(
                "`{name}` is about the server or the connection, which a race does not explore.",
                name=to_text(name),
            )
            raise place.error(problem)
        step = send(connection_name(client, request.connection), argv)
        if step.event(Refused):
            problem = msg(
                "txshell cannot answer `{command}` as Redis would, so there is no verdict: {reply}",
                command=format_command(argv)[:60],
                reply=format_reply(step.reply)[:300],
            )
            raise place.error(problem)
        steps.append(step)
    return steps


def continues_step(connection: Client, sent: Sending, following: Status) -> bool:
    """MULTI to EXEC is one step, even for a program that sends it a command at a time."""
    return (
        connection.in_transaction
        and isinstance(following, Sending)
        and following.request.connection == sent.request.connection
    )
