"""The five kinds of value."""

from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import TypeAlias

from sortedcontainers import SortedList

from txshell.protocol.replies import format_double


class MemberSet:
    def __init__(self) -> None:
        self._members: dict[bytes, None] = {}

    def __len__(self) -> int:
        return len(self._members)

    def __iter__(self) -> Iterator[bytes]:
        return iter(self._members)


class SortedSet:
    def __init__(self) -> None:
        self._ranked: SortedList[tuple[float, bytes]] = SortedList()

    def __len__(self) -> int:
        return len(self._ranked)

    def __iter__(self) -> Iterator[tuple[float, bytes]]:
        return iter(self._ranked)


Value: TypeAlias = bytes | deque[bytes] | dict[bytes, bytes] | MemberSet | SortedSet
Contents: TypeAlias = bytes | tuple[bytes, ...] | tuple[tuple[bytes, bytes], ...]

_TYPE_NAMES = {bytes: "string", deque: "list", dict: "hash", MemberSet: "set", SortedSet: "zset"}


def type_name(value: Value) -> str:
    """As TYPE answers."""
    return _TYPE_NAMES[type(value)]


def contents(value: Value, limit: int | None = None) -> Contents:
    """A hashable copy of the first `limit` bytes or items, in Redis's order, for onlookers.

    A hash gives (field, value) pairs and a sorted set (member, score) pairs.
    """
    match value:
        case dict():
            return tuple(islice(value.items(), limit))
        case SortedSet():
            return tuple((member, format_double(score)) for score, member in islice(value, limit))
        case deque() | MemberSet():
            return tuple(islice(value, limit))
    return value[:limit]
