"""A session's time, in milliseconds since 1970."""

import time

# Where a clock that does not follow real time starts, so that a script always prints the same.
FIXED_START = 1_767_225_600_000  # 2026-01-01 00:00 UTC


class Clock:
    def __init__(self, *, running: bool = False) -> None:
        self.running = running
        self.set(time.time_ns() // 1_000_000 if running else FIXED_START)

    def now(self) -> int:
        return self._reading + (_ticks() - self._set_at if self.running else 0)

    def set(self, now: int) -> None:
        self._reading, self._set_at = now, _ticks()

    def follow_real_time(self, running: bool) -> None:
        self.set(self.now())
        self.running = running


def _ticks() -> int:
    return time.monotonic_ns() // 1_000_000
