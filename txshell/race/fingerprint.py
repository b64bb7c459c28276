"""Python objects as bytes that are equal only if the objects are in the same state.

A pickle already is that, for all that can be pickled. This adds what a program's variables
usually hold besides: functions, classes, modules, and redis-py's objects. Nothing is unpickled.
"""

import io
import pickle
import threading
from hashlib import blake2b
from types import CellType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from redis.client import Pipeline, Redis

from txshell.race.sources import Author, author_of
from txshell.race.wire import Pool, Wire

PROGRAM_MODULE = "__race__"

# What Python itself keeps in a class. A Flag caches each combination that is used.
_BOOKKEEPING = ("__", "_abc_", "_value2member_map_")


def fingerprint(value: object) -> bytes | None:
    """None if a part of it, such as a generator, keeps its state to itself."""
    printer = _Fingerprinter(strict=True)
    return printer.digest(value)


def rough_fingerprint(value: object) -> bytes | None:
    """Good for noticing a change: a part that keeps its state to itself counts by its repr."""
    return _Fingerprinter(strict=False).digest(value)


def reachable_from(value: object) -> list[object] | None:
    printer = _Fingerprinter(strict=True)
    if printer.digest(value) is None:
        return None
    return [found for _, found in sorted(printer.memo.copy().values(), key=lambda kept: kept[0])]


class _Fingerprinter(pickle.Pickler):
    def __init__(self, strict: bool) -> None:
        self._output = io.BytesIO()
        self._strict = strict
        super().__init__(self._output)

    def digest(self, value: object) -> bytes | None:
        try:
            self.dump(value)
        except Exception:  # a user's __reduce__ may raise anything
            return None
        return blake2b(self._output.getbuffer(), digest_size=16).digest()

    def persistent_id(self, value: Any) -> str | None:
        """Whether two equal strings are one object is no part of the state."""
        return repr(value) if type(value) in (str, bytes) else None

    def reducer_override(self, value: Any) -> Any:
        if value is tuple:
            return NotImplemented
        parts = _parts(value)
        if parts is None:
            try:
                reduced = value.__reduce_ex__(pickle.DEFAULT_PROTOCOL)
            except Exception:
                if self._strict:
                    raise
                reduced = repr(value)
            if not isinstance(reduced, str):
                return reduced
            parts = [reduced]
        return tuple, (), parts  # as the state, the parts may refer back to the value


def _parts(value: object) -> list[object] | None:
    """The state of an object that pickle would refuse, or would only name."""
    match value:
        case FunctionType():
            if author_of(value.__code__.co_filename) is not Author.USER:
                return [value.__code__, value.__closure__]
            defaults = value.__defaults__, value.__kwdefaults__
            return [value.__code__, value.__closure__, defaults, vars(value)]
        case MethodType():
            return [value.__func__, value.__self__]
        case CodeType() | ModuleType():
            return [id(value)]
        case CellType():
            return [] if value == CellType() else [value.cell_contents]
        case type():
            members = vars(value) if value.__module__ == PROGRAM_MODULE else {}
            data = {name: member for name, member in members.items() if _is_data(name, member)}
            return [value.__module__, value.__qualname__, data]
        case threading.local():
            return [vars(value)]
        case Pipeline():
            return [{**vars(value), "response_callbacks": None}]
        case Redis() | Pool():
            return [id(value)]
        case Wire():
            return [value.number, value.unread]
    return None


def _is_data(name: str, member: object) -> bool:
    return not (name.startswith(_BOOKKEEPING) or hasattr(member, "__get__"))
