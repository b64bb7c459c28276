"""An engine's state as hashable values, from which an equal engine can be made.

Two states are equal when no later command can tell them apart. What is kept only to explain
things, such as which step broke a watch, is left out.
"""

import io
import pickle
from typing import NamedTuple

from txshell.engine.client import Client
from txshell.engine.core import Engine
from txshell.engine.events import Queued, QueueSpoiled, WatchBroken
from txshell.protocol.replies import Argv, Error

_NOT_DATA = frozenset({"watchers", "_keyspace", "_journal"})  # the parts of a Database


class ClientState(NamedTuple):
    """The defaults are those of a new connection."""

    database: int = 0
    queue: tuple[Argv, ...] | None = None
    spoiled: bool = False
    dirty: bool = False
    watches: frozenset[tuple[int, bytes]] = frozenset()


def freeze_data(engine: Engine) -> bytes:
    """All that the clients share. The order of the keys counts, since KEYS and SCAN show it."""
    databases = [
        (index, {name: part for name, part in vars(database).items() if name not in _NOT_DATA})
        for index, database in sorted(engine.keyspace.databases.items())
        if len(database)
    ]
    frozen = io.BytesIO()
    pickler = pickle.Pickler(frozen)
    pickler.fast = True  # no back-references, so that equal values give equal bytes
    pickler.dump((engine.now, engine.random_draws, engine.scripts, databases))
    return frozen.getvalue()


def thaw_data(frozen: bytes) -> Engine:
    """An engine with that data and no clients."""
    now, random_draws, scripts, databases = pickle.loads(frozen)  # only ever our own bytes
    engine = Engine(now)
    engine.random_draws, engine.scripts = random_draws, scripts
    for index, parts in databases:
        vars(engine.keyspace[index]).update(parts)
    return engine


def freeze_client(client: Client) -> ClientState:
    queue = None if client.queue is None else tuple(queued.argv for queued in client.queue)
    # Once the flag is set, it no longer matters which keys were watched.
    watches = frozenset(() if client.dirty else client.watches)
    return ClientState(client.database, queue, bool(client.spoiled), client.dirty, watches)


def thaw_client(engine: Engine, name: str, state: ClientState) -> Client:
    client = engine.connect(name)
    client.database = state.database
    if state.queue is not None:
        client.queue = [Queued(argv, 0) for argv in state.queue]
    if state.spoiled:
        client.spoiled = QueueSpoiled(0, (), Error(""))
    if state.dirty:
        client.broken[0, b""] = WatchBroken(name, 0, b"", None)
    for index, key in state.watches:
        client.watches[index, key] = 0
        engine.keyspace[index].watchers.setdefault(key, []).append(client)
    return client
