"""The keys, their deadlines and their watchers.

Invariants:
- Every change passes `Database.touch`, which breaks the watches on the key. Readers get types
  that cannot be changed, so the only way to a changeable value is `edit`, which touches.
- No key is past its deadline: `Keyspace.expire` runs before each command, and the clock stands
  still during one.
- No collection is empty between commands.
"""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from typing import TypeVar

from sortedcontainers import SortedList

from txshell.engine.client import Client
from txshell.engine.events import Cause, Effect, KeyExpired, WatchBroken
from txshell.engine.failures import wrong_type
from txshell.engine.journal import Journal
from txshell.engine.values import MemberSet, SortedSet, Value

DATABASE_COUNT = 16

Collection = TypeVar("Collection", deque[bytes], dict[bytes, bytes], MemberSet, SortedSet)


class Database:
    def __init__(self, index: int, keyspace: "Keyspace") -> None:
        self.index = index
        self.watchers: dict[bytes, list[Client]] = {}
        self._keyspace = keyspace
        self._journal = keyspace.journal
        self._values: dict[bytes, Value] = {}
        self._deadlines: dict[bytes, int] = {}

    def __len__(self) -> int:
        return len(self._values)

    def __iter__(self) -> Iterator[bytes]:
        return iter(self._values)

    def __contains__(self, key: bytes) -> bool:
        return key in self._values

    def peek(self, key: bytes) -> Value | None:
        """The value, whatever its type. Look, but do not change it."""
        return self._values.get(key)

    def deadline(self, key: bytes) -> int | None:
        return self._deadlines.get(key)

    def read_string(self, key: bytes) -> bytes | None:
        value = self._values.get(key)
        if value is None or isinstance(value, bytes):
            return value
        raise wrong_type()

    def read_list(self, key: bytes) -> Sequence[bytes]:
        return self._collection(key, deque)

    def read_hash(self, key: bytes) -> Mapping[bytes, bytes]:
        return self._collection(key, dict)

    def _collection(self, key: bytes, kind: type[Collection]) -> Collection:
        value = self._values.get(key)
        if value is None:
            return kind()
        if isinstance(value, kind):
            return value
        raise wrong_type()

    def put(self, key: bytes, value: Value, *, keep_deadline: bool = False) -> None:
        self._values[key] = value
        if not keep_deadline and key in self._deadlines:
            self._forget_deadline(key)
        self.touch(key)

    def edit(self, key: bytes, kind: type[Collection]) -> Collection:
        """The collection to change in place, made if it is missing. Asking counts as a write."""
        value = self._values[key] = self._collection(key, kind)
        self._keyspace.edited.append((self, key))
        self.touch(key)
        return value

    def delete(self, key: bytes) -> bool:
        if key not in self._values:
            return False
        self._remove(key)
        self.touch(key)
        return True

    def set_deadline(self, key: bytes, deadline: int | None) -> None:
        self._forget_deadline(key)
        if deadline is not None:
            self._deadlines[key] = deadline
            self._keyspace.deadlines.add((deadline, self.index, key))
        self.touch(key)

    def touch(self, key: bytes) -> None:
        """The one door for writes."""
        self._journal.written.append(key)
        if key in self.watchers:
            self._break_watches(key, self._journal.cause())

    def expire(self, key: bytes) -> None:
        self._remove(key)
        self._journal.events.append(KeyExpired(self.index, key))
        self._journal.effects.append(Effect(self.index, (b"DEL", key), expiry=True))
        self._break_watches(key, None)

    def drop_if_empty(self, key: bytes) -> None:
        if key in self._values and not self._values[key]:
            self._remove(key)

    def _break_watches(self, key: bytes, cause: Cause | None) -> None:
        for watcher in self.watchers.get(key, ()):
            if (self.index, key) not in watcher.broken:
                event = WatchBroken(watcher.name, self.index, key, cause)
                watcher.broken[self.index, key] = event
                self._journal.events.append(event)

    def _remove(self, key: bytes) -> None:
        del self._values[key]
        self._forget_deadline(key)

    def _forget_deadline(self, key: bytes) -> None:
        deadline = self._deadlines.pop(key, None)
        if deadline is not None:
            self._keyspace.deadlines.remove((deadline, self.index, key))


class Keyspace:
    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self.databases: dict[int, Database] = {}  # made on first use, so that a fork is small
        self.deadlines: SortedList[tuple[int, int, bytes]] = SortedList()
        self.edited: list[tuple[Database, bytes]] = []

    def __getitem__(self, index: int) -> Database:
        if index not in self.databases:
            self.databases[index] = Database(index, self)
        return self.databases[index]

    def expire(self, now: int) -> None:
        while self.deadlines and self.deadlines[0][0] <= now:
            _, index, key = self.deadlines[0]
            self[index].expire(key)

    def drop_emptied(self) -> None:
        while self.edited:
            database, key = self.edited.pop()
            database.drop_if_empty(key)
