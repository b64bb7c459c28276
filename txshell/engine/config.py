"""The settings that txshell simulates, and how CONFIG reads and writes each."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from txshell.engine.arguments import INT64_MAX, as_integer


@dataclass(frozen=True, slots=True)
class Config:
    """Redis's defaults, except that no snapshot is taken unasked."""

    appendonly: bool = False
    appendfsync: str = "everysec"
    aof_load_truncated: bool = True
    save: tuple[tuple[int, int], ...] = ()  # after so many seconds, if there were so many changes
    slowlog_log_slower_than: int = 10_000  # microseconds
    slowlog_max_len: int = 128
    busy_reply_threshold: int = 5_000  # milliseconds
    cluster_enabled: bool = False


class BadSetting(Exception):
    """Its text is the end of Redis's error."""


@dataclass(frozen=True, slots=True)
class Setting:
    field: str
    read: Callable[[bytes], object]
    show: Callable[[Any], str] = str


def _flag(word: bytes) -> bool:
    if word.lower() not in (b"yes", b"no"):
        raise BadSetting("argument must be 'yes' or 'no'")
    return word.lower() == b"yes"


def _yes_or_no(flag: bool) -> str:
    return "yes" if flag else "no"


def _sync_policy(word: bytes) -> str:
    if word.lower() not in (b"everysec", b"always", b"no"):
        raise BadSetting("argument(s) must be one of the following: everysec, always, no")
    return word.lower().decode()


def _at_least(lowest: int) -> Callable[[bytes], int]:
    def read(word: bytes) -> int:
        number = as_integer(word)
        if number is None:
            raise BadSetting("argument couldn't be parsed into an integer")
        if number < lowest:
            raise BadSetting(f"argument must be between {lowest} and {INT64_MAX} inclusive")
        return number

    return read


def _save_points(word: bytes) -> tuple[tuple[int, int], ...]:
    parts = word.split(b" ") if word else []
    numbers = [int(part) for part in parts if part.isdigit() and len(part) < 19]
    if len(numbers) < len(parts) or len(numbers) % 2 or 0 in numbers[::2]:
        raise BadSetting("Invalid save parameters")
    return tuple(zip(numbers[::2], numbers[1::2], strict=True))


def _show_save_points(points: tuple[tuple[int, int], ...]) -> str:
    return " ".join(f"{seconds} {changes}" for seconds, changes in points)


SETTINGS = {
    b"appendonly": Setting("appendonly", _flag, _yes_or_no),
    b"appendfsync": Setting("appendfsync", _sync_policy),
    b"aof-load-truncated": Setting("aof_load_truncated", _flag, _yes_or_no),
    b"save": Setting("save", _save_points, _show_save_points),
    b"slowlog-log-slower-than": Setting("slowlog_log_slower_than", _at_least(-1)),
    b"slowlog-max-len": Setting("slowlog_max_len", _at_least(0)),
    b"busy-reply-threshold": Setting("busy_reply_threshold", _at_least(0)),
    b"lua-time-limit": Setting("busy_reply_threshold", _at_least(0)),
    b"cluster-enabled": Setting("cluster_enabled", _flag, _yes_or_no),
}

# True of txshell, and asked for by client libraries, but not open to change.
FIXED = {
    b"databases": b"16",
    b"maxmemory": b"0",
    b"maxmemory-policy": b"noeviction",
    b"notify-keyspace-events": b"",
    b"replica-read-only": b"yes",
    b"timeout": b"0",
}
IMMUTABLE = frozenset({b"cluster-enabled", b"databases"})


def shown(config: Config) -> dict[bytes, bytes]:
    """Every setting, as CONFIG GET gives it."""
    return {
        name: setting.show(getattr(config, setting.field)).encode()
        for name, setting in SETTINGS.items()
    } | FIXED
