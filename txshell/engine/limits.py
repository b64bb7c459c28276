"""Where a short command could ask for more memory than a teaching tool should take."""

from collections.abc import Iterable

from txshell.engine.failures import CommandError, past_limit

MEGABYTE = 2**20

MAX_STRING_BYTES = 32 * MEGABYTE
MAX_REPLY_BYTES = 64 * MEGABYTE
MAX_REPLY_ITEMS = 1_000_000

_REDIS_MAX_STRING_BYTES = 512 * MEGABYTE


def check_string_size(size: int) -> None:
    if size > _REDIS_MAX_STRING_BYTES:
        raise CommandError("ERR string exceeds maximum allowed size (proto-max-bulk-len)")
    if size > MAX_STRING_BYTES:
        raise past_limit(f"a string cannot grow past {MAX_STRING_BYTES // MEGABYTE} MB")


def check_reply_items(count: int) -> None:
    if count > MAX_REPLY_ITEMS:
        raise past_limit(f"this reply would have more than {MAX_REPLY_ITEMS} items")


def bounded_reply(items: Iterable[bytes | None]) -> list[bytes | None]:
    """For the replies that can repeat one value any number of times."""
    reply, size = [], 0
    for item in items:
        size += len(item or b"")
        if size > MAX_REPLY_BYTES:
            raise past_limit(f"this reply would be larger than {MAX_REPLY_BYTES // MEGABYTE} MB")
        reply.append(item)
    return reply
