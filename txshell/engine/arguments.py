"""Arguments into numbers, as strictly as Redis reads them."""

import re

from txshell.engine.failures import CommandError

INT64_MIN, INT64_MAX = -(2**63), 2**63 - 1

_INTEGER = re.compile(rb"0|-?[1-9][0-9]{0,18}")


def as_integer(word: bytes) -> int | None:
    if _INTEGER.fullmatch(word) and INT64_MIN <= (value := int(word)) <= INT64_MAX:
        return value
    return None


def integer(word: bytes, complaint: str = "ERR value is not an integer or out of range") -> int:
    value = as_integer(word)
    if value is None:
        raise CommandError(complaint)
    return value
