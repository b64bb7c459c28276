"""What a program sees of the world: a clock, random numbers, and somewhere to print.

All are the same each time that a client is run, and differ from one client to the next.
"""

import gc
import io
import random
import sys
import threading
import time
import uuid
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

from redis.lock import Lock

from txshell.race.sharing import Namespace
from txshell.race.sources import Author, author_of
from txshell.session.clock import FIXED_START

MAX_PRINTED = 2_000  # characters kept from one step

_TICK = 1_000_000  # nanoseconds that a look at the clock takes, so that a busy wait ends
_here = threading.local()


class Surroundings:
    def __init__(self, name: str) -> None:
        self._name = name
        self._uuids_made = 0
        # It starts at the first look. Until then, no amount of sleep leaves a trace.
        self._nanoseconds: int | None = None
        self._warnings: list[warnings.WarningMessage] = []
        self.printed = ""

    def state(self) -> tuple[int | None, int, object]:
        return self._nanoseconds, self._uuids_made, repr(random.getstate())

    def take_output(self) -> tuple[str, tuple[str, ...]]:
        """What was printed and warned of since the last call."""
        output = self.printed, tuple(dict.fromkeys(str(w.message) for w in self._warnings))
        self.printed = ""
        self._warnings.clear()
        return output

    def look_at_clock(self) -> int:
        if self._nanoseconds is None:
            self._nanoseconds = FIXED_START * 1_000_000 + 1_000 * ord(self._name[0])
        self._nanoseconds += _TICK
        return self._nanoseconds

    def sleep(self, seconds: float) -> None:
        if seconds < 0:
            raise ValueError("sleep length must be non-negative")
        if self._nanoseconds is not None:
            self._nanoseconds += round(seconds * 1e9)

    def uuid4(self) -> uuid.UUID:
        self._uuids_made += 1
        bits = random.Random(f"{self._name} {self._uuids_made}").getrandbits(128)
        return uuid.UUID(int=bits, version=4)

    @contextmanager
    def in_place(self) -> Iterator[None]:
        streams = sys.stdin, sys.stdout, sys.stderr, sys.unraisablehook
        generator, collecting = random.getstate(), gc.isenabled()
        # A collection would finalise a forgotten pipeline, and so send UNWATCH, at any moment.
        gc.disable()
        random.seed(self._name)
        _here.surroundings = self
        sys.stdin, sys.stdout, sys.stderr = io.StringIO(), _Output(sys.stdout), _Output(sys.stderr)
        sys.unraisablehook = lambda _: None
        try:
            with warnings.catch_warnings(record=True, action="default") as caught:
                self._warnings = caught if caught is not None else []
                yield
        finally:
            sys.stdin, sys.stdout, sys.stderr, sys.unraisablehook = streams
            _here.surroundings = None
            random.setstate(generator)
            if collecting:
                gc.enable()


def _current() -> Surroundings | None:
    return getattr(_here, "surroundings", None)


class _Output:
    """Keeps what a program prints. Other threads write through it to the real stream."""

    def __init__(self, real: Any) -> None:
        self._real = real

    def __getattr__(self, name: str) -> Any:
        return getattr(self._real, name)

    def write(self, text: str) -> int:
        if surroundings := _current():
            surroundings.printed += text[: MAX_PRINTED - len(surroundings.printed)]
        else:
            self._real.write(text)
        return len(text)


def _clock(real: Callable[[], float], unit: int) -> Callable[[], float]:
    @wraps(real)
    def read() -> float:
        surroundings, caller = _current(), sys._getframe(1)
        if surroundings is None:
            return real()
        if caller.f_code is Lock.acquire.__code__:
            if caller.f_locals["blocking_timeout"] is None:
                return 0  # with no time limit, the lock has no use for what it reads
        elif author_of(caller.f_code.co_filename) is Author.PLATFORM:
            return real()
        now = surroundings.look_at_clock()
        return now if unit == 1 else now / unit

    return read


def _own(real: Callable[..., object]) -> Callable[..., object]:
    @wraps(real)
    def call(*arguments: object) -> object:
        return getattr(_current(), real.__name__, real)(*arguments)

    return call


_CLOCKS = (time.time, time.monotonic, time.perf_counter)
_FINE_CLOCKS = (time.time_ns, time.monotonic_ns, time.perf_counter_ns)
_STAND_INS: dict[int, object] = {
    **{id(real): _clock(real, 10**9) for real in _CLOCKS},
    **{id(real): _clock(real, 1) for real in _FINE_CLOCKS},
    **{id(real): _own(real) for real in (time.sleep, uuid.uuid4)},
}
ALWAYS_REPLACED = (vars(time), vars(uuid))


def put_stand_ins(namespaces: Iterable[Namespace]) -> list[tuple[Namespace, str, object]]:
    """Replace the real functions under whatever names they go by, and return what was there."""
    replaced = [
        (namespace, name, value)
        for namespace in namespaces
        for name, value in namespace.items()
        if id(value) in _STAND_INS
    ]
    for namespace, name, real in replaced:
        namespace[name] = _STAND_INS[id(real)]
    return replaced
